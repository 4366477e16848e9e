#include "import/ground.hpp"

#include <algorithm>
#include <utility>

#include "base/median.hpp"
#include "perception/perception.hpp"

namespace grouser {
namespace {

constexpr int max_lanes = 2 * (Window::extent - 2);
constexpr int min_lanes = 4;
/// m; a surface that nothing joins to the ground is a platform up to here, and a ceiling above.
constexpr float lowest_ceiling = 1.8;

/// Of the heights that are known, if a quarter are.
std::optional<float> median_of(std::span<const float> heights) {
  std::vector<float> known;
  std::ranges::copy_if(heights, std::back_inserter(known), [](float z) { return !std::isnan(z); });
  if (4 * known.size() < heights.size()) return std::nullopt;
  return compute_median(std::move(known));
}

/// Chooses one height in each cell, row by row. The runtime's own finder cannot serve here: it
/// judges by what a sensor could see from where it stands, and a map has no such place.
class Follower {
 public:
  Follower(const Terrain& terrain, const Corridor& corridor, const Robot& robot)
      : terrain_(terrain),
        corridor_(corridor),
        columns_(terrain, corridor),
        clearance_(robot.ride_height() + robot.hull.height + PerceptionSettings().headroom),
        same_surface_(Window(robot).same_surface),
        bridged_rows_(static_cast<int>(robot.chassis.length / corridor.cell) + 1) {}

  std::vector<float> follow(std::optional<float> level, Ground& ground) const {
    std::vector<float> cells(corridor_.rows * corridor_.lanes, unknown_height);
    std::vector<float> levels;
    ground.met_terrain = !columns_.empty();
    for (int row = 0; row < corridor_.rows; ++row) {
      const auto heights = std::span(cells).subspan(row * corridor_.lanes, corridor_.lanes);
      if (!level) level = start_level(row);
      if (!level) continue;
      int covered = 0;
      const auto choose_row = [&](float rise) {
        covered = 0;
        for (int lane = 0; lane < corridor_.lanes; ++lane)
          heights[lane] = choose(columns_.at(row, lane), *level + rise + corridor_.cell, covered);
        return median_of(heights);
      };
      std::optional<float> found =
          choose_row(terrain_.kind == Terrain::Kind::image ? INFINITY : clearance_);
      // What is seen only from the air has no ceilings.
      const bool aerial = bridged_rows_ == 1;
      if (!found) found = choose_row(aerial ? INFINITY : lowest_ceiling);
      if (!found) continue;
      if (2 * covered > corridor_.lanes && !ground.first_overhang) ground.first_overhang = row;
      // The chassis spans the gap between two open treads, through which the floor shows.
      levels.push_back(*found);
      level = *std::max_element(levels.end() - std::min<int>(bridged_rows_, levels.size()),
                                levels.end());
    }
    return cells;
  }

 private:
  [[nodiscard]] std::optional<float> start_level(int row) const {
    std::vector<float> lowest(corridor_.lanes, terrain_.floor.value_or(unknown_height));
    for (int lane = 0; lane < corridor_.lanes; ++lane) {
      const std::span<const Surface> column = columns_.at(row, lane);
      const auto upper = std::ranges::find(column, false, &Surface::underside);
      if (!column.empty()) lowest[lane] = upper != column.end() ? upper->low : column[0].low;
    }
    return median_of(lowest);
  }

  /// The top of what begins below `limit`, and goes on up with no gap that the robot fits through.
  /// Counts in `covered` a column that has more above that.
  float choose(std::span<const Surface> column, float limit, int& covered) const {
    float top = terrain_.floor.value_or(-INFINITY);
    std::size_t count = 0;
    for (; count < column.size() && column[count].low <= max(limit, top + clearance_); ++count)
      top = max(top, column[count].high);
    covered += count < column.size() ? 1 : 0;
    if (std::isinf(top)) return unknown_height;
    return terrain_.kind == Terrain::Kind::cloud ? top_of_points(column.first(count)) : top;
  }

  /// The mean of the highest layer of points, which a stray one above it does not make.
  [[nodiscard]] float top_of_points(std::span<const Surface> points) const {
    while (points.size() > 2 && points.back().low - points[points.size() - 2].low > same_surface_)
      points = points.first(points.size() - 1);
    double sum = 0;
    int count = 0;
    for (const Surface& point : points) {
      if (point.low < points.back().low - same_surface_) continue;
      sum += point.low;
      ++count;
    }
    return static_cast<float>(sum / count);
  }

  const Terrain& terrain_;
  Corridor corridor_;
  Columns columns_;
  float clearance_;
  float same_surface_;
  int bridged_rows_;
};

/// A cell with a mesh's edge in it has the higher side's height. Where one track steps down as the
/// other steps up, that would make a spike, so a step down is moved to the start of its cell.
void align_edges(std::vector<float>& cells, const Corridor& corridor) {
  const float step = 2 * corridor.cell;
  std::vector<float> before(cells.begin(), cells.begin() + corridor.lanes);
  for (std::size_t i = corridor.lanes; i + corridor.lanes < cells.size(); ++i) {
    const float here = cells[i];
    const float next = cells[i + corridor.lanes];
    const bool thin_wall = !(here < std::exchange(before[i % corridor.lanes], here) + step);
    if (!thin_wall && next < here - step) cells[i] = next;
  }
}

/// Moves perception's window along the corridor, and keeps the forward half of each profile.
std::vector<float> ride_on(const std::vector<float>& cells, const Corridor& corridor,
                           const Robot& robot) {
  Window window(robot);
  window.cell_size = corridor.cell;
  window.max_step += corridor.cell;
  HeightMap map(window);
  Strip strip(robot, window);
  std::vector<float> heights;
  std::optional<float> level;
  while (std::ssize(heights) < corridor.rows) {
    const int first = static_cast<int>(heights.size());
    map.clear();
    for (int row = first; row < std::min(first + Window::extent, corridor.rows); ++row) {
      const auto across = std::span(cells).subspan(row * corridor.lanes, corridor.lanes);
      if (!level) level = median_of(across);
      for (int lane = 0; lane < corridor.lanes; ++lane)
        map[Window::index(row - first, lane + 1 - corridor.lanes / 2)].height = across[lane];
    }
    // The line runs between two lanes.
    const float centre = level.value_or(0) + robot.ride_height();
    const Profile profile = strip.cut(map, {{0, corridor.cell / 2, centre}});
    for (const float height : profile.z.subspan(profile.z.size() / 2)) {
      heights.push_back(centre + height);
      if (!std::isnan(height)) level = heights.back();
    }
  }
  heights.resize(corridor.rows);
  return heights;
}

}  // namespace

Corridor corridor_between(const Place& from, const Place& to, float cell, const Robot& robot) {
  const float width = robot.hull.track_width;
  const float span = std::hypot(to.x - from.x, to.y - from.y);
  const int rows = std::max(static_cast<int>(span / max(cell, width / max_lanes)), 1);
  cell = span / rows;
  const int lanes = std::clamp(2 * static_cast<int>(width / 2 / cell), min_lanes, max_lanes);
  return {from, Place{to.x - from.x, to.y - from.y, 0} * (1 / span), cell, rows, lanes};
}

Ground follow_ground(const Terrain& terrain, const Corridor& corridor, const Robot& robot,
                     std::optional<float> start_height) {
  Ground ground;
  std::vector<float> cells = Follower(terrain, corridor, robot).follow(start_height, ground);
  if (terrain.kind == Terrain::Kind::mesh) align_edges(cells, corridor);
  ground.heights = ride_on(cells, corridor, robot);
  ground.tracks =
      compute_track_heights(cells, corridor, robot, terrain.kind == Terrain::Kind::cloud);
  return ground;
}

}  // namespace grouser
