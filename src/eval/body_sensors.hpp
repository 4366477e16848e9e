// What a simulated robot feels of its own motion.
#pragma once

#include "base/random.hpp"
#include "runtime/messages.hpp"

namespace grouser {

/// The defaults are the thesis's.
struct SensorKit {
  enum class Kind {
    accelerometer,
    with_gyro,
    attitude,  ///< An IMU that reports only its own estimate of the pitch.
  };

  Kind kind = Kind::accelerometer;
  float vibration = 0.67F * gravity;  ///< Its deviation at top speed.
  int delay_steps = 2;                ///< With the low-pass filter and the command link: 0.15 s.
  int steps_per_tick = 1;
  float current_gain = 1;  ///< On the track current. With 0, none is measured.
  float drag = 0;  ///< What the belts' own friction adds to it at top speed, in robot weights.
};

/// The truth at one physics step.
struct BodyMotion {
  Point acceleration;  ///< Of the chassis centre, in level axes, without gravity.
  float pitch;
  float pitch_rate;
  float throttle;  ///< The belts' speed as a share of the top speed.
  float track_force = 0;
};

/// The thesis's ADXL335: ±3 g in 8 bits, the median of 11 readings an axis, shaken by the tracks,
/// and late.
class SimulatedImu {
 public:
  static constexpr int max_delay_steps = 7;
  static constexpr float range = 3 * gravity;
  static constexpr float resolution = 2 * range / 256;

  /// The robot has been standing at `pitch`.
  void start(const SensorKit& kit, float pitch, Random noise);
  /// Takes one step's motion, and returns the sample that arrives at that step.
  ImuSample sense(const BodyMotion& motion);
  /// What the last sample was of.
  [[nodiscard]] const BodyMotion& past() const {
    return history_[(steps_ - kit_.delay_steps) % history_.size()];
  }

 private:
  SensorKit kit_;
  Random noise_;
  std::array<BodyMotion, max_delay_steps + 1> history_ = {};
  unsigned steps_ = 0;
};

/// What one track's motor draws, A, when all tracks together pull with `force`, in 8 bits of the
/// most.
float track_current(const Tracks& tracks, float force, Random& noise);

}  // namespace grouser
