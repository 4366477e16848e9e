#include "eval/sensors.hpp"

#include <limits>

namespace grouser {

void TerrainSensor::start(const Grid& grid, float x, bool blank) {
  grid_ = grid;
  if (grid.count == 0) return;
  const int last = static_cast<int>(rint(x / grid.dx)) + grid.count / 4;
  for (int cell = last - memory + 1; cell <= last; ++cell)
    seen_[cell & (memory - 1)] = blank ? cell - memory : cell;
}

Profile TerrainSensor::sense(const Course& course, const Viewpoint& from,
                             const SensorErrors& errors, Random& random) {
  Viewpoint earlier = from;
  earlier.centre = from.centre - from.velocity * errors.delay - errors.offset;
  course.mean_heights(earlier.centre, grid_.x(0) - grid_.dx / 2, grid_.dx,
                      std::span(heights_).first(padded(grid_.count)), from.cursor);
  if (errors.lidar) hide_unseen(earlier, *errors.lidar);

  const std::span<float> cells = std::span(heights_).first(grid_.count);
  if (errors.height_noise > 0) random.add_normal(cells, errors.height_noise);
  if (errors.dropout > 0) {
    for (float& height : cells) height = random.chance(errors.dropout) ? NAN : height;
  }
  return {grid_.x(0), grid_.dx, cells};
}

/// The lidar looks ahead. A cell is in sight if no nearer one stands above the line to it, and if
/// it is not in the blind zone below the lowest beam.
void TerrainSensor::hide_unseen(const Viewpoint& from, const Lidar& lidar) {
  const Point eye = rotate(lidar.position, heading(from.pitch));
  const Point lowest_beam = heading(max(from.pitch - lidar.down_angle, -89 * degree));
  Heights slopes;
  for (int cell = 0; cell < grid_.count; cell += register_width) {
    const Register ahead = grid_.x(cell) - eye.x + Register::indices() * grid_.dx;
    const Register slope = (Register::load(&heights_[cell]) - eye.z) / ahead;
    select(ahead > 0.F, slope, Register(-std::numeric_limits<float>::infinity()))
        .store(&slopes[cell]);
  }
  float horizon = lowest_beam.z / lowest_beam.x;
  // A cell of the profile lies across two cells of the map. It marks the one that it mostly covers,
  // and is remembered only if both are marked, or a rim would give away the depth behind it.
  const float position = (from.centre.x + grid_.x(0)) / grid_.dx;
  const int nearest = static_cast<int>(rint(position));
  const int behind = static_cast<int>(std::floor(position));
  std::array<bool, Grid::max_count> in_sight;
  for (int cell = 0; cell < grid_.count; ++cell) {
    in_sight[cell] = slopes[cell] >= horizon;
    horizon = max(horizon, slopes[cell]);
    int& entry = seen_[(nearest + cell) & (memory - 1)];
    entry = in_sight[cell] ? nearest + cell : entry;
  }
  const auto marked = [&](int cell) {
    return static_cast<int>(seen_[cell & (memory - 1)] == cell);
  };
  for (int cell = 0; cell < grid_.count; ++cell) {
    const int known =
        static_cast<int>(in_sight[cell]) | (marked(behind + cell) & marked(behind + cell + 1));
    heights_[cell] += std::array{NAN, 0.F}[known];
  }
}

}  // namespace grouser
