#pragma once

#include <functional>

#include "learn/method.hpp"

namespace grouser {

struct Progress {
  std::int64_t decisions = 0;
  std::int64_t total = 0;
  std::int64_t updates = 0;
  double seconds = 0;        ///< Of the whole run, earlier sittings included.
  double speed = 0;          ///< Decisions per second.
  double reached_share = 0;  ///< Of the latest training episodes, exploration and all.
  std::optional<Standing> best;
  bool validated = false;  ///< This round ended with a validation.

  [[nodiscard]] bool finished() const { return decisions >= total; }
};

/// Called after every round. Returns whether to go on.
using ProgressReport = std::function<bool(const Progress&)>;

/// One stretch of work on a run.
struct Sitting {
  const RunFolder& folder;
  const Robot& robot;
  const TrainSettings& settings;
  Method& method;
  int threads;
};

/// Trains until the run is done or `report` returns false; either way it saves. A finished run also
/// gets the robot's reflex.
Progress train(const Sitting& sitting, Checkpoint from, const ProgressReport& report);

}  // namespace grouser
