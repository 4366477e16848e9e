#pragma once

#include "control/controller.hpp"
#include "control/observer.hpp"
#include "nn/network.hpp"

namespace grouser {

/// A trained network, with all that is needed to use it.
struct Policy {
  std::string method;
  Robot robot;
  Layout layout;
  Network network;
};

class PolicyController final : public Controller {
 public:
  /// Resting costs a network next to nothing either way, so it never quite learns to. With `rests`,
  /// a policy of the default method is relieved on a long level floor: its flippers clear the
  /// ground and stay still, until anything comes into view.
  PolicyController(std::shared_ptr<const Policy> policy, bool rests)
      : policy_(std::move(policy)), rests_(rests), observer_(policy_->robot, policy_->layout) {}

  [[nodiscard]] std::unique_ptr<Controller> fresh() const override {
    return std::make_unique<PolicyController>(policy_, rests_);
  }
  void reset() noexcept override;
  [[nodiscard]] float period() const override { return policy_->layout.period; }
  [[nodiscard]] Grid grid() const override { return policy_->layout.grid; }
  Pair<float> decide(const Situation& situation) noexcept override;

 private:
  [[nodiscard]] bool sees_only_floor() const noexcept;

  std::shared_ptr<const Policy> policy_;
  bool rests_;
  Observer observer_;
  float floor_distance_ = 0;  ///< Driven with nothing but floor in view.
};

}  // namespace grouser
