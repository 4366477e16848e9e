// A control loop around the runtime. Here a made-up robot stands before a step, and its operator's
// link drops after a second. On a real one, the inputs come from its drivers.
#include <cstdio>
#include <exception>
#include <vector>

#include "control/controllers.hpp"
#include "reflex/reflexes.hpp"
#include "runtime/runtime.hpp"

int main() try {
  // Loading allocates, and throws if a file is bad or belongs to another robot.
  const grouser::Robot robot = grouser::load_robot("nubot");
  grouser::Runtime runtime(robot, grouser::make_controller("default", robot),
                           grouser::make_reflex("default", robot));

  std::vector<float> ground(60, -robot.ride_height());  // Every 5 cm, from 1.5 m behind.
  std::fill(ground.begin() + 46, ground.end(), 0.2F - robot.ride_height());
  grouser::FourFlippers angles = {0.F, 0.F, 0.F, 0.F};

  float distance = 0;  // Driven so far, m.
  for (int tick = 0; tick <= 100; ++tick) {
    const double now = 0.02 * tick;
    grouser::Inputs inputs;  // Only what has arrived since the last tick.
    if (now < 1) inputs.speed = 0.15F;
    inputs.imu.pitch = 0.F;
    inputs.flippers = angles;
    if (tick % 5 == 0) inputs.terrain = {.x0 = -1.5F - distance, .dx = 0.05F, .z = ground};

    const grouser::Decision decision = runtime.tick(now, inputs);

    angles = decision.command.flippers;  // Send these to the servos, and the speed to the tracks.
    distance += 0.02F * decision.command.speed;
    if (tick % 20 == 0) {
      std::printf("%.1f s: %.2f m/s, front flippers at %.2f rad, %s %s\n", now,
                  decision.command.speed, angles[0].value_or(0),
                  std::string(word_of(decision.status())).c_str(),
                  std::string(word_of(decision.reason)).c_str());
    }
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
