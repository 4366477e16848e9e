#include "eval/balance_world.hpp"

#include <utility>

namespace grouser {
namespace {

constexpr int standing_steps = 10;  // Before the operator sets off.

float driving_time(int steps) { return (steps - standing_steps) * physics_step; }

/// Commands leave at 40 Hz, so one physics step in five gets no new one.
bool link_sends(int steps) { return steps % 5 != 4; }

float request_at(const Itinerary& itinerary, float time) {
  if (time < 0) return 0;
  int leg = 0;
  while (leg + 1 < itinerary.count && time >= itinerary.legs[leg].seconds)
    time -= itinerary.legs[leg++].seconds;
  return itinerary.legs[leg].speed;
}

FourFlippers both_sides(Pair<float> angles) {
  return {angles[front], angles[front], angles[rear], angles[rear]};
}

}  // namespace

void BalanceWorld::start(int lane, BalanceRun run) {
  PerLane& own = lanes_[lane] = PerLane();
  own.run = std::move(run);
  simulator_.place(lane, own.run.field->course, own.run.placement);
  own.imu.start(own.run.kit, simulator_.state().pitch[lane], own.run.noise.fork(0));
  own.centre = point_of(simulator_.centre(), lane);
  busy_ |= 1U << lane;
}

std::optional<Inputs> BalanceWorld::sense(int lane) {
  PerLane& own = lanes_[lane];
  const Robot& robot = simulator_.robot();
  const State<Lanes>& state = simulator_.state();
  const float throttle = state.belt_speed[lane] / robot.tracks.max_speed;
  const ImuSample imu = own.imu.sense({own.acceleration, state.pitch[lane], state.pitch_rate[lane],
                                       throttle, simulator_.track_force()[lane]});
  if (own.steps % own.run.kit.steps_per_tick != 0) return std::nullopt;

  Inputs inputs;
  inputs.speed = request_at(own.run.itinerary, driving_time(own.steps));
  inputs.imu = imu;
  inputs.flippers = both_sides({state.angle[front][lane], state.angle[rear][lane]});
  const SensorKit& kit = own.run.kit;
  const BodyMotion& past = own.imu.past();  // The current comes by the same link.
  const float pull = abs(past.track_force) + kit.drag * abs(past.throttle) * robot.mass() * gravity;
  const float current = kit.current_gain * track_current(robot.tracks, pull, own.run.noise);
  if (kit.current_gain > 0) inputs.currents = {current, current};
  if (own.run.joint_goal) inputs.manual_flippers = both_sides(*own.run.joint_goal);
  return inputs;
}

void BalanceWorld::send(int lane, const Command& command, Reason reason) {
  PerLane& own = lanes_[lane];
  own.command = command;
  const bool correcting = reason == Reason::halting || reason == Reason::reversing;
  if (!std::exchange(own.correcting, correcting) && correcting) ++own.result.corrections;
}

std::uint32_t BalanceWorld::step() {
  for_each_lane(busy_, [&](int lane) {
    PerLane& own = lanes_[lane];
    if (!link_sends(own.steps++)) return;
    drive_.speed[lane] = own.command.speed;
    for (const End end : ends) drive_.angles[end][lane] = own.command.flippers[2 * end].value_or(0);
  });
  simulator_.step(drive_);

  const Vec2<Lanes> centres = simulator_.centre();
  std::uint32_t ended = busy_ & bits(simulator_.diverged());
  for_each_lane(busy_, [&](int lane) {
    PerLane& own = lanes_[lane];
    const Point centre = point_of(centres, lane);
    const Point velocity = (centre - std::exchange(own.centre, centre)) * (1 / physics_step);
    own.acceleration = (velocity - std::exchange(own.velocity, velocity)) * (1 / physics_step);
    if (judge(lane, centre)) ended |= 1U << lane;
  });
  for_each_lane(ended, [&](int lane) { simulator_.park(lane); });
  busy_ &= ~ended;
  return ended;
}

/// Returns whether the run is over.
bool BalanceWorld::judge(int lane, Point centre) {
  using enum BalanceResult::Outcome;
  PerLane& own = lanes_[lane];
  BalanceResult& result = own.result;
  const float time = driving_time(own.steps);
  if (result.fell()) return time >= result.time + own.run.linger;

  const float length = simulator_.robot().chassis.length;
  const float half = length / 2 * simulator_.pose().outline.forward.x[lane];
  const std::vector<float>& obstacles = own.run.field->obstacles;
  result.time = time;
  result.furthest = max(result.furthest, centre.x + half - own.run.placement.x - length / 2);
  if (result.passed < std::ssize(obstacles) && centre.x - half > obstacles[result.passed])
    ++result.passed;

  const float pitch = simulator_.state().pitch[lane];
  if (abs(pitch) > fallen_pitch) {
    result.outcome = pitch > 0 ? fell_backward : fell_forward;
    return own.run.linger == 0;
  }
  // Far enough on that a fall off the last obstacle has happened.
  if (centre.x - half > obstacles.back() + length) result.outcome = completed;
  return result.completed() || time >= own.run.time_limit;
}

}  // namespace grouser
