#include "chipmunk/crossing.hpp"

#include "model/families.hpp"

namespace grouser {
namespace {

constexpr float sample_period = 0.1;  // s
constexpr int samples_per_setpoint = 30;
constexpr float tipped_pitch = 60 * degree;
constexpr float time_allowed = 2;  // Times that of driving the course's length unhindered.

float start_of(const Crossing& crossing) { return -crossing.robot.reach() - 0.1F; }

/// `advance(drive)` makes one step, and returns the chassis centre's x and the pitch.
template <class Advance>
Trace cross(const Crossing& crossing, float step, Advance advance) {
  const float goal = crossing.course.last().x + crossing.robot.reach();
  const float way = goal - start_of(crossing) + crossing.course.total_climb();
  const int samples = static_cast<int>(time_allowed * way / crossing.speed / sample_period);
  const int steps = static_cast<int>(std::lround(sample_period / step));
  Trace trace;
  for (int sample = 0; sample < samples && trace.outcome == Outcome::stuck; ++sample) {
    const Drive<float> drive = {
        crossing.speed, crossing.script[sample / samples_per_setpoint % crossing.script.size()]};
    for (int i = 0; i < steps && trace.outcome == Outcome::stuck; ++i) {
      const auto [x, pitch] = advance(drive);
      if (i == steps - 1) trace.pitches.push_back(pitch);
      if (x > goal) trace.outcome = Outcome::reached;
      if (!(abs(pitch) <= tipped_pitch)) trace.outcome = Outcome::tipped;
    }
  }
  return trace;
}

}  // namespace

Crossing draw_crossing(Random random) {
  static const std::array<Robot, 3> robots = {load_robot("nubot"), load_robot("absolem"),
                                              load_robot("marv")};
  const Robot& robot = robots[std::max(random.between(-2, 2), 0)];
  // The courses are passable at full friction, so the lower ones make some of them impassable.
  constexpr auto frictions =
      std::to_array<Friction>({{1.5, 1.5}, {1.5, 1.5}, {0.8, 1.5}, {0.6, 0.6}});
  Crossing crossing = {robot,
                       draw_course(paper_families(), abilities_of(robot, {}), random),
                       frictions[random.below(frictions.size())],
                       robot.tracks.cruise_speed,
                       {}};
  // With its rear flippers up, a robot has nothing to stop it from tipping over backwards.
  const float raised = random.chance(0.3) ? 60 : 0;
  for (int i = 0; i < 8; ++i) {
    crossing.script.push_back(
        {random.uniform(0, 60) * degree, (raised + random.uniform(-20, 40)) * degree});
  }
  return crossing;
}

Trace cross_in_simulator(const Crossing& crossing, float step) {
  Simulator<float> simulator(crossing.robot, step);
  simulator.place(
      0, crossing.course,
      {.x = start_of(crossing), .angles = crossing.script[0], .friction = crossing.friction});
  return cross(crossing, step, [&](const Drive<float>& drive) {
    simulator.step(drive);
    return std::pair(simulator.centre().x, simulator.state().pitch);
  });
}

Trace cross_in_chipmunk(const Crossing& crossing, ChipmunkSettings settings) {
  ChipmunkRobot robot(crossing.robot, crossing.course, crossing.friction, settings);
  robot.place(start_of(crossing), crossing.script[0]);
  return cross(crossing, settings.step, [&](const Drive<float>& drive) {
    robot.step(drive);
    return std::pair(robot.centre().x, robot.pitch());
  });
}

void Agreement::add(const Trace& one, const Trace& other) {
  ++crossings_;
  if (one.outcome != other.outcome) return;
  ++agreed_;
  ++counts_[static_cast<int>(one.outcome)];
  if (one.outcome != Outcome::reached) return;
  for (std::size_t i = 0; i < std::min(one.pitches.size(), other.pitches.size()); ++i) {
    squares_ += std::pow(one.pitches[i] - other.pitches[i], 2);
    ++samples_;
  }
}

}  // namespace grouser
