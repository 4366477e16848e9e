#pragma once

#include <deque>
#include <optional>

#include "perception/transform.hpp"

namespace grouser::bridge {

/// The rotation about `rotation_vector` by its length.
inline Rotation make_rotation(const Position& rotation_vector) {
  const double angle = length(rotation_vector);
  return angle == 0 ? Rotation{} : Rotation::about(rotation_vector * (1 / angle), angle);
}

/// The last seconds of a moving pose, such as the odometry or a tf link, sorted by time.
class PoseHistory {
 public:
  static constexpr double span = 3;       // s
  static constexpr double nearby = 0.03;  // s; `at` accepts a sample this far from the time.
  static constexpr double max_gap = 0.5;  // s; `at` does not interpolate across a longer one.

  struct Pose {
    double time;
    Transform transform;
  };
  struct Estimate {
    Transform transform;
    /// Seconds to the sample that was used in place of an interpolation, or 0.
    double time_offset = 0;
    /// How far a point 1 m from the origin moves in `time_offset`, at the speed of that sample, m.
    double position_error = 0;
    /// Seconds between that sample and its neighbour. Infinite for a single sample.
    double sample_interval = INFINITY;
  };

  void add(const Pose& pose);

  [[nodiscard]] std::optional<Pose> newest() const {
    return poses_.empty() ? std::nullopt : std::optional(poses_.back());
  }
  [[nodiscard]] std::optional<Transform> at(double time) const;

  /// Interpolates between samples at most `max_interval` apart, as tf2 does, and otherwise returns
  /// the nearest sample. The history must not be empty.
  [[nodiscard]] Estimate estimate_pose(double time, double max_interval) const;

 private:
  std::deque<Pose> poses_;
};

}  // namespace grouser::bridge
