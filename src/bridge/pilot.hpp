#pragma once

#include "bridge/hand.hpp"
#include "bridge/instruments.hpp"
#include "bridge/switches.hpp"
#include "runtime/clock.hpp"

namespace grouser::bridge {

/// s after the start in which a live node obeys no command, so that a latched stop can arrive.
inline constexpr Seconds start_up_hold = 1;

/// The command path: the operator's messages and the fast sensors in, a tick, and the orders out.
/// It starts with manual flippers.
class Pilot {
 public:
  /// One tick of the runtime.
  using Decide = std::function<Decision(Seconds, const Inputs&)>;

  Pilot(Board& board, Decide decide, Send send, const Instant& start, Seconds hold = 0,
        const IsPublishing& is_publishing = {});

  void receive(const Arrival& arrival, const Instant& instant);

  /// Ticks if the timer is due, or at once for the tracks if a command or a stop has come. Returns
  /// the steady time at which the timer is next due.
  Seconds run(const Instant& instant);

  /// Stops the tracks at once and holds the flippers, for good.
  void shut_down(const Instant& instant);

 private:
  void take_operator(const Arrival& arrival, std::span<const std::byte> bytes, const Moment& now);
  void take_command(const ros::TwistStamped& message, const Moment& now);
  void take_enable(bool value, const Arrival& arrival, const Moment& now);
  void enable();
  void tick(const Moment& now, bool with_flippers);
  void take_flippers(const Moment& now);
  void send_flippers(const Moment& now);
  [[nodiscard]] float velocity_of(int flipper, const Moment& now) const;

  Board& board_;
  const RosSettings& settings_;
  Decide decide_;
  Send send_;
  Instruments instruments_;
  Seconds hold_until_;
  Seconds next_;
  bool urgent_ = false;
  bool shut_down_ = false;
  Inputs inputs_;  ///< For the next tick.
  Decision decision_ = {{}, Reason::no_operator, false};
  Clock clock_;

  StopLatch stop_;
  bool stopped_ = false;
  EdgeDetector enable_;
  Hand hand_;
  Seconds heeded_ = -INFINITY;  ///< The last move of the hand that a tick has seen.
  Seconds override_time_ = -INFINITY;
  Seconds driving_time_ = -INFINITY;  ///< Of the last command that was not zero; steady.

  bool had_joints_ = false;
  bool engaged_ = false;  ///< The flippers have been asked to move since the joints were last lost.
  FourFlippers sent_;
  Seconds sent_time_ = NAN;
};

}  // namespace grouser::bridge
