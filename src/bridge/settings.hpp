// How a ROS 2 robot is wired: the TOML file of `--ros2`. docs/ros2.md has the format.
#pragma once

#include "perception/perception.hpp"
#include "runtime/messages.hpp"

namespace grouser {

/// The names of the `[joints.*]` tables, in the order of `FourFlippers`.
inline constexpr std::array<const char*, flipper_count> flipper_names = {
    "front_left", "front_right", "rear_left", "rear_right"};

/// A pose as in a URDF: roll, then pitch, then yaw, about fixed axes. So here, unlike elsewhere, a
/// positive pitch tips the x axis down.
struct Mount {
  bool given = false;  ///< Its table is in the file.
  float x = 0;
  float y = 0;
  float z = 0;
  float roll = 0;
  float pitch = 0;
  float yaw = 0;

  static Mount of(const Transform& pose);
  [[nodiscard]] Transform pose() const;
  std::vector<Field> fields(const std::string& table);
};

struct JointSettings {
  std::string name;  ///< Empty for a flipper that the robot lacks.
  int sign = 1;
  float offset = 0;
  std::string command;  ///< A Float64 topic of its own, if any.

  [[nodiscard]] float angle_at(double position) const { return sign * position + offset; }
  [[nodiscard]] double position_at(float angle) const { return sign * (double{angle} - offset); }
};

struct SensorSettings {
  std::string topic = {};  ///< Empty if there is no such sensor.
  Mount mount = {};        ///< From the chassis centre. If not given, tf has it.
  bool with_lidar = false;
};

/// After loading, every topic's name is absolute, and an empty one is not used.
struct RosSettings {
  static constexpr int format_version = 1;

  int format = format_version;

  struct Node {
    std::string distribution;  ///< Optional. The wire format is detected from the graph.
    std::string name = "grouser";
    std::string name_space = "/";
    float rate = 50;
    bool use_sim_time = false;
    bool check_stamps = true;
    std::string tf = "/tf";
    std::string tf_static = "/tf_static";
  } node;

  struct Operator {
    std::string command = "cmd_vel";
    bool stamped = false;
    std::string enable = "~/enable";
    std::string override_reflex = "~/override";
    std::string stop = "~/stop";
    std::string flippers = "~/manual_flippers";
    std::string flipper_mode = "position";
  } teleop;

  struct Base {
    std::string command = "~/cmd_vel";
    bool stamped = true;
    std::string frame = "base_link";
    Mount centre;                ///< Of the chassis, in `frame`.
    float max_deceleration = 0;  ///< Of the base controller, m/s2. 0 is unlimited.
  } base;

  struct Flippers {
    std::string command = "~/flipper_commands";  ///< Empty if each joint has a topic.
    std::string mode = "position";
    std::string order;
    float watchdog = 0;
  } flippers;

  std::string joint_states = "joint_states";
  bool multi_turn = false;  ///< Flipper positions may include any number of whole turns.
  /// A single arm is both entries of its end.
  std::array<JointSettings, flipper_count> joints;
  /// For each element of a flipper array, in or out, the first flipper that its joint moves.
  std::vector<int> array_order;
  bool watches_joints = false;  ///< The robot file names others, such as an arm's.

  SensorSettings imu = {"imu/data"};
  std::string accel_unit = "m/s2";
  std::string gyro_unit = "rad/s";
  bool use_orientation = true;

  SensorSettings odometry;
  SensorSettings lidar;
  std::string lidar_frame;
  std::string grid_map;
  std::string grid_layer = "elevation";
  PerceptionSettings perception;

  [[nodiscard]] bool has_terrain() const { return !lidar.topic.empty() || !grid_map.empty(); }
  /// Expands "~/name" and "name" as ROS does.
  [[nodiscard]] std::string resolve(const std::string& topic) const;

  std::vector<Field> fields();
};

/// Throws InputError, naming the line and the key.
RosSettings parse_ros_settings(std::string_view toml, const std::string& source,
                               const Robot& robot);
RosSettings load_ros_settings(const std::string& path, const Robot& robot);

/// What the settings leave to a guess, and is not safe to move on.
std::vector<std::string> guesses_in(const RosSettings& settings);

}  // namespace grouser
