// A log's three measurements of pitch and roll, averaged over bins of consecutive samples.
#pragma once

#include "io/log_samples.hpp"

namespace grouser {

enum class TiltSensor { accelerometer, attitude, gyro };

/// Pitch, then roll, in rad.
using TiltAngles = std::array<double, 2>;

/// Means over the samples of a bin. They are NaN for a sensor that was silent in it.
struct LogBin {
  /// Bins of one segment follow each other with no gap in time, and the robot upright.
  int segment = 0;
  Seconds time = 0;
  std::array<double, 3> accel = {};  ///< In g.
  double accel_variance = 0;         ///< Of one sample's noise on one axis, in g².
  TiltAngles attitude = {};          ///< The pitch and roll columns, unwrapped.
  TiltAngles gyro_integral = {};
  /// The integral of a bound on what yaw adds to the change of each angle.
  TiltAngles yaw_coupling = {};
};

inline constexpr int finest_bin_size = 4;

/// Bins of `finest_bin_size` IMU samples. Counting samples keeps them useful with a wrong clock.
std::vector<LogBin> make_log_bins(const Log& log);

/// Doubles the size of the bins, and drops those without a partner in their segment.
void merge_bin_pairs(std::vector<LogBin>& bins);

}  // namespace grouser
