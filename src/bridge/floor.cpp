#include "bridge/floor.hpp"

#include <vector>

#include "base/random.hpp"
#include "base/vec2.hpp"

namespace grouser::bridge {
namespace {

constexpr double thickness = 0.03;  // m either way; a lidar's noise, and a real floor's flatness.
constexpr double max_slope = 50 * degree;
constexpr double least_spread = 0.08;  // m
constexpr int tries = 3000;  // Finds a floor that has 15% of the points, all but once in 25,000.
constexpr std::size_t max_sample = 2000;
constexpr std::size_t min_points = 50;

bool is_on(const Floor& floor, const Position& point) {
  return abs(dot(floor.up, point) + floor.depth) < thickness;
}

/// Least squares of the height over the plane of `rough`, among the points on it. Absent if they
/// lie along a line, as where that plane merely cuts a wall.
std::optional<Floor> refine(const Floor& rough, std::vector<Position> points) {
  std::erase_if(points, [&](const Position& point) { return !is_on(rough, point); });
  Position mean = {};
  for (const Position& point : points) mean = mean + point * (1.0 / points.size());
  const Position across = cross(rough.up, x_axis) * (1 / length(cross(rough.up, x_axis)));
  const Position along = cross(across, rough.up);
  Position with_along = {};  // Sums of products with the distance along, across and up.
  Position with_across = {};
  for (const Position& point : points) {
    const Position local = {dot(point - mean, along), dot(point - mean, across),
                            dot(point - mean, rough.up)};
    with_along = with_along + local * local.x;
    with_across = with_across + local * local.y;
  }
  const Position normal = cross(with_along, with_across);
  const double least_variance = normal.z / (with_along.x + with_across.y) / points.size();
  if (!(least_variance > least_spread * least_spread)) return std::nullopt;
  const Position up =
      (along * normal.x + across * normal.y + rough.up * normal.z) * (1 / length(normal));
  return Floor{up, -dot(up, mean)};
}

}  // namespace

std::optional<Floor> find_floor(std::span<const Vec3<float>> points, const Position& sensor) {
  if (points.size() < min_points) return std::nullopt;
  Random random(1);
  std::vector<Position> sample(std::min(points.size(), max_sample));
  for (Position& point : sample) point = points[random.below(points.size())].as<double>() - sensor;
  const auto any = [&] { return sample[random.below(sample.size())]; };

  Floor best = {};
  std::size_t most = 0;
  for (int i = 0; i < tries; ++i) {
    const std::array<Position, 3> corners = {any(), any(), any()};
    const Position normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    const Position up = normal * (std::copysign(1.0, normal.z) / length(normal));
    const Floor candidate = {up, -dot(up, corners[0])};
    const bool plausible = up.z > std::cos(max_slope) && candidate.depth > thickness;
    if (!plausible) continue;
    const std::size_t count = std::ranges::count_if(
        sample, [&](const Position& point) { return is_on(candidate, point); });
    if (count <= most) continue;
    most = count;
    best = candidate;
  }
  if (most < std::max(min_points, sample.size() / 10)) return std::nullopt;
  const std::optional<Floor> better = refine(best, sample);
  return better ? refine(*better, sample) : std::nullopt;
}

}  // namespace grouser::bridge
