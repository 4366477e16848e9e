#include "reflex/clear_ground.hpp"

#include <utility>

namespace grouser {
namespace {

/// Half the width of the range of headings that lead away from an edge: the least, so that an
/// operator can find it, and the part that a heading error does not narrow.
constexpr float min_escape_angle = 5 * degree;
constexpr float reserved_escape_angle = 30 * degree;

}  // namespace

float ClearSegment::compute_free_distance(PlaneVector position, PlaneVector travel,
                                          float tolerance) const noexcept {
  const PlaneVector offset = compute_offset(position, origin, direction);
  const PlaneVector slope = travel * std::conj(direction);
  const End end = slope.real() > 0 ? front : rear;
  const float progress = outward(end) * offset.real();
  if (std::abs(offset.imag()) > tolerance || -progress > length[1 - end] + tolerance) return 0;
  const float to_side = tolerance - std::copysign(1.0, slope.imag()) * offset.imag();
  return min(length[end] - progress,
             to_side / max(static_cast<float>(std::abs(slope.imag())), 1e-6F));
}

bool ClearSector::include(const ClearSegment& segment) noexcept {
  const auto [low, high] = std::minmax({min_angle_, max_angle_,
                                        compute_angle(segment.get_end_point(front) - apex_, axis_),
                                        compute_angle(segment.get_end_point(rear) - apex_, axis_)});
  if (high - low > pi) return false;
  min_angle_ = low;
  max_angle_ = high;
  return true;
}

bool ClearSector::has_same_edge(const ClearSector& other) const noexcept {
  constexpr float min_width = 130 * degree;
  constexpr float max_deviation = 12 * degree;
  if (&other == this || get_width() < min_width) return false;
  const float angle = wrap_angle(compute_angle(other.apex_ - apex_, axis_) - get_bisector());
  return abs(abs(angle) - pi / 2) < max_deviation;
}

float ClearSector::compute_free_distance(PlaneVector position, PlaneVector travel, float clearance,
                                         float heading_error) const noexcept {
  const float course = compute_angle(travel, axis_);
  const float half_angle = get_width() / 2;
  const float escape_angle = std::max(
      {half_angle - heading_error, min_escape_angle, min(half_angle, reserved_escape_angle)});
  if (abs(wrap_angle(course - get_bisector())) <= escape_angle) return INFINITY;

  const float bearing = compute_angle(position - apex_, axis_);
  const float range = compute_length(position - apex_);
  float distance = INFINITY;
  for (const auto& [boundary, inward] : {std::pair{min_angle_, 1.F}, {max_angle_, -1.F}}) {
    // From further round than a right angle, a boundary is nearest at the apex.
    const float separation = clamp(inward * (bearing - boundary), 0.F, pi / 2);
    const float outward_normal = bearing - inward * (separation + pi / 2);
    const float deviation = abs(wrap_angle(course - outward_normal));
    const float closing_rate = std::cos(max(deviation - heading_error, 0.F));
    if (closing_rate > 0)
      distance = min(distance, (range * std::sin(separation) - clearance) / closing_rate);
  }
  return distance;
}

}  // namespace grouser
