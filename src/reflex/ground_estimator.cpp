#include "reflex/ground_estimator.hpp"

#include <algorithm>
#include <utility>

#include "base/median.hpp"
#include "control/terrain_view.hpp"

namespace grouser {
namespace {

constexpr float target_noise = 0.02;  // m; profiles are averaged down to this.
constexpr float max_window = 20;      // Profiles.
constexpr float max_filter_turn = 3 * degree;
constexpr int min_sighting_count = 2;       // One bad profile confirms no drop.
constexpr float min_approach_ratio = 0.15;  // Of the robot's length.
constexpr int noise_window = 8;             // Profiles.

// By these factors ground must exceed the passable rule, which has a margin of its own.
constexpr float step_tolerance = 1.07;  // On a higher step the tail can lever a laden robot over.
constexpr float gap_tolerance = 1.15;
constexpr float slope_tolerance = 1.05;

// How fast unseen ground is taken to fall away: between known cells, and past the last one.
constexpr Slopes hidden_slopes = {1, 4};

/// The index of the first known cell from `first` on, or the count of cells.
int find_next_known(const Grid& grid, const Heights& heights, int first) {
  while (first < grid.count && std::isnan(heights[first])) ++first;
  return first;
}

/// Gives unknown cells the mildest heights: a straight line between known cells, level past them.
Heights interpolate_unknown(const Grid& grid, Heights heights) {
  for (int first = 0; first < grid.count; ++first) {
    const int next = find_next_known(grid, heights, first);
    const float left = heights[first > 0 ? first - 1 : std::min(next, grid.count - 1)];
    const float right = next < grid.count ? heights[next] : left;
    for (int cell = first; cell < next; ++cell)
      heights[cell] = std::lerp(left, right, (cell - first + 1.F) / (next - first + 1));
    first = next;
  }
  return heights;
}

/// The first unbroken run of cells, each steeper than any passable ramp, that is higher than
/// `max_height`. At a cell's resolution the passable rule would read it as a step and then a ramp.
std::optional<Obstacle> find_steep_face(std::span<const Point> vertices, float max_height) {
  constexpr float min_slope = 1.5;
  std::size_t first = 0;
  for (std::size_t index = 1; index < vertices.size(); ++index) {
    const Point step = vertices[index] - vertices[index - 1];
    if (step.z * (vertices[index - 1].z - vertices[first].z) < 0) first = index - 1;
    if (abs(step.z) < min_slope * step.x) first = index;
    const float height = vertices[index].z - vertices[first].z;
    if (abs(height) > max_height) return Obstacle{vertices[first].x, height > 0};
  }
  return std::nullopt;
}

}  // namespace

GroundEstimator::GroundEstimator(const Robot& robot, const Grid& grid)
    : grid_(grid), abilities_(abilities_of(robot, {})) {
  abilities_.step *= step_tolerance;
  abilities_.gap = gap_tolerance * abilities_.gap + 2 * grid.dx;
  abilities_.edge_slope *= slope_tolerance;
  abilities_.face_slope = INFINITY;
}

void GroundEstimator::reset() noexcept {
  cells_.fill({});
  edge_tracks_ = {};
  anchor_ = last_position_ = 0;
  anchor_heading_ = 0;
  noise_ = 0;
  noise_sample_count_ = 0;
}

ProfileSummary GroundEstimator::update(const Profile& profile, const Heights& measured,
                                       const DeadReckoning& odometry,
                                       float support_height) noexcept {
  shift_cells(odometry);
  filter_heights(measured);
  fill_cautiously(support_height);

  const PlaneVector position = odometry.get_position();
  const float advance =
      compute_offset(position, std::exchange(last_position_, position), odometry.get_direction())
          .real();
  ProfileSummary summary = {
      {}, {grid_.x(0), grid_.dx, std::span(filtered_).first(grid_.count)}, profile.dx};
  for (const End end : ends) {
    EdgeTrack& track = edge_tracks_[end];
    track.approach_distance = max(track.approach_distance + outward(end) * advance, 0.F);
    const std::optional<HazardSighting>& sighting = summary.sightings[end] =
        find_hazard(profile, end);
    track.sighting_count = std::min(track.sighting_count + 1, min_sighting_count);
    track.is_drop = sighting && sighting->kind == HazardKind::drop;
    if (!sighting || sighting->kind < HazardKind::possible_drop) track = {};
  }
  return summary;
}

/// Moves the cells by a whole number, so that each stays with its piece of ground.
void GroundEstimator::shift_cells(const DeadReckoning& odometry) noexcept {
  const PlaneVector direction = odometry.get_direction();
  const double advance = ((odometry.get_position() - anchor_) * std::conj(direction)).real();
  const double shift = std::rint(advance / grid_.dx);
  const std::span<Cell> cells = std::span(cells_).first(grid_.count);
  anchor_ = odometry.get_position() - direction * (advance - shift * grid_.dx);
  if (std::abs(odometry.get_heading() - anchor_heading_) > max_filter_turn) {
    anchor_heading_ = odometry.get_heading();
    std::ranges::fill(cells, Cell{});
    return;
  }
  const int count = static_cast<int>(std::min<double>(std::abs(shift), grid_.count));
  if (shift > 0) std::fill(std::shift_left(cells.begin(), cells.end(), count), cells.end(), Cell{});
  if (shift < 0)
    std::fill(cells.begin(), std::shift_right(cells.begin(), cells.end(), count), Cell{});
}

void GroundEstimator::filter_heights(const Heights& measured) noexcept {
  // Medians, since the cells at an edge can differ by metres from one profile to the next.
  std::array<float, Grid::max_count> storage;
  std::size_t count = 0;
  for (int cell = 0; cell < grid_.count; ++cell) {
    storage[count] = measured[cell] - cells_[cell].mean;
    count += std::isnan(storage[count]) ? 0 : 1;
  }
  float common_offset = 0;  // The chassis has risen or sunk by this.
  if (constexpr std::size_t min_count = 6; count >= min_count) {
    const std::span<float> innovations = std::span(storage).first(count);
    common_offset = compute_median_in_place(innovations);
    for (float& innovation : innovations) innovation = abs(innovation - common_offset);
    constexpr float stddev_per_median_deviation = 1.4;
    noise_sample_count_ = std::min(noise_sample_count_ + 1, noise_window);
    noise_ += (stddev_per_median_deviation * compute_median_in_place(innovations) - noise_) /
              noise_sample_count_;
  }

  const float window = clamp(noise_ * noise_ / (target_noise * target_noise), 1.F, max_window);
  const float outlier_threshold = 4 * noise_;
  filtered_ = measured;
  for (int index = 0; index < grid_.count; ++index) {
    Cell& cell = cells_[index];
    cell.mean += common_offset;
    if (std::isnan(measured[index])) continue;
    const float innovation = measured[index] - cell.mean;
    if (abs(innovation) < outlier_threshold) {
      cell.sample_count = min(cell.sample_count + 1, window);
      cell.mean += innovation / cell.sample_count;
    } else {
      cell = {measured[index], 1};
    }
    filtered_[index] = cell.mean;
  }
}

void GroundEstimator::fill_cautiously(float support_height) noexcept {
  // A robot at rest is supported at its centre. Nothing more follows about the ground under it.
  const int middle = grid_.count / 2;
  Heights known = filtered_;
  if (std::isnan(known[middle - 1]) && std::isnan(known[middle]))
    known[middle - 1] = known[middle] = support_height;
  filled_ = known;
  fill_unknown(grid_, 0, filled_, hidden_slopes);

  // A nearer rim that stands higher explains unknown ground as its shadow. Otherwise the ground is
  // in a blind zone or in a hole, and one that is too wide to bridge may have any depth.
  for (int first = 1; first < grid_.count; ++first) {
    const int next = find_next_known(grid_, known, first);
    const bool is_ahead = first >= middle;
    // Right at the centre, the robot has no run-up in which to stretch out across a gap.
    const bool is_adjacent = (is_ahead ? first - middle : middle - next) <= 1;
    const float width = (next - first + (is_adjacent ? 3 : 1)) * grid_.dx;
    if (next < grid_.count && width > abilities_.gap &&
        (is_ahead ? 1 : -1) * (known[first - 1] - known[next]) < abilities_.step / 8 + 2 * noise_) {
      const float depth = min(known[first - 1], known[next]) - abilities_.length;
      std::fill(&filled_[is_ahead ? first : 0], &filled_[is_ahead ? grid_.count : next], depth);
    }
    first = next;
  }
}

/// A robot can ease itself down a slope until it hangs there, long before any fall that a short
/// prediction would show. So ground that is plainly beyond it counts as a fall where it begins.
std::optional<Obstacle> GroundEstimator::find_obstacle(const Heights& heights, End end,
                                                       float blur) const noexcept {
  Abilities abilities = abilities_;
  // Hysteresis, or noise would let the robot over a drop at the threshold in small steps.
  if (edge_tracks_[end].is_drop) abilities.step /= step_tolerance;
  const float residual_noise = min(noise_, max(target_noise, noise_ / sqrt(max_window)));
  abilities.step += residual_noise;
  // From under the tail, since the rim of a gap that the robot is crossing may lie there.
  std::array<Point, Grid::max_count> storage;
  std::array<Point, Grid::max_count> scratch;
  std::size_t count = 0;
  for (int cell = 0; cell < grid_.count; ++cell) {
    if (grid_.x(cell) > -abilities.gap)
      storage[count++] = {grid_.x(cell), heights[end == front ? cell : grid_.count - 1 - cell]};
  }
  const std::span<const Point> vertices = std::span(storage).first(count);
  const auto find_first = [&](std::span<const Point> line) {
    const std::optional<Obstacle> obstacle = first_obstacle(line, abilities, scratch);
    // `scratch` now holds the line with its gaps bridged.
    return obstacle ? obstacle
                    : find_steep_face(std::span(scratch).first(line.size()),
                                      abilities.step + grid_.dx + residual_noise);
  };
  const std::optional<Obstacle> obstacle = find_first(vertices);
  // The far side of an edge under the centre is the floor that the robot stands on, and no wall.
  const std::span<const Point> past_centre = vertices.last(grid_.count / 2 - 2);
  if (obstacle && obstacle->rises && obstacle->x < past_centre.front().x &&
      past_centre.front().z < 0 && obstacle->x >= -grid_.dx)
    return find_first(past_centre);
  // One that surely begins behind the centre, such as unseen ground there, must not hide the next.
  if (obstacle && obstacle->x + (obstacle->rises ? -blur : blur + grid_.dx) < 0)
    return find_first(vertices.last(grid_.count / 2));
  return obstacle;
}

std::optional<HazardSighting> GroundEstimator::find_hazard(const Profile& profile,
                                                           End end) const noexcept {
  // An edge may lie anywhere between two of the sender's samples.
  const float blur = max(profile.dx - grid_.dx, 0.F) / 2;
  const std::optional<Obstacle> obstacle = find_obstacle(filled_, end, blur);
  if (!obstacle) return std::nullopt;
  HazardSighting sighting = {HazardKind::wall, obstacle->x - blur, 2 * (grid_.dx + blur)};
  if (obstacle->rises) return sighting;
  const float extent =
      end == front ? profile.x0 + (std::ssize(profile.z) - 1) * profile.dx : -profile.x0;
  const float last_height = profile.z.empty() ? NAN
                            : end == front    ? profile.z.back()
                                              : profile.z.front();
  if (obstacle->x > extent - 1.5F * grid_.dx && std::isfinite(last_height)) {
    sighting.kind = HazardKind::end_of_profile;
  } else {
    sighting.kind = is_confirmed_drop(obstacle->x, extent, end, blur) ? HazardKind::drop
                                                                      : HazardKind::possible_drop;
  }
  return sighting;
}

bool GroundEstimator::is_confirmed_drop(float rim, float extent, End end,
                                        float blur) const noexcept {
  // Until the profile extends a gap's width further on, the far rim of a gap may yet come into
  // view.
  const EdgeTrack& track = edge_tracks_[end];
  if (track.sighting_count + 1 < min_sighting_count ||
      rim + abilities_.gap > min(extent + blur, -grid_.x(0)))
    return false;
  bool is_known_beyond = false;
  for (int cell = 0; cell < grid_.count; ++cell)
    is_known_beyond |=
        outward(end) * grid_.x(cell) > rim + abilities_.gap && !std::isnan(filtered_[cell]);
  // A deep drop gives no return. Unlike a blind zone or a shadow, it stays as the robot approaches.
  if (!is_known_beyond) return track.approach_distance > min_approach_ratio * abilities_.length;
  const std::optional<Obstacle> mildest =
      find_obstacle(interpolate_unknown(grid_, filtered_), end, blur);
  return mildest && !mildest->rises && abs(mildest->x - rim) < 2.5F * grid_.dx;
}

}  // namespace grouser
