// The largest obstacles that a robot crosses with a given controller. Validation courses are scaled
// to the robot, so its success on them says nothing about these sizes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "control/controller.hpp"

namespace grouser {

struct MeasuredLimit {
  std::string key;    ///< In JSON, with the unit: `step_up_m`.
  std::string label;  ///< For the user: "highest step up".
  bool is_angle;      ///< Sizes are in degrees if so, and else in metres.
  float min_size;     ///< The smallest size that was tried.
  /// The last size before the first that failed. Empty if `min_size` failed.
  std::optional<float> size;
};

/// Drives over steps, gaps, stairs and slopes of increasing size, in `eval`'s default conditions
/// and without a reflex. The result does not depend on `threads`.
std::vector<MeasuredLimit> measure_limits(const Robot& robot, const Controller& controller,
                                          int threads);

/// A heading that states the conditions, and a line for each limit.
std::string format_limits(const std::vector<MeasuredLimit>& limits, const Robot& robot);

/// An object with each limit's key, and its size or null.
Json convert_limits_to_json(const std::vector<MeasuredLimit>& limits);

}  // namespace grouser
