// Run-time detection of inputs in the wrong unit. Each `check` throws an InputError that names the
// cause, and the node then discards the message.
#pragma once

#include "base/error.hpp"
#include "bridge/conversions.hpp"

namespace grouser::bridge {

/// The publisher uses another unit than the settings declare, so its earlier data is wrong too.
class UnitError : public InputError {
 public:
  using InputError::InputError;
};

/// Compares the accelerometer with gravity, and the gyro and the orientation with the
/// accelerometer.
class ImuUnitCheck {
 public:
  /// `reading` must be finite. `elapsed` is the time since the previous one, s.
  void check(const ImuReading& reading, Seconds elapsed, std::uint64_t sender);

 private:
  /// A complementary filter for the gravity vector, in units of g.
  struct GravityFilter {
    Position estimate = {};
    Position mean_innovation = {};

    /// Returns the norm of `mean_innovation`.
    double update(const Position& accel, const Position& gyro, Seconds elapsed);
  };

  void check_gravity(const Position& accel, Seconds elapsed);
  void check_gyro(const Position& accel, const Position& gyro, Seconds elapsed);
  void check_orientation(const Position& accel, const Position& up, Seconds elapsed);

  std::uint64_t sender_ = 0;
  double mean_accel_norm_ = 0;
  GravityFilter nominal_filter_;
  GravityFilter degree_filter_;  ///< Takes the same rates as deg/s.
  Seconds gyro_mismatch_time_ = 0;
  Position mean_accel_ = {};
  Position mean_up_ = {};
  bool has_orientation_mismatch_ = false;
};

/// Rejects flipper positions that are out of range, or that change faster than a flipper can turn.
class JointUnitCheck {
 public:
  /// Both must outlive it.
  JointUnitCheck(const RosSettings& settings, const Robot& robot)
      : settings_(settings), robot_(robot) {}

  void check(const ros::JointState& message, Seconds time, std::uint64_t sender);

 private:
  struct JointHistory {
    std::uint64_t sender = 0;
    double position = NAN;
    Seconds time = NAN;
    double excess_travel = 0;  ///< Beyond what the flipper's rate allows, rad.
    bool is_too_fast = false;  ///< Latched until the joint has another publisher.
    double accepted_position = NAN;
  };

  void update_history(int flipper, double position, Seconds time, std::uint64_t sender);
  void check_joint(int flipper);

  const RosSettings& settings_;
  const Robot& robot_;
  std::array<JointHistory, flipper_count> histories_;
};

/// Rejects a /clock that runs at a rate that no simulator has.
class ClockRateCheck {
 public:
  void check(Seconds clock_time, Seconds steady_time);

 private:
  Seconds start_clock_time_ = NAN;  ///< Of the current measurement window.
  Seconds start_steady_time_ = NAN;
  Seconds fault_end_time_ = -INFINITY;
  double fault_rate_ = 0;
};

/// Rejects a topic whose `stamp.nanosec` holds milliseconds or microseconds. Such stamps are less
/// than 1 s old, so the age limits would pass them.
class StampUnitCheck {
 public:
  /// It may be called more than once for a message.
  void check(const ros::Time& stamp, Seconds receive_time);

 private:
  /// The first stamp of the current second, if all since then were in its first millisecond.
  std::optional<ros::Time> first_stamp_;
  Seconds first_receive_time_ = 0;
  bool is_wrong_ = false;
};

}  // namespace grouser::bridge
