// A robot and its ground as an SDF world. docs/gazebo.md lists what the 3D model assumes.
#pragma once

#include "gazebo/site.hpp"
#include "gazebo/wire.hpp"

namespace grouser {

struct World {
  const Robot& robot;
  const Site& site;
  std::string mesh_file;  ///< The site's, from the world file's folder.
  Transform start;        ///< Of the chassis.
  Pair<float> angles;
  Friction friction;
};

/// The pose of the lidar on the chassis.
Transform lidar_mount(const Robot& robot);

/// What the motors need to know, besides the world file.
wire::Setup setup_of(const World& world);

/// With `by_hand`, Gazebo's own plugins drive the robot and run its sensors, from topics.
/// Otherwise `grouser-gazebo` is to do that.
std::string sdf_of(const World& world, bool by_hand);

}  // namespace grouser
