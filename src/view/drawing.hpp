// Robots and courses as SVG, for the pages and the animation alike. Lengths are in millimetres, y
// is downwards, and web/src/scene.css paints them.
#pragma once

#include <string>

#include "model/course.hpp"
#include "model/robot.hpp"

namespace grouser {

/// The robot about its chassis centre, with its flippers straight out. The groups of the classes
/// `front` and `rear` turn about their hinges, and hold `movers`.
std::string robot_svg(const Robot& robot, const Pair<std::string>& movers = {});

/// The ground between two places, through at most about `most` of its vertices.
std::vector<Point> ground_between(const Course& course, float from, float to, int most);

/// 0 if the value is not finite, as after a simulator has diverged.
inline int rounded(double value) {
  return std::abs(value) < 1e9 ? static_cast<int>(std::lround(value)) : 0;
}
inline int millimetres(float metres) { return rounded(metres * 1e3); }

}  // namespace grouser
