// The default reflex of a robot with a raise arm: a learned policy for the throttle, inside limits
// that are not learned.
#pragma once

#include "nn/mlp.hpp"
#include "reflex/envelope.hpp"
#include "reflex/felt_gravity.hpp"

namespace grouser {

/// What one track's motor draws, A, when all tracks together pull with `force`. A robot file has no
/// electrical figures, so this takes a loss-free motor of 24 V at top speed.
inline float motor_current(const Tracks& tracks, float force) {
  return force / 2 * tracks.max_speed / 24;
}

/// All of a governor but its network, so that training can decide for many at once. At each tick:
/// `sense`, then `decide` if that is due, then `verdict`. Real-time safe.
///
/// Whatever the decisions, it stays within the request and its Envelope, backs off
/// only over ground just driven, and lets the operator drive away from where it held the robot.
class Governor {
 public:
  static constexpr float period = 0.04;         ///< s between decisions, if ticks come that often.
  static constexpr float retreat = 0.3;         ///< How far it may back off, in reaches.
  static constexpr float creep = 0.25;          ///< The least speed of an escape, in top speeds.
  static constexpr float steady_action = -0.3;  ///< The action that changes nothing.
  static constexpr int input_count = 42;
  using Inputs = std::array<float, input_count>;

  /// `robot` must outlive it.
  explicit Governor(const Robot& robot);

  /// Returns whether a decision is due.
  bool sense(const Senses& senses) noexcept;
  [[nodiscard]] Inputs inputs() const noexcept;
  /// Changes the speed: gently for an `action` near 0, and by all there is near 2 or -2.
  void decide(float action) noexcept;
  Guard verdict() noexcept;
  /// What the operator asks for, less what the robot could not stop from.
  [[nodiscard]] float request() const { return latest_.request; }

 private:
  /// The past is kept as low-passes of several lengths, which mean the same at any tick rate.
  static constexpr std::array<float, 5> time_constants = {0.01, 0.04, 0.12, 0.35, 1.2};  // s
  /// And over the ground driven, which tells how far onto an obstacle the robot is, in reaches.
  static constexpr std::array<float, 2> lengths = {0.25, 0.8};

  enum Channel { accel_x, accel_z, speed, current, channel_count };
  using Trace = std::array<float, channel_count>;

  void remember(const Senses& senses) noexcept;
  void turn_round() noexcept;
  [[nodiscard]] float allowed_speed() noexcept;

  float top_speed_;
  float reach_;
  float weight_current_;  ///< A, when the tracks pull with the robot's weight.
  Envelope envelope_;
  float asked_ = 0;  ///< The operator's own request.
  Senses latest_;
  FeltGravity felt_;
  std::array<Trace, time_constants.size()> recent_ = {};
  std::array<Trace, lengths.size()> passed_ = {};
  float tick_ = 0;  ///< The usual time between ticks.
  bool warm_ = false;

  // Along the direction that the operator last asked for, in top speeds and reaches.
  float direction_ = 0;
  float ceiling_ = 0;
  float driven_ = 0;  ///< Up to `retreat`.
  float travelled_ = 0;
  float held_for_ = 0;  ///< s
  float since_hold_ = INFINITY;
  float escape_ = 0;       ///< What is left of the way out from a hold in the other direction.
  float escape_time_ = 0;  ///< s
  float struggle_ = 0;     ///< The share of the last seconds in which it held the robot.
  float since_decision_ = INFINITY;  ///< s
  float given_ = 0;                  ///< The last verdict, m/s.
};

struct GovernorModel {
  Mlp network;  ///< From a Governor's inputs to its action.
  Robot robot;
};

class GovernorReflex final : public Reflex {
 public:
  explicit GovernorReflex(std::shared_ptr<const GovernorModel> model)
      : model_(std::move(model)), governor_(model_->robot) {}

  [[nodiscard]] std::unique_ptr<Reflex> fresh() const override {
    return std::make_unique<GovernorReflex>(model_);
  }
  void reset() noexcept override { governor_ = Governor(model_->robot); }
  [[nodiscard]] bool looks_ahead() const override { return true; }
  Guard guard(const Senses& senses) noexcept override;

 private:
  std::shared_ptr<const GovernorModel> model_;
  Governor governor_;
};

}  // namespace grouser
