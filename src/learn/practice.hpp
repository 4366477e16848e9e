#pragma once

#include "eval/balance_world.hpp"

namespace grouser {

/// A run for a default reflex to learn on: random ground, joints, payload and sensors, and an
/// operator who mostly holds the throttle.
BalanceRun draw_practice_run(const Robot& robot, Random& random);

}  // namespace grouser
