#include "io/log_comparison.hpp"

namespace grouser {
namespace {

/// Beyond this roll, pitch is not compared, and the reverse: the axes are coupled, rad.
constexpr double max_cross_tilt = 35 * degree;
/// An IMU may be mounted this far from level while its attitude output is zeroed, rad.
constexpr double max_attitude_offset = 15 * degree;
constexpr double max_gyro_bias = 0.1;  // rad/s
/// A full reversal at 2 m/s. It bounds the mean linear acceleration in a bin, m/s.
constexpr double max_speed_change = 4;
constexpr double noise_sigma_count = 5;

struct BinAngles {
  std::array<TiltAngles, 3> by_sensor;
  std::array<bool, 2> is_axis_decoupled;
  double noise_stddev;  ///< Of the accelerometer's angles, rad.

  BinAngles(const LogBin& bin, double bin_size) {
    const auto [x, y, z] =
        std::array<float, 3>{static_cast<float>(bin.accel[0]), static_cast<float>(bin.accel[1]),
                             static_cast<float>(bin.accel[2])};
    const TiltAngles gravity_angles = {std::atan2(x, std::sqrt(y * y + z * z)),
                                       std::atan2(y, std::sqrt(x * x + z * z))};
    by_sensor = {gravity_angles, bin.attitude, bin.gyro_integral};
    const TiltAngles& tilt = std::isnan(x) ? bin.attitude : gravity_angles;
    for (int axis = 0; axis < 2; ++axis)
      is_axis_decoupled[axis] =
          !(abs(wrap_angle(static_cast<float>(tilt[1 - axis]))) > max_cross_tilt);
    noise_stddev = std::sqrt(bin.accel_variance / bin_size);
  }

  [[nodiscard]] double get_angle(TiltSensor sensor, int axis) const {
    return by_sensor[static_cast<int>(sensor)][axis];
  }
};

void keep_worst(PairedValue& worst, const PairedValue& value) {
  if (value.get_error() > worst.get_error()) worst = value;
}

/// The apparent tilt that noise and linear acceleration can cause in a bin, rad.
double compute_accel_tolerance(double noise_stddev, Seconds bin_duration) {
  return noise_sigma_count * noise_stddev + max_speed_change / (gravity * bin_duration);
}

bool is_gravity_rotating(std::span<const LogBin> bins) {
  std::array<double, 3> sum = {};
  for (const LogBin& bin : bins) {
    for (int i = 0; i < 3 && !std::isnan(bin.accel[0]); ++i) sum[i] += bin.accel[i];
  }
  const double sum_length = std::hypot(sum[0], sum[1], sum[2]);
  // A rotation keeps the length constant, and shaking keeps the component along the mean constant.
  PairMoments moments;
  for (const LogBin& bin : bins) {
    const auto [x, y, z] = bin.accel;
    if (!std::isnan(x))
      moments.add(std::sqrt(x * x + y * y + z * z),
                  (x * sum[0] + y * sum[1] + z * sum[2]) / sum_length);
  }
  return moments.get_variance(0) < moments.get_variance(1) / 2;
}

struct BinStep {
  const LogBin& bin_before;
  const LogBin& bin;
  const BinAngles& angles_before;
  const BinAngles& angles;
};

void add_step(const BinStep& step, SensorPair pair, int axis, BinComparison& comparison) {
  const auto get_change = [&](TiltSensor sensor) {
    return step.angles.get_angle(sensor, axis) - step.angles_before.get_angle(sensor, axis);
  };
  const PairedValue change = {step.bin.time, get_change(pair.reference), get_change(pair.tested)};
  if (std::isnan(change.get_error())) return;
  const bool has_gyro = pair.tested == TiltSensor::gyro;
  const double coupling = step.bin.yaw_coupling[axis] - step.bin_before.yaw_coupling[axis];
  if (has_gyro && coupling > 0.3 * change.get_magnitude() + 0.5 * degree) return;

  const Seconds duration = step.bin.time - step.bin_before.time;
  comparison.changes.add(change.reference, change.tested);
  comparison.min_tested_change = std::min(comparison.min_tested_change, change.tested);
  comparison.max_tested_change = std::max(comparison.max_tested_change, change.tested);
  comparison.bin_duration = std::max(comparison.bin_duration, duration);
  keep_worst(comparison.worst_change, change);

  double tolerance = has_gyro ? max_gyro_bias * duration : 0;
  if (pair.reference == TiltSensor::accelerometer) {
    const double stddev = 1.5 * std::max(step.angles.noise_stddev, step.angles_before.noise_stddev);
    tolerance = std::max(tolerance, compute_accel_tolerance(stddev, duration));
    const auto get_square_change = [&](int i) {
      return step.bin.accel[i] * step.bin.accel[i] -
             step.bin_before.accel[i] * step.bin_before.accel[i];
    };
    comparison.square_changes.add(get_square_change(1 - axis) + get_square_change(2),
                                  get_square_change(axis));
  }
  if (duration >= 1 && change.get_magnitude() > min_unmatched_rotation + tolerance) {
    comparison.large_error_energy += change.get_error() * change.get_error();
    comparison.large_signal_energy +=
        change.reference * change.reference + change.tested * change.tested;
    if (change.get_error() > min_unmatched_rotation + tolerance)
      keep_worst(comparison.worst_large_change, change);
  }

  if (has_gyro) return;
  const PairedValue angle = {
      step.bin.time, step.angles.get_angle(pair.reference, axis),
      wrap_angle(static_cast<float>(step.angles.get_angle(pair.tested, axis)))};
  ++comparison.bin_count;
  if (angle.get_error() < std::max(max_attitude_offset, tolerance)) return;
  ++comparison.offset_bin_count;
  keep_worst(comparison.worst_offset, angle);
}

}  // namespace

Comparisons compare_bins(std::span<const LogBin> bins, double bin_size) {
  Comparisons comparisons;
  BinAngles angles_before(bins[0], bin_size);
  for (std::size_t i = 1; i < bins.size(); ++i) {
    const BinAngles angles(bins[i], bin_size);
    for (int axis = 0; axis < 2 && bins[i].segment == bins[i - 1].segment; ++axis) {
      if (!angles.is_axis_decoupled[axis] || !angles_before.is_axis_decoupled[axis]) continue;
      for (std::size_t pair = 0; pair < sensor_pairs.size(); ++pair) {
        add_step({bins[i - 1], bins[i], angles_before, angles}, sensor_pairs[pair], axis,
                 comparisons[pair][axis]);
      }
    }
    angles_before = angles;
  }
  const bool is_rotating = is_gravity_rotating(bins);
  for (AxisComparisons& axes : comparisons) {
    for (BinComparison& comparison : axes) comparison.is_gravity_rotating = is_rotating;
  }
  return comparisons;
}

}  // namespace grouser
