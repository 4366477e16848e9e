#include "model/course_units.hpp"

#include <algorithm>
#include <array>

namespace grouser {

bool suggests_smaller_unit(const TerrainSize& size) {
  // Terrain is suspect if it reaches all three minima of one row.
  constexpr auto minima = std::to_array<TerrainSize>({
      // Only corners, at least 4 cm apart: a step, a ramp, a threshold and a level floor.
      {4, 0, 8},
      {4, 25, 4},
      {4, 100, 1.5},
      {4, 1000, 0},
      // Samples, at least 5 mm apart: stairs and a ramp.
      {0.45, 0, 15},
      {0.45, 100, 8},
  });
  return std::ranges::any_of(minima, [&](const TerrainSize& minimum) {
    return size.vertex_spacing >= minimum.vertex_spacing && size.length >= minimum.length &&
           size.relief >= minimum.relief;
  });
}

}  // namespace grouser
