#include "robot_import/travel_pose.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace grouser {

Position compute_mass_moment_rate(const Posed& posed, int joint) {
  const Description::Joint& source = posed.joints[joint];
  const Assembly load = posed.carried_by(joint);
  const Position velocity = source.kind == Description::Joint::Kind::turning
                                ? cross(source.axis, load.centre_of_mass - source.origin)
                                : source.axis;
  return velocity * (load.mass * source.mimic.multiplier);
}

void add_watched_joints(const Posed& posed, const FlipperSearch& search, double robot_mass,
                        Robot& robot, Figures& figures) {
  using Kind = Description::Joint::Kind;
  std::map<int, Position> moment_rates;  // By leader, summed over the joints that it moves.
  for (int index = 0; index < std::ssize(posed.joints); ++index) {
    const Description::Joint& joint = posed.joints[index];
    const bool moves_flipper =
        std::ranges::any_of(search.found | std::views::join, [&](const Swing& swing) {
          const Description::Joint& flipper = posed.joints[swing.joint];
          return posed.carries(index, flipper.child) || joint.mimic.leader == flipper.mimic.leader;
        });
    if (joint.kind == Kind::fixed || moves_flipper || search.carries(posed, joint.child)) continue;
    if (!joint.mimic_error.empty())
      figures.note(
          fmt::format("A constraint is ignored: joint {} {}.", joint.name, joint.mimic_error));
    Position& sum = moment_rates[joint.mimic.leader];
    sum = sum + compute_mass_moment_rate(posed, index);
  }
  std::vector<std::string> unposed;
  for (const auto& [index, moment_rate] : moment_rates) {
    const Description::Joint& joint = posed.joints[index];
    const double travel = joint.kind == Kind::sliding ? joint.upper - joint.lower : 1;
    if (!posed.given[index] && !(length(moment_rate) * travel / robot_mass >= min_watched_shift))
      continue;
    if (!posed.given[index]) unposed.push_back(joint.name);
    if (joint.kind == Kind::sliding || robot.watched_joints.size() == Robot::max_watched_joints) {
      figures.note(
          fmt::format("Joint {} cannot be watched: keep it in its travel pose.", joint.name));
      continue;
    }
    robot.watched_joints.push_back({joint.name});
    figures.measure("travel_pose.joints_deg." + joint.name, posed.positions[index] / degree);
  }
  if (unposed.empty()) return;
  figures.note(fmt::format(
      "The travel pose has {} at zero, or as near as the limits allow, and the flippers are "
      "automatic only in that pose. For another, give --pose JOINT=DEGREES.",
      fmt::join(unposed, ", ")));
}

}  // namespace grouser
