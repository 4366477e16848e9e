// What the controllers that reason about poses start from: the robot and the ground, both as seen
// along the direction of travel.
#pragma once

#include "control/terrain_view.hpp"

namespace grouser {

/// The same robot with its ends swapped, as it is to a `View` in reverse.
Robot mirrored(Robot robot);

/// Turns situations into views that are safe to do geometry on. Real-time safe.
class Outlook {
 public:
  Outlook(const Robot& robot, Grid grid);

  void reset() noexcept { filter_ = {}; }
  [[nodiscard]] const Grid& grid() const { return grid_; }

  /// Every figure of the view is finite, whatever the situation holds. A robot rests on the
  /// highest points under it, so noise is also averaged out along the ground, but not across edges.
  const View& update(Situation situation) noexcept;

 private:
  void smooth() noexcept;

  Grid grid_;
  float ride_height_;
  float max_speed_;
  TerrainFilter filter_{};
  View view_{};
};

}  // namespace grouser
