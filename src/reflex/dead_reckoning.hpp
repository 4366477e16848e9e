// The robot's pose in a horizontal plane, integrated from its commands and its gyro.
#pragma once

#include <complex>
#include <optional>

#include "base/vec2.hpp"

namespace grouser {

/// A position or a direction in the horizontal plane, m. Multiplication rotates.
using PlaneVector = std::complex<double>;

inline float compute_length(PlaneVector vector) { return std::sqrt(std::norm(vector)); }

/// Counter-clockwise from `axis` to `vector`.
inline float compute_angle(PlaneVector vector, PlaneVector axis) {
  const PlaneVector relative = vector * std::conj(axis);
  return std::atan2(static_cast<float>(relative.imag()), static_cast<float>(relative.real()));
}

/// Of `point` from `origin`. The real part is along `direction`, and the imaginary part to its
/// left.
inline PlaneVector compute_offset(PlaneVector point, PlaneVector origin, PlaneVector direction) {
  return (point - origin) * std::conj(direction);
}

/// Sums from which the error between any two poses of a drive follows.
struct OdometryTotals {
  double distance = 0;        ///< m, without sign.
  double open_loop_turn = 0;  ///< rad, with sign; the part of the heading that no gyro measured.
  double heading_drift = 0;   ///< rad; a bound on the errors that do not cancel.
};

/// Bounds on the error of the motion between two poses.
struct PoseError {
  float position = 0;  ///< m
  float heading = 0;   ///< rad
};

class DeadReckoning {
 public:
  /// `advance` is the horizontal distance commanded, m, and `commanded_turn` the rotation, rad.
  /// `measured_turn` replaces the latter where a gyro gives it.
  void integrate(float advance, float commanded_turn, std::optional<float> measured_turn) noexcept {
    const double turn = measured_turn.value_or(commanded_turn);
    const PlaneVector before = direction_;
    if (turn != 0) direction_ = std::polar(1.0, heading_ += turn);
    position_ += (before + direction_) * (advance / 2.0);
    totals_.distance += abs(advance);
    if (!measured_turn) totals_.open_loop_turn += turn;
    totals_.heading_drift += drift_per_radian * std::abs(turn) + drift_per_metre * abs(advance);
  }

  [[nodiscard]] PlaneVector get_position() const { return position_; }
  /// Of unit length.
  [[nodiscard]] PlaneVector get_direction() const { return direction_; }
  /// rad, counter-clockwise and not wrapped.
  [[nodiscard]] double get_heading() const { return heading_; }
  [[nodiscard]] const OdometryTotals& get_totals() const { return totals_; }

  [[nodiscard]] PoseError compute_error_since(const OdometryTotals& earlier) const {
    return {static_cast<float>(slip_ratio * (totals_.distance - earlier.distance)),
            static_cast<float>(steering_error *
                                   std::abs(totals_.open_loop_turn - earlier.open_loop_turn) +
                               totals_.heading_drift - earlier.heading_drift)};
  }

 private:
  /// Covers a slip of 20% on the way out and none on the way back.
  static constexpr double slip_ratio = 0.1;
  /// Skid steering misses the commanded rotation by up to this fraction, which a turn back undoes.
  static constexpr double steering_error = 0.3;
  static constexpr double drift_per_radian = 0.02;
  static constexpr double drift_per_metre = 0.01;  // rad/m

  PlaneVector position_ = 0;
  PlaneVector direction_ = 1;
  double heading_ = 0;
  OdometryTotals totals_;
};

}  // namespace grouser
