// Which courses a robot can be asked to cross. The rule is geometric and reads only the robot
// file, so that no controller's success decides what it is tested on. docs/courses.md explains it.
#pragma once

#include <optional>
#include <span>

#include "model/course.hpp"
#include "model/robot.hpp"

namespace grouser {

struct Abilities {
  float step;        ///< The highest rise or drop, m.
  float gap;         ///< The widest hole that it bridges, m.
  float edge_slope;  ///< The steepest run of steps, as rise over run.
  float face_slope;  ///< The steepest smooth slope.
  float length;      ///< Tip to tip, m.
};

Abilities abilities_of(const Robot& robot, Friction friction);

/// Where ground that cannot be passed begins.
struct Obstacle {
  float x;
  bool rises;
};

/// The first obstacle from the left. `scratch` has room for as many points as there are vertices.
std::optional<Obstacle> first_obstacle(std::span<const Point> vertices, const Abilities& abilities,
                                       std::span<Point> scratch) noexcept;

bool is_passable(std::span<const Point> vertices, const Abilities& abilities);

}  // namespace grouser
