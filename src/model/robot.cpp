#include "model/robot.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "base/files.hpp"

namespace grouser {
namespace {

constexpr bool required = true;
constexpr std::string_view watched_section = "travel_pose.joints_deg.";
constexpr Pair<const char*> flipper_sections = {"front_flipper", "rear_flipper"};

std::vector<Field> flipper_fields(Flipper& flipper, const std::string& section) {
  std::vector<Field> fields = {
      {"count", &flipper.count, "2 for a left and a right flipper, 1 for a single arm", 1, 2},
      {"length_m", &flipper.length, "from the hinge to the tip's axle", 0.05, 1.5, 1, required},
      {"root_radius_m", &flipper.root_radius, "at the hinge", 0.01, 0.5, 1, required},
      {"tip_radius_m", &flipper.tip_radius, "at the tip", 0.01, 0.5, 1, required},
      {"mass_kg", &flipper.mass, "of one flipper", 0.01, 200, 1, required},
      {"centre_of_mass_m", &flipper.centre_of_mass, "from the hinge", 0.001, 1.5},
      {"min_angle_deg", &flipper.min_angle, "the lowest angle; tip-up is positive", -180, 0,
       degree},
      {"max_angle_deg", &flipper.max_angle, "the highest angle", 0, 180, degree},
      {"rate_deg_s", &flipper.max_rate, "the fastest that it turns", 2, 360, degree, required},
      {"torque_n_m", &flipper.max_torque, "at which one flipper stalls", 0.1, 1e4, 1, required},
      {"spin_up_s", &flipper.spin_up, "from rest to full rate, with no load", 0.01, 1},
      {"lag_s", &flipper.lag, "time constant of the position servo", 0.02, 1},
      {"fixed_angle_deg", &flipper.fixed_angle, "what the fixed controller holds", -180, 180,
       degree},
  };
  for (Field& field : fields) field.key = section + "." + field.key;
  return fields;
}

/// Fills in what follows from other figures, where the file left it out.
void complete(Robot& robot) {
  Chassis& chassis = robot.chassis;
  const float overall = chassis.length + 2 * chassis.radius;
  if (chassis.inertia == 0) chassis.inertia = chassis.mass * overall * overall / 12;
  if (robot.tracks.cruise_speed == 0) robot.tracks.cruise_speed = robot.tracks.max_speed / 2;
  if (robot.lidar.position.z == 0) robot.lidar.position.z = robot.reach() / 2;
  if (std::isnan(robot.lidar.tilt)) robot.lidar.tilt = robot.lidar.down_angle;
  Hull& hull = robot.hull;
  if (hull.width == 0) hull.width = max(chassis.length, hull.track_width);
  if (hull.track_width == 0) hull.track_width = 0.75F * hull.width;
  if (hull.belt_width == 0) hull.belt_width = hull.track_width / 4;
  if (hull.height == 0) hull.height = robot.lidar.position.z;
  if (robot.tracks.max_turn_rate == 0) {
    robot.tracks.max_turn_rate = min(2 * robot.tracks.max_speed / hull.track_width, 10 * pi);
  }
  for (Flipper& flipper : robot.flippers) {
    flipper.fixed_angle = clamp(flipper.fixed_angle, flipper.min_angle, flipper.max_angle);
    if (flipper.centre_of_mass == 0) flipper.centre_of_mass = flipper.length / 2;
  }
}

void check_consistency(const Robot& robot, const std::string& source) {
  const auto require = [&](bool holds, const std::string& problem) {
    if (!holds) throw InputError("{}: {}", source, problem);
  };
  const Chassis& chassis = robot.chassis;
  require(robot.tracks.cruise_speed <= robot.tracks.max_speed,
          "tracks.cruise_speed_m_s is above tracks.max_speed_m_s");
  require(abs(chassis.centre_of_mass.x) < chassis.length / 2,
          "chassis.centre_of_mass_x_m lies outside the axles; measure it from midway between them");
  require(chassis.driven || robot.flippers[front].present() || robot.flippers[rear].present(),
          "chassis.driven is false and there are no flippers, so nothing drives");
  require(robot.hull.track_width <= robot.hull.width, "hull.track_width_m is above hull.width_m");
  require(robot.hull.belt_width <= robot.hull.track_width / 2,
          "hull.belt_width_m is above half of hull.track_width_m");
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    const std::string section = flipper_sections[end];
    if (!flipper.present()) continue;
    require(abs(flipper.root_radius - flipper.tip_radius) < 0.9F * flipper.length,
            section + ".length_m is too short for its radii: one wheel hides the other");
    require(flipper.centre_of_mass <= flipper.length + flipper.tip_radius,
            section + ".centre_of_mass_m lies beyond the tip");
    require(flipper.max_angle - flipper.min_angle >= 10 * degree,
            section + " has under 10 degrees between its limits; give them in degrees");
  }
}

}  // namespace

float Robot::tucked_angle(End end) const {
  const float inwards = 0.6F * (chassis.length / 2 - outward(end) * chassis.centre_of_mass.x);
  return inwards < flippers[end].length ? -std::acos(-inwards / flippers[end].length) : -INFINITY;
}

float Robot::reach() const {
  float farthest = 0;
  for (const End end : ends) {
    farthest =
        std::max({farthest, hinge_radius(end), flippers[end].length + flippers[end].tip_radius});
  }
  return chassis.length / 2 + farthest;
}

std::vector<Field> Robot::fields() {
  std::vector<Field> all = {
      {"format", &format, "the version of this file's format", format_version, format_version},
      {"name", &name, "shown in results"},
      {"chassis.length_m", &chassis.length, "axle to axle", 0.1, 3, 1, required},
      {"chassis.radius_m", &chassis.radius, "axle to track or belly", 0.01, 0.5, 1, required},
      {"chassis.mass_kg", &chassis.mass, "all but the flippers", 0.2, 2000, 1, required},
      {"chassis.centre_of_mass_x_m", &chassis.centre_of_mass.x, "ahead of the centre", -1.5, 1.5},
      {"chassis.centre_of_mass_z_m", &chassis.centre_of_mass.z, "above the axles", -0.5, 1.5},
      {"chassis.inertia_kg_m2", &chassis.inertia, "in pitch, about the centre of mass", 1e-4, 2000},
      {"chassis.driven", &chassis.driven, "true for main tracks, false for a passive belly"},
      {"chassis.belly_friction", &chassis.belly_friction, "of a passive belly", 0, 2},
      {"tracks.max_speed_m_s", &tracks.max_speed, "the top speed", 0.05, 3, 1, required},
      {"tracks.cruise_speed_m_s", &tracks.cruise_speed, "the usual speed on obstacles", 0.02, 3},
      {"tracks.max_force_n", &tracks.max_force, "the pull of all tracks at stall", 1, 1e5, 1,
       required},
      {"tracks.spin_up_s", &tracks.spin_up, "from rest to top speed, with no load", 0.01, 2},
      {"tracks.max_turn_deg_s", &tracks.max_turn_rate, "the fastest turn on the spot", 1, 1800,
       degree},
      {"hull.width_m", &hull.width, "over everything, flippers included", 0.05, 3},
      {"hull.track_width_m", &hull.track_width, "over the tracks that it stands on", 0.05, 3},
      {"hull.belt_width_m", &hull.belt_width, "of one main track", 0.01, 1.5},
      {"hull.height_m", &hull.height, "of its highest part, above the axles", 0.01, 3},
      {"lidar.x_m", &lidar.position.x, "ahead of the chassis centre", -2, 2},
      {"lidar.z_m", &lidar.position.z, "above the axles", 0.01, 3},
      {"lidar.down_angle_deg", &lidar.down_angle, "of its lowest beam, below straight ahead", 5, 90,
       degree},
      {"lidar.tilt_deg", &lidar.tilt, "of its axis, forward from upright", 0, 90, degree},
      {"lidar.field_deg", &lidar.field, "from its lowest beam to its highest", 5, 180, degree},
  };
  for (const End end : ends) {
    if (!flippers[end].present()) continue;
    std::ranges::move(flipper_fields(flippers[end], flipper_sections[end]),
                      std::back_inserter(all));
  }
  all.push_back({"travel_pose.tolerance_deg", &travel_pose_tolerance, "of each watched joint", 0.1,
                 180, degree});
  for (WatchedJoint& joint : watched_joints) {
    all.push_back({std::string(watched_section) + joint.name, &joint.angle, "its angle for travel",
                   -360, 360, degree});
  }
  return all;
}

std::vector<Field> Robot::physical_fields() {
  std::vector<Field> physical = fields();
  std::erase_if(physical, [](const Field& field) {
    const bool of_side_view = field.key.starts_with("chassis.") ||
                              field.key.starts_with("tracks.") ||
                              field.key.starts_with(flipper_sections[front]) ||
                              field.key.starts_with(flipper_sections[rear]);
    return !of_side_view || field.key.ends_with("fixed_angle_deg") ||
           field.key.ends_with("max_turn_deg_s");
  });
  return physical;
}

Robot parse_robot(std::string_view toml, const std::string& source) {
  const std::vector<Entry> entries = parse_toml(toml, source);
  Robot robot;
  robot.name = std::filesystem::path(source).stem().string();
  for (const End end : ends) {
    // A misspelt section counts too, so that its keys get the right suggestion.
    const auto mentions = [&](const Entry& entry) {
      const Pair<std::string> names = {flipper_sections[front], flipper_sections[rear]};
      return suggestion(entry.key.substr(0, entry.key.find('.')), names)
          .ends_with(" " + names[end] + "?");
    };
    if (std::ranges::any_of(entries, mentions)) {
      robot.flippers[end] = {.count = 2,
                             .min_angle = -pi / 2,
                             .max_angle = pi / 2,
                             .spin_up = 0.05,
                             .lag = 0.08,
                             .fixed_angle = end == front ? 45 * degree : 0};
    }
  }
  for (const Entry& entry : entries) {
    if (!entry.key.starts_with(watched_section)) continue;
    if (robot.watched_joints.size() == Robot::max_watched_joints) {
      throw InputError("{}: at most {} joints can be watched", entry.place,
                       Robot::max_watched_joints);
    }
    robot.watched_joints.push_back({entry.key.substr(watched_section.size())});
  }
  apply(entries, robot.fields(), source);
  complete(robot);
  check_consistency(robot, source);
  return robot;
}

Robot load_robot(const std::string& name_or_path) {
  std::vector<std::string_view> names;
  for (const EmbeddedFile& file : built_in_robots()) {
    if (file.name == name_or_path) return parse_robot(file.text, name_or_path);
    names.push_back(file.name);
  }
  if (!is_present(name_or_path)) {
    throw InputError("robot {} is neither a file nor built in ({})", name_or_path,
                     fmt::join(names, ", "));
  }
  return parse_robot(read_file(name_or_path, mebibyte), name_or_path);
}

}  // namespace grouser
