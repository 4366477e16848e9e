// Lidar scans or an elevation map in, the side profile out. docs/perception.md has an example, and
// says how each hard case is handled.
#pragma once

#include "perception/footprint.hpp"
#include "perception/level_frame.hpp"
#include "perception/scan_fusion.hpp"
#include "perception/strip.hpp"

namespace grouser {

struct PerceptionSettings {
  /// m around the robot in which a return is its own: range noise, play, and a flipper's travel
  /// during a scan.
  float body_margin = 0.05;
  /// m above the hull that must be free for the robot to pass under something.
  float headroom = 0.05;
  /// s without news of the ground, after which there is no profile.
  float max_age = 1;
  /// Of one scan, counting only those in the map: twice a whole scan of a 128-beam lidar.
  int max_points = 1 << 18;
};

/// What became of a scan or an elevation map.
enum class Intake {
  taken,
  jump_bridged,  ///< Taken. Odometry jumped, and the map was carried over.
  restarted,     ///< Taken, into an empty map: it was the first, or the robot's place was lost.
  empty,         ///< It showed no ground near the robot, and is no news.
  rejected,      ///< A pose, an angle, the time or a grid's size is not valid. Nothing changed.
};

/// After construction every call is real-time safe: no allocation, lock, exception or I/O. Calls
/// must not overlap.
class Perception {
 public:
  /// Throws InputError for a setting that is out of range.
  explicit Perception(const Robot& robot, const PerceptionSettings& settings = {});

  /// `body` is the robot when the scan was made. Several lidars may take turns.
  Intake add_scan(const Scan& scan, const BodyState& body) noexcept;
  /// Replaces the whole map.
  Intake set_elevation_map(const ElevationMap& source, const BodyState& body) noexcept;

  /// The ground along the heading of `body`, about 2.4 times the robot's reach either way. Its
  /// heights last until the next call. Absent if the map is stale, or `body` has no place in it.
  [[nodiscard]] std::optional<Profile> profile(const BodyState& body) noexcept;

  /// The height of the ground above the chassis centre, at horizontal distances from it, as of the
  /// last intake. NaN is unknown.
  [[nodiscard]] float height_at(float ahead, float left) const noexcept;

  /// Back to how it was made.
  void reset() noexcept;

 private:
  Continuity move_to(const BodyState& body) noexcept;
  Intake conclude(Continuity continuity, int known_cells, double time) noexcept;

  Robot robot_;
  PerceptionSettings settings_;
  Window window_;
  LevelFrame frame_;
  HeightMap map_;
  ScanGrid scan_grid_;
  ScanFusion fusion_;
  Footprint footprint_;
  Strip strip_;
  Transform window_from_body_;  ///< At the last intake.
  std::optional<double> news_time_;
};

}  // namespace grouser
