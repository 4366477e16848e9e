#include "runtime/flipper_bank.hpp"

#include <functional>

#include "runtime/monitors.hpp"

namespace grouser {
namespace {

constexpr float max_raw_angle = 1000;         // rad; beyond it a float is too coarse to command.
constexpr float range_slack = 10 * degree;    // An error of calibration, not a pose out of range.
constexpr float max_change = 90 * degree;     // From one sample to the next, of a sound encoder.
constexpr float least_progress = 2 * degree;  // Within the patience, of a flipper that lags.

/// The value of each flipper's end.
GROUSER_INLINE Quad spread(Pair<float> values) {
  return select(Quad::indices() < 2.F, Quad(values[front]), Quad(values[rear]));
}

Quad spread(const Pair<Flipper>& flippers, auto figure) {
  return spread({static_cast<float>(std::invoke(figure, flippers[front])),
                 static_cast<float>(std::invoke(figure, flippers[rear]))});
}

}  // namespace

FlipperBank::FlipperBank(const Robot& robot)
    : limits_{spread(robot.flippers, &Flipper::min_angle),
              spread(robot.flippers, &Flipper::max_angle),
              spread(robot.flippers, &Flipper::max_rate), spread(robot.flippers, &Flipper::lag)},
      manual_limits_(limits_),
      tucked_(max(spread({robot.tucked_angle(front), robot.tucked_angle(rear)}), -pi)),
      present_(spread(robot.flippers, &Flipper::present) > 0.F),
      continuous_(spread(robot.flippers, &Flipper::continuous) > 0.F),
      flippers_(robot.flippers) {
  // The operator may turn a joint with no stops round and round.
  manual_limits_.min_angle = select(continuous_, -max_raw_angle, limits_.min_angle);
  manual_limits_.max_angle = select(continuous_, max_raw_angle, limits_.max_angle);
}

Quad FlipperBank::entries_of(const FourFlippers& angles) const {
  std::array<float, flipper_count> entries;
  for (const End end : ends) {
    const std::optional<float>& left = angles[2 * end];
    const std::optional<float>& right = angles[2 * end + 1];
    // A single arm has one value, whichever of its two entries gives it.
    const bool single = flippers_[end].count == 1;
    entries[2 * end] = (single && !left ? right : left).value_or(NAN);
    entries[2 * end + 1] = single ? entries[2 * end] : right.value_or(NAN);
  }
  return Quad::load(entries.data());
}

void FlipperBank::measure(const std::optional<FourFlippers>& angles, float elapsed) noexcept {
  timer_.advance(elapsed);
  if (!timer_.within(sensor_lifetime)) jumped_ = measured_;
  fresh_ = nobody();
  error_ = {};
  if (!angles) return;
  // The sound angles of a bad sample still count, so that manual targets start from them.
  const Quad raw = entries_of(*angles);
  fresh_ = present_ && abs(raw) <= max_raw_angle;
  invalid_ = any(present_ && !fresh_);
  if (!invalid_) timer_.restart();

  if (any(fresh_ && !(raw == raw_))) frozen_for_ = 0;

  // A target moves with its encoder to another turn. So the turn changes only where the encoder
  // wraps, or once a second sample bears out a jump: never for a jam, or for one wild sample.
  const Quad change = raw - raw_;
  const Which steady = fresh_ && abs(wrap_angle(change)) < max_change;
  const Which turned = steady && (jumped_ || abs(change) > pi);
  jumped_ = (jumped_ || fresh_) && !steady;
  raw_ = select(fresh_, raw, raw_);
  angle_ = raw_ - turns_;
  if (any(turned)) {
    // Stops are within ±180°. Only right there does the setpoint decide between the two.
    const Quad between_stops = clamp(ramp_.setpoint, -range_slack / 2, range_slack / 2);
    unwrap_near(select(continuous_, ramp_.setpoint, between_stops), turned);
  }
  seat(fresh_ && !measured_);
}

void FlipperBank::unwrap_near(const Quad& reference, Which which) noexcept {
  turns_ = select(which, rint((raw_ - reference) * (0.5F / pi)) * (2 * pi), turns_);
  angle_ = raw_ - turns_;
}

/// A flipper found well outside its range is held there: jumping into range would be a swing.
void FlipperBank::seat(Which which) noexcept {
  if (!any(which)) return;
  unwrap_near(0, which);
  const Quad inside = clamp(angle_, limits_.min_angle, limits_.max_angle);
  const Quad start = select(abs(inside - angle_) <= range_slack + 1e-3F, inside, angle_);
  ramp_ = {select(which, start, ramp_.setpoint), select(which, start, ramp_.goal),
           select(which, 0, ramp_.rate)};
  in_step_at_ = select(which, angle_, in_step_at_);
  jumped_ = jumped_ && !which;
  measured_ = measured_ || which;
  untucked_ = false;
}

Reason FlipperBank::fault() const {
  if (!flippers_[front].present() && !flippers_[rear].present()) return Reason::none;
  if (!timer_.within(sensor_lifetime) && !invalid_) return Reason::joints_stale;
  if (invalid_) return Reason::joints_invalid;
  return frozen_for_ > patience + 1e-4F ? Reason::joints_frozen : Reason::none;
}

bool FlipperBank::untuck() noexcept {
  untucked_ = true;
  const Quad above = ramp_.setpoint - tucked_;
  const Which tucked = above < 0.F || above >= 2 * pi;
  for_each_lane(bits(tucked && continuous_), [&](int index) {
    const float shift = -2 * pi * std::floor(above[index] / (2 * pi));
    for (Quad* angle : {&angle_, &ramp_.setpoint, &ramp_.goal, &in_step_at_})
      (*angle)[index] += shift;
    turns_[index] -= shift;
  });
  return !any(tucked && !continuous_);
}

void FlipperBank::aim(Pair<float> goal, float period) noexcept {
  const Quad goals = spread(goal);
  ramp_.aim(limits_, select(abs(goals) < INFINITY, goals, ramp_.setpoint), period);
}

void FlipperBank::aim_each(const FourFlippers& targets) noexcept {
  const Quad target = entries_of(targets);

  // The target may be on the encoder's turn or within ±180°.
  const Quad unwound = target - turns_;
  const Quad swing = unwound - ramp_.setpoint;
  const Quad within_stops = select(abs(unwound) < abs(target), unwound, target);
  const Quad round = ramp_.setpoint + select(abs(swing) > 1.5F * pi, wrap_angle(swing), swing);
  const Which requested = present_ && abs(target) <= max_raw_angle;
  const Which in_radians = continuous_ || abs(within_stops) <= 2 * pi;
  if (any(requested && !in_radians))
    error_ = "a manual_flippers target exceeds 2 pi; expected radians, not degrees";
  if (any(requested && !measured_))
    error_ = "a manual_flippers target is withheld until flippers has given that joint's angle";
  // One target in degrees means that the smaller ones are too.
  if (any(requested && !in_radians)) return;
  const Which accepted = requested && measured_;
  Ramp<Quad> aimed = ramp_;
  aimed.aim(manual_limits_, select(continuous_, round, within_stops), 1e-3F);
  ramp_.goal = select(accepted, aimed.goal, ramp_.goal);
  ramp_.rate = select(accepted, aimed.rate, ramp_.rate);
}

void FlipperBank::give_way(float step) noexcept {
  if (fault() == Reason::none) ramp_.advance(manual_limits_, angle_, step);
}

void FlipperBank::halt() noexcept {
  ramp_.goal = ramp_.setpoint;
  behind_for_ = 0;
}

void FlipperBank::start_over() noexcept {
  halt();
  seat(timer_.within(sensor_lifetime) ? measured_ : fresh_);
}

void FlipperBank::forgive() noexcept {
  blocks_ = {};
  frozen_for_ = 0;
}

void FlipperBank::move(float step, bool automatic, float advance) noexcept {
  untucked_ = untucked_ && automatic;
  const Quad before = ramp_.setpoint;
  // The operator's own targets are on no leash, so that a dead encoder cannot tie them down.
  ramp_.advance(automatic ? limits_ : manual_limits_, automatic ? angle_ : ramp_.goal, step);
  Which moving = measured_;
  if (automatic && trouble() != Reason::none) {
    // A flipper that is blocked stops pushing, and holds where it is.
    const Quad here = clamp(angle_, min(limits_.min_angle, before), max(limits_.max_angle, before));
    const Quad yielded = move_toward(before, here, limits_.max_rate * step);
    ramp_.setpoint = select(blocked(), yielded, ramp_.setpoint);
    moving = moving && !blocked();
  }
  ramp_.setpoint = select(measured_, ramp_.setpoint, before);

  const Which lagging = moving && abs(ramp_.setpoint - angle_) > 0.5F * Ramp<Quad>::leash(limits_);
  if (automatic) supervise(moving, lagging, step);
  if (any(lagging)) frozen_for_ += step;
  for (Block& block : blocks_) {
    block.distance_left -= abs(advance);
    if (block.distance_left <= 0) block = {};
  }
}

FlipperBank::Which FlipperBank::blocked() const {
  const Quad direction = spread({blocks_[front].direction, blocks_[rear].direction});
  return abs(direction) > 0.F && (ramp_.goal - angle_) * direction >= 0.F;
}

void FlipperBank::supervise(Which moving, Which lagging, float step) noexcept {
  const Quad error = ramp_.setpoint - angle_;
  const Quad direction = select(error < 0.F, Quad(-1), Quad(1));
  in_step_at_ = select(moving && abs(error) < least_progress / 2, angle_, in_step_at_);
  const Which behind = lagging && (angle_ - behind_since_) * direction <= least_progress;
  behind_for_ = select(behind, behind_for_ + step, select(moving, 0, behind_for_));
  behind_since_ = select(moving && !behind, angle_, behind_since_);
  for_each_lane(bits(behind_for_ > patience + 1e-4F), [&](int index) {
    const End end = end_of(index);
    const float gained = (angle_[index] - in_step_at_[index]) * direction[index];
    blocks_[end] = {gained < -least_progress ? Reason::flipper_wrong_way : Reason::flipper_stalled,
                    direction[index], flippers_[end].length / 2};
    behind_for_[index] = 0;
  });
}

FourFlippers FlipperBank::command() const {
  const Quad on_turn = ramp_.setpoint + turns_;
  FourFlippers setpoints;
  for (int index = 0; index < flipper_count; ++index) {
    if ((bits(measured_) >> index & 1) != 0) setpoints[index] = on_turn[index];
  }
  return setpoints;
}

}  // namespace grouser
