#pragma once

#include <span>

#include "model/robot.hpp"

namespace grouser {

/// The ground along the robot's heading: `z[i]` is its height above the chassis centre, at the
/// horizontal distance `x0 + i * dx` ahead of it. A value that is not finite is unknown.
struct Profile {
  float x0 = 0;
  float dx = 0;
  std::span<const float> z;
};

/// Cells of one width, with the chassis centre in their middle.
struct Grid {
  static constexpr int max_count = 96;

  int count = 0;
  float dx = 0;

  [[nodiscard]] float x(int cell) const { return (cell - (count - 1) / 2.F) * dx; }
};

/// A height for each cell of a grid. The spare cells let a register run past the end.
using Heights = std::array<float, Grid::max_count + 16>;

/// All that a flipper controller knows, which is only what a real robot measures.
struct Situation {
  float speed = 0;    ///< Of the tracks, as commanded. Negative in reverse.
  float advance = 0;  ///< How far the tracks were told to go since the last decision, m.
  float pitch = 0;
  Pair<float> angles = {0, 0};
  Pair<float> setpoints = {0, 0};  ///< What the servos were last told.
  Profile terrain;
};

}  // namespace grouser
