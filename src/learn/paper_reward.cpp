#include "learn/paper_reward.hpp"

namespace grouser {

float candidate_angle(const Robot& robot, float pitch, const Grid& grid,
                      std::span<const float> heights) {
  constexpr float too_near = 0.05;  // m; a point right at the hinge would decide alone.
  constexpr float limit = 60 * degree;
  const Point hinge = heading(pitch) * (robot.chassis.length / 2);
  float steepest = -INFINITY;
  for (int cell = 0; cell < grid.count; ++cell) {
    const Point line = Point{grid.x(cell), heights[cell] + robot.hinge_radius(front)} - hinge;
    if (line.x > too_near) steepest = max(steepest, line.z / line.x);
  }
  return clamp(std::atan(steepest) - pitch, -limit, limit);
}

float flipper_reward(float angle, float candidate, float threshold) {
  constexpr float dead_band = 5;  // Degrees: the paper's π/36.
  const float error = max(abs(angle - candidate) / degree - dead_band, 0.F);
  return -min(threshold * error, 1.F);
}

float pitch_reward(const PitchHistory& pitches, float threshold) {
  if (abs(pitches[0]) > 45 * degree && abs(pitches[0]) > abs(pitches[1])) return -1;
  float change = 0;
  for (std::size_t i = 1; i < pitches.size(); ++i) change += abs(pitches[i - 1] - pitches[i]);
  return -min(threshold * change / (pitches.size() - 1) / degree, 1.F);
}

Region region_of(const Robot& robot, float along) {
  // A wheel on the axle touches level ground right under it, which rounding must not move.
  const float half = robot.chassis.length / 2 + 0.1F * robot.chassis.radius;
  if (along < 0) return along < -half ? Region::rear_flipper : Region::rear_chassis;
  return along > half ? Region::front_flipper : Region::front_chassis;
}

float contact_reward(Region rearmost, Region foremost) {
  const bool straddles = rearmost <= Region::rear_chassis && foremost >= Region::front_chassis;
  const bool on_flippers_alone =
      rearmost == Region::rear_flipper && foremost == Region::front_flipper;
  return straddles && !on_flippers_alone ? 0 : -1;
}

float end_reward(Outcome outcome) {
  if (outcome == Outcome::running) return 0;
  return outcome == Outcome::reached ? 1 : -1;
}

}  // namespace grouser
