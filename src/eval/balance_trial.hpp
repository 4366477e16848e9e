// Moss's trials: a worst-case operator holds the throttle, from each start configuration.
#pragma once

#include "eval/balance_arena.hpp"

namespace grouser {

struct BalanceSettings {
  int repeats = 100;  ///< Of each start configuration.
  std::uint64_t seed = 0;
  Split split = Split::test;
  int threads = 0;  ///< 0 is one a core. The results do not depend on it.
  SensorKit kit;
};

/// At rest, a little short of the first obstacle.
Placement place_before(const ObstacleCourse& field, const Robot& robot, Pair<float> angles,
                       Random& random);

/// Run i sets off from `course.starts[i % course.starts.size()]`. It has the same layout, raise
/// angle and noise whatever the reflex, so that runs can be compared in pairs.
std::vector<BalanceResult> run_balance_trial(const Robot& robot, const Reflex* reflex,
                                             const BalanceCourse& course,
                                             const BalanceSettings& settings);

/// At least `seconds` of driving with no reflex, at any raise angle and throttle. With no `course`,
/// it is on rough ground. Gaps in time part the runs.
Log collect_log(const Robot& robot, const BalanceCourse* course, float seconds, std::uint64_t seed,
                Split split = Split::training);

}  // namespace grouser
