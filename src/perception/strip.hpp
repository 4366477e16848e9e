// From the map to the side profile.
#pragma once

#include "control/situation.hpp"
#include "perception/height_map.hpp"

namespace grouser {

/// The ground that the tracks would pass over, a sample for each cell's length.
class Strip {
 public:
  Strip(const Robot& robot, const Window& window);

  /// The profile's heights last until the next call.
  [[nodiscard]] Profile cut(const HeightMap& map, const Transform& window_from_body) noexcept;

 private:
  /// Samples on either side of the chassis centre. The strip's corners stay within the window.
  static constexpr int half_count = Window::extent - 4;

  [[nodiscard]] float track_height(const HeightMap& map, const Vec3<float>& middle,
                                   const Vec3<float>& outwards) const noexcept;

  Window window_;
  float ride_height_;
  int lanes_;  ///< On either side, a cell apart.
  std::array<float, 2 * half_count + 1> heights_ = {};
};

}  // namespace grouser
