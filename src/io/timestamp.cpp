#include "io/timestamp.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "base/csv.hpp"
#include "base/table.hpp"
#include "base/text.hpp"

namespace grouser {
namespace {

constexpr int seconds_per_hour = 3600;
constexpr int seconds_per_day = 24 * seconds_per_hour;

/// Up to four numbers, and how many there are. The count is 0 if anything else was found.
struct NumberFields {
  std::array<double, 4> values = {};
  std::size_t count = 0;
};

NumberFields split_fields(std::string_view text, std::string_view separators) {
  NumberFields fields;
  for (double& value : fields.values) {
    const std::string_view field = text.substr(0, text.find_first_of(separators));
    value = parse_cell_number(field).value_or(-1);
    if (value < 0 || value > 1e9) return {};
    ++fields.count;
    if (field.size() == text.size()) return fields;
    text.remove_prefix(field.size() + 1);
  }
  return {};
}

std::optional<Timestamp> parse_time_of_day(std::string_view text) {
  const auto [values, count] = split_fields(text, ":");
  // Without a fraction, 10:15 could as well be hours and minutes.
  if (count == 2 && values[1] < 60 && text.find_first_of(".,") != std::string_view::npos)
    return Timestamp{60 * values[0] + values[1], seconds_per_hour};
  if (count < 3 || values[1] >= 60 || values[2] >= 61 || values[3] >= 1000) return std::nullopt;
  return Timestamp{seconds_per_hour * values[0] + 60 * values[1] + values[2] + values[3] / 1000,
                   seconds_per_day};
}

/// Seconds to add to `time_of_day` for a suffix such as "pm" or "+01:00".
std::optional<double> parse_suffix(const std::string& suffix, double time_of_day) {
  if (suffix.empty() || suffix == "z" || suffix == "utc") return 0;
  constexpr int half_day = seconds_per_day / 2;
  if (suffix == "am" || suffix == "pm")
    return (suffix == "pm" ? half_day : 0) - (time_of_day >= half_day ? half_day : 0);
  if (suffix[0] != '+' && suffix[0] != '-') return std::nullopt;
  const auto [values, count] = split_fields(std::string_view(suffix).substr(1), ":");
  if (count != 1 && count != 2) return std::nullopt;
  const bool is_hhmm = count == 1 && suffix.size() == 5;
  const double minutes = is_hhmm ? 60 * std::floor(values[0] / 100) + std::fmod(values[0], 100)
                                 : 60 * values[0] + values[1];
  return (suffix[0] == '+' ? -60 : 60) * minutes;
}

/// Days since 1970, of a date that starts with the year.
std::optional<double> parse_date(std::string_view text) {
  const auto [values, count] = split_fields(text, "-/.");
  if (count != 3 || values[0] < 1000 || values[0] > 9999 || values[1] > 12 || values[2] > 31)
    return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(static_cast<int>(values[0])) /
                                           static_cast<int>(values[1]) /
                                           static_cast<int>(values[2]);
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

}  // namespace

std::optional<Timestamp> parse_timestamp(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::size_t start = text.find_last_of(" Tt_", colon) + 1;
  const std::size_t end = std::min(text.find_first_not_of("0123456789:.,", start), text.size());
  std::optional<Timestamp> timestamp = parse_time_of_day(text.substr(start, end - start));
  if (!timestamp) return std::nullopt;
  const std::optional<double> offset = parse_suffix(
      lower_case(std::string(trim_padding<' '>(text.substr(end)))), timestamp->seconds);
  if (!offset) return std::nullopt;
  timestamp->seconds += *offset;
  if (const auto days = parse_date(trim_padding<' ', 'T', 't', '_'>(text.substr(0, start))))
    return Timestamp{*days * seconds_per_day + timestamp->seconds, INFINITY};
  return timestamp;
}

}  // namespace grouser
