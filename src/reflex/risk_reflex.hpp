// The default reflex of a robot with flippers: a learned risk of falling, and the least slowing
// that makes it small.
#pragma once

#include "nn/mlp.hpp"
#include "reflex/felt_gravity.hpp"

namespace grouser {

/// The recent past of the IMU and of the commands, as low-passes of several lengths, so that it
/// means the same at any tick rate. Real-time safe.
class RiskObserver {
 public:
  static constexpr int input_count = 26;
  using Inputs = std::array<float, input_count>;

  explicit RiskObserver(float top_speed) : top_speed_(top_speed) {}

  void update(const Senses& senses) noexcept;
  /// What the network reads to judge driving at `speed` from now on.
  [[nodiscard]] Inputs inputs(float speed) const noexcept;

 private:
  static constexpr std::array<float, 3> time_constants = {0.05, 0.2, 0.8};  // s

  struct Trace {
    float pitch = 0;
    float speed = 0;
    Point accel = {0, 0};  ///< g
  };

  float top_speed_;
  Senses latest_;
  std::array<Trace, time_constants.size()> traces_;
  FeltGravity felt_;
  float period_ = 0;
  bool warm_ = false;
};

/// Bounded away from zero, since numbers near the smallest float are slow to compute with.
inline float chance_of(float log_odds) { return 1 / (1 + std::exp(min(-log_odds, 20.F))); }

/// How the reflex answers a risk. A risk that is worth taking once is not worth taking at every
/// tick on a brink, so having to step in makes it wary for a while.
struct Caution {
  float bold_risk = 0;  ///< What it lets pass.
  float wary_risk = 0;  ///< What it lets pass just after stepping in, and slows down to.
  float wary_time = 0;  ///< From the one back to the other, s.
  float price = 0;      ///< If no speed is that safe: the risk that slowing to a halt must save.
  float recovery = 0;   ///< How fast the speed may come back, in top speeds a second.

  std::vector<Field> fields();
};

struct RiskModel {
  /// From a RiskObserver's inputs to the log-odds that the robot falls if it drives at that speed
  /// for as long as it takes to notice trouble, and then brakes.
  Mlp network;
  float top_speed;
  Caution caution;

  [[nodiscard]] float risk(const RiskObserver::Inputs& inputs) const noexcept;
};

/// Drives at the highest speed, from the request down, whose risk is small enough. It never
/// drives faster than asked or the other way, since a staircase may be behind, and leaves a request
/// to stop alone.
class RiskReflex final : public Reflex {
 public:
  explicit RiskReflex(std::shared_ptr<const RiskModel> model)
      : model_(std::move(model)), observer_(model_->top_speed) {}

  [[nodiscard]] std::unique_ptr<Reflex> fresh() const override {
    return std::make_unique<RiskReflex>(model_);
  }
  void reset() noexcept override { *this = RiskReflex(model_); }
  [[nodiscard]] bool looks_ahead() const override { return true; }
  Guard guard(const Senses& senses) noexcept override;

  [[nodiscard]] const RiskObserver& observer() const { return observer_; }

 private:
  /// The share of the request to drive at, `most` at most.
  [[nodiscard]] float choose(const Senses& senses, float most) const noexcept;

  std::shared_ptr<const RiskModel> model_;
  RiskObserver observer_;
  float direction_ = 0;
  float wariness_ = 0;        ///< From 1 down to 0.
  float ceiling_ = INFINITY;  ///< On the speed in that direction, as it recovers.
};

}  // namespace grouser
