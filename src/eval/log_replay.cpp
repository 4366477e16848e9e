#include "eval/log_replay.hpp"

#include <fmt/format.h>

#include "runtime/runtime.hpp"

namespace grouser {
namespace {

/// Seconds for which the logged robot was asked to move, and its tracks were commanded to stop.
Seconds compute_logged_hold_time(const Log& log) {
  Seconds hold_time = 0;
  float request = 0;
  std::optional<float> command;
  for (std::size_t i = 0; i + 1 < log.size(); ++i) {
    request = log[i].speed.value_or(request);
    if (log[i].command) command = log[i].command;
    const Seconds elapsed = log[i + 1].t - log[i].t;
    if (request != 0 && command == 0.F && elapsed <= run_gap) hold_time += elapsed;
  }
  return hold_time;
}

std::string describe_missing_look_ahead(const Log& log) {
  std::string note =
      "the look-ahead needs terrain, which is not read from a log, so stops for walls, drops and "
      "slopes ahead are not listed";
  constexpr Seconds min_hold_time = 0.5;  // Longer than the delay of a command.
  if (const Seconds hold_time = compute_logged_hold_time(log); hold_time >= min_hold_time) {
    note +=
        fmt::format(". In the log, command_speed is 0 against a request for {:.2f} s", hold_time);
  }
  return note;
}

}  // namespace

LogReplay replay_log(const Log& log, const Robot& robot, const Reflex& reflex) {
  Robot unwatched = robot;
  unwatched.watched_joints.clear();
  Runtime runtime(unwatched, nullptr, reflex.fresh());
  AttitudeFilter filter;
  const bool has_speed = std::ranges::any_of(log, [](const LogRow& row) { return !!row.speed; });
  float request = has_speed ? 0 : robot.tracks.cruise_speed;
  FourFlippers angles;
  for (int i = 0; i < flipper_count; ++i) angles[i] = robot.flippers[end_of(i)].fixed_angle;

  LogReplay replay;
  if (!has_speed)
    replay.notes.push_back(fmt::format("the log has no speed, so the request is {} m/s", request));
  if (reflex.looks_ahead()) replay.notes.push_back(describe_missing_look_ahead(log));
  std::vector<Firing>& firings = replay.firings;
  Reason before = Reason::none;
  for (std::size_t index = 0; index < log.size(); ++index) {
    const LogRow& row = log[index];
    const Seconds elapsed = index > 0 ? row.t - log[index - 1].t : 0;
    if (elapsed > run_gap) {
      runtime.reset();
      before = Reason::none;
    }
    filter.update(row.imu, static_cast<float>(elapsed));
    for (int i = 0; i < flipper_count; ++i) {
      if (const auto& angle = row.flippers[row.flippers[i] ? i : i ^ 1]) angles[i] = angle;
    }
    Inputs inputs;
    inputs.speed = request = row.speed.value_or(request);
    inputs.imu = row.imu;
    inputs.flippers = angles;
    // The logged flippers never received this runtime's setpoints, so their tracking error must not
    // count as `joints_frozen`.
    inputs.limp = true;
    if (const auto current = row.current()) inputs.currents = {*current, *current};

    const Decision decision = runtime.tick(row.t, inputs);
    const Reason reason = decision.reason;
    if (reason >= Reason::roll && reason <= Reason::reversing) {
      if (reason != before)
        firings.push_back(
            {row.t, row.t, reason, request, decision.command.speed, filter.attitude()});
      firings.back().end = row.t;
    }
    if (decision.status() == Status::fault && elapsed <= run_gap) replay.fault_time += elapsed;
    before = reason;
  }
  return replay;
}

}  // namespace grouser
