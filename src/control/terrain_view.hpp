// From whatever profile arrives to the heights that a controller works with.
#pragma once

#include <algorithm>
#include <string_view>

#include "control/situation.hpp"

namespace grouser {

/// m; a sample beyond it is a sensor's way to say unknown.
inline constexpr float max_terrain_height = 100;

/// What makes the profile unusable, or empty. A NaN is an unknown value, and no error.
inline std::string_view check_profile(const Profile& profile) {
  return profile.dx <= 0 ? "terrain.dx is zero or negative; expected the spacing in metres of "
                           "samples that run from behind the robot to ahead of it"
                         : "";
}

inline bool has_known_height(const Grid& grid, const Heights& heights) {
  return std::ranges::any_of(std::span(heights).first(grid.count),
                             [](float height) { return !std::isnan(height); });
}

/// The mean of the profile over each cell. A cell is NaN unless at least half of it is known.
void resample(const Profile& profile, const Grid& grid, Heights& heights) noexcept;

/// How fast unseen ground is taken to fall away, as drop over distance.
struct Slopes {
  float between = 0.5;  ///< Between two known cells.
  float beyond = 0.5;   ///< Past the last known one.
};

/// Gives every unknown cell a cautious height: below the lower of the known cells on either side,
/// and the further below, the further it is from them. Ground is unseen mostly because it falls
/// away. With no cell known, all get `fallback`.
void fill_unknown(const Grid& grid, float fallback, Heights& heights, Slopes slopes = {}) noexcept;

/// Averages successive profiles as far as their noise calls for: a Kalman filter for each cell,
/// carried along with the robot. It measures the noise itself, and passes a clean profile through.
class TerrainFilter {
 public:
  /// `moved` is how far the robot is thought to have gone since the last call.
  void update(const Grid& grid, Point moved, Heights& heights) noexcept;

  /// The estimated deviation of a height as it arrives, m.
  [[nodiscard]] float noise() const { return noise_; }
  /// The share of the motion that the ground's features have lately failed to show: near 1 for a
  /// robot that is held up. Ground with no features gives 0.
  [[nodiscard]] float slip() const { return slip_; }

 private:
  /// Cells kept on each side of the grid, always unknown, so that a shift reads no further.
  static constexpr int border = 16;
  using Padded = std::array<float, 2 * border + std::tuple_size_v<Heights>>;

  void measure_slip(const Grid& grid, float moved, const Heights& expected,
                    const Heights& heights) noexcept;

  Padded mean_;
  Padded variance_;
  float noise_ = 0;
  float slip_ = 0;
  int updates_ = 0;
};

/// A situation as seen along the direction of travel. In reverse it is mirrored, so that a
/// controller always drives forwards: `front` is the end that leads.
struct View {
  bool reversed;
  float speed;  ///< Never negative.
  float pitch;
  Pair<float> angles;
  Pair<float> setpoints;
  Heights heights;  ///< With unknown cells filled in.
  Heights known;    ///< 1 or 0.

  /// Swaps a pair between the robot's ends and the view's, either way.
  template <class Value>
  [[nodiscard]] Pair<Value> turn(const Pair<Value>& pair) const {
    return reversed ? Pair<Value>{pair[rear], pair[front]} : pair;
  }
};

/// `filter` may be null. `floor` is the height to assume if nothing at all is known.
void look(const Situation& situation, const Grid& grid, float floor, TerrainFilter* filter,
          View& view) noexcept;

}  // namespace grouser
