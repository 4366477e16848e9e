#include <fmt/core.h>

#include <algorithm>

#include "import/course_import.hpp"
#include "import/drawing.hpp"
#include "model/course_file.hpp"

namespace grouser {
namespace {

constexpr float plan_cells = 140;  // Along its longer side.
constexpr int shades = 24;
constexpr float headroom = 1.8;  // m above the course, over which the plan shows nothing.

Point on_plan(const Place& place) { return {place.x, place.y}; }

/// From deep blue to pale yellow.
std::string fill_of(int shade) {
  const auto blend = [&](float low, float high) {
    return static_cast<int>(std::lerp(low, high, shade / (shades - 1.F)));
  };
  return fmt::format(R"(fill="#{:02x}{:02x}{:02x}" shape-rendering="crispEdges")", blend(45, 250),
                     blend(85, 235), blend(135, 160));
}

void draw_heights(const Terrain& terrain, const Cut& cut, Drawing& drawing) {
  const Place size = terrain.high - terrain.low;
  const float sparse = terrain.kind == Terrain::Kind::cloud ? cut.corridor.cell : 0;
  const float cell = max(max(size.x, size.y) / plan_cells, sparse);
  const Corridor plan = {{terrain.low.x, terrain.low.y + size.y / 2, 0},
                         {1, 0, 0},
                         cell,
                         static_cast<int>(std::ceil(size.x / cell)),
                         static_cast<int>(std::ceil(size.y / cell))};
  const Columns columns(terrain, plan);
  const float highest = std::ranges::max(cut.profile, {}, &Point::z).z;
  const float top = min(terrain.high.z, highest + headroom);
  const float lightest = min(top, std::lerp(terrain.low.z, highest, 1.3F) + 0.02F);
  const auto shade_at = [&](int row, int lane) {
    float height = -INFINITY;
    for (const Surface& surface : columns.at(row, lane))
      height =
          surface.low <= top + 1e-3F || std::isinf(height) ? max(height, surface.high) : height;
    if (std::isinf(height)) return -1;
    return static_cast<int>(
        rint((shades - 1) *
             clamp((height - terrain.low.z) / max(lightest - terrain.low.z, 0.01F), 0.F, 1.F)));
  };
  for (int lane = 0; lane < plan.lanes; ++lane) {
    for (int row = 0, end = 0; row < plan.rows; row = end) {
      const int shade = shade_at(row, lane);
      while (end < plan.rows && shade_at(end, lane) == shade) ++end;
      const Point low = on_plan(plan.middle_of(row, lane)) - Point{cell, cell} * 0.5F;
      const Point high = low + Point{(end - row) * cell, cell};
      if (shade >= 0)
        drawing.polygon({{low, {high.x, low.z}, high, {low.x, high.z}}}, fill_of(shade));
    }
  }
}

void draw_plan(const Terrain& terrain, const Cut& cut, Drawing& drawing) {
  const Point from = on_plan(cut.from);
  const Point to = on_plan(cut.to);
  const Point side =
      perpendicular(on_plan(cut.corridor.along)) * (cut.corridor.lanes * cut.corridor.cell / 2);
  const auto [left, right] = std::minmax({terrain.low.x, terrain.high.x, from.x, to.x});
  const auto [near, far] = std::minmax({terrain.low.y, terrain.high.y, from.z, to.z});
  const Point border = Point{1, 1} * max(0.04F * max(right - left, far - near), length(side) / 2);
  drawing.panel(Point{left, near} - border, Point{right, far} + border,
                {terrain.origin.x, terrain.origin.y});
  draw_heights(terrain, cut, drawing);
  drawing.polygon({{from + side, to + side, to - side, from - side}},
                  R"(fill="none" stroke="#d9480f")");
  drawing.line({{from, to}}, R"(stroke="#d9480f" stroke-width="2")");
  drawing.dot(from, R"(fill="#d9480f")");
  drawing.label(from, "from");
  drawing.label(to, "to");
}

/// The known heights under one track, as a polyline.
std::vector<Point> trace_track(std::span<const float> heights, float cell) {
  constexpr float tolerance = 0.005;  // m
  std::vector<Point> points;
  for (std::size_t row = 0; row < heights.size(); ++row) {
    if (!std::isnan(heights[row])) points.push_back({(row + 0.5F) * cell, heights[row]});
  }
  return points.empty() ? points : simplify(points, tolerance);
}

void draw_profile(const Terrain& terrain, const Cut& cut, bool with_tracks, Drawing& drawing) {
  std::vector<Point> left;
  std::vector<Point> right;
  if (with_tracks) {
    drawing.paragraph("Dashed: the ground under the left track in blue, and the right in green.");
    left = trace_track(cut.tracks.left, cut.corridor.cell);
    right = trace_track(cut.tracks.right, cut.corridor.cell);
  }
  std::vector<Point> all = cut.profile;
  all.append_range(left);
  all.append_range(right);
  const auto [lowest, highest] = std::ranges::minmax(all, {}, &Point::z);
  const float span = length(cut.to - cut.from);
  const float border = 0.04F * max(span, highest.z - lowest.z);
  drawing.panel({0, lowest.z - border}, {span, highest.z + border}, {0, terrain.origin.z});
  std::vector<Point> earth = cut.profile;
  earth.push_back({cut.profile.back().x, lowest.z - border});
  earth.push_back({cut.profile.front().x, lowest.z - border});
  drawing.polygon(earth, R"(fill="#c9ced6" opacity="0.7")");
  if (with_tracks) {
    drawing.line(left, R"(stroke="#1c64d9" stroke-dasharray="5 3")");
    drawing.line(right, R"(stroke="#2b8a3e" stroke-dasharray="5 3")");
  }
  drawing.line(cut.profile, R"(stroke="#d9480f" stroke-width="2")");
}

}  // namespace

std::string course_picture(const Terrain& terrain, const Cut& cut, const CrossSlope& cross_slope,
                           const std::string& summary) {
  Drawing drawing;
  drawing.heading(std::filesystem::path(terrain.source).filename().string());
  drawing.paragraph(
      "From above, in metres, with x to the right and y up the page. Lighter is higher.");
  draw_plan(terrain, cut, drawing);
  drawing.heading("The course");
  drawing.paragraph(summary);
  draw_profile(terrain, cut, cross_slope.is_significant(), drawing);
  for (const std::string& note : cut.notes) drawing.paragraph(note);
  return drawing.svg();
}

}  // namespace grouser
