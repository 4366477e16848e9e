// A robot with a lidar and odometry, which a test moves through a scene.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "perception/perception.hpp"
#include "perception/scene.hpp"

namespace grouser {

class Rover {
 public:
  static constexpr double period = 0.1;  // s between scans.

  explicit Rover(Scene world, const std::string& name = "nubot")
      : robot(load_robot(name)),
        perception(robot),
        scene(std::move(world)),
        centre{0, 0, robot.ride_height()} {}

  [[nodiscard]] Transform world_from_body() const {
    return {centre, Rotation::about(z_axis, yaw) * Rotation::about(y_axis, -pitch) *
                        Rotation::about(x_axis, roll)};
  }
  [[nodiscard]] BodyState body() const {
    return {time, odometry_from_world * world_from_body(), pitch, roll, flippers_told, limbs};
  }

  /// What the lidar sees, the robot included.
  Cloud look();
  Intake take(const Cloud& cloud);
  /// Waits a period and takes a scan, `count` times. Returns what became of the last.
  Intake scan(int count = 1);
  /// Along the chassis, with a scan every 5 cm.
  void drive(double distance);

  void set_flippers(const std::array<float, 4>& angles) {
    flippers_ = angles;
    std::ranges::copy(angles, flippers_told.begin());
  }

  /// The profile's samples from `from` to `to` ahead, as heights in the world.
  std::vector<float> heights(double from, double to);

  Robot robot;
  Perception perception;
  Scene scene;
  Position centre;
  double yaw = 0;
  float pitch = 0;
  float roll = 0;
  double time = 0;
  Transform odometry_from_world;
  Transform body_from_sensor = {{0.1, 0, 0.35}};
  Beams beams;
  std::array<std::optional<float>, 4> flippers_told = {0, 0, 0, 0};
  std::vector<Limb> limbs;
  Scene arm;  ///< In the body frame.
  std::function<void(Cloud&)> spoil = [](Cloud&) {};
  Random random{1};

 private:
  std::array<float, 4> flippers_ = {};
};

/// From here the lidar sees the floor close to both ends of the chassis.
inline const Transform high_mount = {{0, 0, 0.5}};

inline constexpr float height_tolerance = 0.02;  // m; twice the lidar's noise.

/// Every height is within the bounds, or unknown; and at least `share` of them are known.
testing::AssertionResult between(const std::vector<float>& heights, double low, double high,
                                 double share = 1);
inline testing::AssertionResult all_at(const std::vector<float>& heights, double level,
                                       double share = 1) {
  return between(heights, level - height_tolerance, level + height_tolerance, share);
}
inline testing::AssertionResult all_unknown(const std::vector<float>& heights) {
  return between(heights, INFINITY, INFINITY, 0);
}
/// Empty if it holds. A property that compares this shows the heights when it fails.
inline std::string complaint(const testing::AssertionResult& result) { return result.message(); }
/// The highest of those that are known.
float peak(const std::vector<float>& heights);

}  // namespace grouser
