// The links, joints and frames of a URDF or SDF robot, with includes and nested models flattened.
#pragma once

#include <deque>
#include <set>

#include "robot_import/frame_graph.hpp"
#include "robot_import/mesh_finder.hpp"

namespace grouser {

/// Owns the files that its nodes point into. All names are qualified.
struct ModelElements {
  static constexpr std::size_t max_link_count = 5000;

  struct Link {
    std::string name;  ///< Also the name of its frame.
    XmlNode node;
    ModelScope scope;
    std::vector<XmlNode> sensor_parents;  ///< Elements whose <sensor> children are on this link.
  };

  struct Joint {
    std::string name;
    XmlNode node;
    ModelScope scope;
    std::string parent_frame;
    std::string child_frame;
    RelativePose pose;
  };

  /// A mimic constraint that is declared outside its joint, by a plugin or by ros2_control.
  struct ExternalMimic {
    XmlNode node;
    std::string follower;
    std::string leader;
    XmlNode multiplier;  ///< The number is its text. Null for the default, as is `offset`.
    XmlNode offset;
  };

  std::deque<XmlFile> files;
  std::string name;
  FrameGraph frames;
  std::vector<Link> links;
  std::vector<Joint> joints;              ///< Without those that attach a link to the world.
  std::set<std::string> actuated_joints;  ///< Those with a transmission or a command interface.
  std::vector<ExternalMimic> external_mimics;
  std::vector<std::string> assumptions;

  /// Throws InputError at a duplicate name, or past max_link_count.
  void add_link(Link link, const RelativePose& pose);
  /// Adds the <joint> of an SDF model, or of a <gazebo> element in URDF.
  void add_sdf_joint(const XmlNode& node, const ModelScope& scope);
  /// Adds the constraints of the Gazebo mimic plugins among the children of `parent`.
  void add_mimic_plugins(const XmlNode& parent, const ModelScope& scope);
};

/// Adds the links and joints of a URDF <robot>, parents first. Throws InputError.
void add_urdf_robot(const XmlNode& robot, const ModelScope& scope, ModelElements& elements);

/// Reads a URDF or SDF file and the files that it includes. Throws InputError.
ModelElements read_model_elements(const std::filesystem::path& path,
                                  std::span<const std::string> xacro_arguments, MeshFinder& finder);

}  // namespace grouser
