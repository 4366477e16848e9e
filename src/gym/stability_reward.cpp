#include "gym/stability_reward.hpp"

namespace grouser {
namespace {

constexpr float calm_pitch_rate = 0.15;  // rad/s; slower pitching is free.
constexpr float worst_pitch_rate = 1;    // rad/s

/// How far the centre of mass is above the ground under the chassis: 0 as on a floor, and 1 on the
/// tips of the flippers. It grows with the slope too, as the plumb line leaves the robot's middle.
Lanes deviation(const Arena& arena, const Lanes::Mask& among) {
  const Robot& robot = arena.simulator().robot();
  const float length = robot.chassis.length;
  Lanes ground = 0;
  for_each_lane(bits(among), [&](int lane) {
    Register cells;
    arena.true_heights(lane, -length / 2, length / register_width, {&cells[0], register_width});
    ground[lane] = sum(cells) / register_width;
  });
  const Lanes height = -ground - arena.simulator().pose().centre.z;
  const float least = robot.ride_height() + robot.chassis.centre_of_mass.z;
  const float range = max(robot.flippers[front].length, robot.flippers[rear].length);
  return clamp((height - least) / range, 0.F, 1.F);
}

}  // namespace

Lanes StabilityReward::run(Squad& squad, const StabilityWeights& weights) {
  const Arena& arena = squad.arena();
  const Lanes before = furthest_;
  Lanes driven = 0;
  Lanes pitching = 0;
  squad.run([&](const Lanes::Mask& was_running) {
    const Lanes step = select(was_running, abs(arena.sample().speed) * sample_period, Lanes(0));
    const Lanes& rate = arena.meter().pitch_rate();
    driven += step;
    pitching += select(rate > calm_pitch_rate, step * rate / worst_pitch_rate, Lanes(0));
    furthest_ = select(was_running, max(furthest_, arena.sample().centre.x), furthest_);
  });
  // A robot on tiptoe has not arrived, and must not earn by driving on.
  furthest_ = min(furthest_, finish_);
  Lanes reward = furthest_ - before - weights.pitch_rate * min(pitching, driven) -
                 weights.height * driven * deviation(arena, arena.running());

  for_each_lane(bits(!arena.running()), [&](int lane) {
    const Outcome outcome = squad.outcome(lane);
    if (outcome == Outcome::diverged) reward[lane] = 0;  // Its figures mean nothing.
    if (outcome != Outcome::reached && outcome != Outcome::timed_out)
      reward[lane] -= weights.failure;
  });
  return reward;
}

}  // namespace grouser
