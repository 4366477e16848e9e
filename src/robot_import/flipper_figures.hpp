#pragma once

#include "robot_import/figures.hpp"
#include "robot_import/flipper_search.hpp"

namespace grouser {

/// What the keys of that end's flippers begin with.
inline std::string section_of(End end) { return end == front ? "front_flipper." : "rear_flipper."; }

/// m; a smaller difference from the outline is not worth a word, and no radius is smaller.
inline constexpr double negligible = 0.01;

/// A flipper's angle is `sign * position + offset`.
struct JointMapping {
  std::string name;
  int sign = 1;
  double offset = 0;
  /// For a coupled pair, the left and right flipper joints, both of which this joint moves.
  std::vector<std::string> coupled_joints = {};
};

/// One clause about a mapping that has `coupled_joints`.
std::string describe_coupling(const JointMapping& mapping);

double mean(std::span<const Swing> swings, const std::function<double(const Swing&)>& figure);

/// Fills in the section of that end's flippers, of which there are some. Returns their joints.
std::vector<JointMapping> measure_flippers(const Posed& posed, End end,
                                           std::span<const Swing> swings, double robot_mass,
                                           Figures& figures);

}  // namespace grouser
