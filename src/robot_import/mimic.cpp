#include "robot_import/mimic.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace grouser {
namespace {

using Mimic = Description::Mimic;

/// Expresses `mimic` in terms of the independent joint at the end of its chain.
Mimic follow_chain(const Description& description, Mimic mimic) {
  while (description.joints[mimic.leader].mimic.leader != mimic.leader) {
    const Mimic& next = description.joints[mimic.leader].mimic;
    mimic = {next.leader, mimic.multiplier * next.multiplier,
             mimic.multiplier * next.offset + mimic.offset};
  }
  return mimic;
}

}  // namespace

void add_mimic(Description& description, int follower, const Mimic& mimic) {
  constexpr double tolerance = 1e-3;  // For rounded multipliers and offsets.
  const Mimic current = follow_chain(description, {follower});
  const Mimic target = follow_chain(description, mimic);
  const Description::Joint& leader = description.joints[mimic.leader];
  std::string& error = description.joints[follower].mimic_error;
  if (!std::isnormal(target.multiplier / current.multiplier)) {
    error = fmt::format("mimics {} with multiplier {}", leader.name, mimic.multiplier);
  } else if (current.leader != target.leader) {
    description.joints[current.leader].mimic = {
        target.leader, target.multiplier / current.multiplier,
        (target.offset - current.offset) / current.multiplier};
  } else if (std::abs(target.multiplier / current.multiplier - 1) > tolerance ||
             std::abs(target.offset - current.offset) > tolerance) {
    error =
        fmt::format("mimics {}, in a cycle of constraints that contradict each other", leader.name);
  }
}

void add_gearbox(Description& description, const Gearbox& gearbox) {
  constexpr double min_alignment = 0.99;  // Cosine of the angle between two axes.
  const auto joints = std::array{description.find_moving_joint(gearbox.links[0]),
                                 description.find_moving_joint(gearbox.links[1])};
  std::array<double, 2> signs = {0, 0};
  for (int side = 0; side < 2; ++side) {
    if (joints[side] < 0) continue;
    const Description::Joint& joint = description.joints[joints[side]];
    const double alignment = dot(joint.axis, gearbox.axes[side]);
    if (joint.kind == Description::Joint::Kind::turning && std::abs(alignment) > min_alignment &&
        description.find_moving_joint(joint.parent) ==
            description.find_moving_joint(gearbox.reference_link.value_or(joint.parent)))
      signs[side] = std::copysign(1, alignment);
  }
  if (signs[0] * signs[1] == 0 || !gearbox.error.empty()) {
    for (const int joint : joints) {
      if (joint < 0) continue;
      description.joints[joint].mimic_error = fmt::format(
          "is constrained by gearbox {}: {}", gearbox.name,
          gearbox.error.empty() ? "its axis and axis2 are not those of two revolute joints on its "
                                  "gearbox_reference_body"
                                : gearbox.error);
    }
    return;
  }
  // A gearbox is symmetric. The parent leads, unless only the child has a drive.
  const auto rank_drive = [&](int side) {
    const Description::Joint& joint = description.joints[joints[side]];
    return std::pair(joint.has_actuator, joint.effort > 0);
  };
  const double multiplier = -gearbox.ratio * signs[0] * signs[1];
  if (rank_drive(1) > rank_drive(0)) {
    add_mimic(description, joints[0], {joints[1], 1 / multiplier});
  } else {
    add_mimic(description, joints[1], {joints[0], multiplier});
  }
}

void resolve_mimic_chains(Description& description) {
  for (int index = 0; index < std::ssize(description.joints); ++index) {
    Description::Joint& joint = description.joints[index];
    joint.mimic = follow_chain(description, {index});
    if (joint.mimic.leader == index) continue;
    const Description::Joint& leader = description.joints[joint.mimic.leader];
    // The limits of a follower are often left at zero.
    if (joint.kind == Description::Joint::Kind::fixed) joint.set_limits(-INFINITY, INFINITY);
    if (leader.kind == Description::Joint::Kind::fixed) {
      joint.mimic_error = fmt::format(
          "mimics {}, which is {}", leader.name,
          leader.is_pinned() ? "fixed by its limits" : fmt::format("a {} joint", leader.type));
      joint.mimic = {index};
      continue;
    }
    const auto [lower, upper] =
        std::minmax({joint.mimic.multiplier * leader.lower + joint.mimic.offset,
                     joint.mimic.multiplier * leader.upper + joint.mimic.offset});
    if (std::max(lower, joint.lower) < std::min(upper, joint.upper)) {
      joint.set_limits(std::max(lower, joint.lower), std::min(upper, joint.upper));
    } else {
      joint.mimic_error =
          fmt::format("mimics {} over {:.4g} to {:.4g}, which is outside its own limits",
                      leader.name, lower, upper);
    }
  }
}

}  // namespace grouser
