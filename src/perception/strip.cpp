#include "perception/strip.hpp"

#include "perception/level_frame.hpp"

namespace grouser {
namespace {

/// Cells left off each edge of the strip, so that a wall which the tracks brush stays out of it.
constexpr int edge_inset = 1;
constexpr int min_lanes = 2;  // `track_height` needs two.

}  // namespace

Strip::Strip(const Robot& robot, const Window& window)
    : window_(window),
      ride_height_(robot.ride_height()),
      lanes_(std::max(static_cast<int>(robot.hull.track_width / 2 / window.cell_size) - edge_inset,
                      min_lanes)) {}

/// A track rests on the highest ground under it. The second highest is taken, which one wrong cell
/// cannot raise.
float Strip::track_height(const HeightMap& map, const Vec3<float>& middle,
                          const Vec3<float>& outwards) const noexcept {
  float highest = -std::numeric_limits<float>::infinity();
  float second = highest;
  for (int lane = 0; lane < lanes_; ++lane) {
    const Vec3<float> place = middle + outwards * (lane + 0.5F);
    const float height = map.height_at(place.x, place.y);
    if (std::isnan(height)) continue;
    second = max(second, min(highest, height));
    highest = max(highest, height);
  }
  return std::isfinite(second) ? second : unknown_height;
}

Profile Strip::cut(const HeightMap& map, const Transform& window_from_body) noexcept {
  const Vec3<float> centre = window_from_body.translation.as<float>();
  const Vec3<float> forward = heading_of(window_from_body.rotation).as<float>() * window_.cell_size;
  const Vec3<float> leftward = {-forward.y, forward.x, 0};
  for (const int direction : {1, -1}) {
    float ground = centre.z - ride_height_;
    for (int sample = 0; std::abs(sample) <= half_count; sample += direction) {
      const Vec3<float> middle = centre + forward * static_cast<float>(sample);
      const float left = track_height(map, middle, leftward);
      const float right = track_height(map, middle, leftward * -1);
      // The chassis rides midway between its tracks, and is unknown if either is: the unseen side
      // may be a drop. A wall stops it, and a cliff tips it, whichever track meets them.
      const float higher = std::fmax(left, right);
      const bool cliff = abs(left - right) > window_.max_step;
      const float carried = cliff ? min(left, right) : (left + right) / 2;
      const float height = higher > ground + window_.max_step ? higher : carried;
      if (!cliff && !std::isnan(carried)) ground = carried;
      heights_[half_count + sample] = height - centre.z;
    }
  }
  return {-half_count * window_.cell_size, window_.cell_size, heights_};
}

}  // namespace grouser
