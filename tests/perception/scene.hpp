// Scenes of boxes, and a lidar that casts rays at them.
#pragma once

#include <vector>

#include "base/random.hpp"
#include "base/vec2.hpp"
#include "perception/inputs.hpp"

namespace grouser {

struct Box {
  Position low;
  Position high;
  Transform world_from_box = {};
};

using Scene = std::vector<Box>;

/// A box that is too wide to see round.
inline Box slab(double from_x, double to_x, double bottom, double top) {
  return {{from_x, -20, bottom}, {to_x, 20, top}};
}
inline Box level_floor() { return slab(-20, 20, -1, 0); }

/// The top of the highest box over (x, 0). None may be turned.
inline double ground_at(const Scene& scene, double x) {
  double top = -1e9;
  for (const Box& box : scene) {
    if (x >= box.low.x && x < box.high.x) top = std::max(top, box.high.z);
  }
  return top;
}

struct Beams {
  int rings = 64;
  int columns = 360;
  double lowest = -60 * degree;
  double highest = 45 * degree;
  float noise = 0.01;  ///< m, of a range.
};

/// How far a ray goes before it enters the box, in whose frame it is given.
inline double distance_to(const Box& box, const Position& start, const Position& direction) {
  double enter = 0;
  double leave = INFINITY;
  for (const auto axis : {&Position::x, &Position::y, &Position::z}) {
    const double first = (box.low.*axis - start.*axis) / direction.*axis;
    const double second = (box.high.*axis - start.*axis) / direction.*axis;
    enter = std::max(enter, std::min(first, second));
    leave = std::min(leave, std::max(first, second));
  }
  return enter > 0 && enter <= leave ? enter : INFINITY;
}

using Cloud = std::vector<Vec3<float>>;

/// In the sensor's frame. A ray that hits nothing gives NaN.
inline Cloud cast_rays(const Scene& scene, const Transform& world_from_sensor, const Beams& beams,
                       Random& random) {
  std::vector<Position> directions;
  const double phase = random.uniform();
  for (int ring = 0; ring < beams.rings; ++ring) {
    const double rise = std::lerp(beams.lowest, beams.highest, ring / (beams.rings - 1.0));
    for (int column = 0; column < beams.columns; ++column) {
      const double turn = 2 * pi * (column + phase) / beams.columns;
      directions.push_back(
          {std::cos(rise) * std::cos(turn), std::cos(rise) * std::sin(turn), std::sin(rise)});
    }
  }
  std::vector<double> ranges(directions.size(), INFINITY);
  for (const Box& box : scene) {
    const Transform box_from_sensor = box.world_from_box.inverse() * world_from_sensor;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      ranges[i] = std::min(ranges[i], distance_to(box, box_from_sensor.translation,
                                                  box_from_sensor.rotation * directions[i]));
    }
  }
  Cloud cloud;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const double range = std::isfinite(ranges[i]) ? ranges[i] + beams.noise * random.normal() : NAN;
    cloud.push_back((directions[i] * range).as<float>());
  }
  return cloud;
}

inline PointView view_of(const Cloud& cloud) { return {std::as_bytes(std::span(cloud))}; }

}  // namespace grouser
