// Imports descriptions that tests give as text, and edits the ones in `files`.
#pragma once

#include <fmt/format.h>

#include "robot_import/robot_import.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace grouser {

using testing::Contains;

inline RobotRequest request_of(const std::vector<std::string>& words) {
  RobotRequest request;
  const std::vector<RobotRequest::List> lists = request.lists();
  std::vector<Entry> scalars = {{"out", "unused", ""}};
  for (const Entry& entry : entries_in(words, "argument")) {
    const auto list = std::ranges::find(lists, entry.key, &RobotRequest::List::key);
    if (list == lists.end()) {
      scalars.push_back(entry);
    } else {
      list->words->push_back(entry.value);
    }
  }
  apply(scalars, request.fields(), "import robot");
  return request;
}

inline ImportedRobot import(const std::string& text, const std::vector<std::string>& words = {},
                            const Scratch& folder = Scratch()) {
  return import_robot(folder.write("robot.xml", text), request_of(words));
}

inline std::string refusal_of(const std::string& text, const std::vector<std::string>& words = {}) {
  return error_of([&] { import(text, words); });
}

inline std::string read_fixture(const std::string& name) {
  return read_file(std::string(ROBOT_FILES) + "/" + name, mebibyte);
}

/// 24 kg, with revolute flipper joints fl_j, fr_j, rl_j and rr_j on links fl, fr, rl and rr. Each
/// has axis +y, limits of 3 rad either way, effort 50 and velocity 1.
inline std::string read_base_urdf() { return read_fixture("version_1_1.urdf"); }

/// 28 kg, with joints fl_joint and so on. Each has axis +y, limits -1.5 to 1.2 rad, effort 60 and
/// velocity 0.6. The chassis is link base.
inline std::string read_base_sdf() { return read_fixture("joint_on_model_frame.sdf"); }

/// Replaces the first `old_part` after the start of the element named `name`.
inline std::string edit_element(const std::string& text, const std::string& name,
                                const std::string& old_part, const std::string& new_part) {
  const std::size_t start = text.find(" name=\"" + name + "\"");
  return text.substr(0, start) + replaced(text.substr(start), old_part, new_part);
}

/// Appends `elements` to the <robot> or the first <model>.
inline std::string append_elements(const std::string& text, const std::string& elements) {
  const std::string end_tag = text.contains("</robot>") ? "</robot>" : "</model>";
  return replaced(text, end_tag, elements + end_tag);
}

/// A URDF link, and its joint `name`_j.
inline std::string make_urdf_part(const std::string& name, const std::string& link_contents,
                                  const std::string& type, const std::string& joint_contents,
                                  const std::string& parent = "base_link") {
  return fmt::format(
      R"(<link name="{0}">{1}</link><joint name="{0}_j" type="{2}"><parent link="{3}"/>)"
      R"(<child link="{0}"/>{4}</joint>)",
      name, link_contents, type, parent, joint_contents);
}

/// The keys and values of the robot file and of the ROS 2 settings, without comments.
inline std::vector<std::string> list_settings(const ImportedRobot& imported) {
  std::vector<std::string> settings;
  for (const Entry& entry : parse_toml(imported.robot_file + imported.ros2_file, ""))
    settings.push_back(entry.key + "=" + entry.value);
  return settings;
}

}  // namespace grouser
