#pragma once

#include <atomic>
#include <vector>

#include "control/controller.hpp"
#include "eval/trace.hpp"
#include "reflex/reflex.hpp"

namespace grouser {

struct TrialSettings {
  Conditions conditions;
  int episodes = 100;
  std::uint64_t seed = 0;
  Split split = Split::test;
  int threads = 0;  ///< 0 is one a core. The results do not depend on it.
  const Reflex* reflex = nullptr;
  /// Once another thread sets it, the trial gives up and throws std::runtime_error.
  const std::atomic<bool>* stop = nullptr;
};

struct Trial {
  /// Episode i has the same course, start and noise whatever the controller and the count.
  std::vector<Episode> episodes;
  std::int64_t rejected = 0;  ///< Random courses that were drawn and found impassable.
};

class Runtime;

/// With fresh copies of both. A simulated robot is always in its travel pose.
Runtime simulated_runtime(Robot robot, const Controller& controller, const Reflex* reflex);

/// Throws InputError if the speed is beyond the robot.
void check_speed(const Robot& robot, const TrialSettings& settings);

/// Drives a controller over a course, through the runtime's tick. Throws InputError if the speed
/// is beyond the robot, or if it can pass no course of the source.
Trial run_trial(const Robot& robot, const Controller& controller, const CourseSource& course,
                const TrialSettings& settings);

/// One episode of that trial again, to the bit, with all that happened in it.
Trace trace_episode(const Robot& robot, const Controller& controller, const CourseSource& course,
                    const TrialSettings& settings, int episode);

}  // namespace grouser
