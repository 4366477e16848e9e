#pragma once

#include "robot_import/description.hpp"
#include "robot_import/model_elements.hpp"

namespace grouser {

/// Reads the inertial, shapes and lidars of links. Each mesh file is read once.
class LinkReader {
 public:
  /// Appends to `assumptions`.
  LinkReader(FrameGraph& frames, MeshFinder& finder, std::vector<std::string>& assumptions)
      : frames_(frames), finder_(finder), assumptions_(assumptions) {}

  /// Throws InputError at a malformed inertial or collision. An unreadable mesh file or visual
  /// becomes a shape with an `error`, and an unreadable sensor becomes an assumption.
  Description::Link read_link(const ModelElements::Link& element);

 private:
  using Shape = Description::Shape;

  void read_inertial(const ModelElements::Link& element, Description::Link& link);
  void read_lidars(const XmlNode& parent, const ModelElements::Link& element,
                   Description::Link& link);
  void add_shape(const XmlNode& node, const ModelElements::Link& element, Description::Link& link);
  void add_visual(const XmlNode& node, const ModelElements::Link& element, Description::Link& link);
  void load_mesh(const XmlNode& mesh, Shape& shape);
  std::optional<MeshFinder::Found> find_mesh(const XmlNode& mesh);

  FrameGraph& frames_;
  MeshFinder& finder_;
  std::vector<std::string>& assumptions_;
  std::map<std::filesystem::path, Shape> meshes_;  ///< Only their vertices or error.
};

}  // namespace grouser
