#pragma once

#include <map>

#include "bridge/settings.hpp"

namespace grouser::bridge {

/// What the operator's manual flipper messages ask for. Teleops start with positions of their own
/// and repeat them for ever, so a position counts only once its publisher has changed it.
class Hand {
 public:
  /// s that velocities last.
  static constexpr Seconds velocity_lifetime = 0.3;
  /// Seconds for which a publisher is refused after a value in degrees, since its small values
  /// would pass as radians.
  static constexpr Seconds unit_error_duration = 10;

  /// Both must outlive it.
  Hand(const RosSettings& settings, const Robot& robot) : settings_(settings), robot_(robot) {}

  /// Throws InputError unless there is a value for each joint, and all are plausible as radians.
  /// `setpoints` are the current ones.
  void take(std::span<const double> values, std::uint64_t sender, const FourFlippers& setpoints,
            Seconds now);

  /// The targets for one tick, `step` after the last, if there are any. Velocities become targets
  /// a step ahead, so that the runtime's limits and the record see them.
  [[nodiscard]] std::optional<FourFlippers> targets(const FourFlippers& setpoints,
                                                    const std::optional<FourFlippers>& measured,
                                                    Seconds now, float step);

  /// When the operator last changed a position or held a velocity.
  [[nodiscard]] Seconds last_moved() const { return last_moved_; }

  /// No position that has been sent so far counts any more, however often it is repeated.
  void let_go();

 private:
  static constexpr std::size_t max_senders = 1000;

  struct Sender {
    Seconds time = -INFINITY;
    std::array<std::optional<double>, flipper_count> positions;
    std::array<bool, flipper_count> counts = {};
    Seconds unit_error_time = -INFINITY;
    std::string unit_error_message;
  };

  void check_units(std::span<const double> values, const FourFlippers& setpoints, Sender& sender,
                   Seconds now);

  const RosSettings& settings_;
  const Robot& robot_;
  std::map<std::uint64_t, Sender> senders_;
  FourFlippers positions_;  ///< For the next tick.
  std::array<float, flipper_count> velocities_ = {};
  Seconds velocities_time_ = -INFINITY;
  Seconds last_moved_ = -INFINITY;
};

}  // namespace grouser::bridge
