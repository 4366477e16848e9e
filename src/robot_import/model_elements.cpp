#include "robot_import/model_elements.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <sstream>

#include "base/files.hpp"

namespace grouser {
namespace {

constexpr int max_model_depth = 32;
constexpr int max_model_count = 5000;

/// Returns N for version "1.N", the largest int for a later major version, and -1 for other text.
int parse_minor_version(const std::string& version) {
  int major = 0;
  int minor = -1;
  char separator = 0;
  if (!(std::istringstream(version) >> major >> separator >> minor) || separator != '.') return -1;
  return major > 1 ? std::numeric_limits<int>::max() : minor;
}

/// A <model> of SDF or a <robot> of URDF, and the <include> that refers to it, if any.
struct ModelInstance {
  XmlNode model;
  XmlNode include = {};

  [[nodiscard]] bool is_urdf() const { return model.get_tag() == "robot"; }
  /// The element whose `property` applies: an include overrides its model.
  [[nodiscard]] const XmlNode& select_owner(const char* property) const {
    return include.find_child(property) ? include : model;
  }
};

/// The overrides are not applied, so they must not change anything that is imported.
void check_include_overrides(const XmlNode& include) {
  static const std::set<std::string> unused_tags = {"sensor", "plugin", "visual", "light"};
  for (const XmlNode& change : include.find_child("experimental:params").list_children()) {
    if (unused_tags.contains(change.get_tag())) continue;
    throw change.make_error(
        "<experimental:params> changes a <{}>, which is not supported; expand the file with `gz "
        "sdf --print` and import the result",
        change.get_tag());
  }
}

class ModelReader {
 public:
  ModelReader(MeshFinder& finder, ModelElements& elements) : finder_(finder), elements_(elements) {}

  void add_top_model(const XmlNode& root, const std::filesystem::path& path) {
    ModelInstance instance = {find_model(root)};
    if (!instance.model) instance = select_robot(root);
    elements_.name = instance.select_owner("name").find_value("name");
    if (elements_.name.empty()) elements_.name = path.stem();
    const std::string canonical_link =
        add_contents(instance, make_scope(instance, "", "__model__"));
    elements_.frames.add_frame("__model__", {instance.model, {}, canonical_link});
  }

 private:
  /// Null for an SDF file without a top-level model.
  static XmlNode find_model(const XmlNode& root) {
    if (root.get_tag() == "robot") return root;
    if (root.get_tag() == "sdf")
      return root.list_children("model").size() == 1 ? root.find_child("model") : XmlNode();
    throw root.make_error(
        "the root element is <{:.40}>; expected the <robot> of URDF or the <sdf> "
        "of SDF",
        root.get_tag());
  }

  static ModelScope make_scope(const ModelInstance& instance, const std::string& prefix,
                               const std::string& model_frame) {
    if (instance.is_urdf()) return {prefix, model_frame, true};
    const XmlNode root = instance.model.get_file().get_root();
    const std::string version = root.require_value("version");
    if (parse_minor_version(version) < 0)
      throw root.make_error("version is \"{:.20}\"; expected an SDF version, such as 1.9", version);
    return {prefix, model_frame, false, parse_minor_version(version)};
  }

  /// Selects the model of a world that is not static or, of several, the one that has joints.
  ModelInstance select_robot(const XmlNode& root) {
    const XmlNode world = root.find_child("world") ? root.find_child("world") : root;
    std::vector<ModelInstance> candidates;
    std::vector<InputError> include_errors;
    for (const XmlNode& child : world.list_children()) {
      try {
        const ModelInstance instance = read_instance(child);
        if (instance.model && !instance.select_owner("static").read_bool("static"))
          candidates.push_back(instance);
      } catch (const InputError& error) {
        include_errors.push_back(error);
      }
    }
    if (candidates.size() > 1 || !include_errors.empty()) {
      std::erase_if(candidates, [](const ModelInstance& instance) {
        return std::ranges::none_of(std::array{"joint", "include", "model"}, [&](const char* tag) {
          return static_cast<bool>(instance.model.find_child(tag));
        });
      });
    }
    if (candidates.empty() && !include_errors.empty()) {
      throw InputError("{}", fmt::join(include_errors | std::views::take(5) |
                                           std::views::transform(&InputError::what),
                                       "\n"));
    }
    if (candidates.size() != 1) {
      throw world.make_error(
          "{} non-static models have joints; expected 1, so save the robot's "
          "model in a file of its own",
          candidates.size());
    }
    if (!include_errors.empty()) {
      elements_.assumptions.push_back(fmt::format(
          "The robot is model {}; {} of the world's includes could not be read.",
          candidates[0].select_owner("name").find_value("name"), include_errors.size()));
    }
    return candidates[0];
  }

  /// The result has no model unless `node` is a <model>, or an <include> of one.
  ModelInstance read_instance(const XmlNode& node) {
    if (node.get_tag() != "include") return {node.get_tag() == "model" ? node : XmlNode()};
    const std::string uri = node.require_value("uri");
    const auto found = finder_.find(uri, node.get_file().get_directory());
    if (!found) {
      throw node.make_error(
          "includes {}, which is not on this machine, and nothing is fetched; give the directory "
          "that contains it with --mesh-path",
          uri);
    }
    const bool is_directory = std::filesystem::is_directory(found->path);
    return {find_model(load_file(is_directory ? find_model_file(found->path) : found->path)), node};
  }

  /// Returns the newest description that the directory's model.config lists.
  std::filesystem::path find_model_file(const std::filesystem::path& directory) {
    if (!is_present(directory / "model.config")) return directory / "model.sdf";
    const XmlNode config = load_file(directory / "model.config");
    const std::vector<XmlNode> versions = config.list_children("sdf");
    if (versions.empty()) throw config.make_error("<{}> has no <sdf>", config.get_tag());
    return directory / std::ranges::max(versions, {}, [](const XmlNode& node) {
                         return parse_minor_version(node.find_value("version"));
                       }).get_text();
  }

  XmlNode load_file(const std::filesystem::path& path) {
    XmlNode& root = roots_[path.lexically_normal()];
    if (!root) root = elements_.files.emplace_back(path, std::span<const std::string>()).get_root();
    return root;
  }

  /// Returns the name of the model's canonical link, or nothing if it has no links.
  std::string add_contents(const ModelInstance& instance, const ModelScope& scope, int depth = 0) {
    const XmlNode& model = instance.model;
    if (depth > max_model_depth) {
      throw model.make_error(
          "models are nested deeper than the limit of {} levels; check for a "
          "file that includes itself",
          max_model_depth);
    }
    if (++model_count_ > max_model_count)
      throw model.make_error("more than the limit of {} nested models", max_model_count);
    check_include_overrides(instance.include);
    const std::size_t first_link = elements_.links.size();
    if (instance.is_urdf()) {
      add_urdf_robot(model, scope, elements_);
    } else {
      add_sdf_children(model, scope, depth);
    }
    if (const std::string name = model.find_value("canonical_link"); !name.empty())
      return scope.qualify(name);
    return first_link < elements_.links.size() ? elements_.links[first_link].name : "";
  }

  void add_sdf_children(const XmlNode& model, const ModelScope& scope, int depth) {
    for (const XmlNode& link : model.list_children("link")) {
      elements_.add_link({scope.qualify(link.require_value("name")), link, scope, {link}},
                         read_pose(link, scope, scope.model_frame));
    }
    for (const XmlNode& frame : model.list_children("frame")) {
      const std::string target = frame.find_value("attached_to");
      const std::string attached_to = target.empty() ? scope.model_frame : scope.qualify(target);
      elements_.frames.add_frame(scope.qualify(frame.require_value("name")),
                                 {frame, read_pose(frame, scope, attached_to), attached_to});
    }
    for (const XmlNode& joint : model.list_children("joint")) elements_.add_sdf_joint(joint, scope);
    elements_.add_mimic_plugins(model, scope);
    for (const XmlNode& child : model.list_children()) {
      if (const ModelInstance instance = read_instance(child); instance.model)
        add_nested_model(instance, scope, depth + 1);
    }
  }

  void add_nested_model(const ModelInstance& instance, const ModelScope& outer, int depth) {
    const std::string name = outer.qualify(instance.select_owner("name").require_value("name"));
    // A merged model keeps its frame, but its elements move to the outer scope.
    const bool is_merged = instance.include.read_bool("merge");
    const ModelScope scope =
        make_scope(instance, is_merged ? outer.prefix : name + "::", name + "::__model__");
    const std::string canonical_link = add_contents(instance, scope, depth);
    const XmlNode& pose_owner = instance.select_owner("pose");
    RelativePose pose = read_pose(pose_owner, outer, outer.model_frame);
    const XmlNode& placement_owner = instance.select_owner("placement_frame");
    if (const std::string frame = placement_owner.find_value("placement_frame"); !frame.empty()) {
      const Transform model_from_placement = elements_.frames.resolve_in_model(
          scope.qualify(frame), scope.model_frame, placement_owner);
      pose.transform = pose.transform * model_from_placement.inverse();
    }
    elements_.frames.add_frame(scope.model_frame, {pose_owner, pose, canonical_link});
    if (!is_merged)
      elements_.frames.add_frame(name, {pose_owner, {{}, scope.model_frame}, scope.model_frame});
  }

  MeshFinder& finder_;
  ModelElements& elements_;
  std::map<std::filesystem::path, XmlNode> roots_;  ///< Of the included files.
  int model_count_ = 0;
};

}  // namespace

void ModelElements::add_link(Link link, const RelativePose& pose) {
  if (links.size() == max_link_count)
    throw link.node.make_error("more than the limit of {} links", max_link_count);
  if (frames.has_frame(link.name))
    throw link.node.make_error("link {:.60} is defined twice", link.name);
  frames.add_frame(link.name, {link.node, pose, link.name});
  links.push_back(std::move(link));
}

void ModelElements::add_sdf_joint(const XmlNode& node, const ModelScope& scope) {
  const auto is_world = [&](const char* role) {
    return node.require_value(role) == "world" && !frames.has_frame(scope.qualify("world"));
  };
  if (is_world("child")) return;
  const std::string joint_name = scope.qualify(node.require_value("name"));
  const std::string child = scope.qualify(node.require_value("child"));
  const RelativePose pose = read_pose(node, scope, child);
  frames.add_frame(joint_name, {node, pose, child});
  if (is_world("parent")) return;
  joints.push_back(
      {joint_name, node, scope, scope.qualify(node.require_value("parent")), child, pose});
}

void ModelElements::add_mimic_plugins(const XmlNode& parent, const ModelScope& scope) {
  for (const XmlNode& plugin : parent.list_children("plugin")) {
    try {
      const std::string follower = plugin.find_value("mimicJoint");
      if (follower.empty()) continue;
      const std::string leader =
          plugin.find_value(plugin.find_child("jointName") ? "jointName" : "joint");
      external_mimics.push_back({plugin, scope.qualify(follower), scope.qualify(leader),
                                 plugin.find_child("multiplier"), plugin.find_child("offset")});
    } catch (const InputError&) {
      continue;  // Unexpanded xacro in a plugin must not reject the robot.
    }
  }
}

ModelElements read_model_elements(const std::filesystem::path& path,
                                  std::span<const std::string> xacro_arguments,
                                  MeshFinder& finder) {
  ModelElements elements;
  const XmlNode root = elements.files.emplace_back(path, xacro_arguments).get_root();
  ModelReader(finder, elements).add_top_model(root, path);
  return elements;
}

}  // namespace grouser
