#include "import/cross_slope.hpp"

#include <algorithm>
#include <ranges>

#include "base/median.hpp"
#include "model/course_units.hpp"

namespace grouser {
namespace {

/// A roll counts once it lasts for this distance, m. A riser that is not quite square to the line
/// lifts one track a few cells before the other.
constexpr float min_roll_distance = 0.1;

/// Between the centre lines of the two main tracks, m.
float compute_track_gauge(const Robot& robot) {
  return robot.hull.track_width - robot.hull.belt_width;
}

/// The first lane and the lane count of the part of the corridor that the terrain covers.
std::pair<int, int> find_covered_lanes(std::span<const float> cells, int lane_count) {
  std::vector<int> known_counts(lane_count);
  for (std::size_t row_start = 0; row_start < cells.size(); row_start += lane_count) {
    for (int lane = 0; lane < lane_count; ++lane)
      known_counts[lane] += std::isnan(cells[row_start + lane]) ? 0 : 1;
  }
  const int min_known_count = std::ranges::max(known_counts) / 4;
  // As in the profile, the outermost lanes are left out, so a wall that a track brushes is too.
  int first = lane_count > 4 ? 1 : 0;
  int last = lane_count - 1 - first;
  while (first < last && known_counts[first] <= min_known_count) ++first;
  while (first < last && known_counts[last] <= min_known_count) --last;
  return {first, last - first + 1};
}

float compute_belt_height(std::span<const float> cells, bool has_outliers) {
  std::vector<float> known;
  std::ranges::copy_if(cells, std::back_inserter(known), [](float z) { return !std::isnan(z); });
  if (known.empty()) return NAN;
  return has_outliers ? compute_median(std::move(known)) : std::ranges::max(known);
}

}  // namespace

TrackHeights compute_track_heights(std::span<const float> cells, const Corridor& corridor,
                                   const Robot& robot, bool has_outliers) {
  const auto [first_lane, lane_count] = find_covered_lanes(cells, corridor.lanes);
  if (lane_count < 2) return {};
  const int lane_offset =
      std::clamp(static_cast<int>(std::lround(compute_track_gauge(robot) / corridor.cell)),
                 (lane_count + 1) / 2, lane_count - 1);
  const int belt_lane_count = lane_count - lane_offset;
  TrackHeights tracks = {{}, {}, lane_offset * corridor.cell};
  for (int row = 0; row < corridor.rows; ++row) {
    const auto lanes = cells.subspan(row * corridor.lanes + first_lane, lane_count);
    const float left = compute_belt_height(lanes.last(belt_lane_count), has_outliers);
    const float right = compute_belt_height(lanes.first(belt_lane_count), has_outliers);
    const bool is_known = !std::isnan(left + right);
    tracks.left.push_back(is_known ? left : NAN);
    tracks.right.push_back(is_known ? right : NAN);
  }
  return tracks;
}

CrossSlope compute_cross_slope(const TrackHeights& tracks, const Corridor& corridor,
                               const Robot& robot) {
  const int row_count = static_cast<int>(tracks.left.size());
  if (row_count == 0) return {};
  const int half_chassis_rows = static_cast<int>(robot.chassis.length / 2 / corridor.cell);
  std::vector<float> gradients;
  for (int row = 0; row < row_count; ++row) {
    float left = NAN;
    float right = NAN;
    const int end = std::min(row + half_chassis_rows + 1, row_count);
    for (int i = std::max(row - half_chassis_rows, 0); i < end; ++i) {
      left = std::fmax(left, tracks.left[i]);
      right = std::fmax(right, tracks.right[i]);
    }
    gradients.push_back(std::isnan(left) ? 0 : abs(left - right) / tracks.separation);
  }

  constexpr float tie_tolerance = 1e-3;  // On a constant slope, the first position is kept.
  const int window = std::clamp(static_cast<int>(min_roll_distance / corridor.cell), 1, row_count);
  float max_gradient = 0;
  float position = 0;
  for (int row = 0; row + window <= row_count; ++row) {
    const float gradient = std::ranges::min(std::span(gradients).subspan(row, window));
    if (gradient <= max_gradient + tie_tolerance) continue;
    max_gradient = gradient;
    position = (row + 0.5F * window) * corridor.cell;
  }
  return {std::atan(max_gradient), max_gradient * compute_track_gauge(robot), position};
}

}  // namespace grouser
