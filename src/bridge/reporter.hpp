#pragma once

#include <map>

#include "bridge/board.hpp"
#include "bridge/wiring.hpp"

namespace grouser::bridge {

/// The node cannot do its work without this input.
constexpr bool is_needed(Topic topic) {
  return topic <= Topic::joints || (topic >= Topic::odometry && is_input(topic));
}

/// Says what the node is doing and waiting for, in diagnostics and in lines for its user.
class Reporter {
 public:
  static constexpr Seconds period = 0.25;

  /// In a dry run, nothing need subscribe to the orders.
  Reporter(Board& board, Send send, bool dry_run, const Instant& start)
      : board_(board), send_(std::move(send)), dry_run_(dry_run), start_(start.steady) {}

  /// Call it every `period`. Returns what there is to say that is new.
  std::vector<std::string> run(const Instant& instant, std::span<const Endpoint> graph);

 private:
  struct Said {
    std::string text;
    Seconds time = -INFINITY;
  };

  [[nodiscard]] ros::DiagnosticStatus status_of_input(const Channel& channel, const Moment& now);
  [[nodiscard]] ros::DiagnosticStatus status_of_wiring(std::span<const Endpoint> graph,
                                                       const Moment& now) const;
  [[nodiscard]] ros::DiagnosticStatus status_of_drive();

  Board& board_;
  Send send_;
  bool dry_run_;
  Seconds start_;
  std::map<std::string, Said> said_;
};

}  // namespace grouser::bridge
