#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iomanip>
#include <sstream>

#include "bridge/verdicts.hpp"

namespace grouser::bridge {
namespace {

using enum Finding::Level;

constexpr double zero_tolerance = 5 * degree;  // As well as a flipper can be levelled by eye.
constexpr double least_share = 0.7;            // Of the angle asked for, as judged by eye.
constexpr double most_share = 1.35;
constexpr double stillness = 0.03;  // rad
constexpr double as_much = 0.7;     // Of the largest move; two joints that move so are coupled.

struct Move {
  std::string joint;
  double angle = 0;
};

/// The joint that the user moved. Those already found may still be raised, or be on their way back.
Move find_move(const RosSettings& settings, const std::string& expected, const Observation& level,
               const Observation& raised, std::span<const std::string> found) {
  Move best;
  double best_score = 0;
  for (const auto& [name, position] : raised.joints) {
    const auto zero = level.joints.find(name);
    if (zero == level.joints.end() || std::ranges::contains(found, name)) continue;
    const double angle = position - zero->second;
    if (!(abs(angle) > stillness)) continue;
    // Wheels and arms may turn meanwhile, so a flipper's joint that has really moved comes first.
    const bool is_flipper = std::ranges::contains(settings.joints, name, &JointSettings::name);
    const double score = abs(angle) / (name == expected ? as_much : 1) *
                         (is_flipper && abs(angle) > 3 * zero_tolerance ? 1e6 : 1);
    if (score <= best_score) continue;
    best_score = score;
    best = {name, angle};
  }
  return best;
}

Finding judge_joint(const RosSettings& settings, int flipper, const Move& move, double asked,
                    const Observation& level) {
  const JointSettings& joint = settings.joints[flipper];
  const std::string label = flipper_label(settings, flipper);
  if (move.joint.empty()) return {fault, fmt::format("no joint moved when the {} did", label)};
  const double share = abs(move.angle / asked);
  if (share < least_share || share > most_share) {
    return {fault, fmt::format("{} moved by {:.3g} for about {:.2f} rad of the {}: {}", move.joint,
                               abs(move.angle), abs(asked), label,
                               share > 20 && share < 130
                                   ? "it seems to be in degrees, and must be in radians"
                                   : "it must be the flipper's own angle, in radians")};
  }
  const int sign = move.angle * asked > 0 ? 1 : -1;
  const float offset = wrap_angle(static_cast<float>(-sign * level.joints.at(move.joint)));
  std::vector<std::string> faults;
  std::vector<Change> changes;
  if (move.joint != joint.name) {
    faults.push_back(fmt::format("is {}, not {}", move.joint, joint.name));
    changes.push_back({"name", toml_string(move.joint)});
    const auto owner = std::ranges::find(settings.joints, move.joint, &JointSettings::name);
    if (owner != settings.joints.end() && !owner->command.empty())
      changes.push_back({"command", toml_string(owner->command)});
  }
  if (sign != joint.sign) {
    faults.emplace_back("is reversed");
    changes.push_back({"sign", fmt::to_string(sign)});
  }
  if (const float error = wrap_angle(joint.offset - offset); abs(error) > zero_tolerance) {
    if (faults.empty())
      faults.push_back(fmt::format("reads {:.1f} degrees when straight out", error / degree));
    changes.push_back({"offset_deg", fmt::format("{:.1f}", offset / degree)});
  }
  if (faults.empty())
    return {ok, fmt::format("the {}: name, sign and zero. It turned {:.0f} degrees", label,
                            abs(move.angle) / degree)};

  // A single arm has two tables, of which the file may lack one.
  if (settings.joints[flipper ^ 1].name == joint.name && move.joint == joint.name)
    changes.push_back({"name", toml_string(joint.name)});
  Finding finding = {fault, fmt::format("the {} {}", label, fmt::join(faults, ", and "))};
  for (const int table : {flipper & ~1, flipper | 1}) {
    if (settings.joints[table].name != joint.name) continue;
    for (const auto& [key, value] : changes)
      finding.changes.push_back({fmt::format("joints.{}.{}", flipper_names[table], key), value});
  }
  return finding;
}

}  // namespace

std::vector<int> flippers_to_raise(const RosSettings& settings) {
  std::vector<int> flippers = settings.array_order;
  std::ranges::sort(flippers);
  return flippers;
}

std::string toml_string(const std::string& text) {
  std::ostringstream stream;
  stream << std::quoted(text);
  return stream.str();
}

std::string flipper_label(const RosSettings& settings, int flipper) {
  const char* end = end_of(flipper) == front ? "front" : "rear";
  if (settings.joints[flipper].name == settings.joints[flipper ^ 1].name)
    return fmt::format("{} arm", end);
  return fmt::format("{} {} flipper", end, flipper % 2 == 0 ? "left" : "right");
}

float asked_angle(const Robot& robot, int flipper) {
  const Flipper& limits = robot.flippers[end_of(flipper)];
  // A right angle is the one that the eye judges best.
  return clamp((limits.max_angle >= 20 * degree ? 90 : -90) * degree, limits.min_angle,
               limits.max_angle);
}

Findings judge_joints(const Robot& robot, const RosSettings& settings, const Observations& seen) {
  Findings findings;
  std::vector<std::string> found;
  for (std::size_t i = 0; i < seen.raised.size(); ++i) {
    const std::optional<Observation>& raised = seen.raised[i];
    if (!raised) continue;
    const int flipper = flippers_to_raise(settings)[i];
    const Move move =
        find_move(settings, settings.joints[flipper].name, seen.level, *raised, found);
    if (!move.joint.empty()) found.push_back(move.joint);
    findings.push_back(
        judge_joint(settings, flipper, move, asked_angle(robot, flipper), seen.level));
  }
  return findings;
}

}  // namespace grouser::bridge
