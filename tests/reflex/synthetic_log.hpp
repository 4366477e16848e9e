// Logs computed from closed-form motion in three dimensions, independently of the simulator.
#pragma once

#include <fmt/format.h>

#include <functional>

#include "base/random.hpp"
#include "base/vec2.hpp"
#include "io/log_file.hpp"

namespace grouser {

/// Functions of time. The angles are Euler angles: yaw, then nose-up pitch, then roll.
struct SyntheticMotion {
  using Signal = std::function<double(double)>;

  Signal pitch = [](double) { return 0; };
  Signal roll = [](double) { return 0; };
  Signal yaw = [](double) { return 0; };
  Signal speed = [](double) { return 0.15; };
};

struct SyntheticImu {
  double sample_rate = 50;
  double duration = 5;
  double accel_noise = 0.03;  ///< Standard deviation, m/s².
  double gyro_noise = 0.002;  ///< Standard deviation, rad/s.
  double gyro_bias = 0;
  double attitude_delay = 0;
  double height = 0;  ///< Above the axes of rotation, m.
};

/// Level for 1.5 s, then nose-up at 30°/s to 66°.
inline SyntheticMotion make_nose_up_motion() {
  return {.pitch = [](double t) { return std::clamp(30 * (t - 1.5), 0.0, 66.0) * degree; }};
}

inline SyntheticMotion::Signal make_sine(double amplitude, double frequency, double phase = 0) {
  return [=](double t) { return amplitude * std::sin(2 * pi * frequency * t + phase); };
}

/// With attitude, accelerometer and gyro.
inline Log make_synthetic_log(const SyntheticMotion& motion, const SyntheticImu& imu = {},
                              Random random = Random(1)) {
  Log log(static_cast<std::size_t>(imu.duration * imu.sample_rate));
  for (std::size_t i = 0; i < log.size(); ++i) {
    const double t = i / imu.sample_rate;
    constexpr double h = 1e-3;
    const auto differentiate = [&](const auto& f) { return (f(t + h) - f(t - h)) / (2 * h); };
    const auto differentiate_twice = [&](const auto& f) {
      return (f(t + h) - 2 * f(t) + f(t - h)) / (h * h);
    };
    const double pitch = motion.pitch(t);
    const double roll = motion.roll(t);
    const double pitch_rate = differentiate(motion.pitch);
    const double yaw_rate = differentiate(motion.yaw);
    const std::array up = {std::sin(pitch), std::cos(pitch) * std::sin(roll),
                           std::cos(pitch) * std::cos(roll)};
    const std::array rate = {differentiate(motion.roll) + yaw_rate * up[0],
                             -pitch_rate * std::cos(roll) + yaw_rate * up[1],
                             pitch_rate * std::sin(roll) + yaw_rate * up[2]};
    const std::array linear_accel = {
        differentiate(motion.speed) - imu.height * differentiate_twice(motion.pitch),
        motion.speed(t) * rate[2] - imu.height * differentiate_twice(motion.roll),
        -motion.speed(t) * rate[1]};
    Vector3 accel;
    Vector3 gyro;
    for (int axis = 0; axis < 3; ++axis) {
      accel[axis] = gravity * up[axis] + linear_accel[axis] + imu.accel_noise * random.normal();
      gyro[axis] = rate[axis] + imu.gyro_bias + imu.gyro_noise * random.normal();
    }
    log[i].t = t;
    log[i].speed = motion.speed(t);
    log[i].imu = {motion.pitch(t - imu.attitude_delay), motion.roll(t - imu.attitude_delay), accel,
                  gyro};
  }
  return log;
}

/// Without the signature of a record, so that every check applies.
inline std::string format_foreign_csv(const Log& log) {
  const std::string csv = log_to_csv(log);
  return csv.substr(csv.find('\n') + 1);
}

/// `format_time` gives the time cells of a row.
inline std::string format_with_clock(const Log& log, const std::string& time_header,
                                     const std::function<std::string(int)>& format_time) {
  std::string csv = time_header + ",accel_x,accel_y,accel_z,gyro_x,gyro_y,gyro_z\n";
  for (int i = 0; i < std::ssize(log); ++i) {
    const auto [ax, ay, az] = *log[i].imu.accel;
    const auto [gx, gy, gz] = *log[i].imu.gyro;
    csv += fmt::format("{},{},{},{},{},{},{}\n", format_time(i), ax, ay, az, gx, gy, gz);
  }
  return csv;
}

inline Log parse_mapped_log(const std::string& csv, const std::string& mapping = "",
                            std::vector<std::string>* notes = nullptr) {
  return parse_log(csv, "log", parse_mapping(mapping, "map"), notes);
}

}  // namespace grouser
