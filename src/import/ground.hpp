// Which surfaces of a corridor are the ground, and how high a robot's tracks would ride on it.
#pragma once

#include "import/cross_slope.hpp"

namespace grouser {

struct Ground {
  std::vector<float> heights;  ///< One for each row. NaN is unknown.
  TrackHeights tracks;
  std::optional<int> first_overhang;  ///< The first row in which the robot is under something.
  bool met_terrain = false;  ///< False if there was nothing, or only the floor that it stands on.
};

/// As wide as the robot's tracks, with cells of about `cell`: no finer than perception's map can
/// hold across that width, and fitted to the length.
Corridor corridor_between(const Place& from, const Place& to, float cell, const Robot& robot);

/// The ground is followed from `start_height`, or else from the lowest surface at the start that
/// faces up. What leaves room for the hull is passed under. Each row is then reduced to one height
/// by the runtime's `Strip`.
Ground follow_ground(const Terrain& terrain, const Corridor& corridor, const Robot& robot,
                     std::optional<float> start_height);

}  // namespace grouser
