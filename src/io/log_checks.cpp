#include "io/log_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/median.hpp"
#include "io/log_diagnosis.hpp"
#include "io/log_radians.hpp"

namespace grouser {
namespace {

constexpr Seconds min_sample_interval = 1e-4;
constexpr Seconds max_sample_interval = 0.25;

/// The median of each axis, which rejects vibration and impacts, over the first rows: those until
/// `is_end`, and ten samples at least.
std::optional<Vector3> compute_median_accel(const Log& log, auto is_end) {
  constexpr std::size_t min_sample_count = 10;
  std::array<std::vector<float>, 3> axes;
  for (const LogRow& row : log) {
    if (axes[0].size() >= min_sample_count && is_end(row)) break;
    for (int axis = 0; axis < 3 && row.imu.accel; ++axis)
      axes[axis].push_back((*row.imu.accel)[axis]);
  }
  if (axes[0].empty()) return std::nullopt;
  return Vector3{compute_median(axes[0]), compute_median(axes[1]), compute_median(axes[2])};
}

float compute_norm(const Vector3& vector) { return std::hypot(vector[0], vector[1], vector[2]); }

bool has_gravity_magnitude(const Vector3& accel) {
  return compute_norm(accel) >= gravity / 2 && compute_norm(accel) <= 1.6F * gravity;
}

bool is_upright_gravity(const Vector3& accel) {
  return has_gravity_magnitude(accel) && accel[2] >= compute_norm(accel) / 2;
}

void check_gravity(const Log& log, const LogTable& table) {
  const std::optional<Vector3> accel = estimate_initial_gravity(log);
  if (!accel || is_upright_gravity(*accel)) return;
  const auto is_upright_for = [&](Seconds duration) {
    return is_upright_gravity(*compute_median_accel(
        log, [&](const LogRow& row) { return row.t - log.front().t > duration; }));
  };
  // A log that starts in motion may need more samples to average out its vibration.
  if (is_upright_for(1)) return;
  if (!has_gravity_magnitude(*accel)) {
    throw InputError(
        "{}: gravity at the start reads {:.2f} m/s2, not 9.81. Check units.accel in the mapping "
        "(g or m/s2), and that the sensor leaves gravity in",
        table.source, compute_norm(*accel));
  }
  // A robot with a raised arm may start on its nose, at up to 80°. A wrong axis reads 90° or more.
  const bool is_leaning = (*accel)[2] > 0.15F * compute_norm(*accel);
  if (is_leaning && table.is_record) return;
  if ((is_leaning || table.is_record) && is_upright_for(INFINITY)) return;
  throw InputError(
      "{}: gravity at the start reads ({:.1f}), but an upright robot reads (0, 0, 9.8). Set "
      "mounting.up and mounting.forward in the mapping, and start the log upright",
      table.source, fmt::join(*accel, ", "));
}

/// An SI unit is assumed only while 99% of the values are plausible in it.
void check_magnitudes(const LogTable& table) {
  const auto check = [&](int first, int count, double max_magnitude, std::string_view advice) {
    for (int column = first; column < first + count; ++column) {
      if (table.is_unit_stated[column]) continue;
      const std::vector<double>& values = table.columns[column];
      const auto is_too_large = [&](double value) { return std::abs(value) > max_magnitude; };
      const auto sample_count =
          std::ranges::count_if(values, [](double x) { return !std::isnan(x); });
      if (100 * std::ranges::count_if(values, is_too_large) <= sample_count) continue;
      const auto row = std::ranges::find_if(values, is_too_large) - values.begin();
      throw InputError("{}:{}: {} is {}, which {} in the mapping", table.source, table.lines[row],
                       LogColumn::names[column], values[row], advice);
    }
  };
  constexpr std::string_view angle_advice = "looks like degrees. Set units.angle to deg or rad";
  check(LogColumn::pitch, 2, 2 * pi + degree, angle_advice);
  check(LogColumn::flippers, flipper_count, 4 * pi, angle_advice);
  check(LogColumn::gyro, 3, 10, "looks like degrees. Set units.gyro to deg/s or rad/s");
  check(LogColumn::speed, 1, 5, "is too fast for m/s. Set units.speed_m_s");
}

/// The factor by which the gyro says that the intervals of `log` are too short, if it says.
std::optional<double> estimate_clock_error(Log log, Seconds sample_interval) {
  // The comparison needs plausible intervals to tell a gap from a step.
  const double scale = 0.01 / sample_interval;
  const Seconds start = log.front().t;
  for (LogRow& row : log) row.t = (row.t - start) * scale;
  for (const double trial_factor : {1, 4}) {
    for (LogRow& row : log) row.t *= trial_factor;
    for (const TiltMismatch& mismatch : find_tilt_mismatches(log)) {
      if (mismatch.tested == TiltSensor::gyro && mismatch.gain > 0)
        return mismatch.gain * scale * trial_factor;
    }
  }
  return std::nullopt;
}

void check_sampling(const Log& log, const LogTable& table, std::vector<std::string>& notes) {
  std::vector<float> intervals;
  std::optional<Seconds> previous_time;
  const ImuSampleFilter is_sample(log);
  for (const LogRow& row : log) {
    // An attitude may come more often than the accelerometer, but must not count a sample twice.
    if (!is_sample(row) && (!row.imu.pitch || row.t == previous_time)) continue;
    if (previous_time) intervals.push_back(static_cast<float>(row.t - *previous_time));
    previous_time = row.t;
  }
  if (!previous_time) {
    throw InputError(
        "{}: no IMU samples; expected accel_x, accel_y and accel_z, or pitch. Name other columns "
        "in a mapping",
        table.source);
  }
  if (intervals.empty()) return;
  const bool is_too_short =
      intervals.size() >= 100 && log.back().t - log.front().t < 0.5 && !table.is_record;
  const float interval = compute_median(std::move(intervals));
  const bool is_in_range =
      interval <= max_sample_interval && interval >= 0.99 * min_sample_interval;
  if (interval < 0.002 && !table.has_column(LogColumn::gyro)) {
    notes.push_back(
        fmt::format("IMU samples are {:.3g} s apart, and no gyro confirms units.time", interval));
  }
  if (is_in_range && !is_too_short) return;
  const bool can_estimate = table.has_column(LogColumn::gyro) && std::isnormal(interval);
  throw InputError(
      "{}: IMU samples are {:.3g} s apart{}. {}", table.source, interval,
      is_in_range ? ", so the whole log lasts less than 0.5 s"
                  : fmt::format("; expected {} to {}", min_sample_interval, max_sample_interval),
      format_clock_advice(table,
                          can_estimate ? estimate_clock_error(log, interval) : std::nullopt));
}

}  // namespace

std::optional<Vector3> estimate_initial_gravity(const Log& log) {
  return compute_median_accel(log, [&](const LogRow& row) {
    return row.speed.value_or(0) != 0 || row.t - log.front().t > 1;
  });
}

void check_log(const Log& log, const LogTable& table, std::vector<std::string>& notes) {
  if (!table.is_record) check_magnitudes(table);
  check_sampling(log, table, notes);
  check_gravity(log, table);
  const std::vector<TiltMismatch> mismatches = find_tilt_mismatches(log);
  if (!mismatches.empty()) {
    const std::string description = describe_mismatches(mismatches, table, log.front().t);
    if (!table.is_record) throw InputError("{}: {}", table.source, description);
    notes.push_back(description);
  }
  if (table.is_record || estimate_initial_gravity(log)) return;
  check_assumed_radians(log, table, LogColumn::pitch, notes);
  check_assumed_radians(log, table, LogColumn::roll, notes);
}

}  // namespace grouser
