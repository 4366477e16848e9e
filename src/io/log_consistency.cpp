#include "io/log_consistency.hpp"

#include <algorithm>

#include "io/log_comparison.hpp"

namespace grouser {
namespace {

/// The least rotation between two bins from which a gain is trusted, rad.
constexpr double min_gain_rotation = 3 * degree;
constexpr double max_gyro_bias_drift = 0.02;  // rad/s
/// Rate limits, filters and the coupling of axes explain a gain up to this, or its inverse.
constexpr double gain_tolerance = 1.25;
/// In small rotations, the same can cause a gain up to this, or its inverse.
constexpr double max_incidental_gain = 4;

bool has_reliable_gain(const BinComparison& comparison, TiltSensor reference) {
  const PairMoments& changes = comparison.changes;
  if (changes.get_count() < 6 || !comparison.is_correlated()) return false;
  const double peak = std::max(comparison.max_tested_change - changes.get_mean(1),
                               changes.get_mean(1) - comparison.min_tested_change);
  // One impact correlates any two sensors.
  if (changes.get_count() * changes.get_variance(1) < 2.5 * peak * peak) return false;
  // An IMU above the axis of a rocking robot reads an amplified tilt, which is linear acceleration.
  const bool is_reference_rotation =
      reference != TiltSensor::accelerometer || comparison.is_accel_change_rotation();
  const double gain = comparison.get_gain();
  if (gain > 1 && !is_reference_rotation) return false;
  const double rotation = peak * (is_reference_rotation ? std::max(1.0, std::abs(gain)) : 1);
  const bool is_small_error = gain > 1 / max_incidental_gain && gain < max_incidental_gain;
  return rotation > (is_small_error ? min_unmatched_rotation : min_gain_rotation) +
                        max_gyro_bias_drift * comparison.bin_duration;
}

/// `levels` has a comparison for each bin size.
std::optional<TiltMismatch> find_mismatch(std::span<const BinComparison> levels, SensorPair pair,
                                          int axis) {
  const auto make_mismatch = [&](TiltMismatch::Kind kind, double gain, const PairedValue& value) {
    return TiltMismatch{kind, pair.reference, pair.tested,     axis,
                        gain, value.time,     value.reference, value.tested};
  };
  const BinComparison* best = nullptr;
  for (const BinComparison& level : levels) {
    if (has_reliable_gain(level, pair.reference) &&
        (best == nullptr || level.get_r_squared() > best->get_r_squared()))
      best = &level;
  }
  if (best != nullptr) {
    const double tolerance =
        gain_tolerance + 1.5 * std::sqrt(std::max(0.0, 1 / best->get_r_squared() - 1));
    const auto has_unit_gain = [&](const BinComparison& level) {
      // Bins as long as the period of a motion average it out, and leave only chance correlations.
      const bool has_signal = level.changes.get_variance(1) > best->changes.get_variance(1) / 16;
      return has_signal && level.is_correlated() && level.get_gain() < tolerance &&
             level.get_gain() > 1 / tolerance;
    };
    if (std::ranges::none_of(levels, has_unit_gain))
      return make_mismatch(TiltMismatch::Kind::gain, best->get_gain(), best->worst_change);
  }

  // Unrelated signals have as much error energy as signal energy.
  const auto has_large_error = [](const BinComparison& level) {
    return level.worst_large_change.get_error() > 0;
  };
  const auto has_matched_change = [](const BinComparison& level) {
    return level.large_error_energy < level.large_signal_energy / 2;
  };
  const auto changing = std::ranges::find_if(levels, has_large_error);
  if (best == nullptr && changing != levels.end() &&
      std::ranges::none_of(levels, has_matched_change))
    return make_mismatch(TiltMismatch::Kind::change, NAN, changing->worst_large_change);

  for (const BinComparison& level : levels) {
    if (level.offset_bin_count > 0.7 * level.bin_count && level.bin_count >= 3)
      return make_mismatch(TiltMismatch::Kind::offset, NAN, level.worst_offset);
  }
  return std::nullopt;
}

}  // namespace

std::vector<TiltMismatch> find_tilt_mismatches(const Log& log) {
  std::vector<Comparisons> levels;
  std::vector<LogBin> bins = make_log_bins(log);
  for (double bin_size = finest_bin_size; bins.size() >= 2; bin_size *= 2) {
    levels.push_back(compare_bins(bins, bin_size));
    merge_bin_pairs(bins);
  }
  std::vector<TiltMismatch> mismatches;
  for (std::size_t pair = 0; pair < sensor_pairs.size() && mismatches.empty(); ++pair) {
    for (int axis = 0; axis < 2; ++axis) {
      std::vector<BinComparison> axis_levels(levels.size());
      std::ranges::transform(levels, axis_levels.begin(),
                             [&](const Comparisons& level) { return level[pair][axis]; });
      if (const auto mismatch = find_mismatch(axis_levels, sensor_pairs[pair], axis))
        mismatches.push_back(*mismatch);
    }
  }
  return mismatches;
}

}  // namespace grouser
