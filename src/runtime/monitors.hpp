// The robot's own sensors: their latest values, and whether each can be trusted.
#pragma once

#include "runtime/clock.hpp"

namespace grouser {

/// How long a sample of the IMU, the joints or the currents stays good, s.
inline constexpr float sensor_lifetime = 0.3;

class ImuMonitor {
 public:
  /// A real IMU on moving tracks never repeats itself to the bit for this long, s.
  static constexpr float max_frozen = 0.5;

  void update(const ImuSample& sample, float elapsed, bool moving) noexcept;

  [[nodiscard]] Reason fault() const;
  /// The cause of `imu_invalid`, while that holds.
  [[nodiscard]] std::string_view get_error() const {
    return invalid_timer_.within(sensor_lifetime) ? error_ : "";
  }
  [[nodiscard]] const Attitude& attitude() const { return filter_.attitude(); }

 private:
  AttitudeFilter filter_;
  Timer timer_;
  Timer raw_timer_;
  Timer invalid_timer_;
  std::string_view error_;
  Vector3 last_accel_ = {};
  Vector3 last_gyro_ = {};
  float last_pitch_ = 0;
  float frozen_for_ = 0;
};

class WatchedJoints {
 public:
  static constexpr float lifetime = 1;  // s

  void update(const Robot& robot, std::span<const std::optional<float>> angles,
              float elapsed) noexcept;
  /// False also while any of them is unknown.
  [[nodiscard]] bool in_travel_pose() const { return in_pose_; }

 private:
  std::array<Timer, Robot::max_watched_joints> seen_in_pose_;
  bool in_pose_ = true;
};

}  // namespace grouser
