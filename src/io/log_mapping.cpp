#include "io/log_mapping.hpp"

#include <fmt/format.h>

#include <numbers>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "base/vec2.hpp"

namespace grouser {
namespace {

constexpr double degrees_per_radian = 180 / std::numbers::pi;

constexpr auto time_units = std::to_array<LogUnit>(
    {{"s", 1}, {"sec", 1}, {"seconds", 1}, {"ms", 1e3}, {"us", 1e6}, {"µs", 1e6}, {"ns", 1e9}});
constexpr auto speed_units = std::to_array<LogUnit>({{"m/s", 1}, {"mps", 1}, {"mm/s", 1e3}});
constexpr auto angle_units = std::to_array<LogUnit>({{"rad", 1},
                                                     {"radians", 1},
                                                     {"deg", degrees_per_radian},
                                                     {"degrees", degrees_per_radian},
                                                     {"°", degrees_per_radian}});
constexpr auto accel_units =
    std::to_array<LogUnit>({{"m/s2", 1}, {"m/s²", 1}, {"g", 1 / double{gravity}}});
constexpr auto gyro_units = std::to_array<LogUnit>({{"rad/s", 1},
                                                    {"deg/s", degrees_per_radian},
                                                    {"°/s", degrees_per_radian},
                                                    {"dps", degrees_per_radian}});
constexpr auto current_units = std::to_array<LogUnit>({{"a", 1}, {"ma", 1e3}});

/// The mapping's values as they are written. An empty one was not given.
struct MappingText {
  std::array<std::string, LogColumn::count> headers;
  std::string time;
  std::string time_fraction;
  std::string time_wrap;
  std::string accel;
  std::string gyro;
  std::string angle;
  std::string flipper;
  float speed = NAN;
  std::string forward = "x";
  std::string up = "z";

  std::vector<Field> get_fields() {
    const auto make_choice = [](const char* key, std::string& target, const char* help,
                                std::vector<std::string> choices) {
      return Field{.key = key, .target = &target, .help = help, .choices = std::move(choices)};
    };
    const std::vector<std::string> axes = {"x", "-x", "y", "-y", "z", "-z"};
    std::vector<Field> fields = {
        {"units.time", &time, "the tick length or tick rate of t"},
        {"units.time_wrap", &time_wrap, "the value of t at which it restarts from 0"},
        make_choice("units.time_fraction", time_fraction, "of t_fraction", {"ms", "us", "ns"}),
        make_choice("units.accel", accel, "of the accelerometer", {"m/s2", "g"}),
        make_choice("units.gyro", gyro, "of the gyro", {"rad/s", "deg/s"}),
        make_choice("units.angle", angle, "of pitch, roll and flippers", {"rad", "deg"}),
        make_choice("units.flipper", flipper, "of the flippers alone", {"rad", "deg"}),
        {"units.speed_m_s", &speed, "what a speed of 1 in the log stands for", -1e3, 1e3},
        make_choice("mounting.forward", forward, "the sensor's axis that points forward", axes),
        make_choice("mounting.up", up, "the sensor's axis that points up", axes)};
    for (int i = 0; i < LogColumn::count; ++i)
      fields.push_back({fmt::format("columns.{}", LogColumn::names[i]), &headers[i], "its name"});
    return fields;
  }
};

std::optional<double> find_unit(int column, std::string_view name) {
  const std::span<const LogUnit> units = get_log_units(column);
  const auto unit = std::ranges::find(units, name, &LogUnit::name);
  return unit == units.end() ? std::nullopt : std::optional(unit->count_per_si_unit);
}

/// Ticks per second, from a tick length such as "ms", "0.1 ms" or 0.0001, or a rate such as "50
/// hz".
std::optional<double> parse_tick_rate(std::string_view text) {
  const std::size_t unit_start = text.find_last_of("0123456789") + 1;
  const std::string_view unit = trim_padding<' '>(text.substr(unit_start));
  const std::optional<double> count =
      unit_start == 0 ? 1 : parse_number(text.substr(0, unit_start));
  if (!count || *count <= 0) return std::nullopt;
  double rate = find_unit(LogColumn::time, unit.empty() ? "s" : unit).value_or(0) / *count;
  if (unit_start > 0 && unit == "hz") rate = *count;
  if (unit_start > 0 && unit == "khz") rate = *count * 1e3;
  if (unit_start > 0 && unit == "mhz") rate = *count * 1e6;
  return rate >= 1e-6 && rate <= 1e15 ? std::optional(rate) : std::nullopt;
}

void check_clock_entry(const Entry& entry) {
  if (entry.key == "units.time" && !parse_tick_rate(entry.value)) {
    throw InputError(
        R"({}: units.time is {:.60}; expected "s", "ms", "us", "ns", a tick length such as )"
        R"("0.1 ms", or a tick rate such as "50 Hz")",
        entry.place, entry.value);
  }
  if (entry.key == "units.time_wrap" && parse_number(entry.value).value_or(0) <= 0) {
    throw InputError("{}: units.time_wrap is {:.60}; expected a positive number", entry.place,
                     entry.value);
  }
}

Vector3 parse_axis(const std::string& name) {
  Vector3 axis = {};
  axis[name.back() - 'x'] = name.front() == '-' ? -1 : 1;
  return axis;
}

void set_units(const MappingText& text, LogMapping& mapping) {
  const auto set_unit = [&](int first, int count, const std::string& name) {
    for (int i = first; i < first + count; ++i)
      mapping.columns[i].count_per_si_unit = find_unit(i, name);
  };
  set_unit(LogColumn::pitch, 2, text.angle);
  set_unit(LogColumn::accel, 3, text.accel);
  set_unit(LogColumn::gyro, 3, text.gyro);
  set_unit(LogColumn::flippers, 4, text.flipper.empty() ? text.angle : text.flipper);
  set_unit(LogColumn::time_fraction, 1, text.time_fraction);
  if (!text.time.empty())
    mapping.columns[LogColumn::time].count_per_si_unit = parse_tick_rate(text.time);
  mapping.time_wrap = parse_number(text.time_wrap);
  if (std::isnan(text.speed)) return;
  for (const int column : {LogColumn::speed, LogColumn::command})
    mapping.columns[column].count_per_si_unit = 1 / double{text.speed};
}

}  // namespace

std::span<const LogUnit> get_log_units(int column) {
  if (column == LogColumn::time || column == LogColumn::time_fraction) return time_units;
  if (column < LogColumn::pitch) return speed_units;
  if (column < LogColumn::accel) return angle_units;
  if (column < LogColumn::gyro) return accel_units;
  if (column < LogColumn::flippers) return gyro_units;
  if (column < LogColumn::currents) return angle_units;
  if (column < LogColumn::time_fraction) return current_units;
  return {};
}

LogMapping parse_mapping(std::string_view toml, const std::string& source) {
  std::vector<Entry> entries = parse_toml(toml, source);
  for (Entry& entry : entries) {
    if (!entry.key.starts_with("columns.")) entry.value = lower_case(entry.value);
    check_clock_entry(entry);
  }
  MappingText text;
  apply(entries, text.get_fields(), source);
  if (text.forward.back() == text.up.back())
    throw InputError("{}: mounting.forward and mounting.up are the same axis", source);

  LogMapping mapping;
  for (int i = 0; i < LogColumn::count; ++i) {
    LogMapping::Column& column = mapping.columns[i];
    column.is_negated = text.headers[i].starts_with('-');
    column.is_ignored = lower_case(text.headers[i]) == "none";
    if (!column.is_ignored) column.header = text.headers[i].substr(column.is_negated ? 1 : 0);
  }
  set_units(text, mapping);
  if (mapping.columns[LogColumn::time].is_ignored && text.time.empty()) {
    throw InputError(R"({}: columns.t is "none"; set units.time to the row rate, such as "50 Hz")",
                     source);
  }

  auto& [forward, left, up] = mapping.axes;
  forward = parse_axis(text.forward);
  up = parse_axis(text.up);
  for (int i = 0; i < 3; ++i)
    left[i] = up[(i + 1) % 3] * forward[(i + 2) % 3] - up[(i + 2) % 3] * forward[(i + 1) % 3];
  return mapping;
}

}  // namespace grouser
