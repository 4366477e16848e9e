// From a noisy profile with gaps to the ground that the look-ahead tests.
#pragma once

#include "model/passable.hpp"
#include "reflex/hazard_map.hpp"

namespace grouser {

/// Averages successive profiles as far as their noise requires, fills unknown cells with cautious
/// heights, and finds ground that is beyond the robot. Unlike a policy's `TerrainFilter`, it never
/// interpolates its own estimate, which would turn a cliff into a passable slope. Real-time safe.
class GroundEstimator {
 public:
  GroundEstimator(const Robot& robot, const Grid& grid);

  void reset() noexcept;

  /// `measured` is `profile` on the grid, with NaN where unknown. `support_height` is that of the
  /// floor under a level robot, or NaN. The result points into this object.
  ProfileSummary update(const Profile& profile, const Heights& measured,
                        const DeadReckoning& odometry, float support_height) noexcept;

  /// NaN where unknown.
  [[nodiscard]] const Heights& get_filtered() const { return filtered_; }
  /// With a cautious height for each unknown cell.
  [[nodiscard]] const Heights& get_filled() const { return filled_; }

 private:
  struct Cell {
    float mean = NAN;
    float sample_count = 0;
  };

  /// An edge that successive profiles have shown towards one end.
  struct EdgeTrack {
    int sighting_count = 0;
    bool is_drop = false;
    float approach_distance = 0;  ///< m driven towards it meanwhile.
  };

  void shift_cells(const DeadReckoning& odometry) noexcept;
  [[nodiscard]] std::optional<HazardSighting> find_hazard(const Profile& profile,
                                                          End end) const noexcept;
  [[nodiscard]] bool is_confirmed_drop(float rim, float extent, End end, float blur) const noexcept;
  void filter_heights(const Heights& measured) noexcept;
  void fill_cautiously(float support_height) noexcept;
  [[nodiscard]] std::optional<Obstacle> find_obstacle(const Heights& heights, End end,
                                                      float blur) const noexcept;

  Grid grid_;
  Abilities abilities_;  ///< With the margins by which an obstacle must exceed the passable rule.
  std::array<Cell, Grid::max_count> cells_;
  PlaneVector anchor_ = 0;  ///< The chassis centre for which `cells_` lie on the grid.
  double anchor_heading_ = 0;
  PlaneVector last_position_ = 0;
  Pair<EdgeTrack> edge_tracks_;
  float noise_ = 0;  ///< The standard deviation of a measured height, m.
  int noise_sample_count_ = 0;
  Heights filtered_ = {};
  Heights filled_ = {};
};

}  // namespace grouser
