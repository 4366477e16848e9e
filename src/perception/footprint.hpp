// What the robot's own pose says about the ground under its chassis, where no ray reaches.
#pragma once

#include "control/situation.hpp"
#include "perception/height_map.hpp"

namespace grouser {

class Footprint {
 public:
  Footprint(const Robot& robot, const Window& window);

  /// Forgets whatever stood where the chassis now is.
  void clear(const Transform& window_from_body, HeightMap& map) const noexcept;

  /// Puts a floor under the main tracks in a new map, whose profile is `seen`: only if the robot is
  /// level and no flipper props it up, and only under a half next to which the floor is seen.
  void seed(const BodyState& body, const Transform& window_from_body, const Profile& seen,
            HeightMap& map) const noexcept;

 private:
  [[nodiscard]] bool rests_on_tracks(const BodyState& body) const noexcept;
  [[nodiscard]] bool floor_goes_on(const Profile& seen, End end, float pitch) const noexcept;
  /// Calls `visit(cell, end, body_from_window)` for each cell under the chassis.
  template <class Visitor>
  void for_each_cell(const Transform& window_from_body, Visitor visit) const noexcept;

  Window window_;
  Vec3<float> chassis_;  ///< Half its length and width, and its radius.
  float ride_height_;
  Pair<Flipper> flippers_;
};

}  // namespace grouser
