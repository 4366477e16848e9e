#pragma once

#include <optional>
#include <string_view>

namespace grouser {

struct Timestamp {
  double seconds;  ///< Since 1970 with a date, and otherwise since the start of the period.
  double period;   ///< Seconds after which `seconds` restarts from 0; infinite with a date.
};

/// Parses `hh:mm:ss.fff`, `hh:mm:ss:fff` or `mm:ss.f`, with an optional date before it, and AM, PM
/// or a UTC offset after it. A date that does not start with the year is ambiguous, and ignored.
std::optional<Timestamp> parse_timestamp(std::string_view text);

}  // namespace grouser
