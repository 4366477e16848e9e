// From odometry, which may be tilted, far from its origin or jumpy, to the map frame: level, and
// continuous. Only the motion between two poses is taken from odometry.
#pragma once

#include "model/robot.hpp"
#include "perception/inputs.hpp"

namespace grouser {

/// How a pose follows from the one before.
enum class Continuity {
  smooth,
  bridged,  ///< Odometry jumped, so soon that the robot is taken to be where it was.
  lost,     ///< There is no telling where it is in the map frame, so a new one begins.
};

class LevelFrame {
 public:
  struct Fix {
    Transform map_from_body;
    Continuity continuity;
  };

  /// A move of more than `range` metres at once leaves the map, and counts as lost.
  LevelFrame(const Tracks& tracks, double range) : tracks_(tracks), range_(range) {}

  /// Where the body is. Its state must be finite, and may be older or newer than the last.
  [[nodiscard]] Fix locate(const BodyState& body) const noexcept;
  /// The same, and later poses are counted from this one.
  Fix advance(const BodyState& body) noexcept;
  /// Corrects the body's height in the map frame.
  void raise(double height) noexcept { map_from_body_.translation.z += height; }
  void reset() noexcept { poses_ = 0; }

 private:
  Tracks tracks_;
  double range_;
  double poses_ = 0;  ///< Since the tilt was last taken afresh.
  double time_ = 0;
  double jump_time_ = 0;
  Transform odometry_from_body_;
  Transform map_from_body_;
};

/// The horizontal unit vector along which the body drives. Not finite if it lies on its side.
[[nodiscard]] Position heading_of(const Rotation& map_from_body) noexcept;

}  // namespace grouser
