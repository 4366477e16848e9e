#include "eval/body_sensors.hpp"

#include <cassert>

#include "reflex/governor.hpp"

namespace grouser {
namespace {

constexpr int readings = 11;
constexpr float converter_noise = 2 * SimulatedImu::resolution;
constexpr float max_vibration = 2 * gravity;
constexpr float gyro_noise = 0.01;       // rad/s, at rest.
constexpr float gyro_shake = 0.02;       // rad/s for each m/s² of vibration.
constexpr float attitude_noise = 0.003;  // rad

/// Of the first `readings` values, by rank, which needs no branch. It reads whole registers: a
/// value beyond the readings that has so few below it is no greater than their median.
float median(const float* values) {
  Register least = INFINITY;
  for (int first = 0; first < readings; first += register_width) {
    const Register candidates = Register::load(values + first);
    Register below = 0;
    for (int i = 0; i < readings; ++i)
      below += select(values[i] < candidates, Register(1), Register(0));
    least = min(least, select(below < readings / 2.F, -candidates, Register(INFINITY)));
  }
  return -smallest(least);
}

float digitise(float value) {
  const int code = static_cast<int>(clamp(rint(value / SimulatedImu::resolution), -128, 127));
  return code * SimulatedImu::resolution;
}

}  // namespace

void SimulatedImu::start(const SensorKit& kit, float pitch, Random noise) {
  assert(kit.delay_steps >= 0 && kit.delay_steps <= max_delay_steps);
  kit_ = kit;
  noise_ = noise;
  history_.fill({{0, 0}, pitch, 0, 0});
}

ImuSample SimulatedImu::sense(const BodyMotion& motion) {
  history_[++steps_ % history_.size()] = motion;
  const BodyMotion& past = this->past();
  ImuSample sample;
  if (kit_.kind == SensorKit::Kind::attitude) {
    sample.pitch = past.pitch + attitude_noise * noise_.normal();
    return sample;
  }

  // For each axis: its readings, its vibration, and its gyro's noise.
  constexpr int draws = readings + 2;
  std::array<float, 3 * draws + register_width> normals = {};
  noise_.add_normal(std::span(normals).first(3 * draws), 1);
  const Point felt = rotate(past.acceleration + Point{0, gravity}, heading(-past.pitch));
  const float shake = kit_.vibration * abs(past.throttle);
  Vector3 accel = {felt.x, 0, felt.z};
  Vector3 gyro = {0, -past.pitch_rate, 0};
  for (int axis = 0; axis < 3; ++axis) {
    const auto own = std::span(normals).subspan(axis * draws, draws);
    // The readings take a millisecond, so they share one vibration and differ in converter noise.
    // Digitising keeps their order, so it may follow the median.
    accel[axis] = digitise(accel[axis] + converter_noise * median(own.data()) +
                           clamp(shake * own[readings], -max_vibration, max_vibration));
    gyro[axis] += (gyro_noise + gyro_shake * shake) * own[readings + 1];
  }
  sample.accel = accel;
  if (kit_.kind == SensorKit::Kind::with_gyro) sample.gyro = gyro;
  return sample;
}

float track_current(const Tracks& tracks, float force, Random& noise) {
  constexpr float noise_share = 0.02;
  const float share = abs(force) / tracks.max_force + noise_share * noise.uniform();
  return motor_current(tracks, rint(255 * share) / 255 * tracks.max_force);
}

}  // namespace grouser
