#include "robot_import/frame_graph.hpp"

#include <numbers>
#include <ranges>

#include "base/settings.hpp"

namespace grouser {
namespace {

/// Roll, pitch and yaw about the fixed x, y and z axes.
Rotation convert_euler_angles(const Position& angles) {
  return Rotation::about(z_axis, angles.z) * Rotation::about(y_axis, angles.y) *
         Rotation::about(x_axis, angles.x);
}

Rotation convert_quaternion(const XmlNode& node, std::span<const double> xyzw) {
  const Rotation rotation = {xyzw[0], xyzw[1], xyzw[2], xyzw[3]};
  if (!std::isnormal(rotation.norm()))
    throw node.make_error("the quaternion has norm {}; expected 1", rotation.norm());
  return rotation.normalised();
}

Transform read_urdf_origin(const XmlNode& origin) {
  const Position translation = read_vector(origin, "xyz", Position{0, 0, 0});
  const std::string quaternion = origin.find_value("quat_xyzw");  // URDF 1.1
  if (quaternion.empty())
    return {translation, convert_euler_angles(read_vector(origin, "rpy", Position{0, 0, 0}))};
  if (!origin.find_value("rpy").empty())
    throw origin.make_error("<origin> has both rpy and quat_xyzw; expected one of them");
  return {translation,
          convert_quaternion(origin, origin.parse_numbers("quat_xyzw", quaternion, 4))};
}

Transform read_sdf_pose(const XmlNode& pose) {
  const std::string text = pose.get_text();
  if (text.empty()) return {};
  const std::string format = pose.find_value("rotation_format");
  const bool is_quaternion = format == "quat_xyzw";
  if (!is_quaternion && !format.empty() && format != "euler_rpy")
    throw pose.make_error("rotation_format is \"{:.60}\"; expected euler_rpy or quat_xyzw", format);
  const std::vector<double> values = pose.parse_numbers("pose", text, is_quaternion ? 7 : 6);
  const Position translation = {values[0], values[1], values[2]};
  if (is_quaternion) return {translation, convert_quaternion(pose, std::span(values).subspan(3))};
  const double unit = pose.read_bool("degrees") ? std::numbers::pi / 180 : 1;
  return {translation, convert_euler_angles(Position{values[3], values[4], values[5]} * unit)};
}

}  // namespace

Position read_vector(const XmlNode& node, const char* name, std::optional<Position> default_value) {
  const std::string text = default_value ? node.find_value(name) : node.require_value(name);
  if (text.empty()) return *default_value;
  const std::vector<double> values = node.parse_numbers(name, text, 3);
  return {values[0], values[1], values[2]};
}

RelativePose read_pose(const XmlNode& owner, const ModelScope& scope,
                       const std::string& default_frame) {
  if (scope.is_urdf) return {read_urdf_origin(owner.find_child("origin")), default_frame};
  const XmlNode pose = owner.find_child("pose");
  std::string frame = pose.find_value("relative_to");
  if (frame.empty() && scope.sdf_minor_version < 7) frame = pose.find_value("frame");
  return {read_sdf_pose(pose), frame.empty() ? default_frame : scope.qualify(frame)};
}

void FrameGraph::add_frame(const std::string& name, const Frame& frame) {
  frames_.try_emplace(name, frame);
}

const FrameGraph::Frame& FrameGraph::get_frame(const std::string& name,
                                               const XmlNode& referrer) const {
  const auto found = frames_.find(name);
  if (found != frames_.end()) return found->second;
  const std::vector<std::string> names(std::from_range, std::views::keys(frames_));
  throw referrer.make_error("there is no link or frame \"{:.60}\"{}", name,
                            suggestion(name, names));
}

Transform FrameGraph::resolve_frame(std::string name, XmlNode referrer, PoseCache& cache) const {
  std::vector<std::pair<std::string, const Frame*>> unresolved;
  while (!cache.contains(name)) {
    if (unresolved.size() > frames_.size())
      throw referrer.make_error("the pose of {:.60} is relative to itself, through a cycle", name);
    const Frame& frame = get_frame(name, referrer);
    unresolved.emplace_back(std::exchange(name, frame.pose.relative_to), &frame);
    referrer = frame.node;
  }
  Transform pose = cache[name];
  for (const auto& [frame_name, frame] : std::views::reverse(unresolved))
    cache[frame_name] = pose = pose * frame->pose.transform;
  return pose;
}

Transform FrameGraph::resolve_pose(const RelativePose& pose, const XmlNode& referrer) {
  return resolve_frame(pose.relative_to, referrer, poses_in_top_model_) * pose.transform;
}

Transform FrameGraph::resolve_in_model(const std::string& name, const std::string& model_frame,
                                       const XmlNode& referrer) const {
  PoseCache cache = {{model_frame, {}}};
  return resolve_frame(name, referrer, cache);
}

std::string FrameGraph::resolve_link(std::string name, const XmlNode& referrer) const {
  for (std::size_t step = 0; step <= frames_.size(); ++step) {
    const std::string& attached_to = get_frame(name, referrer).attached_to;
    if (attached_to == name) return name;
    name = attached_to;
  }
  throw referrer.make_error("frame {:.60} is attached to itself, through a cycle", name);
}

}  // namespace grouser
