// Named frames with the pose semantics of SDF 1.7 and later, which also cover URDF.
#pragma once

#include <map>

#include "perception/transform.hpp"
#include "robot_import/xml_file.hpp"

namespace grouser {

/// The model that an element belongs to.
struct ModelScope {
  std::string prefix;                     ///< Such as "base::arm::"; empty for the top model.
  std::string model_frame = "__model__";  ///< Qualified.
  bool is_urdf = false;
  int sdf_minor_version = 7;

  /// The unique name of a frame, link or joint that is called `name` in this model.
  [[nodiscard]] std::string qualify(const std::string& name) const {
    return name == "__model__" ? model_frame : prefix + name;
  }
};

struct RelativePose {
  Transform transform;
  std::string relative_to;  ///< Qualified.
};

/// Required unless there is a `default_value`.
Position read_vector(const XmlNode& node, const char* name,
                     std::optional<Position> default_value = {});

/// Reads the <origin> (URDF) or <pose> (SDF) of `owner`. The pose is relative to `default_frame`
/// unless it names another.
RelativePose read_pose(const XmlNode& owner, const ModelScope& scope,
                       const std::string& default_frame);

/// All names are qualified. A lookup throws InputError, at the line of `referrer` or of the frame
/// at fault, if a frame is undefined or the references form a cycle.
class FrameGraph {
 public:
  struct Frame {
    XmlNode node;
    RelativePose pose;
    std::string attached_to;  ///< A link is attached to itself.
  };

  /// If the name is taken the earlier frame stays, so a joint may have the name of a link.
  void add_frame(const std::string& name, const Frame& frame);
  [[nodiscard]] bool has_frame(const std::string& name) const { return frames_.contains(name); }

  /// Returns `pose` in the frame of the top model. Call it after all frames were added.
  Transform resolve_pose(const RelativePose& pose, const XmlNode& referrer);
  /// Returns the pose of frame `name` in `model_frame`, the frame of a model that contains it.
  [[nodiscard]] Transform resolve_in_model(const std::string& name, const std::string& model_frame,
                                           const XmlNode& referrer) const;
  /// Returns the link that frame `name` is attached to.
  [[nodiscard]] std::string resolve_link(std::string name, const XmlNode& referrer) const;

 private:
  using PoseCache = std::map<std::string, Transform>;

  [[nodiscard]] const Frame& get_frame(const std::string& name, const XmlNode& referrer) const;
  Transform resolve_frame(std::string name, XmlNode referrer, PoseCache& cache) const;

  std::map<std::string, Frame> frames_;
  PoseCache poses_in_top_model_ = {{"__model__", {}}};
};

}  // namespace grouser
