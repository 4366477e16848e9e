// Checks that the signs, units and clock of a log were read correctly.
#pragma once

#include "eval/log.hpp"
#include "io/log_table.hpp"

namespace grouser {

/// The median acceleration where the robot first stands still, or else in its first second, m/s².
std::optional<Vector3> estimate_initial_gravity(const Log& log);

/// Throws InputError, naming the column and the mapping key that corrects it, if `log` is not
/// physically plausible or its columns contradict each other. A contradiction in a record, and an
/// assumption that no column confirms, are added to `notes` instead.
void check_log(const Log& log, const LogTable& table, std::vector<std::string>& notes);

}  // namespace grouser
