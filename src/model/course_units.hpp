// Detects terrain whose file names no unit and is not in metres. docs/courses.md has the rule.
#pragma once

#include <vector>

namespace grouser {

/// In the file's unit.
struct TerrainSize {
  float vertex_spacing;  ///< The median distance between neighbouring vertices.
  float length;
  float relief;  ///< From the lowest point to the highest.
};

/// Whether terrain of that size in metres would be large and have no detail at a robot's scale,
/// as a course in centimetres, millimetres or inches does.
bool suggests_smaller_unit(const TerrainSize& size);

}  // namespace grouser
