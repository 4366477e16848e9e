#pragma once

#include <map>

#include "control/policy.hpp"
#include "learn/run_folder.hpp"
#include "learn/squad.hpp"

namespace grouser {

/// What one round of training did.
struct Round {
  std::int64_t decisions = 0;
  std::int64_t updates = 0;
  Tally tally;
  std::map<std::string, double> losses;  ///< Always the same names. Means over the updates.
};

/// A way to learn a policy.
class Method {
 public:
  virtual ~Method() = default;

  /// A few milliseconds of acting and learning, at `progress` from 0 to 1 through the run. The
  /// result does not depend on `threads`.
  virtual Round advance(double progress, int threads) = 0;
  [[nodiscard]] virtual Policy policy() const = 0;

  /// Networks and optimisers. Episodes under way and the replay memory are not kept.
  [[nodiscard]] virtual std::vector<float> snapshot() const = 0;
  virtual void restore(std::span<const float> snapshot) = 0;

  /// What its checkpoints are judged on.
  [[nodiscard]] virtual CourseSource courses() const = 0;
  [[nodiscard]] virtual Conditions conditions() const = 0;
};

/// The method that the settings name, where the checkpoint left it. Throws InputError if it
/// cannot train with them.
std::unique_ptr<Method> make_method(const Robot& robot, const TrainSettings& settings,
                                    const Checkpoint& from);

std::unique_ptr<Method> make_d3qn_method(const Robot& robot, const TrainSettings& settings,
                                         Random random);
std::unique_ptr<Method> make_ppo_method(const Robot& robot, const TrainSettings& settings,
                                        Random random);

}  // namespace grouser
