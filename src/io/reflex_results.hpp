// The results of the reflex commands, as tables and as JSON.
#pragma once

#include "eval/balance_trial.hpp"
#include "eval/log_replay.hpp"
#include "learn/distance_learning.hpp"

namespace grouser {

/// Every reflex's runs on one course.
struct CourseTrials {
  struct Entrant {
    std::string reflex;
    std::vector<BalanceResult> results;
  };

  const BalanceCourse* course;
  std::vector<Entrant> entrants;  ///< The first, if it is `none`, is the others' yardstick.
};

/// The thesis's Tables 2 to 6 for the courses that they are about, and a summary.
std::string balance_tables(std::span<const CourseTrials> trials);
std::string balance_json(std::span<const CourseTrials> trials);

/// The thesis's Table 1, and both of its classifiers' scores on the test runs.
std::string classifier_tables(const DistanceModel& model, const RunSplit& runs);
std::string classifier_json(const DistanceModel& model, const RunSplit& runs, float seconds);

struct ReplayedLog : LogReplay {
  std::string log;
  std::string reflex;
  Seconds start;
};

/// Times are from each log's first row.
std::string firings_table(std::span<const ReplayedLog> replays);
std::string firings_json(std::span<const ReplayedLog> replays);

}  // namespace grouser
