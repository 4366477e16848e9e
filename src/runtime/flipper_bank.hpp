#pragma once

#include "control/ramp.hpp"
#include "runtime/clock.hpp"

namespace grouser {

/// The four flippers: where each is, where it is told to go, and whether it follows. Whoever aims
/// them, a setpoint never moves faster than the flipper's rate, or out of its range.
class FlipperBank {
 public:
  /// For this long a flipper may fail to follow, or all angles stay the same to the bit, s.
  static constexpr float patience = 1;

  explicit FlipperBank(const Robot& robot);

  void measure(const std::optional<FourFlippers>& angles, float elapsed) noexcept;
  [[nodiscard]] Reason fault() const;

  /// Readies the flippers for automatic control: one that is tucked under the chassis will come out
  /// over the top. False if one cannot, because its joint has stops.
  bool untuck() noexcept;
  /// Both flippers of an end, to arrive after `period`.
  void aim(Pair<float> goal, float period) noexcept;
  /// Each flipper that has a finite target, at its top rate. A target is refused, with an error,
  /// for a flipper whose angle was never known, and more than a turn from a joint with stops.
  void aim_each(const FourFlippers& targets) noexcept;
  /// Why a manual target was refused since the last call of `measure`, or empty.
  [[nodiscard]] std::string_view get_error() const { return error_; }
  /// Forgets all goals.
  void halt() noexcept;
  /// While halted, lets a setpoint follow a flipper that is moved by hand, so that it does not snap
  /// back.
  void give_way(float step) noexcept;

  /// Halts, and puts the setpoint of each flipper where it is, if that is known.
  void start_over() noexcept;

  /// Moves the setpoints on. Under `automatic` control, an end whose flipper does not follow is
  /// stopped; `advance` is how far the robot drives meanwhile, which frees it again.
  void move(float step, bool automatic, float advance) noexcept;
  /// Frees stopped ends, as when the operator lets go of the stick.
  void forgive() noexcept;
  /// Why an end is stopped, if one is.
  [[nodiscard]] Reason trouble() const {
    return std::max(blocks_[front].reason, blocks_[rear].reason);
  }

  /// The mean of left and right. It is within ±180°, unless `untuck` has chosen the turn.
  [[nodiscard]] Pair<float> angles() const { return mean_of(angle_); }
  [[nodiscard]] Pair<float> setpoints() const { return mean_of(ramp_.setpoint); }
  [[nodiscard]] FourFlippers command() const;

 private:
  using Which = Quad::Mask;
  /// On Arm, `Which{}` is left unset.
  static Which nobody() { return Quad(0) < 0.F; }

  struct Limits {
    Quad min_angle;
    Quad max_angle;
    Quad max_rate;
    Quad lag;
  };
  struct Block {
    Reason reason = Reason::none;
    float direction = 0;  ///< In which it may not turn.
    float distance_left = 0;
  };

  [[nodiscard]] Pair<float> mean_of(const Quad& values) const {
    return {(values[0] + values[1]) / 2 - winding(front),
            (values[2] + values[3]) / 2 - winding(rear)};
  }
  /// What the plain mean is out by, where joints with no stops have gone round.
  [[nodiscard]] float winding(End end) const {
    if (untucked_ || !flippers_[end].continuous()) return 0;
    const float left = angle_[2 * end];
    const float right = angle_[2 * end + 1];
    return (left + right) / 2 - wrap_angle(left + wrap_angle(right - left) / 2);
  }
  /// NaN where there is none.
  [[nodiscard]] Quad entries_of(const FourFlippers& angles) const;
  void unwrap_near(const Quad& reference, Which which) noexcept;
  void seat(Which which) noexcept;
  [[nodiscard]] Which blocked() const;
  void supervise(Which moving, Which lagging, float step) noexcept;

  // A lane is a flipper.
  Limits limits_;
  Limits manual_limits_;
  Quad tucked_;  ///< Below this angle.
  Which present_;
  Which continuous_;

  Which measured_ = nobody();  ///< It has had an angle, and so has a setpoint.
  Which fresh_ = nobody();     ///< At this tick.
  Which jumped_ = nobody();    ///< Its last sample was far from the one before, or long ago.
  Quad raw_ = 0;
  Quad angle_ = 0;  ///< `raw_` less whole turns.
  Quad turns_ = 0;  ///< rad
  Ramp<Quad> ramp_ = {0, 0, 0};
  Quad behind_for_ = 0;    ///< s; how long it has lagged without gaining ground.
  Quad behind_since_ = 0;  ///< Its angle when that began.
  Quad in_step_at_ = 0;    ///< Its angle when it last was at its setpoint.

  Pair<Flipper> flippers_;
  Pair<Block> blocks_;
  Timer timer_;
  std::string_view error_;
  bool invalid_ = false;
  bool untucked_ = false;
  float frozen_for_ = 0;
};

}  // namespace grouser
