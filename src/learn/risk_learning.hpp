#pragma once

#include "learn/default_reflex.hpp"
#include "reflex/risk_reflex.hpp"

namespace grouser {

/// The robot drives over rough ground under the reflex learned so far. Every so often the
/// simulator is copied, and the copy tries a random speed and then brakes. The network learns
/// whether that ends at a pitch that counts as tipped, from what the robot's late, noisy sensors
/// had shown.
RiskModel learn_risk(const Robot& robot, const ReflexSettings& settings);

}  // namespace grouser
