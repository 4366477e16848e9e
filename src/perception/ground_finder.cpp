#include "perception/ground_finder.hpp"

#include <bit>

namespace grouser {
namespace {

/// Layers; ground further than this below the line of sight over nearer ground was seen through a
/// gap. Less would mistake the foot of a step, whose edge is only known to a cell.
constexpr float gap_depth = 2;
/// The cosine of a tilt of 60 degrees. Past it, the tracks no longer say where the ground is.
constexpr float min_upright = 0.5;

/// The highest of `layers` that is at most `limit`, or -1.
int highest(Layers layers, float limit) {
  if (limit < 0) return -1;
  const int excess = Window::layers - 1 - static_cast<int>(min(limit, Window::layers - 1.F));
  return static_cast<int>(std::bit_width(layers & (~Layers{0} >> excess))) - 1;
}

/// Outwards from the middle: 0, 1, -1, 2, -2, ...
int outwards(int count) { return count % 2 == 1 ? (count + 1) / 2 : -count / 2; }

}  // namespace

GroundFinder::GroundFinder(const Robot& robot, const Window& window, float clearance)
    : window_(window),
      clearance_(clearance),
      ride_height_(robot.ride_height()),
      reach_(robot.reach()),
      max_bridged_(static_cast<int>(robot.chassis.length / window.cell_size)),
      paths_(Window::cells) {
  for (int row = 0; row <= 2 * Window::extent; ++row) {
    for (int column = 0; column <= 2 * Window::extent; ++column) {
      const int x = outwards(column);
      const int y = outwards(row);
      // Rounding at a point that moves from ring to ring keeps the steps near the straight line;
      // rounding to the nearest would draw them all to the axes and the diagonals.
      const int ring = std::max({std::abs(x), std::abs(y), 1});
      const double threshold = std::fmod(ring * std::numbers::phi, 1);
      const auto inwards = [&](int coordinate) {
        if (std::abs(coordinate) <= threshold * ring) return coordinate;
        return coordinate > 0 ? coordinate - 1 : coordinate + 1;
      };
      steps_.push_back({Window::index(x, y), Window::index(inwards(x), inwards(y))});
    }
  }
}

int GroundFinder::find(const HeightMap& map, const Transform& window_from_body,
                       ScanGrid& scan) noexcept {
  const Vec3<float> body = window_from_body.translation.as<float>();
  const Vec3<float> up = (window_from_body.rotation * z_axis).as<float>();
  const auto track_level = [&](const Vec3<float>& place) {
    return body.z - (ride_height_ + up.x * place.x + up.y * place.y) / max(up.z, min_upright);
  };
  paths_[Window::index(0, 0)] = {track_level({0, 0, 0}), 0, -std::numeric_limits<float>::infinity(),
                                 unknown_height};
  int found = 0;
  for (const Step& step : steps_) {
    Path path = paths_[step.from];
    const Vec3<float> place = window_.point(step.cell, scan.sensor().z);
    const Vec3<float> ray = place - scan.sensor();
    const float range = max(length(ray), window_.cell_size);
    const float seen = choose(step.cell, range, path, scan);
    found += std::isnan(seen) ? 0 : 1;

    const float remembered = map[step.cell].height;
    const float ground = std::isnan(seen) || remembered > seen ? remembered : seen;
    if (ground - path.level <= window_.max_step) {
      follow(ground, path);
      const bool leads_away = dot(ray, place) > 0;
      if (leads_away) path.horizon = max(path.horizon, (ground - place.z) / range);
    } else {
      ++path.bridged;
      const bool under_robot = place.x * place.x + place.y * place.y < reach_ * reach_;
      if (under_robot) path.level = max(path.level, track_level(place));
    }
    paths_[step.cell] = path;
  }
  return found;
}

/// Returns the rough height of the chosen surface.
float GroundFinder::choose(int cell, float range, Path& path, ScanGrid& scan) const noexcept {
  path.contact_height = unknown_height;
  const Layers solid = scan.solid(cell);
  if (solid == 0) return unknown_height;
  // A layer counts once its middle is within the limit.
  const int contact = highest(solid, scan.layer_at(path.level + clearance_) - 0.5F);
  if (contact < 0) return unknown_height;

  // A wall goes on upwards until it has a gap that the robot would fit through.
  const float clear_layers = clearance_ / window_.layer_height;
  int top = contact;
  for (int next; (next = highest(solid, top + clear_layers - 0.5F)) > top;) top = next;

  if (top + 1 + gap_depth < scan.layer_at(scan.sensor().z + path.horizon * range)) {
    return unknown_height;
  }
  scan.choose(cell, top);
  path.contact_height = scan.middle_of(contact);
  return scan.middle_of(top);
}

void GroundFinder::follow(float ground, Path& path) const noexcept {
  if (ground < path.level - window_.layer_height && ++path.bridged <= max_bridged_) return;
  path.level = ground;
  path.bridged = 0;
}

}  // namespace grouser
