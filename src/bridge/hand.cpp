#include "bridge/hand.hpp"

#include <utility>

#include "bridge/unit_checks.hpp"
#include "control/ramp.hpp"
#include "runtime/operator_link.hpp"

namespace grouser::bridge {

void Hand::check_units(std::span<const double> values, const FourFlippers& setpoints,
                       Sender& sender, Seconds now) {
  const bool is_velocity = settings_.teleop.flipper_mode == "velocity";
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int flipper = settings_.array_order[i];
    const JointSettings& joint = settings_.joints[flipper];
    const Flipper& limits = robot_.flippers[end_of(flipper)];
    // A target is relative either to zero or to the encoder's current turn.
    const float angle = joint.angle_at(values[i]);
    const float setpoint = setpoints[flipper].value_or(0);
    const float distance = min(abs(angle), abs(angle - (setpoint - wrap_angle(setpoint))));
    const bool is_plausible = is_velocity ? abs(values[i]) <= 2 * pi + limits.max_rate
                                          : distance <= (limits.continuous() ? 2 : 1) * pi + 0.2F;
    if (is_plausible || !std::isfinite(values[i])) continue;
    sender.unit_error_time = now;
    sender.unit_error_message =
        fmt::format("{:.4g} for {} seems to be in {}", values[i], joint.name,
                    is_velocity ? "deg/s; expected rad/s" : "degrees; expected radians");
  }
  if (!(abs(now - sender.unit_error_time) < unit_error_duration)) return;
  let_go();
  velocities_ = {};
  throw UnitError("{}", sender.unit_error_message);
}

void Hand::take(std::span<const double> values, std::uint64_t sender, const FourFlippers& setpoints,
                Seconds now) {
  if (values.size() != settings_.array_order.size()) {
    throw InputError("it has {} values, and there are {} joints", values.size(),
                     settings_.array_order.size());
  }
  if (senders_.size() > max_senders) senders_.clear();
  Sender& own = senders_[sender];
  check_units(values, setpoints, own, now);
  if (!(abs(now - std::exchange(own.time, now)) <= OperatorLink::lifetime)) own.counts = {};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& name = settings_.joints[settings_.array_order[i]].name;
    const bool finite = std::isfinite(values[i]);
    for (int flipper = 0; flipper < flipper_count; ++flipper) {
      const JointSettings& joint = settings_.joints[flipper];
      if (joint.name != name) continue;
      if (settings_.teleop.flipper_mode == "velocity") {
        velocities_[flipper] = finite ? joint.sign * values[i] : 0;
        velocities_time_ = now;
      } else if (finite) {
        if (std::exchange(own.positions[flipper], values[i]).value_or(values[i]) != values[i]) {
          for (auto& [id, other] : senders_) other.counts[flipper] = id == sender;
          last_moved_ = now;
        }
        if (own.counts[flipper]) positions_[flipper] = joint.angle_at(values[i]);
      }
    }
  }
}

std::optional<FourFlippers> Hand::targets(const FourFlippers& setpoints,
                                          const std::optional<FourFlippers>& measured, Seconds now,
                                          float step) {
  FourFlippers targets = std::exchange(positions_, {});
  const bool live = abs(now - velocities_time_) <= velocity_lifetime;
  for (int flipper = 0; flipper < flipper_count; ++flipper) {
    const std::optional<float>& setpoint = setpoints[flipper];
    // A flipper that has never been measured would get its target as one step.
    if (!setpoint) targets[flipper].reset();
    const Flipper& limits = robot_.flippers[end_of(flipper)];
    const float velocity = clamp(velocities_[flipper], -limits.max_rate, limits.max_rate);
    if (!live || velocity == 0 || !setpoint) continue;
    // A stalled flipper must not store up a swing.
    const float lead =
        measured ? wrap_angle(*setpoint - (*measured)[flipper].value_or(*setpoint)) : 0;
    const bool stalled = lead * velocity > 0 && abs(lead) > Ramp<float>::leash(limits);
    targets[flipper] = *setpoint + (stalled ? 0 : velocity * step);
    last_moved_ = now;
  }
  return targets == FourFlippers{} ? std::nullopt : std::optional(targets);
}

void Hand::let_go() {
  for (auto& [id, sender] : senders_) sender.counts = {};
  positions_ = {};
}

}  // namespace grouser::bridge
