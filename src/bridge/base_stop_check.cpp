#include "bridge/base_stop_check.hpp"

#include <fmt/format.h>

#include "bridge/base_command.hpp"
#include "runtime/monitors.hpp"

namespace grouser::bridge {
namespace {

constexpr Seconds phase_duration = 3;
constexpr Seconds speed_window = 0.5;  // Over which a joint's speed is measured.
constexpr Seconds joint_state_timeout = 10;
constexpr double min_track_speed = 0.1;      // rad/s
constexpr double rest_fraction = 0.05;       // Of the driving speed.
constexpr Seconds timeout_tolerance = 0.06;  // A command period and the controller's own.
constexpr std::size_t max_traced_joints = 100;

Finding check_deceleration(const Robot& robot, float declared, Seconds overrun) {
  // At a constant deceleration a, the overrun from speed v is v / 2a.
  const float speed = robot.tracks.max_speed;
  const float measured = speed / (2 * std::max(overrun, 1e-3));
  const std::string text = fmt::format(
      "after a zero command at {:.2f} m/s, the tracks run {:.2f} m", speed, speed * overrun);
  constexpr float tolerance = 1.2;
  if (std::min(speed, compute_speed_limit(declared)) <= tolerance * compute_speed_limit(measured))
    return {Finding::Level::ok, text};
  return {
      Finding::Level::fault,
      fmt::format("{}: raise the base's deceleration to {:.2f} m/s2, or declare it, which limits "
                  "the speed to {:.2f} m/s",
                  text, speed / Runtime::stop_time, compute_speed_limit(measured)),
      {{"base.max_deceleration_m_s2", fmt::format("{:.2f}", measured)}}};
}

Finding check_timeout(const Robot& robot, Seconds braking_overrun, Seconds total_overrun) {
  if (std::isinf(total_overrun)) {
    return {
        Finding::Level::fault,
        fmt::format("the tracks still turn {} s after the last command; expected a base timeout "
                    "above 0 and at most {} s (cmd_vel_timeout: 0.0 disables it)",
                    phase_duration, BaseStopCheck::max_timeout)};
  }
  const Seconds timeout = std::max(total_overrun - braking_overrun, 0.0);
  const std::string text =
      fmt::format("the base's timeout is {:.2f} s, and without commands the tracks run {:.2f} m",
                  timeout, robot.tracks.max_speed * total_overrun);
  if (timeout <= BaseStopCheck::max_timeout + timeout_tolerance) return {Finding::Level::ok, text};
  return {Finding::Level::fault,
          fmt::format("{}; expected a timeout of at most {} s", text, BaseStopCheck::max_timeout)};
}

}  // namespace

void BaseStopCheck::receive(const Arrival& arrival, const Instant& instant) {
  const Moment now = board_.moment(instant);
  bool is_stop = arrival.topic == Topic::stop;
  board_.offer(arrival, now, [&](std::span<const std::byte> bytes) {
    if (is_stop) is_stop = ros::decode<ros::Bool>(bytes).data;
    if (arrival.topic == Topic::clock) board_.set_clock(ros::decode<ros::Clock>(bytes), now);
    if (arrival.topic == Topic::joints) record_joints(ros::decode<ros::JointState>(bytes), now);
  });
  is_stop_requested_ |= is_stop;
}

void BaseStopCheck::record_joints(const ros::JointState& message, const Moment& now) {
  const Seconds time = board_.date(Topic::joints, message.header, now, sensor_lifetime);
  for (std::size_t i = 0; i < std::min(message.name.size(), message.position.size()); ++i) {
    const std::string& name = message.name[i];
    if (std::ranges::contains(board_.settings().joints, name, &JointSettings::name) ||
        !std::isfinite(message.position[i]) ||
        (traces_.size() >= max_traced_joints && !traces_.contains(name))) {
      continue;
    }
    JointTrace& trace = traces_[name];
    if (!trace.empty() && time <= trace.back().time) continue;
    const double last = trace.empty() ? 0 : trace.back().position;
    trace.push_back({time, last + std::remainder(message.position[i] - last, 2 * pi)});
  }
}

std::optional<Findings> BaseStopCheck::wait_for_base(const Moment& now,
                                                     std::span<const Endpoint> graph) {
  if (now.steady - start_time_ < discovery_time) return std::nullopt;
  // A second publisher would keep the base from timing out, so its note is a fault here.
  const auto base = std::ranges::find(board_.channels(), Topic::base, &Channel::topic);
  Findings findings = check_channel(*base, graph);
  for (Finding& finding : findings) finding.level = Finding::Level::fault;
  const bool has_joint = std::ranges::any_of(traces_, [&](const auto& entry) {
    return now.time - entry.second.front().time >= speed_window;
  });
  if (!has_joint) {
    const std::string error_message = board_.health(Topic::joints).problem;
    findings.push_back(
        {Finding::Level::fault,
         fmt::format("{} has no position of a track joint{}{}", board_.settings().joint_states,
                     error_message.empty() ? "" : ": ", error_message)});
  }
  if (findings.empty()) drive_time_ = now.time;
  if (findings.empty() || now.steady - start_time_ < joint_state_timeout) return std::nullopt;
  return findings;
}

std::optional<Findings> BaseStopCheck::run(const Instant& instant,
                                           std::span<const Endpoint> graph) {
  const Moment now = board_.moment(instant);
  if (is_stop_requested_) {
    return Findings{{Finding::Level::fault,
                     fmt::format("a stop on {} aborted the test", board_.settings().teleop.stop)}};
  }
  if (!drive_time_) return wait_for_base(now, graph);
  const double phase = std::floor((now.time - *drive_time_) / phase_duration);
  if (!(phase >= 0) || now.steady - board_.health(Topic::joints).last_used > 1)
    return Findings{
        {Finding::Level::fault, "the joint states or the clock stopped during the test"}};
  if (phase >= int{phase_count}) return evaluate();
  if (static_cast<Phase>(phase) != no_command) {
    const bool is_driving = static_cast<Phase>(phase) != zero_command;
    send_base_command(board_.settings(), send_, is_driving ? board_.robot().tracks.max_speed : 0, 0,
                      now.ros);
  }
  return std::nullopt;
}

double BaseStopCheck::compute_travel(const JointTrace& trace, Phase phase, Seconds from,
                                     Seconds to) const {
  const auto interpolate_position = [&](Seconds offset) {
    const Seconds time = drive_time_.value_or(0) + int{phase} * phase_duration + offset;
    const auto next = std::ranges::lower_bound(trace, time, {}, &JointSample::time);
    if (next == trace.begin()) return next->position;
    if (next == trace.end()) return trace.back().position;
    return std::lerp(next[-1].position, next->position,
                     (time - next[-1].time) / (next->time - next[-1].time));
  };
  return abs(interpolate_position(to) - interpolate_position(from));
}

Seconds BaseStopCheck::compute_overrun(const JointTrace& trace, Phase phase) const {
  const double travel_before = compute_travel(trace, phase, -speed_window, 0);
  const double travel_at_end =
      compute_travel(trace, phase, phase_duration - speed_window, phase_duration);
  if (travel_at_end > rest_fraction * travel_before) return INFINITY;
  return compute_travel(trace, phase, 0, phase_duration) / travel_before * speed_window;
}

/// A joint that was at rest before the test, unlike a lidar's motor, and turned in both runs.
const BaseStopCheck::JointTrace* BaseStopCheck::find_track_joint() const {
  const JointTrace* fastest = nullptr;
  double max_travel = min_track_speed * speed_window;
  for (const auto& [name, trace] : traces_) {
    const double travel = std::min(compute_travel(trace, zero_command, -speed_window, 0),
                                   compute_travel(trace, no_command, -speed_window, 0));
    if (travel <= max_travel ||
        compute_travel(trace, first_drive, -speed_window, 0) > rest_fraction * travel) {
      continue;
    }
    max_travel = travel;
    fastest = &trace;
  }
  return fastest;
}

Findings BaseStopCheck::evaluate() const {
  const JointTrace* trace = find_track_joint();
  if (trace == nullptr) {
    return {{Finding::Level::fault,
             fmt::format("no joint in {} followed the commands on {}",
                         board_.settings().joint_states, board_.settings().base.command)}};
  }
  const Seconds braking_overrun = compute_overrun(*trace, zero_command);
  if (std::isinf(braking_overrun)) {
    return {{Finding::Level::fault,
             fmt::format("the tracks still turn {} s after a zero command", phase_duration)}};
  }
  return {
      check_deceleration(board_.robot(), board_.settings().base.max_deceleration, braking_overrun),
      check_timeout(board_.robot(), braking_overrun, compute_overrun(*trace, no_command))};
}

}  // namespace grouser::bridge
