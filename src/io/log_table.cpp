#include "io/log_table.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "io/log_file.hpp"
#include "io/timestamp.hpp"

namespace grouser {
namespace {

/// The names of the cells of a sensor_msgs/Imu, as `ros2 topic echo --csv` prints it, if `cells`
/// are one. A covariance is nine cells, or one with `--no-arr`.
std::vector<std::string_view> infer_imu_header(std::span<const std::string_view> cells) {
  constexpr std::size_t scalar_count = 13;
  const std::size_t covariance_size = cells.size() == scalar_count + 3 ? 1 : 9;
  if (cells.size() != scalar_count + 3 * covariance_size) return {};
  std::vector<std::string_view> header = {"t", "t_fraction", ""};
  for (const auto& [first, count] :
       {std::pair{LogColumn::orientation, 4}, {LogColumn::gyro, 3}, {LogColumn::accel, 3}}) {
    header.append_range(std::span(LogColumn::names).subspan(first, count));
    header.resize(header.size() + covariance_size);
  }
  const auto is_number = [](std::string_view cell) { return parse_cell_number(cell).has_value(); };
  const bool has_stamp_and_frame =
      is_number(cells[0]) && is_number(cells[1]) && !is_number(cells[2]);
  const bool has_covariance = covariance_size == 1
                                  ? cells[7].starts_with('<')
                                  : std::ranges::all_of(cells.subspan(7, 9), is_number);
  return has_stamp_and_frame && has_covariance ? header : std::vector<std::string_view>();
}

/// The names of a column in CSV exports of ROS messages, without the prefix "field.".
std::vector<std::string> get_ros_names(int column) {
  const char axis = std::string_view(LogColumn::names[column]).back();
  if (column == LogColumn::time)
    return {"sec", "secs", "stampsec", "headerstampsec", "headerstampsecs"};
  if (column == LogColumn::time_fraction)
    return {"nanosec", "nsec", "nsecs", "stampnanosec", "headerstampnanosec", "headerstampnsecs"};
  if (column >= LogColumn::accel && column < LogColumn::flippers)
    return {std::string(column < LogColumn::gyro ? "linearacceleration" : "angularvelocity") +
            axis};
  return {};
}

TableColumn describe_column(int index, const LogMapping::Column& mapped) {
  TableColumn column = {.names = {}, .is_optional = index != LogColumn::time || mapped.is_ignored};
  if (mapped.is_ignored) return column;
  column.names = {mapped.header.empty() ? LogColumn::names[index] : mapped.header};
  if (!mapped.header.empty()) return column;
  if (index == LogColumn::time) column.names.append_range(std::array{"time", "timestamp"});
  column.fallback_names = get_ros_names(index);
  for (const std::string& name : column.names) {
    for (const LogUnit& unit : get_log_units(index))
      column.fallback_names.push_back(name + std::string(unit.name));
  }
  return column;
}

/// The unit at the end of a header such as "Pitch (deg)" or "gyro_x_rad_s".
std::optional<double> parse_header_unit(std::string_view header, int column) {
  constexpr std::size_t max_unit_bytes = 16;
  const std::size_t start = header.size() - std::min(header.size(), max_unit_bytes);
  for (std::size_t i = start; i < header.size(); ++i) {
    if (!std::string_view("([_ \n").contains(header[i])) continue;
    const std::string suffix = plain_name(header.substr(i));
    for (const LogUnit& unit : get_log_units(column)) {
      if (suffix == plain_name(unit.name)) return unit.count_per_si_unit;
    }
  }
  return std::nullopt;
}

/// Whether `preamble` has the signature of a record. Throws InputError if its version is another.
bool check_record_signature(std::string_view preamble, const std::string& source) {
  const std::string text = lower_case(std::string(preamble));
  const std::size_t offset = text.find(record_signature);
  if (offset == std::string::npos) return false;
  std::string_view version = std::string_view(text).substr(offset + record_signature.size());
  version = version.substr(0, version.find_first_of("\r\n,;\t \""));
  if (parse_number(version) != record_version) {
    throw InputError("{}: the record's version is {:.20}, and this Grouser reads version {}",
                     source, version, record_version);
  }
  return true;
}

void check_required_columns(const LogTable& table) {
  for (int i = 0; i < LogColumn::count; ++i) {
    if (table.has_column(i) || table.mapping.columns[i].header.empty()) continue;
    throw InputError("{}: no column {}, which the mapping gives for {}", table.source,
                     table.mapping.columns[i].header, LogColumn::names[i]);
  }
  for (const int first : {LogColumn::accel, LogColumn::gyro}) {
    const auto axes = std::span(table.columns).subspan(first, 3);
    const auto has_values = [](const std::vector<double>& values) {
      return std::ranges::any_of(values, [](double value) { return !std::isnan(value); });
    };
    const auto missing = std::ranges::find_if_not(axes, has_values);
    if (missing == axes.end() || std::ranges::none_of(axes, has_values)) continue;
    throw InputError("{}: no {} {}; a sensor needs all three axes", table.source,
                     missing->empty() ? "column" : "values in column",
                     LogColumn::names[first + (missing - axes.begin())]);
  }
}

}  // namespace

LogTable read_log_table(std::string_view csv, const std::string& source,
                        const LogMapping& mapping) {
  // Another version may have other columns, so its error must come first.
  check_record_signature(csv.substr(0, 64), source);

  LogTable table;
  table.source = source;
  table.mapping = mapping;
  // `ros2 topic echo` reports lost messages on the same stream as the rows.
  TableFormat format = {{}, infer_imu_header, {"A message was lost", "total count"}};
  for (int i = 0; i < LogColumn::count; ++i)
    format.columns.push_back(describe_column(i, mapping.columns[i]));
  std::size_t timestamp_count = 0;
  format.columns[LogColumn::time].parse_text = [&](std::string_view cell) {
    return parse_timestamp(cell).transform([&](const Timestamp& timestamp) {
      ++timestamp_count;
      table.timestamp_period = timestamp.period;
      return timestamp.seconds;
    });
  };
  static_cast<Table&>(table) = read_table(csv, source, format);
  if (timestamp_count != 0 && timestamp_count != table.lines.size()) {
    throw InputError("{}: {} has times of day in {} of {} rows, and plain numbers in the others",
                     source, table.headers[LogColumn::time], timestamp_count, table.lines.size());
  }
  table.is_record = check_record_signature(csv.substr(0, table.preamble_size), source);
  check_required_columns(table);

  for (int i = 0; i < LogColumn::count; ++i) {
    const std::optional<double> unit = mapping.columns[i].count_per_si_unit.or_else(
        [&] { return parse_header_unit(table.headers[i], i); });
    table.is_unit_stated[i] = unit.has_value();
    table.counts_per_si_unit[i] = (mapping.columns[i].is_negated ? -1 : 1) *
                                  unit.value_or(i == LogColumn::time_fraction ? 1e9 : 1);
  }
  if (table.timestamp_period) table.counts_per_si_unit[LogColumn::time] = 1;
  return table;
}

}  // namespace grouser
