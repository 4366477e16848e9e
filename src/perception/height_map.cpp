#include "perception/height_map.hpp"

#include <utility>

namespace grouser {
namespace {

/// m from the body; a height beyond it is a map's way to say unknown.
constexpr float max_relief = 100;

float height_in(const ElevationMap& map, const Position& in_grid) {
  const double row = map.rows / 2.0 - in_grid.x / map.cell_size;
  const double column = map.columns / 2.0 - in_grid.y / map.cell_size;
  if (!(row >= 0 && row < map.rows && column >= 0 && column < map.columns)) return unknown_height;
  const auto stored = [](double index, int start, int count) {
    return (static_cast<std::size_t>(index) + start) % count;
  };
  return map.heights[stored(column, map.start_column, map.columns) * map.rows +
                     stored(row, map.start_row, map.rows)];
}

}  // namespace

bool is_valid(const ElevationMap& map) noexcept {
  return map.start_row >= 0 && map.start_row < map.rows && map.start_column >= 0 &&
         map.start_column < map.columns &&
         map.heights.size() == static_cast<std::size_t>(map.rows) * map.columns &&
         map.cell_size > 0 && std::isfinite(map.cell_size) && map.odometry_from_grid.valid();
}

void HeightMap::clear() noexcept {
  std::fill(cells_.begin(), cells_.end(), Cell{});
  centre_x_ = centre_y_ = 0;
}

void HeightMap::roll_to(const Position& place) noexcept {
  const auto roll = [&](double coordinate, double& centre) {
    const double before = std::exchange(centre, rint(coordinate / window_.cell_size));
    return static_cast<int>(std::clamp<double>(centre - before, -Window::side, Window::side));
  };
  const int shift_x = roll(place.x, centre_x_);
  const int shift_y = roll(place.y, centre_y_);
  if (shift_x == 0 && shift_y == 0) return;

  const auto first = [](int shift) { return -Window::extent + std::max(-shift, 0); };
  const auto last = [](int shift) { return Window::extent - std::max(shift, 0); };
  std::fill(spare_.begin(), spare_.end(), Cell{});
  for (int y = first(shift_y); y <= last(shift_y); ++y) {
    for (int x = first(shift_x); x <= last(shift_x); ++x) {
      spare_[Window::index(x, y)] = cells_[Window::index(x + shift_x, y + shift_y)];
    }
  }
  cells_.swap(spare_);
}

int HeightMap::assign(const ElevationMap& source, const Transform& window_from_grid,
                      float body_height) noexcept {
  const Transform grid_from_window = window_from_grid.inverse();
  const Position up_in_grid = grid_from_window.rotation * z_axis;
  int known = 0;
  for (int y = -Window::extent; y <= Window::extent; ++y) {
    for (int x = -Window::extent; x <= Window::extent; ++x) {
      const int cell = Window::index(x, y);
      const Position start = grid_from_window * window_.point(cell, body_height).as<double>();
      // In a tilted grid, which cell lies straight below depends on its height: so look twice.
      double rise = 0;
      for (int look = 0; look < 2; ++look) {
        rise = (height_in(source, start + up_in_grid * rise) - start.z) / up_in_grid.z;
      }
      const float height = abs(rise) < max_relief ? body_height + rise : unknown_height;
      cells_[cell] = {height, height, height};
      known += std::isnan(height) ? 0 : 1;
    }
  }
  return known;
}

float HeightMap::height_at(float x, float y) const noexcept {
  const float cell_x = rint(x / window_.cell_size);
  const float cell_y = rint(y / window_.cell_size);
  if (!(abs(cell_x) <= Window::extent && abs(cell_y) <= Window::extent)) return unknown_height;
  return cells_[Window::index(static_cast<int>(cell_x), static_cast<int>(cell_y))].height;
}

}  // namespace grouser
