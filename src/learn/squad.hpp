#pragma once

#include <functional>

#include "control/observer.hpp"
#include "control/ramp.hpp"
#include "eval/arena.hpp"

namespace grouser {

/// What a method trains on.
struct Task {
  Robot robot;
  Layout layout;
  std::function<Scenario(Random&)> draw;
  /// The share of episodes that repeat one in which the robot tipped or got stuck. What is hard is
  /// rare, and would otherwise be outweighed by what is easy.
  float retry_share = 0;
};

/// Finished episodes, added up. Retries are left out.
struct Tally {
  std::int64_t episodes = 0;
  std::int64_t reached = 0;
  double reward = 0;

  Tally& operator+=(const Tally& other) {
    episodes += other.episodes;
    reached += other.reached;
    reward += other.reward;
    return *this;
  }
};

/// An arena whose robots all decide at once, so that one pass through a network serves them all.
/// It closes the loop with the same observer and ramps as the runtime.
class Squad {
 public:
  static constexpr int width = Arena::width;

  /// `task` must outlive it.
  Squad(const Task& task, Random random);

  /// Once for each decision.
  void observe(int lane, std::span<float> inputs);
  Observer& observer(int lane) { return observers_[lane]; }
  void aim(int lane, Pair<float> goal) {
    for (const End end : ends) goals_[end][lane] = goal[end];
  }

  /// Runs until the next decision, calling `each_step(was_running)` after every sample.
  template <class Visitor>
  void run(Visitor each_step) {
    const Pair<Flipper>& flippers = task_->robot.flippers;
    for (const End end : ends) ramps_[end].aim(flippers[end], goals_[end], task_->layout.period);
    for (int step = 0; step < steps_; ++step) {
      const Lanes::Mask was_running = arena_.running();
      const Lanes speed = arena_.speed();
      arena_.step({speed, {ramps_[front].setpoint, ramps_[rear].setpoint}});
      const Lanes elapsed = select(speed == 0.F, Lanes(0), Lanes(sample_period));
      for (const End end : ends)
        ramps_[end].advance(flippers[end], arena_.measured_angle(end), elapsed);
      advance_ += speed * sample_period;
      each_step(was_running);
    }
  }

  /// Books the decision's reward. If the episode has ended, adds it to `tally` and starts another.
  /// Returns whether it did.
  bool settle(int lane, float reward, Tally& tally);

  /// For a caller that chooses the episodes itself, in place of `settle`.
  void start(int lane, Scenario scenario);
  void park(int lane) { arena_.park(lane); }

  [[nodiscard]] const Arena& arena() const { return arena_; }
  [[nodiscard]] Outcome outcome(int lane) const { return arena_.referee().outcome(lane); }

 private:
  static constexpr std::size_t max_setbacks = 16;

  void restart(int lane);

  const Task* task_;
  int steps_;
  Random random_;
  Arena arena_;
  std::vector<Observer> observers_;
  Pair<Ramp<Lanes>> ramps_{};
  Pair<Lanes> goals_{};
  Lanes advance_{};
  Lanes episode_reward_{};
  std::vector<Scenario> setbacks_;  ///< The latest failures.
  std::array<bool, width> retrying_{};
};

}  // namespace grouser
