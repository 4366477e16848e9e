#include "bridge/topics.hpp"

namespace grouser::bridge {

std::vector<Channel> channels_of(const RosSettings& settings) {
  using namespace ros;
  using enum Delivery;
  const auto twist = [](bool stamped) { return stamped ? type_of<TwistStamped> : type_of<Twist>; };
  const auto only_if = [](bool used, const std::string& name) { return used ? name : ""; };
  const RosSettings::Operator& teleop = settings.teleop;
  const bool uses_tf = settings.has_terrain() ||
                       !(settings.imu.with_lidar ? settings.lidar : settings.imu).mount.given;
  std::vector<Channel> channels = {
      {Topic::clock, only_if(settings.node.use_sim_time, "/clock"), type_of<ros::Clock>,
       "the clock"},
      {Topic::imu, settings.imu.topic, type_of<Imu>, "the IMU", 64},
      {Topic::joints,
       only_if(!settings.array_order.empty() || settings.watches_joints, settings.joint_states),
       type_of<JointState>, "the joints", 64},
      // Never latched: an old enable must not reach a restarted node.
      {Topic::enable, teleop.enable, type_of<Bool>, "the enable", 16, {best_effort, reliable}},
      {Topic::override_reflex, teleop.override_reflex, type_of<Bool>, "the override"},
      {Topic::manual, teleop.flippers, type_of<Float64MultiArray>, "manual flippers", 16},
      // A stop must get through from any publisher, be sent again if lost, and outlast a restart.
      {Topic::stop, teleop.stop, type_of<Bool>, "the stop", 16, {best_effort, reliable, latched}},
      // A command that is sent again is an old one.
      {Topic::command, teleop.command, twist(teleop.stamped), "the operator"},
      {Topic::tf_static,
       only_if(uses_tf, settings.node.tf_static),
       type_of<TfMessage>,
       "fixed frames",
       256,
       {latched}},
      {Topic::tf, only_if(uses_tf, settings.node.tf), type_of<TfMessage>, "frames", 256},
      {Topic::odometry, only_if(settings.has_terrain(), settings.odometry.topic), type_of<Odometry>,
       "the odometry", 64},
      {Topic::cloud, settings.lidar.topic, type_of<PointCloud2>, "the lidar", 2},
      {Topic::grid_map, settings.grid_map, type_of<GridMap>, "the elevation map"},
      {Topic::base, settings.base.command, twist(settings.base.stamped), "the base"},
      {Topic::flippers, settings.flippers.command, type_of<Float64MultiArray>, "the flippers"}};
  for (int flipper = 0; flipper < flipper_count; ++flipper) {
    const JointSettings& joint = settings.joints[flipper];
    if (std::ranges::contains(settings.array_order, flipper))
      channels.push_back({joint_topic(flipper), joint.command, type_of<Float64>, joint.name});
  }
  channels.insert(channels.end(),
                  {{Topic::mode, settings.resolve("~/mode"), type_of<String>, "the mode"},
                   {Topic::diagnostics, "/diagnostics", type_of<DiagnosticArray>, "diagnostics"},
                   {Topic::profile, only_if(settings.has_terrain(), settings.resolve("~/profile")),
                    type_of<PointCloud2>, "the profile"}});
  std::erase_if(channels, [](const Channel& channel) { return channel.name.empty(); });
  for (Channel& channel : channels) {
    // Reliable suits every subscriber that is not latched, and no order may outlive its sender.
    if (!is_input(channel.topic)) channel.deliveries = {reliable};
  }
  return channels;
}

}  // namespace grouser::bridge
