#include <fmt/ranges.h>

#include <ranges>

#include "base/text.hpp"
#include "robot_import/model_elements.hpp"

namespace grouser {
namespace {

struct UrdfLink {
  XmlNode node;
  XmlNode parent_joint = {};
  std::multimap<std::string, std::string> children = {};  ///< Joint name to child link name.
  std::vector<XmlNode> gazebo_elements = {};
};

using UrdfLinks = std::map<std::string, UrdfLink>;

std::string read_link_name(const XmlNode& joint, const char* role) {
  return joint.require_child(role).require_value("link");
}

UrdfLinks read_link_tree(const XmlNode& robot) {
  UrdfLinks links;
  for (const XmlNode& node : robot.list_children("link")) {
    const std::string name = node.require_value("name");
    if (!links.try_emplace(name, node).second)
      throw node.make_error("link {:.60} is defined twice", name);
  }
  for (const XmlNode& joint : robot.list_children("joint")) {
    const auto read_existing_name = [&](const char* role) {
      std::string name = read_link_name(joint, role);
      if (links.contains(name)) return name;
      const std::vector<std::string> names(std::from_range, std::views::keys(links));
      throw joint.make_error("the joint's {} \"{:.60}\" is not a link{}", role, name,
                             suggestion(name, names));
    };
    const std::string child = read_existing_name("child");
    if (const XmlNode other = std::exchange(links[child].parent_joint, joint)) {
      throw joint.make_error("link {:.60} is already the child of joint {:.60}; expected a tree",
                             child, other.require_value("name"));
    }
    links[read_existing_name("parent")].children.emplace(joint.require_value("name"), child);
  }
  return links;
}

/// Also removes the links that have no joint, inertial or collision.
std::string find_root_link(const XmlNode& robot, UrdfLinks& links) {
  std::erase_if(links, [&](const auto& entry) {
    const UrdfLink& link = entry.second;
    return links.size() > 1 && !link.parent_joint && link.children.empty() &&
           !link.node.find_child("inertial") && !link.node.find_child("collision");
  });
  std::vector<std::string> roots;
  for (const auto& [name, link] : links) {
    if (!link.parent_joint) roots.push_back(name);
  }
  if (roots.size() == 1) return roots[0];
  if (roots.empty()) throw robot.make_error("<robot> has no root link");
  throw robot.make_error("links {} have no parent joint; expected one root link",
                         fmt::join(roots | std::views::take(5), ", "));
}

/// Before Jazzy, ros2_control declares a mimic joint with the parameters of its <joint>.
void read_mimic_parameters(const XmlNode& joint, const ModelScope& scope, ModelElements& elements) {
  std::map<std::string, XmlNode> parameters;
  for (const XmlNode& parameter : joint.list_children("param"))
    parameters[parameter.find_value("name")] = parameter;
  if (!parameters.contains("mimic")) return;
  elements.external_mimics.push_back({joint, scope.qualify(joint.find_value("name")),
                                      scope.qualify(parameters["mimic"].get_text()),
                                      parameters["multiplier"], parameters["offset"]});
}

/// Reads what simulators and controllers add to URDF: sensors, couplings and actuators.
void read_extension(const XmlNode& extension, const ModelScope& scope, UrdfLinks& links,
                    std::vector<XmlNode>& gearboxes, ModelElements& elements) {
  const std::string tag = extension.get_tag();
  if (tag != "gazebo" && tag != "transmission" && tag != "ros2_control") return;
  for (const XmlNode& joint : extension.list_children("joint")) {
    if (tag == "gazebo") {
      if (lower_case(joint.find_value("type")) == "gearbox") gearboxes.push_back(joint);
    } else if (tag == "transmission" || joint.find_child("command_interface")) {
      elements.actuated_joints.insert(scope.qualify(joint.find_value("name")));
    }
    if (tag == "ros2_control") read_mimic_parameters(joint, scope, elements);
  }
  if (tag == "gazebo") elements.add_mimic_plugins(extension, scope);
  const auto link = links.find(extension.find_value("reference"));
  if (link != links.end()) link->second.gazebo_elements.push_back(extension);
}

}  // namespace

void add_urdf_robot(const XmlNode& robot, const ModelScope& scope, ModelElements& elements) {
  UrdfLinks links = read_link_tree(robot);
  std::vector<std::string> pending = {find_root_link(robot, links)};
  std::vector<XmlNode> gearboxes;
  for (const XmlNode& extension : robot.list_children()) {
    try {
      read_extension(extension, scope, links, gearboxes, elements);
    } catch (const InputError& error) {
      elements.assumptions.push_back(
          fmt::format("A <{}> element is ignored: {}.", extension.get_tag(), error.what()));
    }
  }
  // Depth first, with siblings by joint name, so that the order in the file does not matter.
  while (!pending.empty()) {
    auto entry = links.extract(pending.back());
    pending.pop_back();
    const UrdfLink& link = entry.mapped();
    const std::string name = scope.qualify(entry.key());
    pending.append_range(link.children | std::views::values | std::views::reverse);
    if (entry.key() == "world" && !link.parent_joint && link.children.size() == 1 &&
        !link.node.find_child("inertial"))
      continue;
    RelativePose pose = {{}, scope.model_frame};
    if (link.parent_joint) {
      const std::string parent = scope.qualify(read_link_name(link.parent_joint, "parent"));
      const bool parent_is_link = elements.frames.has_frame(parent);
      pose = read_pose(link.parent_joint, scope, parent_is_link ? parent : scope.model_frame);
      if (parent_is_link) {
        elements.joints.push_back({scope.qualify(link.parent_joint.require_value("name")),
                                   link.parent_joint,
                                   scope,
                                   parent,
                                   name,
                                   {{}, name}});
      }
    }
    elements.add_link({name, link.node, scope, link.gazebo_elements}, pose);
  }
  if (!links.empty()) {
    throw links.begin()->second.node.make_error(
        "link {:.60} is not connected to the root link: its joints form a cycle",
        links.begin()->first);
  }
  for (const XmlNode& gearbox : gearboxes)
    elements.add_sdf_joint(gearbox, {scope.prefix, scope.model_frame});
}

}  // namespace grouser
