// Error messages for a log whose columns disagree, with the mapping lines that correct it.
#pragma once

#include "io/log_consistency.hpp"
#include "io/log_table.hpp"

namespace grouser {

/// Times in the text count from `start_time`.
std::string describe_mismatches(std::span<const TiltMismatch> mismatches, const LogTable& table,
                                Seconds start_time);

/// How to set `units.time`. `clock_error` is the factor by which the log's intervals are too short,
/// if that is known.
std::string format_clock_advice(const LogTable& table, std::optional<double> clock_error);

}  // namespace grouser
