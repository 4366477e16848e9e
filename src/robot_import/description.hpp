// What a URDF or SDF file says of a robot. Everything is in the model's frame, with every joint at
// zero.
#pragma once

#include <memory>
#include <optional>
#include <ranges>

#include "perception/transform.hpp"
#include "robot_import/mesh_finder.hpp"

namespace grouser {

struct Description {
  struct Shape {
    Transform pose = {};
    /// Before `scale` and `pose`. Shared between shapes; null if the shape could not be loaded.
    std::shared_ptr<const std::vector<Position>> vertices = {};
    Position scale = {1, 1, 1};
    std::string mesh = {};   ///< The URI, if it is a mesh.
    std::string error = {};  ///< Why it could not be loaded. Empty if its mesh was not found.

    [[nodiscard]] bool has_points() const { return vertices && !vertices->empty(); }
    /// A view of the points whose convex hull is the shape's.
    [[nodiscard]] auto get_points() const {
      const auto transform = [origin = pose.translation, x = pose.rotation * x_axis * scale.x,
                              y = pose.rotation * y_axis * scale.y,
                              z = pose.rotation * z_axis * scale.z](const Position& vertex) {
        return origin + x * vertex.x + y * vertex.y + z * vertex.z;
      };
      return (vertices ? std::span(*vertices) : std::span<const Position>()) |
             std::views::transform(transform);
    }
  };

  struct Scanner {
    Transform pose;
    double lowest;  ///< Its beams' angles above its own level.
    double highest;
    double beams;
  };

  struct Link {
    std::string name;
    int joint = -1;  ///< That carries it.
    double mass = 0;
    Transform centre_of_mass = {};
    std::array<Position, 3> inertia = {};  ///< The tensor's rows, in that frame.
    std::vector<Shape> shapes = {};
    bool only_visual = false;  ///< It has no collision shapes, and these are its visual ones.
    std::vector<Scanner> scanners = {};
    int preorder_index = 0;  ///< In a depth-first traversal of the links.
    int subtree_size = 1;    ///< The number of links in its subtree, including itself.
  };

  /// A joint's position is `multiplier * position of leader + offset`.
  struct Mimic {
    int leader = -1;
    double multiplier = 1;
    double offset = 0;
  };

  struct Joint {
    enum class Kind { fixed, turning, sliding };

    std::string name;
    std::string type;  ///< As in the file, such as "revolute".
    Kind kind = Kind::fixed;
    int parent = -1;
    int child = -1;
    Position origin = {0, 0, 0};
    Position axis = x_axis;
    double lower = 0;
    double upper = 0;
    double effort = -1;  ///< Not positive or huge if the file gives none; so is the velocity.
    double velocity = -1;
    double spring_stiffness = 0;
    bool has_actuator = false;  ///< The file declares a transmission or a command interface.
    /// With chains resolved, so the leader is an independent joint. That is its own leader.
    Mimic mimic = {};
    std::string mimic_error = {};  ///< Why a mimic or gearbox constraint on it was not applied.

    /// Whether it is a revolute joint that is fixed only by its limits.
    [[nodiscard]] bool is_pinned() const { return kind == Kind::fixed && type == "revolute"; }
    /// Sets the limits, and the kind that follows from them and the type.
    void set_limits(double lower_limit, double upper_limit);
  };

  std::string source;
  std::string name;
  std::vector<Link> links;
  std::vector<Joint> joints;       ///< They form trees.
  std::vector<Joint> loop_joints;  ///< Left out of `joints`. Only names, types and links are set.
  std::vector<std::string> assumptions;
  std::vector<std::string> input_files;  ///< The description, its includes and its meshes.

  /// The joint next towards the root, or -1.
  [[nodiscard]] int joint_above(int joint) const { return links[joints[joint].parent].joint; }
  /// The nearest joint above `link` that is not fixed, or -1.
  [[nodiscard]] int find_moving_joint(int link) const;
  /// Whether the joint moves the link.
  [[nodiscard]] bool carries(int joint, int link) const {
    const Link& root = links[joints[joint].child];
    const int offset = links[link].preorder_index - root.preorder_index;
    return offset >= 0 && offset < root.subtree_size;
  }
};

/// Reads only local files. `xacro_arguments` have the form `name:=value`. Throws InputError.
Description read_description(const std::filesystem::path& path,
                             std::span<const std::string> xacro_arguments, MeshFinder finder);

}  // namespace grouser
