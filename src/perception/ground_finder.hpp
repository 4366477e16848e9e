// Which of a cell's points are the ground. Seen alone, a table top and an open stair tread are
// alike: a slab with a floor beneath. They differ in whether the robot can get onto them, so the
// ground is followed outwards from under the robot.
#pragma once

#include "perception/height_map.hpp"
#include "perception/scan_grid.hpp"

namespace grouser {

/// Never allocates after construction. Heights are in the window frame.
class GroundFinder {
 public:
  /// What is known on the way from the robot to a cell.
  struct Path {
    float level;    ///< Of the ground that would carry the robot there.
    int bridged;    ///< Cells since the ground was last at that level.
    float horizon;  ///< The slope from the sensor to the ground that hides the most.
    /// Of the highest point in the cell that the robot could not pass under, if it has one.
    float contact_height;
  };

  /// The robot passes under what is `clearance` metres above the ground.
  GroundFinder(const Robot& robot, const Window& window, float clearance);

  /// Chooses a surface in each cell of `scan` that shows one. Returns how many do.
  int find(const HeightMap& map, const Transform& window_from_body, ScanGrid& scan) noexcept;

  /// As of the last `find`.
  [[nodiscard]] const Path& path(int cell) const { return paths_[cell]; }

 private:
  struct Step {
    int cell;
    int from;  ///< Its neighbour towards the robot.
  };

  [[nodiscard]] float choose(int cell, float range, Path& path, ScanGrid& scan) const noexcept;
  void follow(float ground, Path& path) const noexcept;

  Window window_;
  float clearance_;
  float ride_height_;
  float reach_;
  int max_bridged_;          ///< Cells; the chassis spans a gap as long as itself.
  std::vector<Step> steps_;  ///< Each comes after the one that it starts from.
  std::vector<Path> paths_;
};

}  // namespace grouser
