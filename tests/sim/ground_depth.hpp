// How deep a robot is in the ground, by brute force and with none of the simulator's geometry.
#pragma once

#include <cmath>

#include "model/course.hpp"
#include "model/robot.hpp"

namespace grouser {

/// From a point to the ground, negative below it. Exact up to `range`.
inline double height_over(const Course& course, double x, double z, double range) {
  double nearest = range * range;
  bool below = false;
  for (int face = 0; face < course.faces(); ++face) {
    const Point a = course.vertex(face);
    const Point b = course.vertex(face + 1);
    if (b.x < x - range || a.x > x + range) continue;
    const double run = static_cast<double>(b.x) - a.x;
    const double rise = static_cast<double>(b.z) - a.z;
    const double share =
        std::clamp(((x - a.x) * run + (z - a.z) * rise) / (run * run + rise * rise), 0., 1.);
    const double dx = a.x + share * run - x;
    const double dz = a.z + share * rise - z;
    nearest = std::min(nearest, dx * dx + dz * dz);
    if (a.x <= x && x < b.x) below = z < a.z + (x - a.x) * rise / run;
  }
  return (below ? -1 : 1) * std::sqrt(nearest);
}

/// The deepest of many circles strung along the three capsules, or 0 if all are clear.
inline double ground_depth(const Robot& robot, const Course& course, Point centre, double pitch,
                           const Pair<float>& angles) {
  constexpr int circles = 32;
  double deepest = 0;
  const auto sweep = [&](double x, double z, double angle, double length, double root, double tip) {
    const double run = length * std::cos(angle);
    const double rise = length * std::sin(angle);
    for (int i = 0; i <= circles; ++i) {
      const double share = static_cast<double>(i) / circles;
      const double radius = root + share * (tip - root);
      deepest = std::max(deepest,
                         radius - height_over(course, x + share * run, z + share * rise, radius));
    }
  };
  const Chassis& chassis = robot.chassis;
  const double half_x = chassis.length / 2 * std::cos(pitch);
  const double half_z = chassis.length / 2 * std::sin(pitch);
  sweep(centre.x - half_x, centre.z - half_z, pitch, chassis.length, chassis.radius,
        chassis.radius);
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    if (!flipper.present()) continue;
    sweep(centre.x + outward(end) * half_x, centre.z + outward(end) * half_z,
          end == front ? pitch + angles[end] : pitch + pi - angles[end], flipper.length,
          flipper.root_radius, flipper.tip_radius);
  }
  return deepest;
}

}  // namespace grouser
