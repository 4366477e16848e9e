#include "robot_import/belt.hpp"

#include <algorithm>

namespace grouser {
namespace {

constexpr int directions = 90;

float reach_along(std::span<const Point> hull, Point direction) {
  float reach = -INFINITY;
  for (const Point& corner : hull) reach = max(reach, dot(corner, direction));
  return reach;
}

/// The point of the hull at that distance along `axis`, on its left (`side` 1) or right (-1).
Point edge_at(std::span<const Point> hull, Point axis, float along, float side) {
  for (std::size_t i = 0; i < hull.size(); ++i) {
    const Point from = hull[i];
    const Point to = hull[(i + 1) % hull.size()];
    const float before = side * (dot(from, axis) - along);
    const float after = side * (dot(to, axis) - along);
    if (before > 0 && after <= 0) return from + (to - from) * (before / (before - after));
  }
  return axis * along;
}

}  // namespace

std::vector<Point> convex_hull(std::vector<Point> points) {
  std::sort(points.begin(), points.end(),
            [](Point a, Point b) { return a.x < b.x || (a.x == b.x && a.z < b.z); });
  std::vector<Point> hull;
  for (int half = 0; half < 2 && !points.empty(); ++half) {
    const std::size_t first = hull.size();
    for (const Point& point : points) {
      // Points that all but coincide, as a cylinder's two rings do, turn either way by rounding.
      while (hull.size() >= first + 2 &&
             cross(hull.back() - hull[hull.size() - 2], point - hull.back()) <= 1e-10F)
        hull.pop_back();
      hull.push_back(point);
    }
    if (hull.size() > 1) hull.pop_back();
    std::reverse(points.begin(), points.end());
  }
  return hull;
}

Belt fit_belt(std::span<const Point> hull) {
  const Point farthest =
      std::ranges::max(hull, {}, [](Point corner) { return dot(corner, corner); });
  Belt belt = {.angle = std::atan2(farthest.z, farthest.x)};
  if (length(farthest) < 1e-3F) return belt;
  // The farthest point may be a corner, well off the axis. Each pass measures square to the last.
  for (int pass = 0; pass < 6; ++pass) {
    const Point axis = heading(belt.angle);
    const float reach = reach_along(hull, axis);
    float turn = 0;
    float taper = 0;
    belt.root_radius = 0;
    for (const float side : {1.F, -1.F}) {
      const Point near = edge_at(hull, axis, 0.3F * reach, side);
      const Point run = edge_at(hull, axis, 0.5F * reach, side) - near;
      const float slant = std::atan2(cross(axis, run), dot(axis, run));
      turn += slant / 2;
      taper -= side * slant / 2;
      belt.root_radius += side * cross(run, near) / length(run) / 2;
    }
    belt.length = max((reach - belt.root_radius) / (1 - std::sin(taper)), 0.F);
    belt.tip_radius = reach - belt.length;
    belt.angle = wrap_angle(belt.angle + turn);
  }
  for (int i = 0; i < directions; ++i) {
    const Point direction = heading(2 * pi * i / directions);
    const float fitted =
        max(belt.root_radius, belt.length * dot(direction, heading(belt.angle)) + belt.tip_radius);
    belt.misfit = max(belt.misfit, abs(reach_along(hull, direction) - fitted));
  }
  return belt;
}

std::vector<Point> belt_outline(Point root, float root_radius, Point tip, float tip_radius) {
  std::vector<Point> points;
  for (int i = 0; i < directions; ++i) {
    const Point direction = heading(2 * pi * i / directions);
    points.insert(points.end(), {root + direction * root_radius, tip + direction * tip_radius});
  }
  return convex_hull(points);
}

}  // namespace grouser
