#include "runtime/monitors.hpp"

namespace grouser {
namespace {

constexpr float max_joint_angle = 100;
// Beyond any IMU's range, and small enough that nothing computed from a sample overflows.
constexpr float max_accel = 2000;
constexpr float max_gyro = 70;
/// Some IMUs count an angle from zero to a whole turn.
constexpr float max_attitude = 2 * pi + 1e-3F;

constexpr std::string_view no_gravity_error = "accel shows no gravity; expected 9.81 m/s2 at rest";

bool is_sane(const std::optional<Vector3>& vector, float most) {
  return !vector ||
         (abs((*vector)[0]) <= most && abs((*vector)[1]) <= most && abs((*vector)[2]) <= most);
}

/// What makes the sample unusable, or empty.
std::string_view check_sample(const ImuSample& sample) {
  if (!(abs(sample.pitch.value_or(0)) <= max_attitude))
    return "pitch is not finite or exceeds 2 pi; expected radians, not degrees";
  if (!(abs(sample.roll.value_or(0)) <= max_attitude))
    return "roll is not finite or exceeds 2 pi; expected radians, not degrees";
  if (!is_sane(sample.accel, max_accel))
    return "accel is not finite or exceeds 2000; expected m/s2";
  if (!is_sane(sample.gyro, max_gyro)) return "gyro is not finite or exceeds 70; expected rad/s";
  // No gravity at all is a dead sensor, and would read as level.
  return sample.accel == Vector3{0, 0, 0} && !sample.pitch ? no_gravity_error : "";
}

}  // namespace

void ImuMonitor::update(const ImuSample& sample, float elapsed, bool moving) noexcept {
  for (Timer* timer : {&timer_, &raw_timer_, &invalid_timer_}) timer->advance(elapsed);
  if (const std::string_view error = check_sample(sample); !error.empty()) {
    error_ = error;
    invalid_timer_.restart();
    filter_.update({}, elapsed);
    return;
  }
  filter_.update(sample, elapsed);
  if (sample.pitch || sample.accel) {
    timer_.restart();
    error_ = no_gravity_error;
    filter_.weightless() ? invalid_timer_.restart() : invalid_timer_.expire();
  }

  // A pitch alone may well be constant. Only raw samples are sure to be noisy.
  if (sample.accel || sample.gyro) raw_timer_.restart();
  if (!raw_timer_.within(sensor_lifetime)) {
    frozen_for_ = 0;
    return;
  }
  const bool changed = sample.accel.value_or(last_accel_) != last_accel_ ||
                       sample.gyro.value_or(last_gyro_) != last_gyro_ ||
                       sample.pitch.value_or(last_pitch_) != last_pitch_;
  frozen_for_ = changed ? 0 : frozen_for_ + (moving ? min(elapsed, sensor_lifetime) : 0);
  last_accel_ = sample.accel.value_or(last_accel_);
  last_gyro_ = sample.gyro.value_or(last_gyro_);
  last_pitch_ = sample.pitch.value_or(last_pitch_);
}

Reason ImuMonitor::fault() const {
  if (invalid_timer_.within(sensor_lifetime)) return Reason::imu_invalid;
  if (!timer_.within(sensor_lifetime)) return Reason::imu_stale;
  return frozen_for_ > max_frozen + 1e-4F ? Reason::imu_frozen : Reason::none;
}

void WatchedJoints::update(const Robot& robot, std::span<const std::optional<float>> angles,
                           float elapsed) noexcept {
  in_pose_ = true;
  for (std::size_t i = 0; i < robot.watched_joints.size(); ++i) {
    Timer& timer = seen_in_pose_[i];
    timer.advance(elapsed);
    if (i < angles.size() && angles[i]) {
      const float error = wrap_angle(*angles[i] - robot.watched_joints[i].angle);
      const bool in_pose =
          abs(*angles[i]) <= max_joint_angle && abs(error) <= robot.travel_pose_tolerance;
      in_pose ? timer.restart() : timer.expire();
    }
    in_pose_ = in_pose_ && timer.within(lifetime);
  }
}

}  // namespace grouser
