#pragma once

#include "control/terrain_view.hpp"

namespace grouser {

/// Notices, with no odometry, that the robot is told to move and does not: the ground then stays
/// where it was, instead of sliding past. Featureless ground never shows a stall. Real-time safe.
class StallWatch {
 public:
  /// `advance` is the distance commanded since the last call, and `patience` how much of it goes
  /// into each verdict, both in metres. Returns the latest verdict.
  bool update(const Grid& grid, const View& view, float advance, float patience) noexcept;

 private:
  Heights earlier_{};
  float commanded_ = 0;
  bool started_ = false;
  bool reversed_ = false;
  bool stalled_ = false;
};

}  // namespace grouser
