// A simulated NuBot as ROS would show it: drivers that publish, and controllers that obey.
#pragma once

#include <set>

#include "bridge/cdr.hpp"
#include "bridge/topics.hpp"
#include "perception/rover.hpp"
#include "sim/simulator.hpp"

namespace grouser::bridge {

/// Keys of a settings file, with values as TOML writes them.
using Lines = std::map<std::string, std::string>;

/// Settings that suit the stand-in, with `changes`. An empty value removes its key.
std::string toml_with(const Lines& changes = {});
RosSettings settings_with(const Lines& changes = {});

class StandIn {
 public:
  static constexpr Seconds period = 0.02;
  static constexpr int risers = 3;
  static constexpr float riser = 0.17;
  static constexpr float tread = 0.3;
  static constexpr float goal = (risers - 1) * tread + 0.6;

  /// It is wired as `truth` says, and stands at `start` before stairs that begin at 0.
  explicit StandIn(RosSettings truth, float start = -1.2);

  /// One period of physics, unless it is held, and then the messages that are due.
  void step(Seconds stamp, const Send& send);
  void receive(Topic topic, std::span<const std::byte> bytes);

  /// From now on it stands as `rover` and `held_flippers` say.
  void hold() { held_ = true; }
  /// Takes the pose that `grouser check` asks for in its step of this number, from 1.
  void pose_for(int check_step);

  [[nodiscard]] float x() const { return rover.centre.x; }
  [[nodiscard]] float angle(End end) const { return held_flippers[2 * end]; }
  [[nodiscard]] bool base_timed_out() const { return time - order_time_ > base_timeout; }

  Rover rover;
  Seconds base_timeout = 0.5;
  float base_acceleration = INFINITY;  ///< The limit of the base controller, m/s2.
  std::array<float, 4> held_flippers = {};
  Seconds time = 0;
  std::optional<double> request;  ///< The operator's speed, if any.
  std::set<Topic> silent;
  /// "lidar", "base_link", "odom" or "map".
  std::string cloud_frame = "lidar";
  bool has_orientation = false;
  bool flat_odometry = false;
  double tf_error = 0;  ///< In the pitch of the lidar, rad.
  /// The lidar's link is on /tf, and follows `rover.body_from_sensor`.
  bool has_moving_lidar = false;
  double joint_scale = 1;
  bool joints_wrap = false;  ///< To between 0 and a turn.

  // What it was last told.
  ros::Twist twist;
  Seconds order_stamp = NAN;
  std::array<double, 4> joint_orders = {NAN, NAN, NAN, NAN};
  std::string mode;
  std::map<Topic, int> heard;
  std::vector<Vec3<float>> profile;
  float steepest = 0;
  double mismatch = 0;  ///< The most by which the orders of a left and a right flipper differed.

 private:
  void move();
  [[nodiscard]] ros::Bytes imu(const ros::Time& stamp);
  [[nodiscard]] ros::Bytes cloud(const ros::Time& stamp);
  [[nodiscard]] ros::Bytes grid(const ros::Time& stamp) const;
  [[nodiscard]] ros::Bytes fixed_frames() const;
  [[nodiscard]] ros::TransformStamped make_lidar_link(const ros::Time& stamp) const;

  RosSettings truth_;
  Course course_;
  Simulator<float> simulator_;
  Drive<float> drive_ = {};
  Rotation attitude_;
  Seconds order_time_ = -INFINITY;
  double wheel_angle_ = 0;
  int steps_ = 0;
  bool held_ = false;
};

}  // namespace grouser::bridge
