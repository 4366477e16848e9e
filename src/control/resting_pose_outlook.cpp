#include "control/resting_pose_outlook.hpp"

#include <utility>

namespace grouser {
namespace {

constexpr float least_roughness = 0.03;  // m; a smaller kink is taken for noise.
constexpr float roughness_per_noise = 2;

float bounded(float value, float limit) {
  return std::isfinite(value) ? clamp(value, -limit, limit) : 0;
}

}  // namespace

Robot mirrored(Robot robot) {
  std::swap(robot.flippers[front], robot.flippers[rear]);
  robot.chassis.centre_of_mass.x = -robot.chassis.centre_of_mass.x;
  return robot;
}

Outlook::Outlook(const Robot& robot, Grid grid)
    : grid_(grid), ride_height_(robot.ride_height()), max_speed_(robot.tracks.max_speed) {}

const View& Outlook::update(Situation situation) noexcept {
  situation.speed = bounded(situation.speed, max_speed_);
  situation.advance = bounded(situation.advance, grid_.count * grid_.dx);
  situation.pitch = bounded(situation.pitch, pi / 2);
  for (const End end : ends) {
    situation.angles[end] = bounded(situation.angles[end], 2 * pi);
    situation.setpoints[end] = bounded(situation.setpoints[end], 2 * pi);
  }
  look(situation, grid_, -ride_height_, &filter_, view_);
  smooth();
  return view_;
}

void Outlook::smooth() noexcept {
  constexpr int passes = 2;
  const float roughness = max(least_roughness, roughness_per_noise * filter_.noise());
  for (int pass = 0; pass < passes; ++pass) {
    const Heights rough = view_.heights;
    for (int cell = 1; cell + 1 < grid_.count; ++cell) {
      const float kink = (rough[cell - 1] + rough[cell + 1]) / 2 - rough[cell];
      const float trust = clamp(2 - 2 * abs(kink) / roughness, 0, 1);
      view_.heights[cell] += trust * kink / 2;
    }
  }
}

}  // namespace grouser
