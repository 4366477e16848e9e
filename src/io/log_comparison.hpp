// Statistics of how the sensors of a log agree, at one bin size.
#pragma once

#include <span>

#include "base/vec2.hpp"
#include "io/log_bins.hpp"

namespace grouser {

/// The least rotation that the other sensor must not miss, rad.
inline constexpr double min_unmatched_rotation = 10 * degree;

struct SensorPair {
  TiltSensor reference;
  TiltSensor tested;
};

inline constexpr auto sensor_pairs =
    std::to_array<SensorPair>({{TiltSensor::accelerometer, TiltSensor::attitude},
                               {TiltSensor::accelerometer, TiltSensor::gyro},
                               {TiltSensor::attitude, TiltSensor::gyro}});

/// What two sensors read at one time.
struct PairedValue {
  Seconds time = 0;
  double reference = 0;
  double tested = 0;

  [[nodiscard]] double get_error() const { return std::abs(reference - tested); }
  [[nodiscard]] double get_magnitude() const {
    return std::max(std::abs(reference), std::abs(tested));
  }
};

/// The means, variances and covariance of pairs of values.
class PairMoments {
 public:
  void add(double x, double y) {
    ++count_;
    sums_[0] += x;
    sums_[1] += y;
    square_sums_[0] += x * x;
    square_sums_[1] += y * y;
    product_sum_ += x * y;
  }
  [[nodiscard]] int get_count() const { return count_; }
  [[nodiscard]] double get_mean(int index) const { return sums_[index] / count_; }
  [[nodiscard]] double get_variance(int index) const {
    return square_sums_[index] / count_ - get_mean(index) * get_mean(index);
  }
  [[nodiscard]] double get_covariance() const {
    return product_sum_ / count_ - get_mean(0) * get_mean(1);
  }
  /// Of the least-squares line that predicts the first value from the second.
  [[nodiscard]] double get_slope() const { return get_covariance() / get_variance(1); }
  [[nodiscard]] double get_r_squared() const {
    return get_covariance() * get_slope() / get_variance(0);
  }

 private:
  int count_ = 0;
  std::array<double, 2> sums_ = {};
  std::array<double, 2> square_sums_ = {};
  double product_sum_ = 0;
};

/// The comparison of two sensors on one axis at one bin size.
struct BinComparison {
  PairMoments changes;  ///< The reference's, then the tested sensor's.
  double min_tested_change = INFINITY;
  double max_tested_change = -INFINITY;
  Seconds bin_duration = 0;
  PairedValue worst_change;
  /// The accelerometer's vector turns at a constant length, as it does not when the IMU is shaken.
  bool is_gravity_rotating = false;
  /// The changes of the squared acceleration off this axis, then on it. A rotation balances them.
  PairMoments square_changes;

  // Over the changes that neither noise, linear acceleration nor bias can explain.
  double large_error_energy = 0;
  double large_signal_energy = 0;
  PairedValue worst_large_change;

  int bin_count = 0;
  int offset_bin_count = 0;
  PairedValue worst_offset;

  [[nodiscard]] double get_gain() const { return changes.get_slope(); }
  [[nodiscard]] double get_r_squared() const { return changes.get_r_squared(); }
  [[nodiscard]] bool is_accel_change_rotation() const {
    return is_gravity_rotating && std::abs(square_changes.get_slope() + 1) < 0.3 &&
           square_changes.get_r_squared() > 0.5;
  }
  [[nodiscard]] bool is_correlated() const {
    constexpr double min_r_squared = 0.8;
    return changes.get_count() >= 3 &&
           std::min(changes.get_variance(0), changes.get_variance(1)) > 1e-12 &&
           get_r_squared() > min_r_squared;
  }
};

using AxisComparisons = std::array<BinComparison, 2>;
using Comparisons = std::array<AxisComparisons, sensor_pairs.size()>;

/// `bins` must not be empty, and have `bin_size` samples each. Indexed as `sensor_pairs`.
Comparisons compare_bins(std::span<const LogBin> bins, double bin_size);

}  // namespace grouser
