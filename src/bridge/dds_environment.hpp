// ROS's discovery variables as Cyclone DDS configuration, following rcl and rmw_cyclonedds.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace grouser::bridge {

struct DdsEnvironment {
  std::uint32_t domain_id = 0;
  /// Cyclone XML. CYCLONEDDS_URI must be appended after it, so that the user's settings prevail.
  std::string config;
  /// For variables that have no effect, or that will keep the node from finding the robot.
  std::vector<std::string> warnings;
};

/// Returns a variable's value, or "" if it is not set.
using GetVariable = std::function<std::string(const char* name)>;
std::string get_environment_variable(const char* name);

/// Returns `uri`, a CYCLONEDDS_URI, and the files that it names, in lower case without white space.
std::string read_normalized_config(const std::string& uri);

/// `distribution` is `node.distribution`, and is used if ROS_DISTRO is not set. Throws InputError.
DdsEnvironment read_dds_environment(const std::string& distribution,
                                    const GetVariable& get_variable = get_environment_variable);

}  // namespace grouser::bridge
