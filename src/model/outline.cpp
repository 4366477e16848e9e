#include "model/outline.hpp"

namespace grouser {
namespace {

float height_on_floor(const Robot& robot, const Outline<float>& outline) {
  float height = 0;
  for (const End end : ends) {
    height = std::max({height, robot.hinge_radius(end) - outline.hinge[end].z,
                       robot.flippers[end].tip_radius - outline.tip[end].z});
  }
  return height;
}

}  // namespace

Point centre_of_mass(const Robot& robot, const Outline<float>& outline) {
  Point moment = rotate(robot.chassis.centre_of_mass, outline.forward) * robot.chassis.mass;
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    const Point centre = outline.hinge[end] + outline.direction[end] * flipper.centre_of_mass;
    moment = moment + centre * flipper.total_mass();
  }
  return moment * (1 / robot.mass());
}

Rest rest_on_floor(const Robot& robot, const Pair<float>& angles) {
  const auto energy = [&](float pitch) {
    const Outline<float> outline = outline_of(robot, pitch, angles);
    return height_on_floor(robot, outline) + centre_of_mass(robot, outline).z;
  };
  float pitch = 0;
  float lowest = energy(pitch);
  for (const float step : {2 * degree, -2 * degree, degree / 4, -degree / 4, 5e-4F, -5e-4F}) {
    float next = energy(pitch + step);
    while (next < lowest) {
      pitch += step;
      lowest = next;
      next = energy(pitch + step);
    }
  }
  return {pitch, height_on_floor(robot, outline_of(robot, pitch, angles))};
}

}  // namespace grouser
