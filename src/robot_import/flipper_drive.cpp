#include "robot_import/flipper_drive.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "robot_import/travel_pose.hpp"

namespace grouser {
namespace {

constexpr double max_ratio_error = 0.01;        // Relative, between two rates that count as equal.
constexpr double max_angle_error = 2 * degree;  // Between the sides of a coupled pair.

int get_leader(const Posed& posed, const Swing& swing) {
  return posed.joints[swing.joint].mimic.leader;
}

void check_constraints(const Posed& posed, const Swing& swing) {
  for (const int index : {swing.joint, get_leader(posed, swing)}) {
    const Description::Joint& joint = posed.joints[index];
    if (joint.mimic_error.empty()) continue;
    throw InputError("{}: joint {}, which moves a flipper, {}", posed.source, joint.name,
                     joint.mimic_error);
  }
}

/// `candidates` are the flippers that the automatic search finds, which --flipper may omit.
void check_coupled_joints(const Posed& posed, const FlipperSearch& search,
                          const FlipperSearch& candidates, End end, const Swing& swing,
                          double robot_mass) {
  const Description::Joint& flipper = posed.joints[swing.joint];
  std::vector<std::string> flipper_names;
  bool couples_other_flipper = false;
  for (int index = 0; index < std::ssize(posed.joints); ++index) {
    const Description::Joint& joint = posed.joints[index];
    if (joint.mimic.leader != flipper.mimic.leader) continue;
    if (search.has_joint(index) || candidates.has_joint(index)) {
      flipper_names.push_back(joint.name);
      couples_other_flipper |= !std::ranges::contains(search.found[end], index, &Swing::joint);
      continue;
    }
    const double shift = length(compute_mass_moment_rate(posed, index)) / robot_mass /
                         std::abs(flipper.mimic.multiplier);
    if (!posed.carries(index, flipper.child) &&
        (shift < min_watched_shift || search.carries(posed, joint.child)))
      continue;
    throw InputError(
        "{}: flipper joint {} is coupled to joint {}, which moves {:.3g} kg; the model has a rigid "
        "chassis, so a flipper may not move another heavy part",
        posed.source, flipper.name, joint.name, posed.carried_by(index).mass);
  }
  if (!couples_other_flipper) return;
  throw InputError(
      "{}: flipper joints {} all follow one joint, {}, through mimic or gearbox constraints. "
      "Grouser commands the front and the rear flippers independently, and supports coupling only "
      "between the left and right of one end. If the real ends have separate drives, remove the "
      "constraints between them",
      posed.source, fmt::join(flipper_names, ", "), posed.joints[flipper.mimic.leader].name);
}

void check_loops(const Posed& posed, const FlipperSearch& search) {
  for (const Description::Joint& loop : posed.loop_joints) {
    const auto touches_end = [&](End end) {
      return std::ranges::any_of(search.found[end], [&](const Swing& swing) {
        return posed.carries(swing.joint, loop.parent) || posed.carries(swing.joint, loop.child);
      });
    };
    if (!touches_end(front) || !touches_end(rear)) continue;
    throw InputError(
        "{}: joint {} connects a front flipper to a rear flipper; Grouser commands the two ends "
        "independently",
        posed.source, loop.name);
  }
}

bool has_actuator(const Posed& posed, const Swing& swing) {
  return std::ranges::any_of(posed.joints, [&](const Description::Joint& joint) {
    return joint.has_actuator && joint.mimic.leader == get_leader(posed, swing);
  });
}

/// Returns the evidence that the flipper has no drive, or nothing. An effort of 0 on all flippers,
/// or no actuator on any, is an incomplete file and no evidence.
std::string explain_passive(const Posed& posed, const FlipperSearch& search, const Swing& swing) {
  if (has_actuator(posed, swing)) return "";
  const Description::Joint& drive = posed.joints[get_leader(posed, swing)];
  if (drive.spring_stiffness > 0 && drive.effort <= 0)
    return fmt::format("spring_stiffness {} and no effort limit", drive.spring_stiffness);
  for (const Swing& other : search.found | std::views::join) {
    const Description::Joint& other_drive = posed.joints[get_leader(posed, other)];
    if (has_actuator(posed, other))
      return fmt::format("no transmission or command interface, unlike {}", other_drive.name);
    if (drive.effort == 0 && other_drive.effort > 0)
      return fmt::format("an effort limit of 0, while {} has {}", other_drive.name,
                         other_drive.effort);
  }
  return "";
}

/// The flipper's angle is `rate * position of the leader + offset`.
struct LeaderMapping {
  double rate;
  double offset;
};

LeaderMapping map_to_leader(const Description::Mimic& mimic, const JointMapping& mapping) {
  return {mapping.sign * mimic.multiplier, mapping.offset + mapping.sign * mimic.offset};
}

void check_pair_alignment(const Posed& posed, std::span<const Swing> swings,
                          std::span<const JointMapping> mappings) {
  const LeaderMapping left = map_to_leader(posed.joints[swings[0].joint].mimic, mappings[0]);
  const LeaderMapping right = map_to_leader(posed.joints[swings[1].joint].mimic, mappings[1]);
  const double ratio = right.rate / left.rate;
  const double difference = std::abs(std::remainder(right.offset - left.offset, 2 * pi));
  if (std::abs(ratio - 1) <= max_ratio_error && difference <= max_angle_error) return;
  throw InputError(
      "{}: flipper joints {} and {} are coupled so that {}; expected the same angle on both sides. "
      "Check the constraint's multiplier and offset against the joints' axes",
      posed.source, mappings[0].name, mappings[1].name,
      std::abs(ratio - 1) > max_ratio_error
          ? fmt::format("the right flipper turns {:.3g} degrees for each degree of the left", ratio)
          : fmt::format("their angles differ by {:.1f} degrees", difference / degree));
}

}  // namespace

void check_flipper_drives(const Posed& posed, const FlipperSearch& search, double robot_mass,
                          const Figures& figures) {
  check_loops(posed, search);
  const bool has_constraints =
      std::ranges::any_of(std::views::iota(0, static_cast<int>(posed.joints.size())),
                          [&](int index) { return posed.joints[index].mimic.leader != index; });
  const FlipperSearch candidates = has_constraints ? find_flippers(posed, {}) : FlipperSearch();
  for (const End end : ends) {
    for (const Swing& swing : search.found[end]) {
      check_constraints(posed, swing);
      check_coupled_joints(posed, search, candidates, end, swing, robot_mass);
      const std::string torque_key = section_of(end) + "torque_n_m";
      const std::string evidence = explain_passive(posed, search, swing);
      if (evidence.empty() || !std::isnan(figures.settled(torque_key, NAN))) continue;
      throw InputError(
          "{}: flipper joint {} is passive: it has {}. Grouser models only driven flippers. If it "
          "is driven, add --set {}=VALUE; to treat it as a rigid part of the chassis, name only "
          "the other flippers with --flipper",
          posed.source, posed.joints[get_leader(posed, swing)].name, evidence, torque_key);
    }
  }
}

bool is_coupled_pair(const Posed& posed, std::span<const Swing> swings) {
  return swings.size() == 2 && get_leader(posed, swings[0]) == get_leader(posed, swings[1]);
}

void map_to_drive_joints(const Posed& posed, End end, std::span<const Swing> swings,
                         std::vector<JointMapping>& mappings, Figures& figures) {
  const bool is_coupled = is_coupled_pair(posed, swings);
  if (is_coupled) check_pair_alignment(posed, swings, mappings);
  const std::vector<std::string> flipper_joints(
      std::from_range, mappings | std::views::transform(&JointMapping::name));
  for (const auto& [swing, mapping] : std::views::zip(swings, mappings)) {
    const Description::Mimic& mimic = posed.joints[swing.joint].mimic;
    const Description::Joint& leader = posed.joints[mimic.leader];
    const auto [rate, offset] = map_to_leader(mimic, mapping);
    if (leader.kind == Description::Joint::Kind::turning &&
        std::abs(std::abs(rate) - 1) <= max_ratio_error) {
      mapping = {leader.name, rate > 0 ? 1 : -1, std::fmod(offset, 2 * std::numbers::pi)};
    } else {
      figures.note(fmt::format(
          "Flipper joint {} follows {} with multiplier {:.4g}. The ROS 2 settings have no gear "
          "ratio, so the controller must report and accept the flipper joint's position.",
          mapping.name, leader.name, mimic.multiplier));
    }
  }
  if (!is_coupled) return;
  // Both sides take the mapping of the flipper that leads, or else of the left one.
  JointMapping shared = mappings[get_leader(posed, swings[1]) == swings[1].joint ? 1 : 0];
  shared.coupled_joints = flipper_joints;
  mappings = {shared, shared};
  figures.annotate(section_of(end) + "count", describe_coupling(shared));
}

}  // namespace grouser
