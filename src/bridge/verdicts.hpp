// What `grouser check` concludes from the poses that its user showed it.
#pragma once

#include <map>

#include "bridge/conversions.hpp"
#include "bridge/floor.hpp"
#include "bridge/mapper.hpp"
#include "bridge/wiring.hpp"

namespace grouser::bridge {

/// The robot, held still in one pose. Vectors are on the body's axes, as the settings have them.
struct Observation {
  std::map<std::string, double> joints;  ///< Every joint's position, by name, unwrapped.
  ImuReading imu;                        ///< Means.
  Position turned = {};                  ///< The gyro's integral since the observation before.
  Seconds since_before = 0;
  Position up_before = {};
  std::optional<Transform> odometry_from_body;
  std::optional<Floor> floor;
  std::optional<Terrain> terrain;

  /// By gravity, or else by the orientation. Zero if the IMU said nothing.
  [[nodiscard]] Position up() const;
};

/// One is absent if the user skipped it.
struct Observations {
  Observation level;  ///< With every flipper straight out.
  /// Each with that flipper raised, in the order of `flippers_to_raise`.
  std::vector<std::optional<Observation>> raised;
  std::optional<Observation> nose_up;
  std::optional<Observation> left_up;

  /// The mounts that were used. The IMU's is absent if neither tf nor the settings have one.
  std::optional<Transform> imu_mount;
  Transform odometry_mount;
  Transform lidar_mount;
  Mapper::Sighting::By placed_by = Mapper::Sighting::By::mount;
  std::string cloud_frame;
};

/// One flipper for each joint, from the front left to the rear right.
std::vector<int> flippers_to_raise(const RosSettings& settings);
/// `text` in quotes, as a settings file needs it.
std::string toml_string(const std::string& text);
/// As in "front left flipper", or "front arm" where one joint moves both.
std::string flipper_label(const RosSettings& settings, int flipper);
/// How far the user is asked to turn that flipper from straight out: up, unless it cannot.
float asked_angle(const Robot& robot, int flipper);

/// Names, signs, zeros and units.
Findings judge_joints(const Robot& robot, const RosSettings& settings, const Observations& seen);

/// The mounts and units of the IMU, the lidar and the odometry, and that the floor looks flat.
Findings judge_sensors(const Robot& robot, const RosSettings& settings, const Observations& seen);

}  // namespace grouser::bridge
