#include "robot_import/description.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "robot_import/link_reader.hpp"
#include "robot_import/mimic.hpp"

namespace grouser {
namespace {

constexpr std::array joint_types = {"revolute",  "continuous", "prismatic", "fixed",
                                    "floating",  "planar",     "ball",      "universal",
                                    "revolute2", "screw",      "gearbox"};

bool has_single_axis(const std::string& type) {
  return type == "revolute" || type == "continuous" || type == "prismatic";
}

std::string read_joint_type(const XmlNode& joint) {
  std::string type = lower_case(joint.require_value("type"));
  if (std::ranges::contains(joint_types, type)) return type;
  throw joint.make_error("the joint's type is \"{:.60}\"; expected one of {}", type,
                         fmt::join(joint_types, ", "));
}

/// The element that contains <limit>, <dynamics> and <mimic>.
XmlNode find_axis_properties(const ModelElements::Joint& element) {
  return element.scope.is_urdf ? element.node : element.node.find_child("axis");
}

void read_limits(const ModelElements::Joint& element, Description::Joint& joint) {
  const XmlNode properties = find_axis_properties(element);
  const XmlNode limit = properties.find_child("limit");
  const bool is_continuous = joint.type == "continuous";
  // URDF requires the element, and its bounds default to zero. SDF defaults to no bounds.
  if (element.scope.is_urdf && !is_continuous && !limit && !properties.find_child("mimic"))
    throw element.node.make_error("{} joint {} has no <limit>", joint.type, joint.name);
  const double default_bound = element.scope.is_urdf ? 0 : 1e16;
  joint.set_limits(is_continuous ? -INFINITY : limit.read_limit("lower", -default_bound),
                   is_continuous ? INFINITY : limit.read_limit("upper", default_bound));
  joint.effort = limit.read_limit("effort", -1);
  joint.velocity = limit.read_limit("velocity", -1);
  joint.spring_stiffness = properties.find_child("dynamics").read_number("spring_stiffness", 0);
}

void index_subtrees(Description& description) {
  std::vector<std::vector<int>> children(description.links.size());
  for (const Description::Joint& joint : description.joints)
    children[joint.parent].push_back(joint.child);
  std::vector<int> pending;
  for (int link = 0; link < std::ssize(description.links); ++link) {
    if (description.links[link].joint < 0) pending.push_back(link);
  }
  std::vector<int> preorder;
  while (!pending.empty()) {
    const int link = pending.back();
    pending.pop_back();
    description.links[link].preorder_index = static_cast<int>(preorder.size());
    preorder.push_back(link);
    pending.append_range(children[link]);
  }
  for (const int link : std::views::reverse(preorder)) {
    for (const int child : children[link])
      description.links[link].subtree_size += description.links[child].subtree_size;
  }
}

class JointReader {
 public:
  JointReader(ModelElements& elements, Description& description)
      : elements_(elements), description_(description) {
    for (const auto& [index, link] : std::views::enumerate(description.links))
      link_indices_[link.name] = static_cast<int>(index);
  }

  void read_joints() {
    std::vector<const ModelElements::Joint*> gearboxes;
    for (const ModelElements::Joint& element : elements_.joints) {
      if (read_joint_type(element.node) == "gearbox") {
        gearboxes.push_back(&element);
      } else {
        add_joint(element);
      }
    }
    for (const auto& [follower, element] : std::views::enumerate(joint_elements_)) {
      const XmlNode mimic = find_axis_properties(*element).find_child("mimic");
      Description::Joint& joint = description_.joints[follower];
      try {
        if (mimic && has_single_axis(joint.type)) read_mimic(mimic, element->scope, follower);
      } catch (const InputError& error) {
        joint.mimic_error = fmt::format("has an invalid <mimic>: {}", error.what());
      }
    }
    for (const auto& mimic : elements_.external_mimics) read_external_mimic(mimic);
    for (const ModelElements::Joint* gearbox : gearboxes) read_gearbox(*gearbox);
    resolve_mimic_chains(description_);
  }

 private:
  [[nodiscard]] int find_link(const std::string& frame, const XmlNode& referrer) const {
    const auto found = link_indices_.find(elements_.frames.resolve_link(frame, referrer));
    if (found != link_indices_.end()) return found->second;
    throw referrer.make_error("frame {:.60} is attached to itself; expected a link", frame);
  }

  /// Returns a unit vector in the model frame.
  Position read_axis(const ModelElements::Joint& element, const char* tag) {
    const ModelScope& scope = element.scope;
    const XmlNode axis = element.node.find_child(tag);
    const Position direction = read_vector(axis, "xyz", scope.is_urdf ? x_axis : z_axis);
    if (!std::isnormal(length(direction)))
      throw axis.make_error("the axis of joint {} has length {}", element.name, length(direction));
    std::string frame = axis.find_child("xyz").find_value("expressed_in");
    if (scope.sdf_minor_version < 5 ||
        (scope.sdf_minor_version < 7 && axis.read_bool("use_parent_model_frame")))
      frame = "__model__";
    const RelativePose pose = frame.empty() ? element.pose : RelativePose{{}, scope.qualify(frame)};
    return elements_.frames.resolve_pose(pose, element.node).rotation * direction *
           (1 / length(direction));
  }

  void add_joint(const ModelElements::Joint& element) {
    Description::Joint joint = {.name = element.name,
                                .type = read_joint_type(element.node),
                                .parent = find_link(element.parent_frame, element.node),
                                .child = find_link(element.child_frame, element.node)};
    int root = joint.parent;
    while (description_.links[root].joint >= 0)
      root = description_.joints[description_.links[root].joint].parent;
    if (description_.links[joint.child].joint >= 0 || root == joint.child) {
      description_.assumptions.push_back(
          fmt::format("Joint {} closes a loop, and is left out.", joint.name));
      description_.loop_joints.push_back(joint);
      return;
    }
    const int index = static_cast<int>(description_.joints.size());
    if (!joint_indices_.try_emplace(joint.name, index).second)
      throw element.node.make_error("joint {:.60} is defined twice", joint.name);
    joint.origin = elements_.frames.resolve_pose(element.pose, element.node).translation;
    joint.mimic.leader = index;
    joint.has_actuator = elements_.actuated_joints.contains(joint.name);
    if (has_single_axis(joint.type)) read_limits(element, joint);
    // An immovable joint may have a zero axis.
    if (joint.kind != Description::Joint::Kind::fixed ||
        (has_single_axis(joint.type) &&
         length(read_vector(element.node.find_child("axis"), "xyz", x_axis)) > 0))
      joint.axis = read_axis(element, "axis");
    description_.links[joint.child].joint = index;
    description_.joints.push_back(joint);
    joint_elements_.push_back(&element);
  }

  [[nodiscard]] int find_joint(const std::string& name, const XmlNode& referrer) const {
    const auto found = joint_indices_.find(name);
    if (found != joint_indices_.end()) return found->second;
    const std::vector<std::string> names(std::from_range, std::views::keys(joint_indices_));
    throw referrer.make_error("\"{:.60}\" is not a joint{}", name, suggestion(name, names));
  }

  void read_mimic(const XmlNode& mimic, const ModelScope& scope, int follower) {
    const int leader = find_joint(scope.qualify(mimic.find_value("joint")), mimic);
    const double multiplier = mimic.read_number("multiplier", 1);
    const double offset =
        mimic.read_number("offset", 0) - multiplier * mimic.read_number("reference", 0);
    add_mimic(description_, follower, {leader, multiplier, offset});
  }

  /// A joint's own <mimic> takes precedence.
  void read_external_mimic(const ModelElements::ExternalMimic& mimic) {
    const auto follower = joint_indices_.find(mimic.follower);
    if (follower == joint_indices_.end()) return;
    Description::Joint& joint = description_.joints[follower->second];
    if (!has_single_axis(joint.type) ||
        find_axis_properties(*joint_elements_[follower->second]).find_child("mimic"))
      return;
    const auto read_parameter = [](const XmlNode& node, const char* name, double default_value) {
      return node ? node.parse_numbers(name, node.get_text(), 1)[0] : default_value;
    };
    try {
      add_mimic(
          description_, follower->second,
          {find_joint(mimic.leader, mimic.node), read_parameter(mimic.multiplier, "multiplier", 1),
           read_parameter(mimic.offset, "offset", 0)});
    } catch (const InputError& error) {
      joint.mimic_error = fmt::format("has an invalid mimic constraint: {}", error.what());
    }
  }

  void read_gearbox(const ModelElements::Joint& element) {
    const XmlNode& node = element.node;
    Gearbox gearbox = {
        element.name,
        {find_link(element.parent_frame, node), find_link(element.child_frame, node)}};
    try {
      const std::string reference = node.find_value("gearbox_reference_body");
      if (!reference.empty())
        gearbox.reference_link = find_link(element.scope.qualify(reference), node);
      gearbox.axes = {read_axis(element, "axis"), read_axis(element, "axis2")};
      gearbox.ratio = node.read_number("gearbox_ratio", 1);
    } catch (const InputError& error) {
      gearbox.error = error.what();
    }
    add_gearbox(description_, gearbox);
  }

  ModelElements& elements_;
  Description& description_;
  std::map<std::string, int> link_indices_;
  std::map<std::string, int> joint_indices_;
  std::vector<const ModelElements::Joint*> joint_elements_;  ///< Parallel to description_.joints.
};

}  // namespace

void Description::Joint::set_limits(double lower_limit, double upper_limit) {
  constexpr double min_range = 1e-3;  // rad or m
  lower = lower_limit;
  upper = upper_limit;
  const Kind moving_kind = type == "prismatic" ? Kind::sliding : Kind::turning;
  kind = upper - lower > min_range ? moving_kind : Kind::fixed;
}

int Description::find_moving_joint(int link) const {
  int joint = links[link].joint;
  while (joint >= 0 && joints[joint].kind == Joint::Kind::fixed) joint = joint_above(joint);
  return joint;
}

Description read_description(const std::filesystem::path& path,
                             std::span<const std::string> xacro_arguments, MeshFinder finder) {
  ModelElements elements = read_model_elements(path, xacro_arguments, finder);
  Description description;
  description.source = path;
  description.name = elements.name;
  description.assumptions = elements.assumptions;
  LinkReader link_reader(elements.frames, finder, description.assumptions);
  for (const ModelElements::Link& link : elements.links)
    description.links.push_back(link_reader.read_link(link));
  JointReader(elements, description).read_joints();
  index_subtrees(description);
  description.input_files.assign_range(finder.get_input_files());
  for (const XmlFile& file : elements.files)
    description.input_files.append_range(file.get_input_files());
  return description;
}

}  // namespace grouser
