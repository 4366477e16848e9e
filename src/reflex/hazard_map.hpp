// The hazards that profiles have shown, as positions in a dead-reckoned plane.
#pragma once

#include "control/situation.hpp"
#include "reflex/clear_ground.hpp"

namespace grouser {

/// A sighting of a later kind replaces one of an earlier kind at the same position.
enum class HazardKind : std::uint8_t {
  predicted_fall,  ///< The simulator falls there, on ground that is passable by the rule.
  end_of_profile,  ///< The sender's samples end there.
  wall,            ///< A rise beyond the robot.
  possible_drop,   ///< Unknown ground, a gap whose far rim is out of range, or a first sighting.
  drop,            ///< A descent beyond the robot.
};

/// The first hazard in one direction along the heading.
struct HazardSighting {
  HazardKind kind;
  float distance;        ///< Horizontal, from the chassis centre to where it may begin, m.
  float resolution = 0;  ///< It has surely begun this much further on, m.
};

/// What one profile shows.
struct ProfileSummary {
  Pair<std::optional<HazardSighting>> sightings;
  Profile ground;        ///< NaN where unknown, and with the chassis centre in its middle.
  float sample_spacing;  ///< Of the sender's samples, m.
};

/// How far the robot may drive, and what ends that distance.
struct FreePath {
  float distance = INFINITY;  ///< m; zero or less at a stop.
  HazardKind kind = HazardKind::predicted_fall;

  void shorten(float max_distance, HazardKind cause) {
    if (max_distance < distance) *this = {max_distance, cause};
  }
};

/// Remembers hazards until they are seen to be absent, or are far behind. None expires with time.
///
/// While the last profile still lies along the heading, it is the authority, and an older drop
/// counts only if it is in the way whatever the dead-reckoning error. Otherwise every hazard counts
/// that may be in the way, and the robot stays within the `ClearSector` of every edge.
///
/// Real-time safe after construction.
class HazardMap {
 public:
  /// The chassis centre stops this fraction of the robot's reach before a drop or a fall.
  static constexpr float stop_margin_ratio = 0.35;

  explicit HazardMap(const Robot& robot);

  void reset() noexcept;

  void add_profile(const DeadReckoning& odometry, const ProfileSummary& profile) noexcept;
  /// Whether `add_profile` would forget an edge.
  [[nodiscard]] bool contradicts_edge(const DeadReckoning& odometry,
                                      const ProfileSummary& profile) const noexcept;
  /// Replaces the predicted falls towards `end`. `distance` is infinite if there is none.
  void set_predicted_fall(const DeadReckoning& odometry, End end, float distance) noexcept;

  /// Straight on towards `end`. `has_profile` is false once the last profile has timed out.
  [[nodiscard]] FreePath compute_free_path(const DeadReckoning& odometry, End end,
                                           bool has_profile) const noexcept;

 private:
  static constexpr std::size_t max_hazard_count = 96;
  static constexpr std::size_t max_segment_count = 64;

  struct Hazard {
    HazardKind kind;
    PlaneVector position;
    ClearSector sector;
    OdometryTotals seen_at;
    float oblique_margin = 0;  ///< m along its own profile that keep a track off a slanted edge.
    bool in_last_profile = true;
    bool bounds_robot = true;  ///< False while the robot is on ground that its sector rules out.
  };

  void insert_hazard(const DeadReckoning& odometry, End end, HazardSighting sighting) noexcept;
  void merge_last_sightings(const DeadReckoning& odometry) noexcept;
  void store_segment(const ClearSegment& segment) noexcept;
  [[nodiscard]] bool is_out_of_range(const Hazard& hazard,
                                     const DeadReckoning& odometry) const noexcept;
  [[nodiscard]] bool is_refuted(const Hazard& hazard, const DeadReckoning& odometry,
                                const ProfileSummary& profile) const noexcept;
  [[nodiscard]] float compute_oblique_margin(PlaneVector position,
                                             const DeadReckoning& odometry) const noexcept;
  [[nodiscard]] float compute_distance_to_point(const Hazard& hazard, PlaneVector offset,
                                                PoseError error, bool sighted) const noexcept;
  [[nodiscard]] float compute_distance_on_segments(PlaneVector position, PlaneVector travel,
                                                   float tolerance) const noexcept;

  float reach_;
  float stop_margin_;
  float half_width_;
  std::vector<Hazard> hazards_;
  std::vector<ClearSegment> segments_;  ///< The oldest first.
  ClearSegment last_segment_;
};

}  // namespace grouser
