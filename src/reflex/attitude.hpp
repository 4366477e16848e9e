#pragma once

#include <array>
#include <optional>

namespace grouser {

/// The share of a new sample in a first-order low-pass.
inline float blend(float elapsed, float time_constant) {
  return elapsed / (elapsed + time_constant);
}

/// In body axes: x forward, y left, z up.
using Vector3 = std::array<float, 3>;

/// What an IMU sent since the last tick. Any part may be absent.
struct ImuSample {
  std::optional<float> pitch;    ///< Nose-up positive.
  std::optional<float> roll;     ///< Left-side-up positive.
  std::optional<Vector3> accel;  ///< m/s²; (0, 0, 9.81) at rest.
  std::optional<Vector3> gyro;   ///< rad/s, right-handed, so the pitch rate is -gyro[1].
};

struct Attitude {
  float pitch = 0;
  float roll = 0;
  float pitch_rate = 0;
  bool has_gyro = false;       ///< If not, the rate is a smoothed difference, and lags.
  bool is_unsteadied = false;  ///< From an accelerometer alone, so that vibration reads as tilt.
  /// About the vertical, to the left, rad/s. Absent without a gyro that has a z axis.
  std::optional<float> heading_rate = std::nullopt;
};

/// Pitch and roll: as given where they are, and otherwise from gravity, steadied by the gyro.
/// Real-time safe. Samples must be finite.
class AttitudeFilter {
 public:
  /// `elapsed` is the time since the last call.
  void update(const ImuSample& sample, float elapsed) noexcept;

  [[nodiscard]] const Attitude& attitude() const { return attitude_; }
  /// The pitch comes from an accelerometer that reads next to nothing, so it is only noise.
  [[nodiscard]] bool weightless() const {
    constexpr float least = 0.5;  // m/s²
    return pitch_age_ > lifetime && accel_age_ <= lifetime &&
           up_[0] * up_[0] + up_[1] * up_[1] + up_[2] * up_[2] < least * least;
  }

 private:
  void follow_gravity(const ImuSample& sample, float elapsed) noexcept;

  static constexpr float lifetime = 0.3;  // s; after it, a part that was given no longer counts.
  static constexpr float never = 1e9;

  Attitude attitude_;
  Vector3 up_ = {0, 0, 0};
  Vector3 gyro_ = {0, 0, 0};
  // Seconds since each was last there.
  float pitch_age_ = never;
  float roll_age_ = never;
  float accel_age_ = never;
  float gyro_age_ = never;
  float estimate_age_ = never;
};

}  // namespace grouser
