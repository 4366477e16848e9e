#include "import/robot_request.hpp"

#include "base/error.hpp"

namespace grouser {

std::vector<Field> RobotRequest::fields() {
  const std::vector<std::string> axes = {"x", "y", "z", "-x", "-y", "-z"};
  std::vector<Field> all = destination.fields();
  all.insert(
      all.end(),
      {{"ros2", &ros2, "the joints' ROS 2 settings to write; by default beside the robot file"},
       {.key = "forward",
        .target = &forward,
        .help = "the model's axis that points ahead",
        .choices = axes},
       {.key = "up", .target = &up, .help = "the model's axis that points up", .choices = axes},
       {"skip_missing_meshes", &skip_missing_meshes,
        "fit the outline without meshes that cannot be found or read"},
       {"json", &json, "print the result as JSON"}});
  return all;
}

std::vector<RobotRequest::List> RobotRequest::lists() {
  return {
      {"pose", &pose, "JOINT=DEGREES, or metres if it slides: the travel pose; may repeat"},
      {"flipper", &flippers, "a joint that is a flipper's, if the search goes wrong; give each"},
      {"mesh-path", &mesh_folders, "a directory with packages, models or meshes; may repeat"},
      {"mesh", &meshes, "NAME=FILE: the file for the mesh whose address ends so; may repeat"},
      {"xacro-arg", &xacro_arguments, "NAME=VALUE: an argument of a xacro file; may repeat"},
      {"set", &figures, "KEY=VALUE: a figure of the robot file that you know better; may repeat"}};
}

std::vector<Entry> entries_in(std::span<const std::string> words, const std::string& flag) {
  std::vector<Entry> entries;
  for (const std::string& word : words) {
    const std::size_t sign = word.find('=');
    if (sign == 0 || sign == std::string::npos)
      throw InputError("{} is {:.60}; expected NAME=VALUE", flag, word);
    entries.push_back({word.substr(0, sign), word.substr(sign + 1), flag});
  }
  return entries;
}

}  // namespace grouser
