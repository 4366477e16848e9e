// What Moss's classifiers know of the robot, and the filters that give it.
#pragma once

#include "reflex/reflex.hpp"

namespace grouser {

/// A fall is a φ beyond this.
inline constexpr float fallen_phi = 90 * degree;
/// How far ahead of a fall the classifiers try to see, s.
inline constexpr float fall_horizon = 0.25;

/// The rows of the thesis's Table 1, in SI units and radians. Angular velocities are about the
/// pitch axis, and positive away from level.
struct Feature {
  enum Index { velocity, mean_velocity, phi, raise, throttle, current, count };
  static constexpr std::array<const char*, count> names = {
      "angular_velocity", "mean_angular_velocity", "phi", "raise_angle", "throttle", "current"};
};
using FallState = std::array<float, Feature::count>;

/// The thesis's physically based classifier.
inline bool falling_by_velocity(const FallState& state) {
  return state[Feature::phi] + fall_horizon * state[Feature::mean_velocity] > fallen_phi;
}

/// Low-passes the accelerometer, and takes φ and the angular velocities from it. Without an
/// accelerometer it reads the attitude instead. Real-time safe.
class FallStateFilter {
 public:
  static constexpr float smoothing = 0.1;  // s

  const FallState& update(const Senses& senses) noexcept;

 private:
  static constexpr float never = 1e9;
  static constexpr int slots = 25;  ///< Of the pitch's history, evenly over the horizon.

  void track_pitch(float pitch, float elapsed) noexcept;

  FallState state_ = {};
  Vector3 up_ = {};
  float accel_age_ = never;
  float pitch_age_ = never;
  float pitch_ = 0;  ///< Unwrapped.
  std::array<float, slots> history_ = {};
  int oldest_ = 0;
  float slot_age_ = 0;
};

}  // namespace grouser
