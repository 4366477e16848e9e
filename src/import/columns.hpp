// Terrain sorted into the cells of a strip, with every surface over each cell.
#pragma once

#include <span>

#include "import/terrain.hpp"

namespace grouser {

/// A place on the plan, from the terrain's origin. Its z is of no account.
using Place = Vec3<float>;

/// Square cells: `rows` of them along a line, and `lanes` across it, from right to left.
struct Corridor {
  Place start;
  Place along;  ///< Level, and of unit length.
  float cell;
  int rows;
  int lanes;

  /// In cells from the corridor's near right corner, with the height unchanged.
  [[nodiscard]] Vec3<float> locate(const Vec3<float>& point) const {
    const float x = (point.x - start.x) / cell;
    const float y = (point.y - start.y) / cell;
    return {x * along.x + y * along.y, y * along.x - x * along.y + 0.5F * lanes, point.z};
  }
  [[nodiscard]] Place middle_of(int row, int lane) const {
    const Place left = {-along.y, along.x, 0};
    return start + (along * (row + 0.5F) + left * (lane + 0.5F - 0.5F * lanes)) * cell;
  }
};

/// The heights that one triangle, point or pixel has within a cell.
struct Surface {
  float low;
  float high;
  bool underside;
};

class Columns {
 public:
  /// Takes time in proportion to the terrain's size and the cells that it covers. Throws InputError
  /// if those are too many.
  Columns(const Terrain& terrain, const Corridor& corridor);

  [[nodiscard]] bool empty() const { return surfaces_.empty(); }
  /// From the lowest up.
  [[nodiscard]] std::span<const Surface> at(int row, int lane) const {
    const int cell = row * lanes_ + lane;
    return {surfaces_.data() + starts_[cell], surfaces_.data() + starts_[cell + 1]};
  }

 private:
  int lanes_;
  std::vector<std::uint32_t> starts_;
  std::vector<Surface> surfaces_;
};

/// The side of the smallest cells, from `finest` up, that hold a few of a cloud's points each in
/// the part of it around `place`.
float cell_for_cloud(const Terrain& terrain, const Place& place, float finest);

}  // namespace grouser
