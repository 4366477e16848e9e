// The joints of the [travel_pose] section.
#pragma once

#include "robot_import/figures.hpp"
#include "robot_import/flipper_search.hpp"

namespace grouser {

/// m/rad. A joint that moves the robot's centre of mass by less is not watched.
inline constexpr double min_watched_shift = 0.01;

/// The derivative of mass times position, for the links that `joint` carries, with respect to the
/// position of its leader. In kg m/rad, or kg m/m if the leader is prismatic.
Position compute_mass_moment_rate(const Posed& posed, int joint);

/// Watches the independent joints that the user posed, and those that move the centre of mass.
void add_watched_joints(const Posed& posed, const FlipperSearch& search, double robot_mass,
                        Robot& robot, Figures& figures);

}  // namespace grouser
