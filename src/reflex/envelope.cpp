#include "reflex/envelope.hpp"

#include "sim/simulator.hpp"

namespace grouser {
namespace {

// Shares of what would just tip the robot. A jolt and a steady pull add up, so they sum to under 1.
constexpr float jolt_share = 0.5;
constexpr float pull_share = 0.4;
constexpr float stop_share = 0.8;
/// A loss of speed rocks the robot forwards, and this much of it comes back when it lands.
constexpr float rebound = 0.5;
constexpr float rocking_time = 0.6;  // s
// In top speeds, and in those a second, so that it can always move.
constexpr float least_jolt = 0.1;
constexpr float least_pull = 0.1;
constexpr float same_pose = 0.1 * degree;

}  // namespace

Envelope::Envelope(const Robot& robot) : robot_(&robot) { body_.set(0, robot, {}, physics_step); }

void Envelope::measure(Pair<float> angles) noexcept {
  State<float> state = {};
  state.angle = angles_ = angles;
  Pose<float> pose;
  find_pose(*robot_, body_, state, pose);

  // The robot rocks back on its rear wheels, and is lost once its centre of mass passes their axle.
  const Point mass = (pose.centre + pose.outline.hinge[rear]) * -1.F;
  const float margin = max(mass.x, 0.F);
  const float height = max(mass.z + robot_->hinge_radius(rear), 1e-3F);
  const float inertia = pose.gyration * pose.gyration + margin * margin + height * height;
  const float lift = max(length(Point{margin, mass.z}) - mass.z, 0.F);
  const float top = robot_->tracks.max_speed;
  jolt_ = max(jolt_share * sqrt(2 * gravity * lift * inertia) / height, least_jolt * top);
  pull_ = max(pull_share * gravity * margin / height, least_pull * top);
}

void Envelope::update(Pair<float> angles, float last_speed, float elapsed) noexcept {
  const bool moved = !(abs(angles[front] - angles_[front]) < same_pose);
  if (moved && !robot_->flippers[rear].present()) measure(angles);
  const float gain = std::isnan(last_speed_) ? 0 : last_speed - last_speed_;
  last_speed_ = last_speed;
  rocking_ += rebound * max(-gain, 0.F) - blend(elapsed, rocking_time) * rocking_;
  strain_ += max(gain, 0.F) - pull_ * max(1 - rocking_ / jolt_, 0.F) * elapsed;
  strain_ = max(strain_, 0.F);
}

float Envelope::stoppable(float speed) const noexcept {
  // The taller it is, the sooner an obstacle tips it, and at speed the tracks shake its senses.
  const float alert = robot_->tracks.max_speed / 3 + 0.6F * jolt_;
  return clamp(speed, -jolt_, min(stop_share / jolt_share * jolt_ / rebound, alert));
}

float Envelope::confine(float wanted, float request) const noexcept {
  const float room = jolt_ - strain_ - rocking_;
  // Going into reverse must leave room for the stop that follows.
  const float reverse = room - rebound * last_speed_;
  const float lowest = min(-reverse, min(last_speed_, 0.F));
  const float highest = max(last_speed_ + max(room, 0.F), min(request, 0.F));
  return clamp(stoppable(wanted), lowest, highest);
}

}  // namespace grouser
