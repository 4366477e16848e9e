// The square of cells that follows the robot, and the lengths that perception works with. The
// window frame is level, with x and y counted from the middle of the cell that holds the robot.
#pragma once

#include <limits>

#include "model/robot.hpp"
#include "perception/transform.hpp"

namespace grouser {

inline constexpr float unknown_height = std::numeric_limits<float>::quiet_NaN();

struct Window {
  static constexpr int side = 128;
  static constexpr int half = side / 2;
  static constexpr int cells = side * side;
  /// The steps into which a scan's heights are sorted, half of them below the chassis centre.
  static constexpr int layers = 64;

  /// `x` and `y` count cells from the robot's, from `-half` to `half - 1`.
  static constexpr int index(int x, int y) { return (y + half) * side + x + half; }
  static constexpr int x_of(int cell) { return cell % side - half; }
  static constexpr int y_of(int cell) { return cell / side - half; }
  /// The outermost cells stay empty, so that every other has eight neighbours.
  static constexpr int extent = half - 2;

  explicit Window(const Robot& robot)
      : cell_size(robot.reach() / 24),
        layer_height(2 * cell_size),
        same_surface(1.5F * cell_size),
        max_step(0.6F * robot.reach()) {}

  /// The middle of a cell, at the height `z`.
  [[nodiscard]] Vec3<float> point(int cell, float z) const {
    return {x_of(cell) * cell_size, y_of(cell) * cell_size, z};
  }

  float cell_size;     ///< m; about half of a controller's cell, so that edges stay sharp.
  float layer_height;  ///< m; the layers then span as much as the cells: stairs of 45 degrees fit.
  float same_surface;  ///< m; heights this close differ by noise, or by a slope within a cell.
  float max_step;      ///< m; about a raised flipper's tip. What rises more at once is a wall.
};

}  // namespace grouser
