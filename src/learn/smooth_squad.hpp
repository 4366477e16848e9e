#pragma once

#include "learn/squad.hpp"
#include "learn/train_settings.hpp"

namespace grouser {

/// A squad under the default method's costs. Nothing is ever rewarded, so there is nothing to farm,
/// and a failure costs more than any way of going on.
class SmoothSquad {
 public:
  /// What the critic is told beyond the policy's inputs.
  static constexpr int privileged_inputs = 27;
  using Row = std::array<float, Layout::max_inputs + privileged_inputs>;

  SmoothSquad(const Task& task, const SmoothCosts& costs, Random random)
      : task_(&task), costs_(costs), squad_(task, random) {}

  /// The policy's inputs, then the privileged ones.
  void observe(int lane, Row& row);
  /// `outputs` are the policy's, as drawn.
  void aim(int lane, Pair<float> outputs) {
    squad_.aim(lane, squad_.observer(lane).goal_of_outputs(outputs));
  }
  /// Runs to the next decision, and returns its rewards. `progress` through training is 0 to 1.
  Lanes run(float progress);

  /// As `Squad::start`.
  void start(int lane, Scenario scenario) {
    squad_.start(lane, std::move(scenario));
    holdup_[lane] = 0;
  }

  Squad& squad() { return squad_; }

 private:
  const Task* task_;
  SmoothCosts costs_;
  Squad squad_;
  Lanes holdup_{};  ///< The share of the last few seconds that was lost.
  Lanes level_{};   ///< 1 where all the ground that the policy sees is level.
};

}  // namespace grouser
