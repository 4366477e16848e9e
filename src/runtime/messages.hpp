// What goes into a tick and what comes out. SI units and radians; pitch is positive nose-up, and a
// flipper's angle tip-up.
#pragma once

#include <optional>

#include "control/situation.hpp"
#include "reflex/attitude.hpp"
#include "reflex/reason.hpp"

namespace grouser {

using Seconds = double;

/// Front-left, front-right, rear-left, rear-right. A single arm is both entries of its end.
inline constexpr int flipper_count = 4;
using FourFlippers = std::array<std::optional<float>, flipper_count>;

constexpr End end_of(int flipper) { return flipper < 2 ? front : rear; }

/// What has arrived since the last tick. An absent value means no new sample; every sample expires.
struct Inputs {
  // From the operator.
  std::optional<float> speed;
  std::optional<float> turn;
  std::optional<bool> stop;             ///< True holds until false.
  std::optional<bool> override_reflex;  ///< True lapses unless it is repeated.
  /// The flippers then stay manual until `automatic`. An absent entry leaves that flipper be.
  std::optional<FourFlippers> manual_flippers;
  std::optional<bool> automatic;

  // From the sensors.
  ImuSample imu;
  std::optional<FourFlippers> flippers;  ///< Entries for flippers that the robot lacks are ignored.
  std::optional<Profile> terrain;        ///< Read during the tick, and not kept.
  std::optional<std::array<float, 2>> currents;
  /// One for each of the robot's watched joints, in order, or none at all.
  std::span<const std::optional<float>> watched_joints;

  /// The servos were not given the last targets. Each then starts again from where its flipper is.
  bool limp = false;
  /// The bridge received something that it could not read.
  bool unreadable = false;
};

struct Command {
  float speed = 0;
  float turn = 0;
  /// Setpoints for the servos, on the same turn as the measured angles. One is absent for a flipper
  /// that the robot lacks, or whose angle has never been known: send that servo nothing.
  FourFlippers flippers;

  bool operator==(const Command&) const = default;
};

/// What the robot should do for one tick.
struct Decision {
  Command command;               ///< Finite and within the robot's limits, whatever the input.
  Reason reason = Reason::none;  ///< Why it differs from the operator's request, if it does.
  bool automatic = true;         ///< False while the flippers are the operator's.

  [[nodiscard]] Status status() const { return status_of(reason); }
  bool operator==(const Decision&) const = default;
};

}  // namespace grouser
