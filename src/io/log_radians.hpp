#pragma once

#include "eval/log.hpp"
#include "io/log_table.hpp"

namespace grouser {

/// For the pitch or roll `column` of a log without an accelerometer. If its unit is not stated,
/// throws InputError if the motion is implausible in radians, and otherwise adds to `notes` that
/// radians were assumed.
void check_assumed_radians(const Log& log, const LogTable& table, int column,
                           std::vector<std::string>& notes);

}  // namespace grouser
