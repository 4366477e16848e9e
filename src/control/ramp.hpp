#pragma once

#include "model/robot.hpp"

namespace grouser {

/// Turns a controller's occasional goals into a servo setpoint for every tick, within a flipper's
/// range and rate. A lane is a robot in training, and a flipper on the robot. `flipper` is a
/// `Flipper`, or has its limits for each lane.
template <class Lane>
struct Ramp {
  Lane setpoint;
  Lane goal;
  Lane rate;

  /// How far the setpoint may lead the flipper: twice what a sound servo lags by, and a little
  /// more.
  GROUSER_INLINE static Lane leash(const auto& flipper) {
    return 5 * degree + 2.F * flipper.lag * flipper.max_rate;
  }

  GROUSER_INLINE void aim(const auto& flipper, const Lane& angle, float period) {
    goal = clamp(angle, flipper.min_angle, flipper.max_angle);
    rate = min(abs(goal - setpoint) * (1 / period), Lane(flipper.max_rate));
  }

  /// Moves on for `elapsed` seconds. The setpoint waits for a flipper that has fallen behind, so
  /// that a stalled one does not store up a swing to make when it comes free.
  GROUSER_INLINE void advance(const auto& flipper, const Lane& measured, const Lane& elapsed) {
    const Lane wanted = move_toward(setpoint, goal, rate * elapsed);
    const Lane tethered =
        clamp(move_toward(measured, wanted, leash(flipper)), min(setpoint, Lane(flipper.min_angle)),
              max(setpoint, Lane(flipper.max_angle)));
    setpoint = move_toward(setpoint, tethered, flipper.max_rate * elapsed);
  }
};

}  // namespace grouser
