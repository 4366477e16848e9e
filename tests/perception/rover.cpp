#include "perception/rover.hpp"

namespace grouser {

Cloud Rover::look() {
  const double half_length = robot.chassis.length / 2;
  const double inner = robot.hull.width / 2 - 0.07;
  const double radius = robot.chassis.radius;
  Scene parts = arm;
  parts.push_back({{-half_length, -inner, -radius}, {half_length, inner, 0.12}});
  parts.push_back({{-0.25, -0.03, 0}, {-0.2, 0.03, robot.hull.height}});  // A mast.
  for (int i = 0; i < 4; ++i) {
    const Flipper& flipper = robot.flippers[i / 2];
    const double side = (i % 2 == 0 ? 1 : -1) * (inner + 0.035);
    const double tip = flipper.tip_radius;
    const Transform hinge = {{i < 2 ? half_length : -half_length, side, 0},
                             Rotation::about(y_axis, i < 2 ? -flippers_[i] : pi + flippers_[i])};
    parts.push_back({{0, -0.035, -tip}, {flipper.length + tip / 2, 0.035, tip}, hinge});
  }
  Scene all = scene;
  for (const Box& part : parts) {
    all.push_back({part.low, part.high, world_from_body() * part.world_from_box});
  }
  Cloud cloud = cast_rays(all, world_from_body() * body_from_sensor, beams, random);
  spoil(cloud);
  return cloud;
}

Intake Rover::take(const Cloud& cloud) {
  return perception.add_scan({view_of(cloud), body().odometry_from_body * body_from_sensor},
                             body());
}

Intake Rover::scan(int count) {
  Intake intake = Intake::empty;
  for (int i = 0; i < count; ++i) {
    time += period;
    intake = take(look());
  }
  return intake;
}

void Rover::drive(double distance) {
  const long steps = std::lround(abs(distance) / 0.05);
  for (long step = 0; step < steps; ++step) {
    centre = world_from_body() * Position{distance / steps, 0, 0};
    scan();
  }
}

std::vector<float> Rover::heights(double from, double to) {
  std::vector<float> found;
  const Profile profile = perception.profile(body()).value_or(Profile{});
  for (std::size_t i = 0; i < profile.z.size(); ++i) {
    const double ahead = profile.x0 + i * profile.dx;
    if (ahead >= from && ahead <= to) found.push_back(profile.z[i] + centre.z);
  }
  return found;
}

testing::AssertionResult between(const std::vector<float>& heights, double low, double high,
                                 double share) {
  const auto known = std::ranges::count_if(heights, [](float z) { return !std::isnan(z); });
  const bool within = std::ranges::none_of(heights, [&](float z) { return z < low || z > high; });
  if (!heights.empty() && within && known >= share * heights.size()) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << testing::PrintToString(heights);
}

float peak(const std::vector<float>& heights) {
  float highest = NAN;
  for (const float height : heights) highest = std::fmax(highest, height);
  return highest;
}

}  // namespace grouser
