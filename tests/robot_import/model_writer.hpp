// Writes a robot as URDF or as SDF. Parts are given in body axes, and every link gets a frame that
// is turned at random, so that a reader cannot get by on the usual layout.
#pragma once

#include <fmt/format.h>

#include <map>

#include "base/random.hpp"
#include "model/robot.hpp"
#include "perception/transform.hpp"

namespace grouser {

struct Hinge {
  std::string name;
  std::string parent;
  Position axis = {0, 0, 0};  ///< Zero for a fixed joint.
  double lower = -INFINITY;
  double upper = INFINITY;
  double effort = 0;
  double velocity = 0;
};

class ModelWriter {
 public:
  /// `turn` takes body axes to the model's.
  ModelWriter(bool sdf, Random random, Rotation turn = {}) : sdf_(sdf), random_(random) {
    frames_["root"] = {.rotation = turn.inverse()};
    links_["root"] = sdf ? "<inertial><mass>1e-6</mass></inertial>" : "";
  }

  void link(const std::string& name, const Position& origin, const Hinge& joint) {
    const Rotation any = {random_.normal(), random_.normal(), random_.normal(), random_.normal()};
    const Transform frame = frames_[name] = {origin, any.normalised()};
    const Position axis = frame.rotation.inverse() * joint.axis;
    const bool fixed = length(axis) == 0;
    const bool endless = std::isinf(joint.lower);
    const std::string direction = fixed ? "1 0 0" : text_of(axis);
    const double lower = endless ? -1e16 : joint.lower;
    const double upper = endless ? 1e16 : joint.upper;
    links_[name] = sdf_ ? pose_of("root", frame) : "";
    joints_ += sdf_ ? fmt::format(
                          "<joint name='{}' "
                          "type='{}'><parent>{}</parent><child>{}</child><axis><xyz>{}</xyz><limit>"
                          "<lower>{}</lower><upper>{}</upper><effort>{}</effort><velocity>{}</"
                          "velocity></limit></axis></joint>\n",
                          joint.name, fixed ? "fixed" : "revolute", joint.parent, name, direction,
                          lower, upper, joint.effort, joint.velocity)
                    : fmt::format(
                          "<joint name='{}' type='{}'><parent link='{}'/><child link='{}'/>{}<axis "
                          "xyz='{}'/>"
                          "<limit lower='{}' upper='{}' effort='{}' velocity='{}'/></joint>\n",
                          joint.name,
                          fixed     ? "fixed"
                          : endless ? "continuous"
                                    : "revolute",
                          joint.parent, name, pose_of(joint.parent, frame), direction, lower, upper,
                          joint.effort, joint.velocity);
  }

  /// `inertia` is about body y. The other two moments are less, so that a wrong axis shows.
  void mass(const std::string& link, double mass, const Position& centre, double inertia) {
    const std::string pose = pose_of(link, {centre, Rotation::about(z_axis, std::numbers::pi / 2)});
    links_[link] +=
        fmt::format(fmt::runtime(sdf_ ? "<inertial>{0}<mass>{1}</mass><inertia><ixx>{2}</"
                                        "ixx><iyy>{3}</iyy><izz>{3}</izz></inertia></inertial>"
                                      : "<inertial>{0}<mass value='{1}'/><inertia ixx='{2}' "
                                        "iyy='{3}' izz='{3}' ixy='0' ixz='0' iyz='0'/></inertial>"),
                    pose, mass, inertia, 0.6 * inertia);
  }

  void wheel(const std::string& link, const Position& centre, double radius, double width) {
    shape(link, {centre, Rotation::about(x_axis, std::numbers::pi / 2)},
          fmt::format(
              fmt::runtime(sdf_ ? "<cylinder><radius>{}</radius><length>{}</length></cylinder>"
                                : "<cylinder radius='{}' length='{}'/>"),
              radius, width));
  }
  void box(const std::string& link, const Position& centre, const Position& size) {
    shape(link, {centre},
          fmt::format(fmt::runtime(sdf_ ? "<box><size>{}</size></box>" : "<box size='{}'/>"),
                      text_of(size)));
  }
  /// The mesh is in millimetres.
  void mesh(const std::string& link, const Transform& pose, const std::string& address) {
    shape(link, pose,
          fmt::format(fmt::runtime(sdf_ ? "<mesh><uri>{}</uri><scale>.001 .001 .001</scale></mesh>"
                                        : "<mesh filename='{}' scale='.001 .001 .001'/>"),
                      address));
  }

  [[nodiscard]] std::string text() const {
    std::string body;
    for (const auto& [name, contents] : links_)
      body += fmt::format("<link name='{}'>{}</link>\n", name, contents);
    return fmt::format(
        fmt::runtime(sdf_ ? "<sdf version='1.7'><model name='mine'>\n{}{}</model></sdf>"
                          : "<robot name='mine'>\n{}{}</robot>"),
        body, joints_);
  }

 private:
  static std::string text_of(const Position& vector) {
    return fmt::format("{} {} {}", vector.x, vector.y, vector.z);
  }

  [[nodiscard]] std::string pose_of(const std::string& link, const Transform& in_body) const {
    const Transform pose = frames_.at(link).inverse() * in_body;
    const auto& [x, y, z, w] = pose.rotation;
    const Position angles = {std::atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y)),
                             std::asin(2 * (w * y - z * x)),
                             std::atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))};
    return fmt::format(fmt::runtime(sdf_ ? "<pose>{} {}</pose>" : "<origin xyz='{}' rpy='{}'/>"),
                       text_of(pose.translation), text_of(angles));
  }

  void shape(const std::string& link, const Transform& pose, const std::string& geometry) {
    links_[link] += fmt::format("<collision name='shape{}'>{}<geometry>{}</geometry></collision>",
                                ++shapes_, pose_of(link, pose), geometry);
  }

  bool sdf_;
  Random random_;
  std::map<std::string, Transform> frames_;
  std::map<std::string, std::string> links_;
  std::string joints_;
  int shapes_ = 0;
};

/// An OBJ file in millimetres, of a flipper along x with its hinge at the origin.
inline std::string flipper_mesh(const Flipper& flipper) {
  std::string obj;
  for (int i = 0; i < 90; ++i) {
    const Point rim = heading(i * 4 * degree) * 1000;
    const Point root = rim * flipper.root_radius;
    const Point tip = rim * flipper.tip_radius + Point{1000 * flipper.length, 0};
    obj += fmt::format("v {0} 20 {1}\nv {0} -20 {1}\nv {2} 0 {3}\nf -1 -2 -3\n", root.x, root.z,
                       tip.x, tip.z);
  }
  return obj;
}

}  // namespace grouser
