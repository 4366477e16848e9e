#include "runtime/runtime.hpp"

#include <utility>

namespace grouser {
namespace {

constexpr float early = 1e-3;  // s; a decision this little early is on time.
constexpr float level_tilt = 5 * degree;
constexpr float ready_angle =
    45 * degree;  // A flipper raised further meets nothing that it could climb.

}  // namespace

Runtime::Runtime(Robot robot, std::unique_ptr<Controller> controller,
                 std::unique_ptr<Reflex> reflex)
    : robot_(std::move(robot)),
      reach_(robot_.reach()),
      controller_(std::move(controller)),
      reflex_(std::move(reflex)),
      controller_looks_(controller_ && controller_->grid().count > 0),
      period_(controller_ ? controller_->period() : 1),
      grid_(controller_looks_ ? controller_->grid() : Grid{}),
      memory_(robot_) {
  if (reflex_ && reflex_->looks_ahead()) {
    if (!controller_looks_) grid_ = LookAhead::make_grid(robot_);
    look_ahead_ = std::make_unique<LookAhead>(robot_, grid_, controller_.get());
  }
  reset();
}

void Runtime::reset() noexcept {
  memory_ = Memory(robot_);
  memory_.manual = !controller_;
  if (look_ahead_) look_ahead_->reset();
}

bool Runtime::wants_terrain(float elapsed) const noexcept {
  if (grid_.count == 0) return false;
  return memory_.decision_timer.age() + elapsed + early >= period_ ||
         memory_.terrain.get_age() + elapsed + early >=
             (look_ahead_ ? LookAhead::period : TerrainMonitor::timeout);
}

HWY_FLATTEN Decision Runtime::tick(Seconds now, const Inputs& inputs) noexcept {
  Memory& memory = memory_;
  const float elapsed = memory.clock.advance(now);
  take_in(inputs, elapsed);

  Reason halt = std::max(memory.link.fault(), inputs.unreadable ? Reason::bad_line : Reason::none);
  if (memory.clock.broken()) halt = std::max(halt, Reason::bad_clock);
  const Reason sensor_fault =
      std::max({memory.imu.fault(), memory.flippers.fault(), memory.terrain.get_fault()});
  const bool obeying = halt == Reason::none;
  if (obeying && !memory.link.overrides()) halt = sensor_fault;

  BodyCommand motion = halt == Reason::none ? drive(inputs, sensor_fault) : stop(halt, elapsed);
  if (halt != Reason::none || sensor_fault != Reason::none) memory.reflex_warm = false;

  if (obeying && memory.manual) {
    memory.flippers.move(memory.clock.step(), false, 0);
  } else if (obeying && sensor_fault == Reason::none) {
    steer_flippers(motion);
  } else {
    memory.flippers.halt();
    memory.flippers.give_way(memory.clock.step());
    memory.controller_warm = false;
  }
  memory.last = motion;
  return {{motion.speed, motion.turn, memory.flippers.command()}, motion.reason, !memory.manual};
}

std::string_view Runtime::get_error() const noexcept {
  for (const std::string_view error : {memory_.clock.get_error(), memory_.imu.get_error(),
                                       memory_.terrain.get_error(), memory_.flippers.get_error()}) {
    if (!error.empty()) return error;
  }
  return {};
}

void Runtime::take_in(const Inputs& inputs, float elapsed) noexcept {
  Memory& memory = memory_;
  const float advance = memory.last.speed * memory.clock.step();
  memory.since_decision += advance;
  for (Timer* timer : {&memory.current_timer, &memory.decision_timer}) timer->advance(elapsed);

  memory.link.update(inputs, elapsed);
  const bool moved = memory.last.speed != 0 || memory.last.turn != 0;
  memory.imu.update(inputs.imu, elapsed, moved);
  memory.flippers.measure(inputs.flippers, elapsed);
  memory.watched.update(robot_, inputs.watched_joints, elapsed);
  if (inputs.speed == 0.F) memory.flippers.forgive();

  const bool manual =
      !controller_ || inputs.manual_flippers || !inputs.automatic.value_or(!memory.manual);
  if (manual != memory.manual) {
    memory.manual = manual;
    memory.flippers.halt();
    memory.flippers.forgive();
    memory.controller_warm = false;
  }
  if (inputs.limp) {
    memory.flippers.start_over();
    memory.controller_warm = false;
  }
  if (inputs.manual_flippers && memory.link.fault() == Reason::none)
    memory.flippers.aim_each(*inputs.manual_flippers);

  if (inputs.currents) {
    memory.current = (abs((*inputs.currents)[0]) + abs((*inputs.currents)[1])) / 2;
    memory.current < 1e4F ? memory.current_timer.restart() : memory.current_timer.expire();
  }
  const Attitude& attitude = memory.imu.attitude();
  const bool is_new_profile =
      grid_.count > 0 && memory.terrain.update(inputs.terrain, grid_, elapsed, advance, moved);
  if (look_ahead_) {
    const Pair<float> angles = memory.flippers.angles();
    memory.tilt_guard.update(robot_, attitude, angles, memory.last, elapsed);
    look_ahead_->integrate_motion(elapsed, memory.last.speed, memory.last.turn, attitude);
    if (is_new_profile)
      look_ahead_->add_profile(*inputs.terrain, memory.terrain.get_heights(),
                               memory.terrain.is_repeat(), attitude.pitch, angles);
  }
  const bool level = abs(attitude.pitch) < level_tilt && abs(attitude.roll) < level_tilt;
  memory.level_distance = level ? memory.level_distance + abs(advance) : 0;
}

/// Brakes by a ramp, since a dead stop can pitch a robot down the stairs. Where there is no time to
/// ramp by, or a stop was asked for, it stops at once.
BodyCommand Runtime::stop(Reason reason, float elapsed) noexcept {
  const Tracks& tracks = robot_.tracks;
  const float share = reason >= Reason::bad_clock ? 2 : elapsed / stop_time;
  const BodyCommand motion = {move_toward(memory_.last.speed, 0.F, share * tracks.max_speed),
                              move_toward(memory_.last.turn, 0.F, share * tracks.max_turn_rate),
                              reason};
  memory_.allowance =
      max(abs(motion.speed) / tracks.max_speed, abs(motion.turn) / tracks.max_turn_rate);
  return motion;
}

BodyCommand Runtime::drive(const Inputs& inputs, Reason sensor_fault) noexcept {
  Memory& memory = memory_;
  const Tracks& tracks = robot_.tracks;
  const float step = memory.clock.step();
  BodyCommand motion = {memory.link.speed(), memory.link.turn()};
  if (memory.link.speed_lapsed())
    motion.speed = move_toward(memory.last.speed, 0.F, tracks.max_speed * step / stop_time);
  limit(motion, 1, Reason::beyond_limit);

  const float cruise_share = tracks.cruise_speed / tracks.max_speed;
  const auto restrain = [&](float share, Reason reason) {
    limit(motion, share * cruise_share, reason);
    motion.add_reason(reason);
    memory.allowance = min(memory.allowance, share * cruise_share);
  };
  memory.allowance = min(memory.allowance + step / resume_time, 1.F);
  limit(motion, memory.allowance, Reason::resuming);
  if (sensor_fault != Reason::none) {
    restrain(crawl_share, Reason::crawling);
    return motion;
  }
  if (!memory.link.overrides()) {
    if (lacks_terrain()) restrain(slow_share, Reason::no_terrain);
    if (!memory.watched.in_travel_pose()) restrain(slow_share, Reason::out_of_travel_pose);
  }
  if (reflex_) guard(motion, inputs);
  return motion;
}

void Runtime::limit(BodyCommand& motion, float share, Reason reason) const noexcept {
  const float speed = share * robot_.tracks.max_speed;
  const float turn = share * robot_.tracks.max_turn_rate;
  if (abs(motion.speed) <= speed && abs(motion.turn) <= turn) return;
  motion.speed = clamp(motion.speed, -speed, speed);
  motion.turn = clamp(motion.turn, -turn, turn);
  motion.add_reason(reason);
}

void Runtime::guard(BodyCommand& motion, const Inputs& inputs) noexcept {
  Memory& memory = memory_;
  if (!std::exchange(memory.reflex_warm, true)) reflex_->reset();
  const float step = memory.clock.step();
  const Attitude& attitude = memory.imu.attitude();
  const bool has_current = memory.current_timer.within(sensor_lifetime);
  const Guard felt = reflex_->guard(
      {step, motion.speed, memory.last.speed, attitude, inputs.imu.accel, memory.flippers.angles(),
       has_current ? std::optional(memory.current) : std::nullopt, memory.last.turn});
  if (memory.link.overrides()) return;
  const auto obey = [&](const Guard& verdict) {
    const float top = robot_.tracks.max_speed;
    motion.speed = std::isfinite(verdict.speed) ? clamp(verdict.speed, -top, top) : 0;
    motion.add_reason(verdict.reason);
  };
  obey(felt);
  if (!look_ahead_) return;
  memory.tilt_guard.limit_command(robot_.tracks, motion);
  if (motion.reason == Reason::tilt_limit) look_ahead_->allow_retreat();
  const bool automatic = !memory.manual && memory.watched.in_travel_pose();
  obey(look_ahead_->limit_speed(situation(motion.speed), automatic, memory.terrain.has_terrain(),
                                step));
}

void Runtime::steer_flippers(BodyCommand& motion) noexcept {
  Memory& memory = memory_;
  FlipperBank& flippers = memory.flippers;
  const bool tucked = !flippers.untuck();
  if (tucked) motion.add_reason(Reason::flipper_tucked);
  // A robot whose flippers bear it can be level at the very edge of a staircase.
  const Pair<float> angles = flippers.angles();
  const bool on_a_floor =
      memory.level_distance > reach_ && min(angles[front], angles[rear]) > -level_tilt;
  // At a brink, flippers that went on reaching for the ground would walk the robot over it.
  if (tucked || motion.reason == Reason::impassable || motion.reason == Reason::tilt_limit ||
      !memory.watched.in_travel_pose() || (lacks_terrain() && !on_a_floor)) {
    flippers.halt();
    memory.controller_warm = false;
    return;
  }
  // They work while the operator asks for motion, even if the reflex denies it: they may be the
  // cure.
  const float request =
      clamp(memory.link.speed(), -robot_.tracks.max_speed, robot_.tracks.max_speed);
  const float step = memory.clock.step();
  if (request != 0) flippers.move(step, true, motion.speed * step);
  motion.add_reason(flippers.trouble());

  if (lacks_terrain()) {
    const Pair<float> held = flippers.setpoints();
    flippers.aim({min(held[front], ready_angle), min(held[rear], ready_angle)}, period_);
    memory.controller_warm = false;
  } else if (!memory.controller_warm || memory.decision_timer.age() + early >= period_) {
    if (!std::exchange(memory.controller_warm, true)) controller_->reset();
    Pair<float> targets =
        controller_->decide(situation(motion.speed * request > 0 ? motion.speed : request));
    if (look_ahead_ && !memory.link.overrides())
      targets = memory.tilt_guard.limit_flipper_targets(robot_, targets);
    flippers.aim(targets, period_);
    memory.decision_timer.restart();
    memory.since_decision = 0;
  }
}

Situation Runtime::situation(float speed) const noexcept {
  const float pitch = memory_.imu.attitude().pitch;
  const float advance = memory_.terrain.get_advance();
  const float passed = advance == 0 ? 0 : advance * std::cos(pitch);
  return {.speed = speed,
          .advance = memory_.since_decision,
          .pitch = pitch,
          .angles = memory_.flippers.angles(),
          .setpoints = memory_.flippers.setpoints(),
          .terrain = {grid_.x(0) - passed, grid_.dx,
                      std::span(memory_.terrain.get_heights()).first(grid_.count)}};
}

}  // namespace grouser
