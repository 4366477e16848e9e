// The planner's dynamic programme: the cheapest flipper sequence along a row of stations.
#pragma once

#include "control/resting_pose.hpp"

namespace grouser {

/// What going from one station to the next costs, in radians of pitch travel.
struct StepCosts {
  float pitch_squared = 0;
  float height = 0;  ///< Per metre of change.
  float height_squared = 0;
  Pair<float> turn = {0, 0};  ///< Per step of that end's angle grid.
  float discount = 1;         ///< On all that follows the step.

  template <class Lane>
  [[nodiscard]] GROUSER_INLINE Lane of(const Lane& pitch_change, const Lane& height_change,
                                       Pair<float> steps) const {
    const Lane tilt = abs(pitch_change);
    const Lane lift = abs(height_change);
    return tilt * (1.F + pitch_squared * tilt) + lift * (height + height_squared * lift) +
           (turn[front] * abs(steps[front]) + turn[rear] * abs(steps[rear]));
  }
};

struct Station {
  RestingPoses poses;
  /// Of being here with each pair of angles. `add_cheapest_future` makes it the cost from here on.
  AngleTable cost;
  /// Of driving on to the next station with each pair of angles. A step pays it for the pair that
  /// it starts with, and for the pair that it ends with.
  AngleTable passage;
};

/// One stage of the programme, which runs from the last station to the first. An end that
/// `may_turn` moves by at most one step of its grid on the way to `next`. Real-time safe.
void add_cheapest_future(Station& here, const Station& next, Pair<bool> may_turn,
                         const StepCosts& costs) noexcept;

}  // namespace grouser
