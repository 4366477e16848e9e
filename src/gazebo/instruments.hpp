// What a robot in Gazebo measures, with the errors of real sensors.
#pragma once

#include "eval/scenario.hpp"
#include "gazebo/engine.hpp"
#include "perception/perception.hpp"
#include "runtime/messages.hpp"

namespace grouser {

/// How the chassis truly lies.
struct Stance {
  Transform pose;
  float pitch = 0;  ///< Nose-up positive. It goes on past the vertical.
  float roll = 0;
  float yaw = 0;
};

Stance stance_of(const wire::Report& report);

class Instruments {
 public:
  static constexpr int samples_per_scan = 5;

  /// The terrain comes from the lidar if the scenario has one, and else from its true profile.
  Instruments(const Robot& robot, const Grid& grid, const Scenario& scenario);

  /// For the next order.
  [[nodiscard]] float scan_phase();
  /// Follows each step. The terrain in it lasts until the next call.
  Inputs read(Engine& engine, Seconds now, bool with_terrain);

 private:
  ImuSample read_imu(const wire::Report& report, const Stance& stance);
  void follow(const Transform& pose);
  void take_scan(std::span<wire::Triple> points, const BodyState& body);
  std::optional<Profile> mapped_terrain(const BodyState& body);
  Position noise(double deviation);

  const Scenario& scenario_;
  Grid grid_;
  Transform mount_;
  Random random_;
  std::unique_ptr<Perception> perception_;
  TerrainSensor true_terrain_;
  Heights heights_ = {};
  int samples_ = 0;

  Position tilt_bias_;
  Position velocity_ = {0, 0, 0};
  double scale_error_;
  Position creep_;  ///< Of odometry, m/s.
  Position twist_;  ///< rad/s
  Transform odometry_from_world_;
  std::optional<Position> last_place_;
};

}  // namespace grouser
