#include "reflex/tilt_guard.hpp"

#include <utility>

#include "model/outline.hpp"

namespace grouser {
namespace {

/// Below this tilt nothing is limited.
constexpr float min_limited_tilt = 15 * degree;
constexpr float pitch_margin = 4 * degree;           // For payload and delay.
constexpr float flipper_pitch_margin = 12 * degree;  // Slow flippers must start early.
constexpr float lead_time = 0.2;                     // s of pitch rate that count as pitch already.
constexpr float max_lead_angle = 6 * degree;
/// From its pose on a floor. A robot with a raise arm rears further than 60 degrees to climb.
constexpr float max_raise_arm_tilt = 80 * degree;
constexpr float vibration_time_constant = 0.4;  // s; smooths an accelerometer that has no gyro.
/// A tall robot that tips sooner must still climb, and relies on its limited acceleration.
constexpr float min_pitch_limit = 25 * degree;
/// On rubble and on its flippers a robot stands higher than on its tracks.
constexpr float max_roll_limit = 50 * degree;
constexpr float roll_limit_ratio = 0.9;    // Of the static tipping angle.
constexpr float roll_warning_ratio = 0.6;  // Of the limit.
constexpr float release_angle = 3 * degree;
constexpr float max_trend = 5 * degree;
constexpr float max_retreat_rise = 2.5F * degree;
constexpr float noise_time_constant = 0.1;  // s
constexpr float rise_time_constant = 0.1;   // s
constexpr float braking_time = 0.6;         // s; a rising tilt is kept this far from its limit.
constexpr float min_approach_rate = 0.25;   // Reaches a second, from which it stops in time.
constexpr float steep_slope_ratio = 0.7;  // Of the roll limit; on steeper ground a turn is limited.
constexpr float crawl_ratio = 0.15;       // Of the top speed and turn rate.
constexpr float turn_time_constant = 1.5;  // s; a turn approaches its limit no faster.

float compute_sign(float value) { return value == 0 ? 0 : std::copysign(1.F, value); }

float compute_tilt(float pitch, float roll) { return std::acos(std::cos(pitch) * std::cos(roll)); }

}  // namespace

TippingAngles compute_tipping_angles(const Robot& robot, Pair<float> flipper_angles) {
  const Outline<float> outline = outline_of(robot, 0.F, flipper_angles);
  const Point mass = centre_of_mass(robot, outline);
  TippingAngles angles;
  Pair<float> lowest;
  for (const End end : ends) {
    const auto compute_angle_about = [&](Point support) {
      return std::atan2(outward(end) * (support.x - mass.x), mass.z - support.z);
    };
    const Point axle = outline.hinge[end] - Point{0, robot.hinge_radius(end)};
    const Point tip = outline.tip[end] - Point{0, robot.flippers[end].tip_radius};
    // A lowered flipper bears the robot alone. A raised one catches it as it starts to tip.
    const bool on_tip = robot.flippers[end].present() && tip.z < axle.z;
    angles.pitch[end] = on_tip ? compute_angle_about(tip) : compute_angle_about(axle);
    if (robot.flippers[end].present() && !on_tip)
      angles.pitch[end] = max(angles.pitch[end], compute_angle_about(tip));
    lowest[end] = on_tip ? tip.z : axle.z;
  }
  angles.roll = std::atan2(robot.hull.track_width / 2, mass.z - (lowest[front] + lowest[rear]) / 2);
  return angles;
}

void TiltGuard::update(const Robot& robot, const Attitude& measured, Pair<float> flipper_angles,
                       const BodyCommand& last, float elapsed) noexcept {
  Attitude attitude = measured;
  if (measured.is_unsteadied) {
    const float gain = blend(elapsed, vibration_time_constant);
    attitude.pitch = attitude_.pitch + gain * wrap_angle(measured.pitch - attitude_.pitch);
    attitude.roll = std::lerp(attitude_.roll, measured.roll, gain);
    attitude.pitch_rate = 0;
  }
  if (abs(attitude.pitch) + abs(attitude.roll) < min_limited_tilt) {
    const float direction = last.speed != 0 ? last.speed : speed_trend_;
    *this = {};
    attitude_ = attitude;
    speed_trend_ = std::copysign(speed_trend_, direction);
    return;
  }
  attitude_ = attitude;
  const float rest_pitch = rest_on_floor(robot, flipper_angles).pitch;
  slope_pitch_ = attitude.pitch - rest_pitch;
  slope_ = compute_tilt(slope_pitch_, attitude.roll);
  // A raise arm pitches the chassis by design, so such a robot is upright in its pose on a floor.
  const bool has_raise_arm = !robot.flippers[rear].present();
  const float tilt = has_raise_arm ? slope_ : compute_tilt(attitude.pitch, attitude.roll);
  update_trends(tilt, last, elapsed);

  const TippingAngles tipping = compute_tipping_angles(robot, flipper_angles);
  for (const End end : ends)
    limits_.pitch[end] = clamp(tipping.pitch[end] - pitch_margin, min_pitch_limit,
                               has_raise_arm ? pi / 2 : max_tilt);
  limits_.roll = clamp(roll_limit_ratio * tipping.roll, min_limited_tilt, max_roll_limit);

  const float lead =
      clamp(compute_sign(attitude.pitch) * attitude.pitch_rate * lead_time, 0.F, max_lead_angle);
  const float margin = std::min(
      {limits_.pitch[attitude.pitch > 0 ? rear : front] - abs(attitude.pitch) - lead,
       limits_.roll - abs(attitude.roll), (has_raise_arm ? max_raise_arm_tilt : max_tilt) - tilt});
  at_limit_ = margin < (at_limit_ ? release_angle : 0);
  max_approach_speed_ = mean_rise_ > 0 ? max(mean_speed_ * margin / (mean_rise_ * braking_time),
                                             min_approach_rate * robot.reach())
                                       : INFINITY;
}

void TiltGuard::update_trends(float tilt, const BodyCommand& last, float elapsed) noexcept {
  if (std::isnan(smoothed_tilt_)) smoothed_tilt_ = tilt;
  const float rise = blend(elapsed, noise_time_constant) * (tilt - smoothed_tilt_);
  smoothed_tilt_ += rise;
  const float gain = blend(elapsed, rise_time_constant);
  if (elapsed > 0) mean_rise_ += gain * (rise / elapsed - mean_rise_);
  mean_speed_ += gain * (abs(last.speed) - mean_speed_);
  turn_trend_ = clamp(turn_trend_ + rise * compute_sign(last.turn), -max_trend, max_trend);
  if (!at_limit_) {
    speed_trend_ = clamp(speed_trend_ + rise * compute_sign(last.speed), -max_trend, max_trend);
    peak_tilt_ = max(tilt, smoothed_tilt_);
    return;
  }
  // At the limit the way back stays open through bumps, unless it leads higher than the way in did.
  const bool is_retreating = last.speed * speed_trend_ < 0;
  if (is_retreating && smoothed_tilt_ < peak_tilt_ + max_retreat_rise) return;
  if (is_retreating) speed_trend_ = -speed_trend_;
  peak_tilt_ = max(peak_tilt_, smoothed_tilt_);
}

void TiltGuard::limit_command(const Tracks& tracks, BodyCommand& command) const noexcept {
  const auto cap = [&](float& value, float max_value, Reason reason) {
    if (abs(value) <= max_value) return;
    value = max_value > 0 ? std::copysign(max_value, value) : 0;
    command.add_reason(reason);
  };
  if (const float nearness = abs(attitude_.roll) / limits_.roll; nearness > roll_warning_ratio) {
    const float fraction = max((1 - nearness) / (1 - roll_warning_ratio) / 2, crawl_ratio);
    cap(command.speed, fraction * tracks.max_speed, Reason::roll);
    cap(command.turn, fraction * tracks.max_turn_rate, Reason::roll);
    command.add_reason(Reason::roll);
  }
  if (command.turn != 0)
    cap(command.turn, compute_max_turn_rate(compute_sign(command.turn)), Reason::roll);
  const bool speed_raises_tilt = command.speed * speed_trend_ > 0;
  if (!at_limit_) {
    if (speed_raises_tilt) cap(command.speed, max_approach_speed_, Reason::easing);
    return;
  }
  const bool turn_raises_tilt = compute_sign(command.turn) * turn_trend_ > max_trend / 2;
  cap(command.speed, speed_raises_tilt ? 0 : tracks.cruise_speed / 2,
      speed_raises_tilt ? Reason::tilt_limit : Reason::easing);
  if (turn_raises_tilt) cap(command.turn, 0, Reason::tilt_limit);
}

Pair<float> TiltGuard::limit_flipper_targets(const Robot& robot,
                                             Pair<float> targets) const noexcept {
  const float pitch = abs(attitude_.pitch);
  const End downhill = attitude_.pitch > 0 ? rear : front;
  if (pitch < min_limited_tilt || !robot.flippers[rear].present()) return targets;
  while (targets[downhill] < 0 && targets[downhill] > -pi &&
         compute_tipping_angles(robot, targets).pitch[downhill] < pitch + flipper_pitch_margin) {
    targets[downhill] += 2 * degree;
  }
  return targets;
}

/// On a slope, a turn exchanges pitch for roll. `direction` is 1 to the left and -1 to the right.
float TiltGuard::compute_max_turn_rate(float direction) const noexcept {
  // The angles change at these multiples of the turn rate.
  const float roll_rate = -direction * std::sin(slope_pitch_);
  const float pitch_rate = direction * std::sin(attitude_.roll);
  const auto compute_bound = [](float angle, float rate, float limit) {
    return max(limit - compute_sign(rate) * angle, 0.F) / (abs(rate) * turn_time_constant);
  };
  float max_rate = INFINITY;
  // Across a slope, both turns lessen the roll.
  const bool across_slope = slope_ - abs(attitude_.roll) < 2 * degree;
  const float warning = roll_warning_ratio * limits_.roll;
  const float steep_slope = steep_slope_ratio * limits_.roll;
  if (slope_ > steep_slope && !across_slope) {
    // The steeper the ground, the likelier it is stairs, on which a skewed robot has few contacts.
    const float steepness = (slope_ - steep_slope) / (max_tilt - steep_slope);
    max_rate = compute_bound(attitude_.roll, roll_rate, warning * max(1 - steepness, 0.F));
  }
  const float pitch_limit = limits_.pitch[pitch_rate > 0 ? rear : front];
  if (slope_ > pitch_limit && pitch_rate != 0)
    max_rate = min(max_rate, compute_bound(attitude_.pitch, pitch_rate, pitch_limit));
  return max_rate;
}

}  // namespace grouser
