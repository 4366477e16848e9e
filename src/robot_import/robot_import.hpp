// `grouser import robot`. docs/import.md has the rules.
#pragma once

#include "import/robot_request.hpp"
#include "robot_import/survey.hpp"

namespace grouser {

struct ImportedRobot {
  Robot robot;
  Pair<std::vector<JointMapping>> joints;  ///< At each end none, one, or the left and the right.
  std::vector<std::string> assumptions;
  std::vector<std::string> input_files;  ///< The description, its includes and its meshes.
  std::string summary;
  std::string robot_file;
  std::string ros2_file;
  std::string picture;  ///< SVG.
};

/// Throws InputError, saying what to do.
ImportedRobot import_robot(const std::filesystem::path& file, const RobotRequest& request);

/// Also writes the files. Returns what to print.
std::string run_robot_import(const std::filesystem::path& file, const RobotRequest& request);

/// The description's shapes under the robot's outline, from the side and from above.
std::string robot_picture(const Posed& posed, const FlipperSearch& flippers, Point centre,
                          const ImportedRobot& imported);

}  // namespace grouser
