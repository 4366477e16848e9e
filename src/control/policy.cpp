#include "control/policy.hpp"

#include <numeric>

namespace grouser {
namespace {

constexpr float lowest_rest = 5 * degree;
constexpr float highest_rest = 45 * degree;

}  // namespace

void PolicyController::reset() noexcept {
  observer_ = Observer(policy_->robot, policy_->layout);
  floor_distance_ = 0;
}

Pair<float> PolicyController::decide(const Situation& situation) noexcept {
  std::array<float, Layout::max_inputs> inputs;
  std::array<float, Layout::max_outputs> outputs = {};
  observer_.observe(situation, inputs);
  const bool may_rest = rests_ && policy_->layout.kind == Layout::Kind::smooth;
  floor_distance_ = may_rest && sees_only_floor() ? floor_distance_ + abs(situation.advance) : 0;
  if (floor_distance_ <= policy_->robot.reach()) {
    policy_->network.evaluate(inputs, outputs);
    return observer_.goal_of_outputs(outputs);
  }
  const Pair<float> held = observer_.goal_of_outputs(outputs);
  return {clamp(held[front], lowest_rest, highest_rest),
          clamp(held[rear], lowest_rest, highest_rest)};
}

/// From under the tail to the end of the view. Unknown cells are filled in low, so they count
/// against it.
bool PolicyController::sees_only_floor() const noexcept {
  const int count = policy_->layout.grid.count;
  const auto heights = std::span(observer_.view().heights).subspan(count / 4, count - count / 4);
  const float mean = std::accumulate(heights.begin(), heights.end(), 0.F) / heights.size();
  // Enough for a good map's noise and tilt, and no more than a bump that the tracks roll over.
  const float tolerance = 0.55F * policy_->robot.ride_height();
  return std::ranges::all_of(heights, [&](float height) { return abs(height - mean) < tolerance; });
}

}  // namespace grouser
