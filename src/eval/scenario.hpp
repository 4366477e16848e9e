// Everything that is left to chance in one episode.
#pragma once

#include "eval/referee.hpp"
#include "eval/sensors.hpp"
#include "model/course_source.hpp"
#include "sim/simulator.hpp"

namespace grouser {

/// The operator's driving: each speed for its time, and the last one to the end.
struct Itinerary {
  struct Leg {
    float speed = 0;
    float seconds = 0;
  };
  static constexpr int max_legs = 8;

  std::array<Leg, max_legs> legs;
  int count = 0;
};

struct Scenario {
  std::shared_ptr<const Course> course;
  Lines lines;
  Placement placement;
  Itinerary itinerary;
  SensorErrors errors;
  Random noise;
};

/// How much of the real world an episode has.
struct Conditions {
  enum class Kind {
    lab,    ///< The paper's: the robot as in its file, one speed, and all the ground in view.
    lidar,  ///< The same, but with the ground hidden as a lidar on the robot would find it.
    field,  ///< Every error, speed and starting pose that the default method is trained for.
  };

  Kind kind = Kind::lab;
  float speed = 0;     ///< 0 is the robot's cruising speed, or in the field, the operator's whim.
  float noise = 0.01;  ///< The deviation of each height, m. In the field, at least this.
  Friction friction;   ///< In the field, drawn anew for each episode.
  float slick_share = 0;  ///< Of episodes in the field, whose risers give a wheel little grip.
};

/// Courses and noise come from one of these, so that no result is measured on what was trained on.
enum class Split : std::uint64_t { training, validation, test };

inline Random stream_of(Split split, std::uint64_t seed) {
  return Random(seed).fork(static_cast<std::uint64_t>(split));
}

/// `rejected`, if given, counts impassable courses that were drawn and put back.
Scenario draw_scenario(const Robot& robot, const CourseSource& source, const Conditions& conditions,
                       Pair<float> start_pose, Random random, int* rejected = nullptr);

}  // namespace grouser
