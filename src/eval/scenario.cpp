#include "eval/scenario.hpp"

namespace grouser {
namespace {

float either_way(Random& random, float most) { return random.uniform(-most, most); }

/// Most poses are ones that the robot drives in. Some are anywhere that the runtime takes over
/// from.
Pair<float> draw_pose(const Robot& robot, Pair<float> usual, Random& random) {
  constexpr float max_tilt = 30 * degree;
  Pair<float> angles;
  const bool anywhere = random.chance(0.25);
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    angles[end] =
        anywhere ? random.uniform(max(flipper.min_angle, robot.tucked_angle(end) + 2 * degree),
                                  flipper.max_angle)
                 : clamp(random.uniform(-15, 80) * degree, flipper.min_angle, flipper.max_angle);
  }
  return abs(rest_on_floor(robot, angles).pitch) < max_tilt ? angles : usual;
}

/// The distance that the robot covers while its flippers come back from `angles` to their work.
float recovery_distance(const Robot& robot, Pair<float> angles, float speed) {
  float seconds = 0;
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    const float astray = abs(angles[end] - clamp(angles[end], 0, 60 * degree));
    if (flipper.present()) seconds = max(seconds, astray / flipper.max_rate);
  }
  return seconds * speed;
}

float draw_speed(const Tracks& tracks, Random& random) {
  if (random.chance(0.5))
    return min(random.uniform(0.8, 1.25) * tracks.cruise_speed, tracks.max_speed);
  return random.uniform(max(0.4F * tracks.cruise_speed, 0.02F), tracks.max_speed);
}

/// Now and then the operator changes speed, stops, or backs up and tries again.
Itinerary draw_itinerary(const Robot& robot, float speed, bool steady_speed, float distance,
                         Random& random) {
  Itinerary plan;
  for (int event = 0; event < 2 && random.chance(0.3); ++event) {
    plan.legs[plan.count++] = {speed, random.uniform(0.1, 0.6) * distance / speed};
    if (random.chance(0.6)) plan.legs[plan.count++] = {0, random.uniform(0.2, 2)};
    if (!steady_speed) speed = draw_speed(robot.tracks, random);
    if (random.chance(0.5))
      plan.legs[plan.count++] = {-speed, random.uniform(0.1, 2) * robot.reach() / speed};
  }
  plan.legs[plan.count++] = {speed, 0};
  return plan;
}

Variation draw_variation(const Robot& robot, Random& random) {
  const float size = robot.chassis.length;
  return {.mass_factor = random.uniform(0.85, 1.25),
          .mass_shift = {either_way(random, 0.06F * size), random.uniform(-0.02, 0.12) * size},
          .rate_factor = random.uniform(0.85, 1.1),
          .lag_factor = random.uniform(0.5, 2),
          .torque_factor = random.uniform(0.9, 1.1)};
}

SensorErrors draw_errors(const Robot& robot, float least_noise, Random& random) {
  const float size = robot.reach();
  const float noise = random.chance(0.25) ? random.uniform(0.04, 0.18) : random.uniform(0, 0.04);
  SensorErrors errors;
  errors.height_noise = max(noise * size, least_noise);
  errors.offset = {either_way(random, 0.03F * size), either_way(random, 0.02F * size)};
  errors.delay = random.uniform(0, 0.2);
  errors.dropout = random.chance(0.25) ? random.uniform(0, 0.15) : 0;
  errors.pitch_bias = either_way(random, 1 * degree);
  errors.angle_bias = {either_way(random, 1 * degree), either_way(random, 1 * degree)};
  if (random.chance(0.5)) {
    errors.lidar = {{random.uniform(0, 0.4) * size, random.uniform(0.35, 0.9) * size},
                    random.uniform(30, 90) * degree};
    errors.blank_map = random.chance(0.25);
  }
  return errors;
}

}  // namespace

Scenario draw_scenario(const Robot& robot, const CourseSource& source, const Conditions& conditions,
                       Pair<float> start_pose, Random random, int* rejected) {
  constexpr float start_scatter = 0.3;  // m
  const bool field = conditions.kind == Conditions::Kind::field;
  Scenario scenario;
  Placement& placement = scenario.placement;
  placement.friction = conditions.friction;
  if (field)
    placement.friction = {random.uniform(0.7, 1.8), random.uniform(1.3, 1.8),
                          conditions.friction.wall};
  scenario.course = source.draw(abilities_of(robot, placement.friction), random, rejected);
  scenario.lines = Lines::of(*scenario.course, robot);
  scenario.noise = random.fork(0);
  placement.x = scenario.lines.start - random.uniform(0, start_scatter);
  placement.angles = start_pose;

  const bool speed_given = conditions.speed > 0;
  if (!field) {
    scenario.itinerary = {{{{speed_given ? conditions.speed : robot.tracks.cruise_speed, 0}}}, 1};
    scenario.errors.height_noise = conditions.noise;
    if (conditions.kind == Conditions::Kind::lidar) scenario.errors.lidar = robot.lidar;
    return scenario;
  }
  const float speed = speed_given ? conditions.speed : draw_speed(robot.tracks, random);
  placement.variation = draw_variation(robot, random);
  placement.angles = draw_pose(robot, start_pose, random);
  placement.x -= recovery_distance(robot, placement.angles, speed);
  scenario.lines.start = placement.x;
  if (random.chance(0.2)) scenario.lines.finish += 2 * robot.reach();  // Level ground to settle on.
  scenario.itinerary =
      draw_itinerary(robot, speed, speed_given, scenario.lines.finish - placement.x, random);
  scenario.errors = draw_errors(robot, conditions.noise, random);
  // Over a quarter of the slick risers give next to no grip.
  if (random.chance(conditions.slick_share))
    placement.friction.wall = max(0.02F, random.uniform(-0.2, 0.6));
  return scenario;
}

}  // namespace grouser
