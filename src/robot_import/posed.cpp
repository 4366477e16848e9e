#include "robot_import/posed.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "robot_import/belt.hpp"

namespace grouser {
namespace {

using Kind = Description::Joint::Kind;

constexpr double max_gyration = 1;  // m, of one link.

Position axis_named(const std::string& name) {
  return std::array{x_axis, y_axis, z_axis}[name.back() - 'x'] * (name[0] == '-' ? -1 : 1);
}

Rotation body_from_model(const std::string& forward, const std::string& up) {
  // One of the 24 ways to turn a cube.
  for (int turns = 0; turns < 64; ++turns) {
    const auto quarters = [&](const Position& axis, int shift) {
      return Rotation::about(axis, (turns >> shift & 3) * std::numbers::pi / 2);
    };
    const Rotation rotation = quarters(x_axis, 4) * quarters(y_axis, 2) * quarters(z_axis, 0);
    if ((rotation * axis_named(forward)).x > 0.5 && (rotation * axis_named(up)).z > 0.5)
      return rotation;
  }
  throw InputError("--forward {} and --up {} are the same axis", forward, up);
}

/// `is_repeated` if `entry` overrides an earlier one for the same joint.
void take_position(const Entry& entry, bool is_repeated, Posed& posed) {
  const int index = posed.joint_named(entry.key, entry.place);
  const Description::Joint& joint = posed.joints[index];
  if (joint.kind == Kind::fixed)
    throw InputError("{}: joint {} does not move", entry.place, joint.name);
  const bool turns = joint.kind == Kind::turning;
  const double unit = turns ? degree : 1;
  const double slack = turns ? 0.5 : 1e-3;  // For a limit that was rounded.
  const double low = std::max(joint.lower / unit, -360.);
  const double high = std::min(joint.upper / unit, 360.);
  const std::optional<double> value = parse_number(entry.value);
  if (!value || *value < low - slack || *value > high + slack) {
    throw InputError("{}: {} is {:.60}; expected {:.4g} to {:.4g} {}", entry.place, joint.name,
                     entry.value, low, high, turns ? "degrees" : "m");
  }
  // Posing a mimic joint poses its leader.
  const auto& [leader, multiplier, offset] = joint.mimic;
  const double implied = (multiplier * posed.positions[leader] + offset) / unit;
  if (posed.given[leader] && !is_repeated && std::abs(implied - *value) > slack) {
    throw InputError("{}: {} is {:.60}, but a coupled joint that is also posed puts it at {:.4g}",
                     entry.place, joint.name, entry.value, implied);
  }
  posed.positions[leader] = (*value * unit - offset) / multiplier;
  posed.given[leader] = true;
}

Transform motion_of(const Description::Joint& joint, double position) {
  if (joint.kind != Kind::turning) return {joint.axis * position};
  return Transform{joint.origin, Rotation::about(joint.axis, position)} *
         Transform{joint.origin * -1};
}

}  // namespace

void Bounds::add(const Position& point) {
  low = {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)};
  high = {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)};
}

std::vector<Point> compute_outline(const Description::Shape& shape,
                                   Point (*project)(const Position&)) {
  return convex_hull({std::from_range, shape.get_points() | std::views::transform(project)});
}

const Description::Shape* Assembly::missing() const {
  const auto found =
      std::ranges::find_if(shapes, [](const auto* shape) { return !shape->has_points(); });
  return found != shapes.end() ? *found : nullptr;
}

Assembly Posed::assemble(const std::function<bool(int link)>& includes) const {
  Assembly assembly;
  bool only_visual = true;
  Position moment = {0, 0, 0};
  for (int index = 0; index < std::ssize(links); ++index) {
    if (!includes(index)) continue;
    assembly.links.push_back(index);
    assembly.mass += links[index].mass;
    moment = moment + links[index].centre_of_mass.translation * links[index].mass;
    only_visual = only_visual && links[index].only_visual;
  }
  if (assembly.mass > 0) assembly.centre_of_mass = moment * (1 / assembly.mass);
  for (const int index : assembly.links) {
    const Link& link = links[index];
    const Position axis = link.centre_of_mass.rotation.inverse() * y_axis;
    const Position arm = link.centre_of_mass.translation - assembly.centre_of_mass;
    const Position turned = {dot(link.inertia[0], axis), dot(link.inertia[1], axis),
                             dot(link.inertia[2], axis)};
    // SDF gives a link 1 kg m2 by default, however light it is.
    const double own = std::min(dot(axis, turned), link.mass * max_gyration * max_gyration);
    assembly.inertia += own + link.mass * (arm.x * arm.x + arm.z * arm.z);
    if (link.only_visual != only_visual) continue;
    for (const Shape& shape : link.shapes) assembly.shapes.push_back(&shape);
  }
  return assembly;
}

Assembly Posed::carried_by(int joint) const {
  return assemble([&](int link) { return carries(joint, link); });
}

int Posed::joint_named(const std::string& joint_name, const std::string& flag) const {
  std::vector<std::string> names(joints.size());
  std::ranges::transform(joints, names.begin(), &Joint::name);
  const auto found = std::ranges::find(names, joint_name);
  if (found == names.end())
    throw InputError("{}: {} has no joint {:.60}{}", flag, source, joint_name,
                     suggestion(joint_name, names));
  return static_cast<int>(found - names.begin());
}

Posed pose_in(const Description& description, const std::string& forward, const std::string& up,
              std::span<const Entry> pose) {
  Posed posed = {description, {}, std::vector<bool>(description.joints.size())};
  for (const Description::Joint& joint : description.joints)
    posed.positions.push_back(joint.kind == Kind::fixed ? 0
                                                        : std::clamp(0., joint.lower, joint.upper));
  std::set<std::string> posed_names;
  for (const Entry& entry : pose)
    take_position(entry, !posed_names.insert(entry.key).second, posed);
  for (const auto& [joint, position] : std::views::zip(posed.joints, posed.positions))
    position = joint.mimic.multiplier * posed.positions[joint.mimic.leader] + joint.mimic.offset;

  const Transform turn = {.rotation = body_from_model(forward, up)};
  for (Description::Link& link : posed.links) {
    Transform move;
    for (int joint = link.joint; joint >= 0; joint = description.joint_above(joint))
      move = motion_of(description.joints[joint], posed.positions[joint]) * move;
    move = turn * move;
    link.centre_of_mass = move * link.centre_of_mass;
    for (Description::Scanner& scanner : link.scanners) scanner.pose = move * scanner.pose;
    for (Description::Shape& shape : link.shapes) shape.pose = move * shape.pose;
    if (link.joint < 0) continue;
    Description::Joint& joint = posed.joints[link.joint];
    joint.origin = move * joint.origin;
    joint.axis = move.rotation * joint.axis;
  }
  return posed;
}

}  // namespace grouser
