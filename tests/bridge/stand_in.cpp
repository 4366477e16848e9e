#include "bridge/stand_in.hpp"

#include "bridge/conversions.hpp"
#include "model/families.hpp"

namespace grouser::bridge {
namespace {

/// As with FAST-LIO, the odometry's frame is wherever its sensor happened to start.
constexpr Transform odom_from_world = {{3, -2, 1}, {0, 0.168, 0.224, 0.96}};
constexpr Transform map_from_odom = {{-7, 5, 0.5}, {0, 0, 0.8, 0.6}};
constexpr Transform base_from_mast = {{0, 0.1, 0.2}, {0, 0, 0.6, 0.8}};

Scene stairs() {
  Scene scene = {level_floor(), slab(-20, 20, 2.6, 2.7), {{-20, 1.5, 0}, {20, 2, 3}}};
  for (int step = 0; step < StandIn::risers; ++step)
    scene.push_back(slab(step * StandIn::tread, 20, 0, (step + 1) * StandIn::riser));
  return scene;
}

}  // namespace

std::string toml_with(const Lines& changes) {
  Lines lines = {{"format", "1"},
                 {"base.command", "'/base/cmd_vel'"},
                 {"base.centre.z_m", "0.05"},
                 {"flippers.command", "'/flippers/commands'"},
                 {"flippers.order", "['rl', 'fl', 'rr', 'fr']"},
                 {"joints.front_left.name", "'fl'"},
                 {"joints.front_left.sign", "-1"},
                 {"joints.front_right.name", "'fr'"},
                 {"joints.front_right.sign", "-1"},
                 {"joints.front_right.offset_deg", "30"},
                 {"joints.rear_left.name", "'rl'"},
                 {"joints.rear_right.name", "'rr'"},
                 {"odometry.topic", "'/odom'"},
                 {"odometry.with_lidar", "true"},
                 {"lidar.topic", "'/points'"},
                 {"lidar.frame", "'lidar'"}};
  for (const auto& [key, value] : changes) lines[key] = value;
  std::string text;
  for (const auto& [key, value] : lines)
    text += value.empty() ? "" : fmt::format("{} = {}\n", key, value);
  return text;
}

RosSettings settings_with(const Lines& changes) {
  return parse_ros_settings(toml_with(changes), "ros2.toml", load_robot("nubot"));
}

StandIn::StandIn(RosSettings truth, float start)
    : rover(stairs()),
      truth_(std::move(truth)),
      course_(Pen().stairs(risers, tread, riser).vertices()),
      simulator_(rover.robot) {
  rover.beams = {.rings = 40, .columns = 200, .highest = 20 * degree};
  if (truth_.lidar.mount.given) rover.body_from_sensor = truth_.lidar.mount.pose();
  if (!truth_.imu.mount.given) {
    truth_.imu.mount =
        Mount::of(truth_.imu.with_lidar ? rover.body_from_sensor
                                        : Transform{{0, 0, 0.1}, Rotation::about(z_axis, pi / 2)});
  }
  rover.centre.x = start;
  drive_.angles = {40 * degree, 0};
  simulator_.place(0, course_, {.x = start, .angles = drive_.angles});
}

void StandIn::pose_for(int check_step) {
  const int flippers = static_cast<int>(truth_.array_order.size());
  // Nobody is exact, and the flipper before is still raised.
  held_flippers = {0.01, -0.02, 0.02, 0};
  for (const int index : {check_step - 3, check_step - 2}) {
    if (index >= 0 && index < flippers) held_flippers[index] = 1.45F;
  }
  rover.pitch = check_step == flippers + 2 ? 0.25F : (check_step > flippers + 2 ? -0.02F : 0);
  rover.roll = check_step == flippers + 3 ? 0.2F : (check_step == flippers + 2 ? 0.02F : 0);
  rover.centre.z = rover.robot.ride_height() + 0.6 * rover.pitch + 0.3 * rover.roll;
}

void StandIn::move() {
  for (const End end : ends) {
    const JointSettings& joint = truth_.joints[2 * end];
    const double order = joint_orders[2 * end];
    if (std::isnan(order)) continue;
    // The simulator has one angle for both sides, so they must be told the same.
    const JointSettings& right = truth_.joints[2 * end + 1];
    const double other = joint_orders[2 * end + 1];
    mismatch = std::max<double>(mismatch, abs(truth_.flippers.mode == "position"
                                                  ? joint.angle_at(order) - right.angle_at(other)
                                                  : joint.sign * order - right.sign * other));
    drive_.angles[end] = truth_.flippers.mode == "position"
                             ? joint.angle_at(order)
                             : drive_.angles[end] + joint.sign * order * period;
  }
  simulator_.step(drive_);
  const Pair<float> angles = simulator_.state().angle;
  held_flippers = {angles[front], angles[front], angles[rear], angles[rear]};
  rover.centre = {simulator_.centre().x, 0, simulator_.centre().z};
  rover.pitch = simulator_.state().pitch;
  steepest = max(steepest, abs(rover.pitch));
}

void StandIn::step(Seconds stamp, const Send& send) {
  time += period;
  const float max_change = base_acceleration * period;
  drive_.speed += std::clamp<float>((base_timed_out() ? 0 : twist.linear.x) - drive_.speed,
                                    -max_change, max_change);
  wheel_angle_ += drive_.speed * period / 0.09;
  if (!held_) move();
  rover.set_flippers(held_flippers);
  const auto publish = [&](Topic topic, const auto& make) {
    if (!silent.contains(topic)) send(topic, make());
  };
  const ros::Time now = ros::Time::of(stamp);
  if (truth_.node.use_sim_time) publish(Topic::clock, [&] { return ros::encode(ros::Clock{now}); });
  if (steps_ % 50 == 0) publish(Topic::tf_static, [&] { return fixed_frames(); });
  if (has_moving_lidar)
    publish(Topic::tf, [&] { return ros::encode(ros::TfMessage{{make_lidar_link(now)}}); });
  // Each side has a driver of its own.
  for (const int side : {1, 0}) {
    ros::JointState state = {{now}, {"lidar_motor", "wheel"}, {time * 5, wheel_angle_}};
    for (const int flipper : {2 + side, side}) {
      state.name.push_back(truth_.joints[flipper].name);
      const double position =
          joint_scale * truth_.joints[flipper].position_at(held_flippers[flipper]);
      state.position.push_back(joints_wrap ? position - 2 * pi * std::floor(position / (2 * pi))
                                           : position);
    }
    publish(Topic::joints, [&] { return ros::encode(state); });
  }
  publish(Topic::imu, [&] { return imu(now); });
  if (steps_++ % 5 == 0) {
    // The scan comes first, and must wait for its pose.
    if (!truth_.lidar.topic.empty()) publish(Topic::cloud, [&] { return cloud(now); });
    if (!truth_.grid_map.empty()) publish(Topic::grid_map, [&] { return grid(now); });
    const Transform body =
        flat_odometry ? Transform{{rover.centre.x, 0, 0}} : rover.world_from_body();
    const Transform pose = odom_from_world * body * rover.body_from_sensor;
    publish(Topic::odometry, [&] {
      return ros::encode(
          ros::Odometry{{now, "odom"}, "lidar", {{pose.translation, pose.rotation}}});
    });
  }
  if (!request) return;
  const ros::Twist command = {{*request, 0, 0}};
  publish(Topic::command, [&] {
    return truth_.teleop.stamped ? ros::encode(ros::TwistStamped{{now}, command})
                                 : ros::encode(command);
  });
}

ros::TransformStamped StandIn::make_lidar_link(const ros::Time& stamp) const {
  return {{stamp, "mast"},
          "lidar",
          base_from_mast.inverse() * truth_.base.centre.pose() * rover.body_from_sensor *
              Transform{{}, Rotation::about(y_axis, tf_error)}};
}

ros::Bytes StandIn::fixed_frames() const {
  ros::TfMessage message = {
      {{{{}, "base_link"}, "mast", base_from_mast},
       {{{}, "/base_link"}, "imu", truth_.base.centre.pose() * truth_.imu.mount.pose()},
       {{{}, "map"}, "odom", map_from_odom},
       {{{}, "odom"}, "world", odom_from_world}}};
  if (!has_moving_lidar) message.transforms.push_back(make_lidar_link({}));
  return ros::encode(message);
}

ros::Bytes StandIn::imu(const ros::Time& stamp) {
  const Rotation attitude = rover.world_from_body().rotation;
  const Rotation turn = std::exchange(attitude_, attitude).inverse() * attitude;
  const Rotation imu_from_body = truth_.imu.mount.pose().rotation.inverse();
  const auto noise = [&](double size) {
    return Position{rover.random.normal(), rover.random.normal(), rover.random.normal()} * size;
  };
  ros::Imu message = {{stamp, "imu"}};
  if (has_orientation) message.orientation = attitude * imu_from_body.inverse();
  message.angular_velocity =
      (imu_from_body * Position{turn.x, turn.y, turn.z} * (2 / period) + noise(0.002)) *
      (truth_.gyro_unit == "deg/s" ? 1 / degree : 1);
  message.linear_acceleration = (imu_from_body * attitude.inverse() * z_axis + noise(0.005)) *
                                (truth_.accel_unit == "g" ? 1 : gravity);
  return ros::encode(message);
}

ros::Bytes StandIn::cloud(const ros::Time& stamp) {
  const Transform odom_from_sensor =
      odom_from_world * rover.world_from_body() * rover.body_from_sensor;
  const std::map<std::string, Transform> frames = {
      {"lidar", {}},
      {"base_link", truth_.base.centre.pose() * rover.body_from_sensor},
      {"odom", odom_from_sensor},
      {"map", map_from_odom * odom_from_sensor}};
  const Cloud points = moved_points(view_of(rover.look()), frames.at(cloud_frame));
  return ros::encode(cloud_of({stamp, cloud_frame}, points));
}

/// 4 by 2 m about the robot, in a ring buffer that has turned. Its pose is the robot's, as from
/// some versions of elevation_mapping_cupy; only x and y of it apply.
ros::Bytes StandIn::grid(const ros::Time& stamp) const {
  constexpr std::uint32_t rows = 160;
  constexpr std::uint32_t columns = 80;
  constexpr double cell = 0.025;
  const Transform pose = rover.world_from_body();
  ros::GridMap map = {{stamp, "world"},
                      {cell, rows * cell, columns * cell, {pose.translation, pose.rotation}},
                      {"variance", "elevation"},
                      {},
                      {{}, {}},
                      37,
                      11};
  map.data[1] = {{{{"column_index", columns, rows * columns}, {"row_index", rows, rows}}},
                 std::vector<float>(rows * columns)};
  for (std::uint32_t i = 0; i < rows * columns; ++i) {
    const std::uint32_t row = (i % rows + rows - map.outer_start_index) % rows;
    map.data[1].data[i] = course_.height_at(rover.centre.x + (rows / 2.0 - row - 0.5) * cell);
  }
  return ros::encode(map);
}

void StandIn::receive(Topic topic, std::span<const std::byte> bytes) {
  ++heard[topic];
  if (topic == Topic::base) {
    twist = truth_.base.stamped ? ros::decode<ros::TwistStamped>(bytes).twist
                                : ros::decode<ros::Twist>(bytes);
    if (truth_.base.stamped)
      order_stamp = ros::decode<ros::TwistStamped>(bytes).header.stamp.seconds();
    order_time_ = time;
  } else if (topic == Topic::flippers) {
    const std::vector<double> values = ros::decode<ros::Float64MultiArray>(bytes).data;
    for (std::size_t i = 0; i < 4; ++i) joint_orders[truth_.array_order[i]] = values.at(i);
  } else if (is_order(topic)) {
    joint_orders[static_cast<int>(topic) - static_cast<int>(Topic::front_left)] =
        ros::decode<ros::Float64>(bytes).data;
  } else if (topic == Topic::mode) {
    mode = ros::decode<ros::String>(bytes).data;
  } else if (topic == Topic::profile) {
    Cloud storage;
    profile = moved_points(points_of(ros::decode<ros::PointCloud2>(bytes), storage), {});
  }
}

}  // namespace grouser::bridge
