#include "io/log_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "base/error.hpp"
#include "io/log_bursts.hpp"
#include "io/log_checks.hpp"
#include "io/log_clock.hpp"

namespace grouser {
namespace {

constexpr double max_sample_magnitude = 1e6;

/// The value of a cell in SI units, if it has one.
std::optional<float> read_sample(const LogTable& table, int column, std::size_t row_index) {
  const std::vector<double>& values = table.columns[column];
  if (values.empty() || std::isnan(values[row_index])) return std::nullopt;
  if (std::abs(values[row_index]) <= max_sample_magnitude)
    return values[row_index] / table.counts_per_si_unit[column];
  if (table.is_record) return std::nullopt;
  throw InputError("{}:{}: {} is {}, which no sensor reads", table.source, table.lines[row_index],
                   LogColumn::names[column], values[row_index]);
}

Vector3 rotate_to_robot_frame(const Vector3& vector, const LogMapping& mapping) {
  Vector3 result = {};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) result[i] += mapping.axes[i][j] * vector[j];
  }
  return result;
}

std::optional<Vector3> read_vector(const LogTable& table, int first_column, std::size_t row_index) {
  const std::optional<float> x = read_sample(table, first_column, row_index);
  const std::optional<float> y = read_sample(table, first_column + 1, row_index);
  const std::optional<float> z = read_sample(table, first_column + 2, row_index);
  if (!x || !y || !z) return std::nullopt;
  return rotate_to_robot_frame({*x, *y, *z}, table.mapping);
}

Log read_samples(const LogTable& table) {
  Log log;
  log.reserve(table.lines.size());
  for (std::size_t index = 0; index < table.lines.size(); ++index) {
    const auto read = [&](int column) { return read_sample(table, column, index); };
    LogRow& row = log.emplace_back();
    row.speed = read(LogColumn::speed);
    row.command = read(LogColumn::command);
    row.imu = {read(LogColumn::pitch), read(LogColumn::roll),
               read_vector(table, LogColumn::accel, index),
               read_vector(table, LogColumn::gyro, index)};
    for (int i = 0; i < flipper_count; ++i) row.flippers[i] = read(LogColumn::flippers + i);
    row.currents = {read(LogColumn::currents), read(LogColumn::currents + 1)};
  }
  return log;
}

/// The world's up axis in the robot's frame, if the row has a unit quaternion.
std::optional<Vector3> read_up_axis(const LogTable& table, std::size_t row_index) {
  std::array<float, 4> quaternion;
  for (int i = 0; i < 4; ++i)
    quaternion[i] = read_sample(table, LogColumn::orientation + i, row_index).value_or(NAN);
  const auto [x, y, z, w] = quaternion;
  if (!(abs(x * x + y * y + z * z + w * w - 1) < 0.1F)) return std::nullopt;
  return rotate_to_robot_frame(
      {2 * (x * z - w * y), 2 * (y * z + w * x), w * w + z * z - x * x - y * y}, table.mapping);
}

/// A driver without an orientation estimate publishes a constant one.
bool has_varying_orientation(const LogTable& table) {
  const std::optional<Vector3> first = read_up_axis(table, 0);
  for (std::size_t i = 1; i < table.lines.size(); ++i) {
    if (const auto up = read_up_axis(table, i); up && up != first) return true;
  }
  return false;
}

/// Replaces an accelerometer that is absent or leaves gravity out.
void use_orientation(const LogTable& table, Log& log) {
  bool is_first = true;
  for (std::size_t i = 0; i < log.size(); ++i) {
    ImuSample& imu = log[i].imu;
    imu.accel.reset();
    const std::optional<Vector3> up = read_up_axis(table, i);
    if (!up) continue;
    const auto [x, y, z] = *up;
    if (std::exchange(is_first, false) && z < 0.5F) {
      throw InputError(
          "{}:{}: the orientation at the start is not upright. Set mounting.up and "
          "mounting.forward in the mapping, and start the log upright",
          table.source, table.lines[i]);
    }
    imu.pitch = std::atan2(x, std::copysign(std::hypot(y, z), z));
    imu.roll = std::atan2(y, std::hypot(x, z));
  }
}

/// Handles the placeholders and units of IMU drivers, which the data identify.
void normalize_imu(const LogTable& table, Log& log, std::vector<std::string>& notes) {
  const auto has_rate = [](const LogRow& row) {
    return row.imu.gyro.value_or(Vector3{}) != Vector3{};
  };
  if (std::ranges::none_of(log, has_rate) &&
      std::ranges::any_of(log, [](const LogRow& row) { return !!row.imu.gyro; })) {
    for (LogRow& row : log) row.imu.gyro.reset();
    notes.emplace_back("the gyro is 0 in every row, and was ignored");
  }
  const Vector3 accel = estimate_initial_gravity(log).value_or(Vector3{});
  const float magnitude = std::hypot(accel[0], accel[1], accel[2]);
  if (abs(magnitude - 1) < 0.1F && accel[2] > 0.5F && !table.is_unit_stated[LogColumn::accel]) {
    for (LogRow& row : log) {
      for (int axis = 0; axis < 3 && row.imu.accel; ++axis) (*row.imu.accel)[axis] *= gravity;
    }
    notes.push_back(
        fmt::format("gravity reads {:.2f}, so the accelerometer was read in g", magnitude));
  } else if (magnitude < gravity / 2 && !table.has_column(LogColumn::pitch) &&
             has_varying_orientation(table)) {
    use_orientation(table, log);
    notes.emplace_back("no accelerometer shows gravity, so pitch and roll are the orientation's");
  }
}

}  // namespace

Log parse_log(std::string_view csv, const std::string& source, const LogMapping& mapping,
              std::vector<std::string>* notes) {
  std::vector<std::string> discarded_notes;
  if (notes == nullptr) notes = &discarded_notes;
  const LogTable table = read_log_table(csv, source, mapping);
  Log log = read_samples(table);
  set_log_times(table, log, *notes);
  if (!table.is_record) {
    normalize_imu(table, log, *notes);
    spread_bursts(log, *notes);
  }
  check_log(log, table, *notes);
  return log;
}

std::string log_to_csv(const Log& log) {
  std::string text =
      fmt::format("{}{}\n{}\n", record_signature, record_version,
                  fmt::join(std::span(LogColumn::names).first(LogColumn::time_fraction), ","));
  const auto out = std::back_inserter(text);
  const auto put = [&](const std::optional<float>& value) {
    text += ',';
    if (value) fmt::format_to(out, "{}", *value + 0.F);  // The sum turns -0 into 0.
  };
  for (const LogRow& row : log) {
    fmt::format_to(out, "{:.6f}", row.t);
    for (const auto& value : {row.speed, row.command, row.imu.pitch, row.imu.roll}) put(value);
    for (const auto& vector : {row.imu.accel, row.imu.gyro}) {
      for (int axis = 0; axis < 3; ++axis)
        put(vector ? std::optional((*vector)[axis]) : std::nullopt);
    }
    std::ranges::for_each(row.flippers, put);
    std::ranges::for_each(row.currents, put);
    text += '\n';
  }
  return text;
}

}  // namespace grouser
