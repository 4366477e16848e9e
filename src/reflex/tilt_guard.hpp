// The last guard against a fall. It needs only the IMU, the flipper angles and the robot file.
#pragma once

#include "reflex/reflex.hpp"

namespace grouser {

/// The tilts at which the robot, at rest on a plane, falls over.
struct TippingAngles {
  Pair<float> pitch;  ///< Over that end, without sign.
  float roll;
};

TippingAngles compute_tipping_angles(const Robot& robot, Pair<float> flipper_angles);

/// A speed, m/s, and a turn rate, rad/s, with the weightiest reason so far for changing them.
struct BodyCommand {
  float speed = 0;
  float turn = 0;
  Reason reason = Reason::none;

  void add_reason(Reason cause) { reason = std::max(reason, cause); }
};

/// Passes no speed and no turn that takes the tilt on past a limit short of the static tipping
/// angle. The opposite direction always passes. Real-time safe.
class TiltGuard {
 public:
  /// From upright, for a robot with flippers at both ends. A fall is counted at 60 degrees.
  static constexpr float max_tilt = 56 * degree;

  /// At every tick with a sound IMU, also during an override. `last` is the command before.
  void update(const Robot& robot, const Attitude& measured, Pair<float> flipper_angles,
              const BodyCommand& last, float elapsed) noexcept;

  void limit_command(const Tracks& tracks, BodyCommand& command) const noexcept;

  /// `targets`, with the downhill flippers raised until the robot would not tip over them at its
  /// present pitch. A flipper that reaches down past the vertical is a pole to vault over.
  [[nodiscard]] Pair<float> limit_flipper_targets(const Robot& robot,
                                                  Pair<float> targets) const noexcept;

 private:
  [[nodiscard]] float compute_max_turn_rate(float direction) const noexcept;

  void update_trends(float tilt, const BodyCommand& last, float elapsed) noexcept;

  Attitude attitude_;
  /// Of the plane that the robot stands on: the pitch less that on a floor, and with the roll.
  float slope_pitch_ = 0;
  float slope_ = 0;
  TippingAngles limits_ = {{max_tilt, max_tilt}, max_tilt};
  bool at_limit_ = false;
  float max_approach_speed_ = INFINITY;  ///< m/s, in the direction that raises the tilt.
  float smoothed_tilt_ = NAN;
  float peak_tilt_ = 0;  ///< The highest at the limit, other than on the way back.
  /// The recent rise of the tilt, rad, with the sign of the speed or the turn that came with it.
  /// With no history, the robot is taken to have driven forwards.
  float speed_trend_ = 1.5F * degree;
  float turn_trend_ = 0;
  float mean_rise_ = 0;   ///< rad/s
  float mean_speed_ = 0;  ///< m/s, without sign, over the same time.
};

}  // namespace grouser
