#pragma once

#include <map>

#include "bridge/board.hpp"
#include "bridge/wiring.hpp"

namespace grouser::bridge {

/// `grouser check --stop-test`: measures the base's deceleration and command timeout from its track
/// joints. It drives the tracks twice at top speed, and ends the first run with a zero command and
/// the second with no command. The robot must be on blocks.
class BaseStopCheck {
 public:
  static constexpr Seconds command_period = 0.02;
  /// The longest command timeout that passes, s.
  static constexpr Seconds max_timeout = 0.5;

  BaseStopCheck(Board& board, Send send, const Instant& start)
      : board_(board), send_(std::move(send)), start_time_(start.steady) {}

  static bool is_subscribed(Topic topic) {
    return topic == Topic::clock || topic == Topic::joints || topic == Topic::stop;
  }
  /// A message on `operator.stop` aborts the test, unless it is a valid false.
  void receive(const Arrival& arrival, const Instant& instant);
  /// Call it every `command_period`. Returns the results once the test has ended; the caller must
  /// then send a stop.
  std::optional<Findings> run(const Instant& instant, std::span<const Endpoint> graph);

 private:
  enum Phase : std::uint8_t { first_drive, zero_command, second_drive, no_command, phase_count };

  struct JointSample {
    Seconds time;
    double position;  ///< Unwrapped.
  };
  using JointTrace = std::vector<JointSample>;

  void record_joints(const ros::JointState& message, const Moment& now);
  std::optional<Findings> wait_for_base(const Moment& now, std::span<const Endpoint> graph);
  /// Between two times, each relative to the start of `phase`.
  [[nodiscard]] double compute_travel(const JointTrace& trace, Phase phase, Seconds from,
                                      Seconds to) const;
  /// The travel in `phase`, divided by the speed before it, s. Infinite if the joint still turns at
  /// the end.
  [[nodiscard]] Seconds compute_overrun(const JointTrace& trace, Phase phase) const;
  [[nodiscard]] const JointTrace* find_track_joint() const;
  [[nodiscard]] Findings evaluate() const;

  Board& board_;
  Send send_;
  bool is_stop_requested_ = false;
  Seconds start_time_;                        ///< Steady.
  std::optional<Seconds> drive_time_;         ///< The start of `first_drive`, as a `Moment::time`.
  std::map<std::string, JointTrace> traces_;  ///< Of all joints but the flippers.
};

}  // namespace grouser::bridge
