// Which joint drives each flipper. Grouser commands one angle for the front and one for the rear.
#pragma once

#include "robot_import/flipper_figures.hpp"

namespace grouser {

/// Throws InputError, naming the joints, if a flipper is passive, has an invalid mimic constraint,
/// or is coupled to the other end or to another heavy part.
void check_flipper_drives(const Posed& posed, const FlipperSearch& search, double robot_mass,
                          const Figures& figures);

/// Whether one joint drives both `swings`, which are the flippers of one end.
bool is_coupled_pair(const Posed& posed, std::span<const Swing> swings);

/// Converts `mappings`, one for the joint of each of `swings`, to the joints that take commands.
/// Throws InputError if the two sides of a coupled pair do not have the same angle.
void map_to_drive_joints(const Posed& posed, End end, std::span<const Swing> swings,
                         std::vector<JointMapping>& mappings, Figures& figures);

}  // namespace grouser
