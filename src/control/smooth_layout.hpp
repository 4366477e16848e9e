// The shape of the default method's inputs and outputs, for the observer and for its export.
#pragma once

#include "base/lanes.hpp"

namespace grouser {

// It reads 48 cells, 12 of which span the robot's reach. It skips those behind the robot's tail,
// and takes the farthest ones ahead in pairs.
inline constexpr int smooth_cells = 48;
inline constexpr int cells_per_reach = 12;
inline constexpr int skipped_cells = 12;
inline constexpr int single_cells = 28;
inline constexpr int cells_per_share = 4;

/// Outputs this small leave a flipper still, so that the policy can rest without aiming at zero.
inline constexpr float dead_band = 0.1;

/// Keeps fine detail near zero, where contact is decided, and stays within 2 far from it.
template <class Value>
Value compress(const Value& value) {
  return 2.F * value / (abs(value) + 1.F);
}

}  // namespace grouser
