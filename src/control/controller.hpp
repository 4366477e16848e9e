#pragma once

#include <memory>

#include "control/situation.hpp"

namespace grouser {

/// Decides where the flippers should go. One instance serves one robot.
class Controller {
 public:
  virtual ~Controller() = default;

  /// Another instance with no memory of this one's past.
  [[nodiscard]] virtual std::unique_ptr<Controller> fresh() const = 0;
  /// Forgets the past, as when it takes over from the operator.
  virtual void reset() noexcept {}

  /// Seconds between decisions.
  [[nodiscard]] virtual float period() const = 0;
  /// The cells in which it reads the ground. It has none if it does not look.
  [[nodiscard]] virtual Grid grid() const = 0;
  /// The flipper angles from which its trials start.
  [[nodiscard]] virtual Pair<float> start_pose() const { return {30 * degree, 30 * degree}; }

  /// The angles to reach by the next decision, or as soon after it as the flippers can.
  /// Real-time safe.
  virtual Pair<float> decide(const Situation& situation) noexcept = 0;
};

/// Holds the flippers at constant angles.
class FixedController final : public Controller {
 public:
  explicit FixedController(Pair<float> angles) : angles_(angles) {}

  [[nodiscard]] std::unique_ptr<Controller> fresh() const override {
    return std::make_unique<FixedController>(angles_);
  }
  [[nodiscard]] float period() const override { return 0.5; }
  [[nodiscard]] Grid grid() const override { return {}; }
  [[nodiscard]] Pair<float> start_pose() const override { return angles_; }
  Pair<float> decide(const Situation& /*situation*/) noexcept override { return angles_; }

 private:
  Pair<float> angles_;
};

}  // namespace grouser
