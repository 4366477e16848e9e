// What the simulator's tests share.
#pragma once

#include <gtest/gtest.h>

#include <cmath>

#include "model/families.hpp"
#include "sim/simulator.hpp"

namespace grouser {

inline Course floor_course() { return Course(Pen().run(1).vertices()); }

/// A slope through (0, 0), long enough to slide down.
inline Course slope_course(float angle) {
  const Point half = Point{std::cos(angle), std::sin(angle)} * 20;
  return Course(std::array{half * -1, half});
}

/// Lying on `slope_course(angle)`.
inline Placement on_slope(const Robot& robot, float angle, float friction) {
  return {.pose = Rest{angle, robot.ride_height() / std::cos(angle)},
          .friction = {friction, friction}};
}

inline Robot without_flippers(Robot robot) {
  robot.flippers = {};
  return robot;
}

/// One robot on its own course.
class Rig : public Simulator<float> {
 public:
  Rig(const Robot& robot, Course course, const Placement& placement = {})
      : Simulator(robot), drive{0, placement.angles}, course_(std::move(course)) {
    place(0, course_, placement);
  }
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() = default;

  /// Calls `watch()` after every step.
  template <class Watcher>
  Rig& run(float seconds, Watcher watch) {
    for (long left = std::lround(seconds / physics_step); left > 0; --left) {
      step(drive);
      EXPECT_FALSE(diverged());
      watch();
    }
    return *this;
  }
  Rig& run(float seconds) {
    return run(seconds, [] {});
  }

  /// The pitch travel of running on for that long, as the metric counts it.
  float pitch_travel(float seconds) {
    float travel = 0;
    run(seconds, [&] { travel += abs(state().pitch_rate) * physics_step; });
    return travel;
  }

  Drive<float> drive;

 private:
  Course course_;
};

}  // namespace grouser
