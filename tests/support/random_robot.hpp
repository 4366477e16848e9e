#pragma once

#include "base/random.hpp"
#include "model/robot.hpp"

namespace grouser {

/// A plausible robot, from a 5 kg scout to a 100 kg platform. One end in five has no flipper.
inline Robot random_robot(Random& random) {
  Robot robot;
  robot.name = "random";
  Chassis& chassis = robot.chassis;
  chassis.length = random.uniform(0.3, 0.8);
  chassis.radius = random.uniform(0.12, 0.22) * chassis.length;
  chassis.mass = random.uniform(55, 160) * chassis.length * chassis.length;
  chassis.centre_of_mass =
      Point{random.uniform(-0.1, 0.1), random.uniform(0, 0.25)} * chassis.length;
  chassis.inertia = random.uniform(0.07, 0.18) * chassis.mass * chassis.length * chassis.length;

  const float weight = chassis.mass * gravity;
  robot.tracks.max_speed = random.uniform(0.2, 1.2);
  robot.tracks.cruise_speed = robot.tracks.max_speed / 2;
  robot.tracks.max_force = random.uniform(1.2, 3) * weight;

  for (Flipper& flipper : robot.flippers) {
    if (random.chance(0.2)) continue;
    flipper.count = 2;
    flipper.length = random.uniform(0.4, 0.75) * chassis.length;
    flipper.root_radius = random.uniform(0.85, 1.3) * chassis.radius;
    flipper.tip_radius = random.uniform(0.3, 1) * flipper.root_radius;
    flipper.mass = random.uniform(0.02, 0.08) * chassis.mass;
    flipper.centre_of_mass = random.uniform(0.25, 0.5) * flipper.length;
    flipper.min_angle = -random.uniform(60, 180) * degree;
    flipper.max_angle = random.uniform(60, 180) * degree;
    flipper.max_rate = random.uniform(20, 90) * degree;
    flipper.max_torque = random.uniform(0.15, 1) * weight * flipper.length;
    flipper.spin_up = random.uniform(0.03, 0.15);
    flipper.lag = random.uniform(0.03, 0.15);
  }
  const bool both_flippers = robot.flippers[front].present() && robot.flippers[rear].present();
  chassis.driven = !both_flippers || random.chance(0.75);
  return robot;
}

}  // namespace grouser
