// Turns a logger's clock into seconds that never decrease.
#pragma once

#include "eval/log.hpp"
#include "io/log_table.hpp"

namespace grouser {

/// Sets `t` in each row of `log`. A clock that wraps is unwrapped, which adds to `notes`. Throws
/// InputError if time decreases for another reason.
void set_log_times(const LogTable& table, Log& log, std::vector<std::string>& notes);

}  // namespace grouser
