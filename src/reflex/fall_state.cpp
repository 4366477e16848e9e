#include "reflex/fall_state.hpp"

namespace grouser {
namespace {

constexpr float sample_lifetime = 0.3;  // s; a sample older than this is no longer built on.
constexpr float least_interval = 5e-3;  // s; over less, a difference is only noise.

}  // namespace

const FallState& FallStateFilter::update(const Senses& senses) noexcept {
  state_[Feature::raise] = senses.angles[front];
  state_[Feature::throttle] = senses.request;
  state_[Feature::current] = senses.current.value_or(0);
  accel_age_ += senses.elapsed;
  pitch_age_ += senses.elapsed;
  if (senses.accel) {
    const float gain = 1 - std::exp(-accel_age_ / smoothing);
    for (int axis = 0; axis < 3; ++axis) up_[axis] += gain * ((*senses.accel)[axis] - up_[axis]);
    accel_age_ = 0;
  } else if (accel_age_ > sample_lifetime) {
    const Point pitch = heading(senses.attitude.pitch);
    const Point roll = heading(senses.attitude.roll);
    up_ = {gravity * pitch.z * roll.x, gravity * roll.z, gravity * pitch.x * roll.x};
  } else {
    return state_;
  }
  state_[Feature::phi] = std::atan2(std::hypot(up_[0], up_[1]), up_[2]);
  if (pitch_age_ >= least_interval) {
    track_pitch(std::atan2(up_[0], up_[2]), pitch_age_);
    pitch_age_ = 0;
  }
  return state_;
}

void FallStateFilter::track_pitch(float pitch, float elapsed) noexcept {
  if (elapsed > sample_lifetime) {
    history_.fill(pitch_ = pitch);
    slot_age_ = state_[Feature::velocity] = state_[Feature::mean_velocity] = 0;
    return;
  }
  const float rate = wrap_angle(pitch - pitch_) / elapsed;
  pitch_ += rate * elapsed;
  // Samples come at any rate, so the history is filled by interpolation.
  constexpr float slot = fall_horizon / slots;
  for (slot_age_ += elapsed; slot_age_ >= slot; oldest_ = (oldest_ + 1) % slots) {
    slot_age_ -= slot;
    history_[oldest_] = pitch_ - rate * slot_age_;
  }
  const float away = pitch < 0 ? -1 : 1;
  state_[Feature::velocity] = away * rate;
  state_[Feature::mean_velocity] =
      away * (pitch_ - history_[oldest_]) / (fall_horizon - slot + slot_age_);
}

}  // namespace grouser
