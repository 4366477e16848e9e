// The remembered ground: one height for each cell of a window that rolls with the robot.
#pragma once

#include <vector>

#include "perception/inputs.hpp"
#include "perception/window.hpp"

namespace grouser {

/// Never allocates after construction.
class HeightMap {
 public:
  struct Cell {
    float height = unknown_height;
    /// As first measured. Drift is judged by it, since `height` follows the drift.
    float first_height = unknown_height;
    /// A height at which a point was seen, and at which to look whether it is still there. Of a
    /// wall it is low down, where every lidar looks.
    float probe_height = unknown_height;
    int doubts = 0;  ///< Scans that have spoken against it.
  };

  explicit HeightMap(const Window& window)
      : window_(window), cells_(Window::cells), spare_(Window::cells) {}

  /// Forgets everything, and puts the window at the map frame's origin.
  void clear() noexcept;
  /// Centres the window on a place in the map frame, and forgets what falls out of it.
  void roll_to(const Position& place) noexcept;
  /// Becomes a copy of `source`, which must be valid. Returns how many cells are known.
  int assign(const ElevationMap& source, const Transform& window_from_grid,
             float body_height) noexcept;

  [[nodiscard]] Transform window_from_map() const {
    return {Position{centre_x_, centre_y_, 0} * -window_.cell_size};
  }
  /// In the window frame. Unknown outside the window.
  [[nodiscard]] float height_at(float x, float y) const noexcept;

  Cell& operator[](int cell) { return cells_[cell]; }
  const Cell& operator[](int cell) const { return cells_[cell]; }

 private:
  Window window_;
  double centre_x_ = 0;  ///< In whole cells.
  double centre_y_ = 0;
  std::vector<Cell> cells_;
  std::vector<Cell> spare_;
};

/// Whether its sizes agree with one another, and its pose is valid.
[[nodiscard]] bool is_valid(const ElevationMap& map) noexcept;

}  // namespace grouser
