// What a simulated robot measures of the ground.
#pragma once

#include <optional>

#include "base/random.hpp"
#include "control/situation.hpp"
#include "model/course.hpp"

namespace grouser {

struct SensorErrors {
  float height_noise = 0;  ///< The deviation of each cell, anew in each profile.
  Point offset = {0, 0};   ///< Of the whole profile.
  float delay = 0;         ///< s
  float dropout = 0;       ///< The chance that a cell is missing from a profile.
  float pitch_bias = 0;
  Pair<float> angle_bias = {0, 0};
  bool blank_map = false;
  std::optional<Lidar> lidar;  ///< Without one, no ground is hidden.
};

/// Where the robot is.
struct Viewpoint {
  Point centre;
  Point velocity;
  float pitch;
  int cursor;  ///< A face of the course near it.
};

/// Stands in for a lidar and the map that it builds: ground is known once it has been in sight.
class TerrainSensor {
 public:
  /// Unless the map is `blank`, as at start-up, the ground that the robot came over is known.
  void start(const Grid& grid, float x, bool blank = false);

  /// The profile points into this object, and lasts until the next call.
  Profile sense(const Course& course, const Viewpoint& from, const SensorErrors& errors,
                Random& random);

 private:
  static constexpr int memory = 128;  ///< Cells; more than a grid spans.

  void hide_unseen(const Viewpoint& from, const Lidar& lidar);

  Grid grid_;
  Heights heights_;
  /// The map, as a ring over cells fixed to the course: each entry is the last cell seen there.
  std::array<int, memory> seen_;
};

}  // namespace grouser
