#include "view/drawing.hpp"

#include <fmt/core.h>

namespace grouser {
namespace {

/// Clockwise round a wheel at `x` and another one `length` to the right of it.
std::string capsule_path(float x, float length, float root, float tip) {
  const float sine = clamp((root - tip) / length, -1.F, 1.F);
  const float cosine = std::sqrt(1 - sine * sine);
  return fmt::format(
      "M{0} -{1}L{2} -{3}A{4} {4} 0 {5:d} 1 {2} {3}L{0} {1}A{6} {6} 0 {7:d} 1 {0} -{1}Z",
      millimetres(x + root * sine), millimetres(root * cosine),
      millimetres(x + length + tip * sine), millimetres(tip * cosine), millimetres(tip), sine < 0,
      millimetres(root), sine > 0);
}

/// The tips of its grousers lie on the outline that the simulator collides.
std::string belt_svg(float x, float length, float root, float tip, float thickness) {
  const auto path = [&](float inset) {
    return capsule_path(x, length, root - inset * thickness, tip - inset * thickness);
  };
  const int width = std::max(millimetres(thickness), 1);
  std::string svg =
      fmt::format(R"(<path class="grousers" d="{}" stroke-width="{}" stroke-dasharray="{} {}"/>)"
                  R"(<path class="belt" d="{}" stroke-width="{}"/>)",
                  path(0.5), width, width, 2 * width, path(1.2), width);
  for (const auto& [at, radius] : {std::pair(x, root), std::pair(x + length, tip)}) {
    svg += fmt::format(R"(<circle class="wheel" cx="{}" r="{}" stroke-width="{}"/>)",
                       millimetres(at), millimetres(0.36F * radius), millimetres(0.3F * radius));
  }
  return svg;
}

/// Only a picture: the robot file says nothing of the body's shape.
std::string body_svg(const Chassis& chassis) {
  const float unit = chassis.length / 100;
  const auto x = [&](float percent) { return millimetres(percent * unit); };
  const auto y = [&](float percent) { return -millimetres(chassis.radius + percent * unit); };
  return fmt::format(R"(<path class="mast" d="M{} {}V{}H{}" stroke-width="{}"/>)"
                     R"(<path class="body" d="M{} 0V{}L{} {}H{}L{} {}V0Z" stroke-width="{}"/>)",
                     x(14), y(10), y(25), x(22), x(7), x(-42), y(7), x(-36), y(14), x(26), x(42),
                     y(3), x(5));
}

}  // namespace

std::string robot_svg(const Robot& robot, const Pair<std::string>& movers) {
  const Chassis& chassis = robot.chassis;
  float thickness = robot.ride_height() / 8;
  for (const Flipper& flipper : robot.flippers)
    thickness = flipper.present() ? min(thickness, flipper.tip_radius / 3) : thickness;
  const float rear_axle = -chassis.length / 2;
  std::string svg = body_svg(chassis);
  svg += chassis.driven
             ? belt_svg(rear_axle, chassis.length, chassis.radius, chassis.radius,
                        min(thickness, chassis.radius / 3))
             : fmt::format(R"(<path class="belly" d="{}"/>)",
                           capsule_path(rear_axle, chassis.length, chassis.radius, chassis.radius));
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    if (!flipper.present()) continue;
    svg += fmt::format(
        R"svg(<g transform="translate({}){}"><g class="flipper {}">{}{}</g></g>)svg",
        millimetres(outward(end) * chassis.length / 2), end == front ? "" : " rotate(180)",
        end == front ? "front" : "rear", movers[end],
        belt_svg(0, flipper.length, flipper.root_radius, flipper.tip_radius, thickness));
  }
  return svg;
}

std::vector<Point> ground_between(const Course& course, float from, float to, int most) {
  const int first = course.face_at(from);
  const int last = course.face_at(to, first);
  std::vector<Point> ground = {{from, course.height_at(from, first)}};
  const int stride = (last - first) / most + 1;
  for (int vertex = first + 1; vertex <= last; vertex += stride)
    ground.push_back(course.vertex(vertex));
  ground.push_back({to, course.height_at(to, last)});
  return ground;
}

}  // namespace grouser
