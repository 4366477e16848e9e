#pragma once

#include <string>

#include "eval/log.hpp"
#include "reflex/reflex.hpp"

namespace grouser {

/// A stretch of a log in which the reflex would have acted, for one reason.
struct Firing {
  Seconds start;
  Seconds end;
  Reason reason;
  // At the start.
  float request;
  float speed;
  Attitude attitude;
};

struct LogReplay {
  std::vector<Firing> firings;
  /// How long the sensors were at fault, so that the reflex was not asked.
  Seconds fault_time = 0;
  /// What the result depends on that the log does not have, as sentences for the user.
  std::vector<std::string> notes;
};

/// Plays a log through the runtime's tick. The logged robot does not answer to the reflex, so a
/// firing may last longer than it would have. Between samples the request and the joints hold;
/// where the log has none, they are the cruising speed and the `fixed` controller's angles.
LogReplay replay_log(const Log& log, const Robot& robot, const Reflex& reflex);

}  // namespace grouser
