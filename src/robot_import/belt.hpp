// Convex outlines in the side view.
#pragma once

#include <span>
#include <vector>

#include "base/vec2.hpp"

namespace grouser {

/// Anticlockwise.
std::vector<Point> convex_hull(std::vector<Point> points);

/// A belt round two wheels, the first of which is at the origin.
struct Belt {
  float length = 0;  ///< Between the axles. Near zero for a single wheel.
  float root_radius = 0;
  float tip_radius = 0;
  float angle = 0;   ///< Of the line to the tip, from x towards z.
  float misfit = 0;  ///< The most by which the fitted shape stands out of it or falls short of it.
};

/// The belt whose two runs lie along the hull's long sides, and which reaches as far as it does.
Belt fit_belt(std::span<const Point> hull);

std::vector<Point> belt_outline(Point root, float root_radius, Point tip, float tip_radius);

}  // namespace grouser
