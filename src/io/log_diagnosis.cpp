#include "io/log_diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/settings.hpp"
#include "base/vec2.hpp"

namespace grouser {
namespace {

bool is_near_ratio(double value, double expected, double tolerance) {
  return value < expected * tolerance && value > expected / tolerance;
}

/// The column of `sensor` that responds to pitch (`axis` 0) or roll (1).
int find_tilt_column(const LogTable& table, TiltSensor sensor, int axis) {
  if (sensor == TiltSensor::attitude) return LogColumn::pitch + axis;
  const bool is_gyro = sensor == TiltSensor::gyro;
  const Vector3& direction = table.mapping.axes[is_gyro ? 1 - axis : axis];
  const auto index =
      std::ranges::find_if(direction, [](float x) { return x != 0; }) - direction.begin();
  return (is_gyro ? LogColumn::gyro : LogColumn::accel) + static_cast<int>(index);
}

std::string format_sensor_name(const LogTable& table, TiltSensor sensor, int axis) {
  if (sensor == TiltSensor::accelerometer) return "the accelerometer";
  const int column = find_tilt_column(table, sensor, axis);
  if (table.headers[column].empty()) return LogColumn::names[column];
  return fmt::format("column \"{}\"", table.headers[column]);
}

std::string format_sign_flip(const LogTable& table, int column) {
  const std::string& header = table.headers[column];
  return fmt::format(R"(columns.{} = "{}{}")", LogColumn::names[column],
                     table.mapping.columns[column].is_negated ? "" : "-",
                     header.empty() ? LogColumn::names[column] : header);
}

/// The other unit of an angle or a rate, if it explains that `column` is `gain` times too small.
std::optional<std::string> format_unit_change(const LogTable& table, int column, double gain) {
  const bool is_in_degrees = std::abs(table.counts_per_si_unit[column]) > 1;
  if (!is_near_ratio(std::abs(gain), is_in_degrees ? 1 / degree : degree, 1.4)) return std::nullopt;
  const char* unit = is_in_degrees ? "rad" : "deg";
  return column < LogColumn::gyro ? fmt::format(R"(units.angle = "{}")", unit)
                                  : fmt::format(R"(units.gyro = "{}/s")", unit);
}

std::string format_tick_rate(const LogTable& table, double clock_error) {
  const double rate = std::abs(table.counts_per_si_unit[LogColumn::time]) / clock_error;
  const double power_of_ten = std::pow(10, std::round(std::log10(rate)));
  const double rounded = is_near_ratio(rate, power_of_ten, 1.1)
                             ? power_of_ten
                             : parse_number(fmt::format("{:.2g}", rate)).value_or(rate);
  return fmt::format(R"(units.time = "{} Hz")", rounded);
}

/// Each alternative correction of a wrong gain.
std::vector<std::string> list_gain_corrections(const TiltMismatch& mismatch,
                                               const LogTable& table) {
  const double magnitude = std::abs(mismatch.gain);
  const int tested = find_tilt_column(table, mismatch.tested, mismatch.axis);
  const int attitude = LogColumn::pitch + mismatch.axis;
  const bool is_reference_suspect = mismatch.reference == TiltSensor::attitude;
  std::vector<std::string> corrections;
  if (mismatch.gain < 0) {
    // Flipping the wrong one makes a consistent mirror image, so the user must choose.
    const int reference = find_tilt_column(table, mismatch.reference, mismatch.axis);
    return {fmt::format("{} if {} is right", format_sign_flip(table, tested),
                        format_sensor_name(table, mismatch.reference, mismatch.axis)),
            fmt::format("else {}{}", format_sign_flip(table, reference),
                        is_reference_suspect ? "" : " or mounting.forward")};
  }
  if (const auto change = format_unit_change(table, attitude, 1 / magnitude);
      change && is_reference_suspect)
    corrections.push_back(*change);
  if (const auto change = format_unit_change(table, tested, magnitude))
    corrections.push_back(*change);
  if (mismatch.tested == TiltSensor::gyro && corrections.empty() && !table.timestamp_period)
    corrections.push_back(format_tick_rate(table, magnitude) + " if the gyro's scale is right");
  return corrections;
}

std::vector<std::string> list_corrections(const TiltMismatch& mismatch, const LogTable& table) {
  const bool has_gyro = mismatch.tested == TiltSensor::gyro;
  std::vector<std::string> corrections;
  if (mismatch.kind == TiltMismatch::Kind::gain) {
    corrections = list_gain_corrections(mismatch, table);
    if (!corrections.empty()) return corrections;
  }
  if (has_gyro) {
    corrections = {"units.gyro", "units.time", "the order and signs of columns.gyro_x to gyro_z"};
    if (mismatch.reference == TiltSensor::attitude) corrections.emplace_back("units.angle");
  } else {
    corrections = {"units.angle", format_sign_flip(table, LogColumn::pitch + mismatch.axis),
                   "mounting.forward"};
  }
  corrections.push_back(has_gyro ? R"(those three to "none" to ignore the gyro)"
                                 : fmt::format(R"(columns.{} = "none" to ignore it)",
                                               LogColumn::names[LogColumn::pitch + mismatch.axis]));
  return corrections;
}

std::string describe_mismatch(const TiltMismatch& mismatch, const LogTable& table,
                              Seconds start_time) {
  const std::string tested = format_sensor_name(table, mismatch.tested, mismatch.axis);
  const std::string reference = format_sensor_name(table, mismatch.reference, mismatch.axis);
  return fmt::format(
      "{0} contradicts {1}: at {2:.3g} s, {3} {4} {5:.3g} degrees by {0}, and {6:.3g} by {1}. In "
      "the "
      "mapping, set {7}",
      tested, reference, mismatch.time - start_time, mismatch.axis == 0 ? "pitch" : "roll",
      mismatch.kind == TiltMismatch::Kind::offset ? "is" : "changes by",
      mismatch.tested_value / degree, mismatch.reference_value / degree,
      fmt::join(list_corrections(mismatch, table), ", or "));
}

}  // namespace

std::string describe_mismatches(std::span<const TiltMismatch> mismatches, const LogTable& table,
                                Seconds start_time) {
  std::vector<std::string> descriptions;
  for (const TiltMismatch& mismatch : mismatches)
    descriptions.push_back(describe_mismatch(mismatch, table, start_time));
  return fmt::to_string(fmt::join(descriptions, ". Also, "));
}

std::string format_clock_advice(const LogTable& table, std::optional<double> clock_error) {
  if (table.timestamp_period) return "The log needs a higher sample rate, or finer timestamps";
  if (clock_error) {
    return fmt::format("In the mapping, set the tick rate of t; the gyro suggests {}",
                       format_tick_rate(table, *clock_error));
  }
  return R"(In the mapping, set units.time to the tick length of t, such as "ms" or "0.1 ms", or )"
         R"(to the rate of a counter, such as "50 Hz")";
}

}  // namespace grouser
