#pragma once

#include "learn/default_reflex.hpp"
#include "reflex/governor.hpp"

namespace grouser {

/// PPO on practice runs, for what the operator wants: ground covered, no fall, and as little
/// meddling as that takes. The policy reads the late, noisy sensors, and its critic the truth.
GovernorModel learn_governor(const Robot& robot, const ReflexSettings& settings);

}  // namespace grouser
