#include "io/log_bins.hpp"

#include <utility>

#include "base/vec2.hpp"
#include "runtime/monitors.hpp"

namespace grouser {
namespace {

/// The apparent tilt from centripetal acceleration at 1 m/s and 1 rad/s, rad.
constexpr double centripetal_tilt = 0.1;

void add_weighted(LogBin& sum, const LogBin& term, double weight) {
  sum.time += weight * term.time;
  sum.accel_variance += weight * term.accel_variance;
  for (int i = 0; i < 3; ++i) sum.accel[i] += weight * term.accel[i];
  for (int i = 0; i < 2; ++i) {
    sum.attitude[i] += weight * term.attitude[i];
    sum.gyro_integral[i] += weight * term.gyro_integral[i];
    sum.yaw_coupling[i] += weight * term.yaw_coupling[i];
  }
}

/// Holds each sensor's last sample, since sensors may be in different rows at different rates.
class TiltTracker {
 public:
  void update(const LogRow& row) {
    const Seconds elapsed = std::min<Seconds>(row.t - state_.time, sensor_lifetime);
    state_.time = row.t;
    if (row.imu.accel) update_accel(*row.imu.accel);
    for (int axis = 0; axis < 2; ++axis) {
      const std::optional<float>& angle = axis == 0 ? row.imu.pitch : row.imu.roll;
      if (!angle) continue;
      state_.attitude[axis] += wrap_angle(static_cast<float>(*angle - state_.attitude[axis]));
      attitude_times_[axis] = row.t;
    }
    if (row.imu.gyro) {
      gyro_ = *row.imu.gyro;
      gyro_time_ = row.t;
    }
    if (!is_recent(gyro_time_)) return;
    state_.gyro_integral[0] -= gyro_[1] * elapsed;
    state_.gyro_integral[1] += gyro_[0] * elapsed;
    for (int axis = 0; axis < 2; ++axis) {
      state_.yaw_coupling[axis] +=
          std::abs(gyro_[2]) * elapsed * (get_tilt_sine(1 - axis) + centripetal_tilt);
    }
  }

  [[nodiscard]] LogBin get_sample() const {
    LogBin sample = state_;
    if (!is_recent(accel_time_)) sample.accel.fill(NAN);
    if (!is_recent(gyro_time_)) sample.gyro_integral.fill(NAN);
    for (int axis = 0; axis < 2; ++axis) {
      if (!is_recent(attitude_times_[axis])) sample.attitude[axis] = NAN;
    }
    return sample;
  }

  /// Near and beyond 90° of pitch, conventions for Euler angles disagree.
  [[nodiscard]] bool is_comparable() const {
    if (is_recent(accel_time_)) return smoothed_up_[2] > 0.2;
    return std::abs(std::abs(wrap_angle(static_cast<float>(state_.attitude[0]))) - pi / 2) >
           20 * degree;
  }

 private:
  void update_accel(const Vector3& accel) {
    const bool has_previous = is_recent(accel_time_);
    // Averages about a dozen samples, and fewer at a low rate, so that no tumble is missed.
    const double gain =
        has_previous ? std::max(0.15F, blend(static_cast<float>(state_.time - accel_time_), 0.12))
                     : 1;
    state_.accel_variance = 0;
    for (int i = 0; i < 3; ++i) {
      const double value = accel[i] / gravity;
      // The difference of two samples has twice the variance of one, and no slow signal.
      if (has_previous)
        state_.accel_variance += (value - state_.accel[i]) * (value - state_.accel[i]) / 6;
      state_.accel[i] = value;
      smoothed_up_[i] += gain * (value - smoothed_up_[i]);
    }
    accel_time_ = state_.time;
  }

  [[nodiscard]] bool is_recent(Seconds time) const { return state_.time - time <= run_gap; }

  /// About the magnitude of the sine of pitch or roll, and 0.5 if that is unknown.
  [[nodiscard]] double get_tilt_sine(int axis) const {
    if (is_recent(accel_time_)) return std::abs(smoothed_up_[axis]);
    return is_recent(attitude_times_[axis]) ? std::min(1.0, std::abs(state_.attitude[axis])) : 0.5;
  }

  LogBin state_ = {.time = -INFINITY};
  std::array<double, 3> smoothed_up_ = {};
  Vector3 gyro_ = {};
  Seconds accel_time_ = -INFINITY;
  Seconds gyro_time_ = -INFINITY;
  std::array<Seconds, 2> attitude_times_ = {-INFINITY, -INFINITY};
};

}  // namespace

std::vector<LogBin> make_log_bins(const Log& log) {
  const ImuSampleFilter has_imu_sample(log);
  std::vector<LogBin> bins;
  bins.reserve(log.size() / finest_bin_size);
  TiltTracker tracker;
  LogBin bin;
  int sample_count = 0;
  Seconds previous_time = -INFINITY;
  for (const LogRow& row : log) {
    tracker.update(row);
    if (!has_imu_sample(row)) continue;
    const bool is_comparable = tracker.is_comparable();
    if (row.t - std::exchange(previous_time, row.t) > sensor_lifetime || !is_comparable) {
      bin = {.segment = bin.segment + 1};
      sample_count = 0;
    }
    if (!is_comparable) continue;
    add_weighted(bin, tracker.get_sample(), 1.0 / finest_bin_size);
    if (++sample_count < finest_bin_size) continue;
    bins.push_back(std::exchange(bin, {.segment = bin.segment}));
    sample_count = 0;
  }
  return bins;
}

void merge_bin_pairs(std::vector<LogBin>& bins) {
  std::size_t merged_count = 0;
  for (std::size_t i = 0; i + 1 < bins.size(); ++i) {
    if (bins[i].segment != bins[i + 1].segment) continue;
    LogBin merged = {.segment = bins[i].segment};
    add_weighted(merged, bins[i], 0.5);
    add_weighted(merged, bins[++i], 0.5);
    bins[merged_count++] = merged;
  }
  bins.resize(merged_count);
}

}  // namespace grouser
