#pragma once

#include <string>

#include "eval/log.hpp"

namespace grouser {

/// If a tenth or more of the IMU samples share their timestamp with the one before, as with a
/// coarse clock or a buffered sensor, spreads them evenly in time and adds to `notes`.
void spread_bursts(Log& log, std::vector<std::string>& notes);

}  // namespace grouser
