#pragma once

#include "companion.hpp"

namespace grouser {

inline Field ros2_flag(std::string& path) {
  return {"ros2", &path, "join a ROS 2 robot, as this TOML file describes it"};
}

[[noreturn]] inline void become_ros2_program(const std::string& task,
                                             std::span<const Entry> entries) {
  become_companion("grouser-ros2", "Cyclone DDS 0.10 (Debian's cyclonedds-dev)", task, entries);
}

}  // namespace grouser
