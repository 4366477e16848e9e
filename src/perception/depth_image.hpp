// How far one scan saw in each direction: the evidence that something remembered has gone.
#pragma once

#include <limits>
#include <vector>

#include "perception/transform.hpp"

namespace grouser {

enum class Sight {
  unseen,   ///< No ray came back from there.
  blocked,  ///< A ray ended at the place, or before it.
  clear,    ///< The rays around it went on past.
};

/// Rays are vectors from the sensor, in level axes.
class DepthImage {
 public:
  static constexpr int sectors = 128;  // 2 to 4 degrees each.
  static constexpr int rows = 128;     // 1 to 2 degrees each.
  /// Takes the rays that are none.
  static constexpr int spare_pixel = sectors * rows;

  /// A whole number, for a ray that is finite. Ratios stand in for angles, as only order matters.
  template <class Lane>
  GROUSER_INLINE static Lane pixel_of(const Vec3<Lane>& ray) {
    constexpr float tiny = 1e-9;  // m; keeps a vertical ray from dividing by zero.
    const Lane sideways = ray.y / (abs(ray.x) + abs(ray.y) + tiny);
    const Lane quarters = select(ray.x < 0.F, 3.F - sideways, 1.F + sideways);
    const Lane rise = ray.z / (abs(ray.z) + sqrt(ray.x * ray.x + ray.y * ray.y) + tiny);
    return rint(quarters * ((sectors - 1) / 4.F)) * float{rows} +
           rint((rise + 1.F) * ((rows - 1) / 2.F));
  }

  void clear() noexcept { std::fill(squared_ranges_.begin(), squared_ranges_.end(), nothing); }
  void add(int pixel, float squared_range) noexcept {
    squared_ranges_[pixel] = min(squared_ranges_[pixel], squared_range);
  }

  /// Of the place at the end of `ray`. A ray has passed it once it is `slack` metres further.
  [[nodiscard]] Sight sight(const Vec3<float>& ray, float slack) const noexcept {
    const int pixel = static_cast<int>(pixel_of(ray));
    const int row = pixel % rows;
    // Rays that graze a surface from above pass it too, so one from below must agree.
    // Just above the horizon, where every lidar looks, rays that found only sky lie between.
    const int rise = row - rows / 2;
    const int sky = rise > 0 && rise <= always_covered ? rise : 0;
    const float below = first_return(pixel - 1, -1, std::min(row, max_ring_gap + sky));
    const float nearest =
        min(below, first_return(pixel, 1, std::min(rows - row, int{max_ring_gap})));
    const float passed = length(ray) + slack;
    if (nearest < passed * passed) return Sight::blocked;
    return below < nothing ? Sight::clear : Sight::unseen;
  }

 private:
  static constexpr float nothing = std::numeric_limits<float>::infinity();
  static constexpr int max_ring_gap = 6;     // Rows; spans the gap between a sparse lidar's rings.
  static constexpr int always_covered = 13;  // Rows above the horizon: 15 degrees.

  [[nodiscard]] float first_return(int pixel, int step, int count) const noexcept {
    for (int i = 0; i < count; ++i) {
      if (const float found = squared_ranges_[pixel + i * step]; found < nothing) return found;
    }
    return nothing;
  }

  std::vector<float> squared_ranges_ = std::vector<float>(spare_pixel + 1, nothing);
};

}  // namespace grouser
