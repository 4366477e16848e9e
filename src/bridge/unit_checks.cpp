#include "bridge/unit_checks.hpp"

#include "bridge/pose_history.hpp"

namespace grouser::bridge {
namespace {

/// One step of a first-order low-pass filter.
template <class Value>
void update_low_pass(Value& mean, const Value& sample, Seconds elapsed, Seconds time_constant) {
  mean = mean + (sample - mean) * (elapsed / (elapsed + time_constant));
}

}  // namespace

void ImuUnitCheck::check(const ImuReading& reading, Seconds elapsed, std::uint64_t sender) {
  if (!reading.accel) return;
  if (sender != sender_) {
    *this = {};
    sender_ = sender;
    elapsed = INFINITY;
  }
  check_gravity(*reading.accel, elapsed);
  if (reading.gyro) check_gyro(*reading.accel * (1 / gravity), *reading.gyro, elapsed);
  if (reading.up) check_orientation(*reading.accel, *reading.up, elapsed);
}

/// The reflex would misjudge an acceleration in the wrong unit, though the attitude looked right.
void ImuUnitCheck::check_gravity(const Position& accel, Seconds elapsed) {
  constexpr Seconds time_constant = 2;  // Far longer than any fall or impact.
  constexpr double max_ratio = 3;       // A wrong unit is off by 9.81.
  if (elapsed > time_constant) {
    mean_accel_norm_ = length(accel);
  } else {
    update_low_pass(mean_accel_norm_, length(accel), elapsed, time_constant);
  }
  if (mean_accel_norm_ > gravity / max_ratio && mean_accel_norm_ < gravity * max_ratio) return;
  throw UnitError("gravity comes to {:.1f} m/s2, so imu.accel_unit is wrong", mean_accel_norm_);
}

double ImuUnitCheck::GravityFilter::update(const Position& accel, const Position& gyro,
                                           Seconds elapsed) {
  constexpr Seconds max_interval = 0.15;  // One rate sample does not describe a longer one.
  if (elapsed > max_interval) {
    *this = {accel};
    return 0;
  }
  estimate = make_rotation(gyro * -elapsed) * estimate;
  update_low_pass(mean_innovation, accel - estimate, elapsed, 0.5);
  update_low_pass(estimate, accel, elapsed, 1);
  return length(mean_innovation);
}

/// Vibration, braking and falls add the same innovation to both filters, so they are no evidence.
void ImuUnitCheck::check_gyro(const Position& accel, const Position& gyro, Seconds elapsed) {
  constexpr double max_innovation = 0.35;  // g; a tilt error of 20 degrees.
  constexpr double min_ratio = 3;
  constexpr Seconds latch_time = 2;    // Longer than the mismatch that one corrupt sample causes.
  constexpr double decay_rate = 0.02;  // Of the mismatch time, before it latches.
  const double nominal_error = nominal_filter_.update(accel, gyro, elapsed);
  const double degree_error = degree_filter_.update(accel, gyro * degree, elapsed);
  const bool is_mismatch = nominal_error > std::max(max_innovation, min_ratio * degree_error);
  if (is_mismatch) {
    gyro_mismatch_time_ += elapsed;
  } else if (degree_error > std::max(max_innovation / 4, min_ratio * nominal_error)) {
    gyro_mismatch_time_ = 0;
  } else if (gyro_mismatch_time_ < latch_time) {
    gyro_mismatch_time_ = std::max(gyro_mismatch_time_ - decay_rate * elapsed, 0.0);
  }
  if (!is_mismatch && gyro_mismatch_time_ < latch_time) return;
  throw UnitError(
      "angular_velocity reports far more rotation than gravity shows, so it is in deg/s or has a "
      "large bias: see imu.gyro_unit");
}

void ImuUnitCheck::check_orientation(const Position& accel, const Position& up, Seconds elapsed) {
  constexpr Seconds time_constant = 1;
  constexpr double max_angle = 20 * degree;  // As from a change of speed of 3.5 m/s.
  constexpr double min_weight = 0.4;         // Of the mean; the first samples may be vibration.
  if (elapsed > time_constant) {
    mean_accel_ = mean_up_ = {};
    elapsed = 0;
  }
  update_low_pass(mean_accel_, accel, elapsed, time_constant);
  update_low_pass(mean_up_, up, elapsed, time_constant);
  const double angle = angle_between(mean_accel_, mean_up_);
  if (length(mean_up_) > min_weight)
    has_orientation_mismatch_ = angle > (has_orientation_mismatch_ ? max_angle / 2 : max_angle);
  if (!has_orientation_mismatch_) return;
  throw InputError(
      "its orientation is {:.0f} degrees from gravity, as when a quaternion is built from angles "
      "in "
      "degrees: correct the driver, or set imu.use_orientation = false",
      angle / degree);
}

void JointUnitCheck::check(const ros::JointState& message, Seconds time, std::uint64_t sender) {
  // Every history is updated before any check throws. The runtime reports values that are not
  // finite.
  std::array<bool, flipper_count> is_updated = {};
  for (std::size_t i = 0; i < std::min(message.name.size(), message.position.size()); ++i) {
    for (const int flipper : settings_.array_order) {
      if (settings_.joints[flipper].name != message.name[i] || !std::isfinite(message.position[i]))
        continue;
      update_history(flipper, message.position[i], time, sender);
      is_updated[flipper] = true;
    }
  }
  for (const int flipper : settings_.array_order) {
    if (is_updated[flipper]) check_joint(flipper);
  }
}

void JointUnitCheck::update_history(int flipper, double position, Seconds time,
                                    std::uint64_t sender) {
  constexpr double rate_margin = 5;  // A flipper can be turned by hand, or fall.
  constexpr double max_step = 2;     // rad; so that a wrap or one corrupt sample is not enough.
  JointHistory& history = histories_[flipper];
  if (history.sender != sender)
    history = {.sender = sender, .accepted_position = history.accepted_position};
  const double step = position - std::exchange(history.position, position);
  const Seconds elapsed = std::max(time - std::exchange(history.time, time), 0.0);
  if (std::isnan(step)) return;
  const double travel = history.excess_travel + std::clamp(step, -max_step, max_step);
  const double allowed = rate_margin * robot_.flippers[end_of(flipper)].max_rate * elapsed;
  history.excess_travel = travel - std::clamp(travel, -allowed, allowed);
  history.is_too_fast |= abs(history.excess_travel) > 2 * pi;
}

void JointUnitCheck::check_joint(int flipper) {
  JointHistory& history = histories_[flipper];
  const std::string& name = settings_.joints[flipper].name;
  const Flipper& limits = robot_.flippers[end_of(flipper)];
  if (history.is_too_fast) {
    throw UnitError(
        "{:.100} moved a full turn at many times its flipper's {:.2f} rad/s, so its position is in "
        "degrees or counts; expected radians",
        name, limits.max_rate);
  }
  // A continuous joint may wind up without limit while it is being tracked.
  const double max_position = limits.continuous() ? 4 * pi : 2 * pi + 0.2;
  const bool is_tracked =
      limits.continuous() && abs(history.position - history.accepted_position) < pi;
  if (abs(history.position) > max_position && !is_tracked && !settings_.multi_turn) {
    throw UnitError(
        "{:.100} is at {:.1f}, which seems to be in degrees; expected radians within {:.1f} of 0. "
        "If "
        "the encoder counts whole turns, set joints.multi_turn = true",
        name, history.position, max_position);
  }
  history.accepted_position = history.position;
}

void ClockRateCheck::check(Seconds clock_time, Seconds steady_time) {
  constexpr Seconds window = 0.25;
  constexpr Seconds fault_duration = 1;
  // A wrong unit is off by 1000 or more.
  constexpr double min_rate = 0.005;
  constexpr double max_rate = 50;
  const Seconds advance = clock_time - start_clock_time_;
  const Seconds elapsed = steady_time - start_steady_time_;
  // A pause, in which /clock is silent or constant, is the runtime's to detect.
  const bool is_too_slow =
      elapsed >= window && elapsed < fault_duration && advance > 0 && advance < min_rate * elapsed;
  if (is_too_slow || advance > max_rate * std::max(elapsed, window)) {
    fault_end_time_ = steady_time + fault_duration;
    fault_rate_ = advance / std::max(elapsed, 1e-3);
  }
  if (!(advance >= 0) || elapsed >= window) {
    start_clock_time_ = clock_time;
    start_steady_time_ = steady_time;
  }
  if (steady_time >= fault_end_time_) return;
  throw UnitError(
      "it runs at {:.4g} times real time; expected {} to {} (it has jumped, or is not in seconds)",
      fault_rate_, min_rate, max_rate);
}

void StampUnitCheck::check(const ros::Time& stamp, Seconds receive_time) {
  constexpr std::uint32_t millisecond = 1'000'000;  // ns
  constexpr Seconds max_jitter = 0.15;
  if (stamp.nanosec >= millisecond) {
    *this = {};
  } else if (!first_stamp_ || stamp.sec > first_stamp_->sec) {
    first_stamp_ = stamp;
    first_receive_time_ = receive_time;
  } else if (stamp.sec == first_stamp_->sec && stamp.nanosec > first_stamp_->nanosec) {
    is_wrong_ |= receive_time - first_receive_time_ > max_jitter;
  }
  if (!is_wrong_) return;
  throw UnitError("its stamp.nanosec is {}, and seems to count milliseconds or microseconds",
                  stamp.nanosec);
}

}  // namespace grouser::bridge
