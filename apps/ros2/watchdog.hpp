#pragma once

#include <sys/types.h>

#include "bridge/topics.hpp"

namespace grouser::bridge {

/// A child process that sends zero commands to the base if this process is killed, crashes or
/// hangs. It has no DDS participant until then. It does not replace the base's own timeout, which
/// alone covers a failure of the computer or the network.
class Watchdog {
 public:
  /// Seconds without a heartbeat after which the process counts as hung.
  static constexpr Seconds heartbeat_timeout = 0.5;

  /// Forks, so the process must have no other thread yet. The child inherits the signal mask.
  explicit Watchdog(const RosSettings& settings);
  /// Without `disarm`, as when an exception propagates, the child sends a stop.
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  /// The first call arms the watchdog. Never blocks.
  void send_heartbeat(Seconds steady_time);
  /// Call it once this process has sent its own stop.
  void disarm() const;

 private:
  int socket_ = -1;
  pid_t child_ = 0;
  Seconds heartbeat_time_ = -INFINITY;
};

}  // namespace grouser::bridge
