#include "robot_import/survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "robot_import/flipper_drive.hpp"
#include "robot_import/travel_pose.hpp"

namespace grouser {
namespace {

/// Of the flippers' root radius. A chassis that is further off the ground has no tracks of its own.
constexpr double least_track_radius = 0.85;
constexpr double least_lidar_beams = 100;  // Fewer make a range finder.

// What a description does not say, these are cautious guesses at.
constexpr double usual_speed = 0.5;  // m/s
constexpr double usual_pull = 1.8;   // Weights

std::string file_name(const std::string& address) {
  return std::filesystem::path(address).filename();
}

/// The note for a shape that could not be loaded.
std::string describe_missing(const Description::Shape& shape, const std::string& consequence) {
  if (!shape.error.empty())
    return fmt::format("A shape cannot be loaded, so {}: {}.", consequence, shape.error);
  return fmt::format("Mesh {} is missing, so {}. Give --mesh-path to use it.",
                     file_name(shape.mesh), consequence);
}

class Surveyor {
 public:
  Surveyor(const Posed& posed, const FlipperSearch& search, Figures& figures)
      : posed_(posed), search_(search), flippers_(search.found), figures_(figures) {
    for (const auto& swings : flippers_) all_.insert(all_.end(), swings.begin(), swings.end());
    chassis_ = posed.assemble([&](int link) { return !search.carries(posed, link); });
    bounds_ = bounds_of(chassis_.points());
    mass_ = figures.settled("chassis.mass_kg", chassis_.mass);
    for (const End end : ends) {
      for (const Swing& swing : flippers_[end])
        mass_ += figures.settled(section_of(end) + "mass_kg", swing.body.mass);
    }
    axle_height_ = mean(all_, [](const Swing& swing) { return swing.hinge.z; });
    root_radius_ = mean(all_, [](const Swing& swing) { return swing.belt.root_radius; });
    bottom_ = bounds_.low.z;
  }

  Survey run(bool skip_missing_meshes) {
    if (chassis_.mass <= 0) {
      throw InputError("{}: gives no masses; add an <inertial> to its links", posed_.source);
    }
    check_flipper_drives(posed_, search_, mass_, figures_);
    excuse_missing_meshes(skip_missing_meshes);
    figures_.measure("format", Robot::format_version);
    figures_.state("name", posed_.name);
    measure_chassis();
    measure_hull(measure_lidar());
    figures_.assume("tracks.max_speed_m_s", usual_speed,
                    "a description does not give the tracks' top speed.");
    figures_.assume(
        "tracks.max_force_n", std::round(usual_pull * mass_ * gravity),
        fmt::format("a description does not give their pull; this is {} times the weight.",
                    usual_pull));
    for (const End end : ends) {
      survey_.robot.flippers[end].count = static_cast<int>(flippers_[end].size());
      if (!flippers_[end].empty())
        survey_.joints[end] = measure_flippers(posed_, end, flippers_[end], mass_, figures_);
    }
    add_watched_joints(posed_, search_, mass_, survey_.robot, figures_);
    return survey_;
  }

 private:
  /// Only what is mounted above the wheels cannot change the outline.
  void excuse_missing_meshes(bool skip) {
    for (const Swing& swing : all_) {
      const Description::Shape* shape = swing.body.missing();
      if (shape == nullptr) continue;
      if (swing.lender < 0 && !skip) reject_missing(posed_, *shape);
      figures_.note(describe_missing(
          *shape, swing.lender < 0 ? "it is left out"
                                   : fmt::format("{} has the outline of {}, whose mass is the same",
                                                 posed_.joints[swing.joint].name,
                                                 posed_.joints[swing.lender].name)));
    }
    for (const int index : chassis_.links) {
      const Description::Link& link = posed_.links[index];
      for (const Description::Shape& shape : link.shapes) {
        if (shape.has_points()) continue;
        if (!std::ranges::contains(chassis_.shapes, &shape)) {
          if (!shape.error.empty())
            figures_.note(describe_missing(shape, "the hull omits a visual of link " + link.name));
          continue;
        }
        const double height =
            std::min(shape.pose.translation.z, link.centre_of_mass.translation.z) - axle_height_;
        if (!skip && (link.joint < 0 || height <= root_radius_)) reject_missing(posed_, shape);
        figures_.note(
            describe_missing(shape, fmt::format("link {} counts only by its mass", link.name)));
      }
    }
  }

  /// Where an end has no flipper, its axle is a radius short of the end of what it stands on.
  [[nodiscard]] double axle_at(End end, double radius) const {
    if (!flippers_[end].empty())
      return mean(flippers_[end], [](const Swing& swing) { return swing.hinge.x; });
    double farthest = -INFINITY;
    for (const Description::Shape* shape : chassis_.shapes) {
      if (bounds_of(shape->get_points()).low.z > bottom_ + negligible) continue;
      for (const Position& point : shape->get_points()) {
        if (point.z <= axle_height_ + negligible)
          farthest = std::max(farthest, outward(end) * point.x);
      }
    }
    return outward(end) * (farthest - radius);
  }

  void measure_chassis() {
    const double radius =
        figures_.settled("chassis.radius_m", std::max(axle_height_ - bottom_, negligible));
    const Pair<double> axles = {axle_at(front, radius), axle_at(rear, radius)};
    survey_.centre = side_view({(axles[front] + axles[rear]) / 2, 0, axle_height_});
    const Point offset = side_view(chassis_.centre_of_mass) - survey_.centre;
    figures_.measure("chassis.length_m", axles[front] - axles[rear]);
    figures_.measure("chassis.radius_m", radius);
    figures_.measure("chassis.mass_kg", chassis_.mass);
    figures_.measure("chassis.centre_of_mass_x_m", offset.x);
    figures_.measure("chassis.centre_of_mass_z_m", offset.z);

    // Exporters leave placeholders, such as 1 or 0 in every entry.
    const double gyration = std::sqrt(chassis_.inertia / chassis_.mass) / bounds_.size().x;
    if (gyration > 0.05 && gyration < 1) {
      const double mass = figures_.settled("chassis.mass_kg", chassis_.mass);
      figures_.measure("chassis.inertia_kg_m2", chassis_.inertia * mass / chassis_.mass);
    } else {
      figures_.note(fmt::format(
          "The links' inertias add up to {:.3g} kg m2, which no chassis of this size has, so "
          "it is taken as a uniform bar.",
          chassis_.inertia));
    }
    driven_ = radius >= least_track_radius * root_radius_;
    figures_.state("chassis.driven", driven_ ? "true" : "false");
    if (!driven_) {
      figures_.doubt(
          "chassis.driven",
          fmt::format(
              "the chassis is {:.0f} mm above the flippers' wheels, so it is a passive belly. If "
              "the "
              "file leaves out main tracks, give their radius with --set chassis.radius_m=METRES.",
              1e3 * (root_radius_ - radius)));
    }
    const auto [lowest, highest] =
        std::ranges::minmax(all_, {}, [](const Swing& swing) { return swing.hinge.z; });
    if (highest.hinge.z - lowest.hinge.z > negligible) {
      figures_.note(fmt::format("The hinges differ by {:.0f} mm in height, and are taken as level.",
                                1e3 * (highest.hinge.z - lowest.hinge.z)));
    }
    for (const End end : ends) {
      double overhang = 0;
      for (const Position& point : chassis_.points()) {
        if (point.z < axle_height_)
          overhang = std::max(
              overhang, outward(end) * (point.x - axles[end]) - std::max(radius, root_radius_));
      }
      if (overhang > negligible) {
        figures_.note(
            fmt::format("Below the axles the chassis juts {:.0f} mm past its {} wheel, which the "
                        "outline leaves out.",
                        1e3 * overhang, end == front ? "front" : "rear"));
      }
    }
  }

  void measure_hull(bool has_lidar) {
    Bounds whole = bounds_;
    for (const int link : chassis_.links) {
      for (const Description::Shape& shape : posed_.links[link].shapes) {
        for (const Position& point : shape.get_points()) whole.add(point);
      }
    }
    const double height = whole.high.z - axle_height_;
    const double mast = mean(all_, [&](const Swing& swing) {
      return (abs(swing.hinge.x - survey_.centre.x) + swing.belt.length + swing.belt.tip_radius) /
             2;
    });
    if (has_lidar || height > mast) {
      figures_.measure("hull.height_m", std::max(height, negligible));
    } else {
      figures_.assume("hull.height_m", mast, "the file's shapes leave no room for a lidar on top.");
    }
    Bounds stance;
    double belt = INFINITY;
    for (const Swing& swing : all_) {
      for (const Position& corner : {swing.bounds.low, swing.bounds.high}) {
        whole.add(corner);
        if (!driven_) stance.add(corner);
      }
      if (!driven_) belt = std::min(belt, swing.bounds.size().y);
    }
    if (driven_) {
      const auto is_sole = [&](const Position& point) { return point.z < bottom_ + negligible; };
      stance = bounds_of(chassis_.points() | std::views::filter(is_sole));
      const auto is_left_sole = [&](const Position& point) {
        return is_sole(point) && point.y >= stance.middle().y;
      };
      belt = bounds_of(chassis_.points() | std::views::filter(is_left_sole)).size().y;
    }
    figures_.measure("hull.width_m", whole.size().y);
    if (stance.size().y < whole.size().y / 3) return;  // A keel, and not what it stands on.
    figures_.measure("hull.track_width_m", stance.size().y);
    if (belt > negligible && belt < stance.size().y / 2 - 1e-3)
      figures_.measure("hull.belt_width_m", belt);
  }

  /// Returns whether it has one.
  bool measure_lidar() {
    std::optional<Description::Scanner> best;
    for (const int link : chassis_.links) {
      for (const Description::Scanner& scanner : posed_.links[link].scanners) {
        if (scanner.beams > (best ? best->beams : least_lidar_beams) &&
            scanner.pose.translation.z > axle_height_ + negligible)
          best = scanner;
      }
    }
    if (!best) {
      figures_.note("The file has no lidar, so [lidar] is left at its defaults.");
      return false;
    }
    const Point place = side_view(best->pose.translation) - survey_.centre;
    figures_.measure("lidar.x_m", place.x);
    figures_.measure("lidar.z_m", place.z);
    measure_beams(*best);
    return true;
  }

  void measure_beams(const Description::Scanner& lidar) {
    const Position axis = lidar.pose.rotation * z_axis;
    const double tilt = std::round(std::atan2(axis.x, axis.z) / degree);
    const double down = tilt - lidar.lowest / degree;
    const double field = (lidar.highest - lidar.lowest) / degree;
    if (tilt < 0 || tilt > 90 || down < 5 || down > 90 || field < 5 || field > 180)
      return figures_.note(
          "The lidar's beams are no fan that looks down ahead, so its angles are left at their "
          "defaults.");
    figures_.measure("lidar.tilt_deg", tilt);
    figures_.measure("lidar.down_angle_deg", down);
    figures_.measure("lidar.field_deg", field);
  }

  const Posed& posed_;
  const FlipperSearch& search_;
  const Pair<std::vector<Swing>>& flippers_;
  Figures& figures_;
  std::vector<Swing> all_;
  Assembly chassis_;
  Bounds bounds_;  ///< Of the chassis.
  double mass_;
  double axle_height_;
  double root_radius_;
  double bottom_;
  bool driven_ = true;
  Survey survey_;
};

}  // namespace

void reject_missing(const Posed& posed, const Description::Shape& shape) {
  if (!shape.error.empty()) {
    throw InputError(
        "{}. Correct it, or replace a mesh with --mesh NAME=FILE. If it is no part of the tracks, "
        "the flippers or the belly, add --skip-missing-meshes",
        shape.error);
  }
  throw InputError(
      "{}: cannot find the mesh {}, and nothing is fetched. Source the workspace that has it, give "
      "the folder "
      "that holds it or its package with --mesh-path DIR, or give --mesh {}=FILE. If it is no part "
      "of "
      "the tracks, the flippers or the belly, add --skip-missing-meshes",
      posed.source, shape.mesh, file_name(shape.mesh));
}

Survey survey(const Posed& posed, const FlipperSearch& flippers, bool skip_missing_meshes,
              Figures& figures) {
  return Surveyor(posed, flippers, figures).run(skip_missing_meshes);
}

}  // namespace grouser
