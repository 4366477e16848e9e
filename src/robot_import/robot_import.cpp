#include "robot_import/robot_import.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "robot_import/search_check.hpp"

namespace grouser {
namespace {

constexpr Pair<const char*> end_names = {"front", "rear"};

/// Calls `visit(place, joint)` for "front_left" and the rest. A single joint is both of its end.
void for_each_place(const ImportedRobot& imported,
                    const std::function<void(const std::string&, const JointMapping&)>& visit) {
  for (const End end : ends) {
    if (imported.joints[end].empty()) continue;
    visit(fmt::format("{}_left", end_names[end]), imported.joints[end].front());
    visit(fmt::format("{}_right", end_names[end]), imported.joints[end].back());
  }
}

float offset_in_degrees(const JointMapping& joint) {
  return static_cast<float>(std::round(joint.offset / degree * 100) / 100 + 0.);
}

std::string ros2_settings(const ImportedRobot& imported) {
  std::string text =
      "# The flippers' joints, for the ROS 2 settings of `grouser check` and `grouser "
      "drive`.\n# Copy them into your own settings file: the next import replaces this one.\n";
  for_each_place(imported, [&](const std::string& place, JointMapping joint) {
    float offset = offset_in_degrees(joint);
    const std::string table = "joints." + place + ".";
    const std::string coupling =
        joint.coupled_joints.empty() ? "" : "; " + one_line(describe_coupling(joint));
    text += to_toml({{{table + "name", &joint.name, "in the joint states" + coupling},
                      {table + "sign", &joint.sign, "1 if the tip rises as the position grows"},
                      {table + "offset_deg", &offset,
                       "flipper angle (tip-up positive, zero straight out) = sign * joint position "
                       "+ offset"}}});
  });
  return text;
}

std::string summary_of(const ImportedRobot& imported) {
  const Robot& robot = imported.robot;
  std::string text =
      fmt::format("{}: {:.1f} kg, {:.3f} m between the axles, {} {:.3f} m below them.\n",
                  one_line(robot.name), robot.mass(), robot.chassis.length,
                  robot.chassis.driven ? "main tracks" : "a passive belly", robot.chassis.radius);
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    if (!flipper.present()) continue;
    text += fmt::format(
        "At the {}, {} {:.3f} m long, with radii of {:.3f} and {:.3f} m, from {:.0f} to {:.0f} "
        "degrees:\n",
        end_names[end], flipper.count == 2 ? "two flippers" : "one flipper", flipper.length,
        flipper.root_radius, flipper.tip_radius, flipper.min_angle / degree,
        flipper.max_angle / degree);
    for (const JointMapping& joint : imported.joints[end]) {
      text += fmt::format("  {}: sign {}, offset {} degrees\n", one_line(joint.name), joint.sign,
                          offset_in_degrees(joint));
      if (joint.coupled_joints.empty()) continue;
      text += fmt::format("  {}\n", one_line(describe_coupling(joint)));
      break;
    }
  }
  return text;
}

}  // namespace

ImportedRobot import_robot(const std::filesystem::path& file, const RobotRequest& request) {
  std::vector<std::string> xacro_arguments;
  // The spelling of xacro itself, NAME:=VALUE, is accepted too.
  for (const Entry& entry : entries_in(request.xacro_arguments, "--xacro-arg")) {
    xacro_arguments.push_back(entry.key + (entry.key.ends_with(':') ? "=" : ":=") + entry.value);
  }
  const Description description =
      read_description(file, xacro_arguments,
                       MeshFinder(request.mesh_folders, entries_in(request.meshes, "--mesh")));
  const Posed posed =
      pose_in(description, request.forward, request.up, entries_in(request.pose, "--pose"));
  const FlipperSearch flippers = find_flippers(posed, request.flippers);

  const std::vector<Entry> given = entries_in(request.figures, "--set");
  for (const Entry& entry : given) {
    if (entry.key.starts_with("travel_pose.joints_deg."))
      throw InputError("--set {} would leave the masses where they are; give --pose", entry.key);
  }
  Figures figures(given);
  for (const std::string& assumption : description.assumptions) figures.note(assumption);
  check_flipper_search(description, posed, flippers, request, figures);
  const Survey found = survey(posed, flippers, request.skip_missing_meshes, figures);
  ImportedRobot imported;
  imported.robot_file = figures.to_file(found.robot, file);
  imported.robot = parse_robot(imported.robot_file, "the robot of " + file.string());
  imported.joints = found.joints;
  imported.assumptions = figures.assumptions();
  imported.input_files = description.input_files;
  imported.summary = summary_of(imported);
  imported.ros2_file = ros2_settings(imported);
  imported.picture = robot_picture(posed, flippers, found.centre, imported);
  return imported;
}

std::string run_robot_import(const std::filesystem::path& file, const RobotRequest& request) {
  const ImportedRobot imported = import_robot(file, request);
  const Destination& destination = request.destination;
  const std::string picture = destination.beside(destination.picture, ".svg");
  const std::string ros2 = destination.beside(request.ros2, "-joints.toml");
  destination.write({{destination.out, imported.robot_file},
                     {ros2, imported.ros2_file},
                     {picture, imported.picture}},
                    file, imported.input_files);
  if (!request.json) {
    return fmt::format("{}{}Wrote {}, and the joints' ROS 2 settings to {}. Look at {}\n",
                       imported.summary,
                       listed("Assumed (correct these in the file, or with --set KEY=VALUE):",
                              imported.assumptions),
                       destination.out, ros2, picture);
  }
  Json joints = Json::object();
  for_each_place(imported, [&](const std::string& place, const JointMapping& joint) {
    joints[place] = {
        {"name", joint.name}, {"sign", joint.sign}, {"offset_deg", offset_in_degrees(joint)}};
    if (!joint.coupled_joints.empty()) joints[place]["coupled_joints"] = joint.coupled_joints;
  });
  const Json result = {{"robot", destination.out}, {"ros2", ros2},
                       {"picture", picture},       {"mass_kg", imported.robot.mass()},
                       {"joints", joints},         {"assumptions", imported.assumptions}};
  return to_text(result, 2) + "\n";
}

}  // namespace grouser
