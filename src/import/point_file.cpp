#include "import/point_file.hpp"

#include <cmath>

namespace grouser {

void PointFile::add(const std::array<double, 3>& point) {
  constexpr double near_zero = 1000;  // Floats resolve 0.0001 of a unit there.
  if (!has_origin && std::isfinite(static_cast<float>(point[0] + point[1] + point[2]))) {
    has_origin = true;
    if (std::hypot(point[0], point[1], point[2]) > near_zero) origin = point;
  }
  mesh.vertices.push_back({static_cast<float>(point[0] - origin[0]),
                           static_cast<float>(point[1] - origin[1]),
                           static_cast<float>(point[2] - origin[2])});
}

void PointFile::add_return(const std::array<double, 3>& point) {
  constexpr double farthest = 1e12;  // Some drivers write the largest float for no return.
  const double size = std::abs(point[0]) + std::abs(point[1]) + std::abs(point[2]);
  if (size > 0 && size < farthest) add(point);
}

}  // namespace grouser
