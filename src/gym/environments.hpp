// Many episodes side by side for an outside learner, with the semantics of Gymnasium.
#pragma once

#include "gym/environment_settings.hpp"
#include "learn/smooth_squad.hpp"

namespace grouser {

/// When an environment whose episode has ended starts another.
enum class Autoreset {
  next_step,  ///< The next step ignores its action, and gives the first observation and no reward.
  same_step,  ///< At once. The last observation is kept apart.
  disabled,   ///< Only when it is reset.
};

/// What the last reset or step gave, with a row for each environment. It never moves in memory.
struct StepResults {
  std::vector<float> observations;
  std::vector<double> rewards;
  std::vector<std::uint8_t> terminated;  ///< It reached the goal, or failed.
  std::vector<std::uint8_t> truncated;   ///< Its time ran out.
  // These hold where either is set.
  std::vector<float> final_observations;
  std::vector<std::uint8_t> outcomes;
  std::vector<float> metrics;  ///< In the order of `metric_names`.
};

/// Each environment depends on its own seed and actions alone. Episodes come from the training
/// split. A step allocates only to draw a new course.
class Environments {
 public:
  static constexpr int max_count = 1 << 16;
  static constexpr float observation_bound = 16;

  /// Throws InputError.
  Environments(const EnvironmentSettings& settings, int count, Autoreset autoreset);
  Environments(const Environments&) = delete;
  Environments& operator=(const Environments&) = delete;

  /// Starts a new episode in each environment that is `chosen`. Its seed, if it is given one,
  /// decides this and all its later episodes. Throws InputError.
  void reset(std::span<const bool> chosen, std::span<const std::optional<std::uint64_t>> seeds);
  /// Takes a policy's outputs for each environment, and returns how many episodes ended. Throws
  /// InputError, with nothing moved, if an action is not a number or an environment needs a reset.
  int step(std::span<const float> actions);

  [[nodiscard]] int count() const { return static_cast<int>(slots_.size()); }
  [[nodiscard]] const Robot& robot() const { return task_.robot; }
  [[nodiscard]] const Layout& layout() const { return task_.layout; }
  [[nodiscard]] const StepResults& results() const { return results_; }

 private:
  enum class Phase { unstarted, running, ended };
  struct Slot {
    Random random;
    Phase phase = Phase::unstarted;
  };
  /// The environments that share registers.
  struct Group {
    SmoothSquad squad;
    StabilityReward stability;
  };

  template <class Visitor>
  void for_each_group(const Visitor& visit);
  void check(std::span<const float> actions) const;
  void begin(int index);
  void observe(int index);
  void settle(int index, float reward);
  [[nodiscard]] Group& group_of(int index) { return groups_[index / Squad::width]; }

  EnvironmentSettings settings_;
  Autoreset autoreset_;
  Task task_;
  std::vector<Group> groups_;
  std::vector<Slot> slots_;
  StepResults results_;
};

}  // namespace grouser
