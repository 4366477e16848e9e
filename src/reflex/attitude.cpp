#include "reflex/attitude.hpp"

#include "base/vec2.hpp"

namespace grouser {
namespace {

constexpr float smoothing_alone = 0.1;   // s; the thesis's low-pass, for an accelerometer alone.
constexpr float smoothing_steadied = 1;  // s; a gyro carries the estimate through bumps.
constexpr float rate_smoothing = 0.04;   // s

}  // namespace

void AttitudeFilter::update(const ImuSample& sample, float elapsed) noexcept {
  pitch_age_ = sample.pitch ? 0 : pitch_age_ + elapsed;
  roll_age_ = sample.roll ? 0 : roll_age_ + elapsed;
  gyro_age_ = sample.gyro ? 0 : gyro_age_ + elapsed;
  accel_age_ += elapsed;
  estimate_age_ += elapsed;
  if (sample.gyro) gyro_ = *sample.gyro;
  attitude_.has_gyro = gyro_age_ <= lifetime;

  attitude_.is_unsteadied = !attitude_.has_gyro && pitch_age_ > lifetime;

  const float pitch_before = attitude_.pitch;
  if (sample.accel || accel_age_ <= lifetime) follow_gravity(sample, elapsed);
  if (sample.pitch) attitude_.pitch = wrap_angle(*sample.pitch);
  if (sample.roll) attitude_.roll = wrap_angle(*sample.roll);

  if (attitude_.has_gyro) attitude_.pitch_rate = -gyro_[1];
  attitude_.heading_rate.reset();
  if (attitude_.has_gyro && gyro_[2] != 0) {
    const Point roll = heading(attitude_.roll);
    constexpr float min_cosine = 0.3;  // Near the vertical a heading has no meaning.
    attitude_.heading_rate =
        (gyro_[1] * roll.z + gyro_[2] * roll.x) / max(abs(heading(attitude_.pitch).x), min_cosine);
  }
  if (!sample.pitch && !(sample.accel && pitch_age_ > lifetime)) return;
  if (!attitude_.has_gyro) {
    const float change = wrap_angle(attitude_.pitch - pitch_before);
    const float rate = attitude_.pitch_rate;
    // The blend of change / age, written so that two samples of one instant divide by no zero.
    attitude_.pitch_rate = estimate_age_ > lifetime ? 0
                                                    : (change + rate * rate_smoothing) /
                                                          (estimate_age_ + rate_smoothing);
  }
  estimate_age_ = 0;
}

void AttitudeFilter::follow_gravity(const ImuSample& sample, float elapsed) noexcept {
  if (attitude_.has_gyro) {
    // A fixed vector turns the other way in the body's axes, about one axis after another.
    for (int axis = 0; axis < 3; ++axis) {
      float& first = up_[(axis + 1) % 3];
      float& second = up_[(axis + 2) % 3];
      const Point turned =
          rotate(Point{first, second}, heading(-gyro_[axis] * min(elapsed, lifetime)));
      first = turned.x;
      second = turned.z;
    }
  }
  if (sample.accel) {
    const float smoothing = attitude_.has_gyro ? smoothing_steadied : smoothing_alone;
    const float gain = accel_age_ > lifetime ? 1 : blend(accel_age_, smoothing);
    for (int axis = 0; axis < 3; ++axis) up_[axis] += gain * ((*sample.accel)[axis] - up_[axis]);
    accel_age_ = 0;
  }
  if (pitch_age_ > lifetime) {
    attitude_.pitch = std::atan2(up_[0], std::copysign(std::hypot(up_[1], up_[2]), up_[2]));
  }
  if (roll_age_ > lifetime) attitude_.roll = std::atan2(up_[1], std::hypot(up_[0], up_[2]));
}

}  // namespace grouser
