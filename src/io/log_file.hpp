// Recorded drives as CSV: Grouser's own, and anyone's through a mapping. See docs/logs.md.
#pragma once

#include <string>

#include "eval/log.hpp"
#include "io/log_mapping.hpp"

namespace grouser {

/// The first line of a log or a drive's record is these two.
inline constexpr std::string_view record_signature = "# grouser-record ";
inline constexpr int record_version = 1;

/// Throws InputError at a bad row, a missing column, a time that runs backwards, or signs, units or
/// a clock that the data contradict. What was assumed or repaired is added to `notes`, if not null.
Log parse_log(std::string_view csv, const std::string& source, const LogMapping& mapping = {},
              std::vector<std::string>* notes = nullptr);

std::string log_to_csv(const Log& log);

}  // namespace grouser
