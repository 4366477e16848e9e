#include "learn/practice.hpp"

#include "eval/balance_trial.hpp"

namespace grouser {
namespace {

Pair<float> draw_joints(const Robot& robot, Random& random) {
  if (!has_flippers(robot))
    return raised_pose(robot, random.uniform(0, random.chance(0.65) ? 58 : 98) * degree);
  Pair<float> angles = {random.uniform(-20, 70) * degree, random.uniform(-30, 40) * degree};
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    if (random.chance(0.1)) angles[end] = random.uniform(flipper.min_angle, flipper.max_angle);
    angles[end] = clamp(angles[end], flipper.min_angle, flipper.max_angle);
  }
  return angles;
}

/// A robot with a raise arm mostly has the thesis's kit, and one with flippers a better one.
SensorKit draw_kit(const Robot& robot, Random& random) {
  SensorKit kit;
  if (!has_flippers(robot) && random.chance(0.7)) return kit;
  kit.kind = static_cast<SensorKit::Kind>(random.below(3));
  kit.vibration *= random.uniform();
  kit.delay_steps = random.between(0, 3);
  kit.steps_per_tick = random.chance(0.5) ? 1 : random.between(2, 5);
  if (has_flippers(robot)) return kit;  // The risk reflex reads no current.
  kit.current_gain = random.chance(0.4) ? 0 : std::exp(random.uniform(-1, 1.5));
  kit.drag = random.chance(0.3) ? 0 : random.uniform(0, 0.6);
  return kit;
}

Itinerary draw_itinerary(float speed, float reach, float longest_reverse, Random& random) {
  Itinerary plan;
  while (plan.count + 2 < Itinerary::max_legs && random.chance(0.3)) {
    plan.legs[plan.count++] = {speed, random.uniform(0.2, 4) * reach / speed};
    const bool stops = random.chance(0.5);
    plan.legs[plan.count++] = {stops ? 0 : -speed,
                               random.uniform(0.3, stops ? 1.5 : longest_reverse)};
  }
  plan.legs[plan.count++] = {speed, 0};
  return plan;
}

}  // namespace

BalanceRun draw_practice_run(const Robot& robot, Random& random) {
  BalanceRun run;
  // A raise arm is mostly low among obstacles, and goes up to look around on open floor.
  const bool floor = !has_flippers(robot) && random.chance(0.12);
  const bool blocks = !has_flippers(robot) && random.chance(0.8);
  run.field = std::make_shared<ObstacleCourse>(blocks ? draw_block_ground(robot, random)
                                                      : draw_rough_ground(robot, random));
  const Pair<float> joints =
      floor ? raised_pose(robot, random.uniform(62, 100) * degree) : draw_joints(robot, random);
  run.placement = place_before(*run.field, robot, joints, random);
  if (floor) run.placement.x -= random.uniform(0, 60) * robot.reach();
  const float shift = 0.02F * robot.chassis.length;
  run.placement.variation = {
      .mass_factor = random.uniform(0.95, 1.1),
      .mass_shift = {random.uniform(-shift, shift), random.uniform(-shift, shift)}};
  if (random.chance(0.25)) run.joint_goal = draw_joints(robot, random);
  run.kit = draw_kit(robot, random);
  run.noise = random.fork(random.next());

  const float top = robot.tracks.max_speed;
  const float speed = random.chance(0.4) ? top : random.uniform(0.25, 1) * top;
  run.itinerary = draw_itinerary(speed, robot.reach(), has_flippers(robot) ? 1.5 : 4, random);
  run.time_limit = random.uniform(3, 10) * robot.reach() / speed;
  if (!has_flippers(robot)) run.time_limit *= 1.3F;  // It may need several tries at an obstacle.
  return run;
}

}  // namespace grouser
