#pragma once

#include <vector>

#include "runtime/messages.hpp"

namespace grouser {

/// One tick of a recorded drive. An absent value means no new sample.
struct LogRow {
  Seconds t = 0;
  std::optional<float> speed;    ///< The operator's request.
  std::optional<float> command;  ///< What the tracks were told.
  ImuSample imu;
  FourFlippers flippers;
  std::array<std::optional<float>, 2> currents;

  /// The mean magnitude of the currents that are there.
  [[nodiscard]] std::optional<float> current() const {
    if (!currents[0] && !currents[1]) return std::nullopt;
    const float left = currents[0].value_or(currents[1].value_or(0));
    return (abs(left) + abs(currents[1].value_or(left))) / 2;
  }
};

/// Time never runs backwards in it.
using Log = std::vector<LogRow>;

/// A longer silence than this, in seconds, parts two runs.
inline constexpr Seconds run_gap = 1;

}  // namespace grouser
