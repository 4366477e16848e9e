#include "bridge/board.hpp"

namespace grouser::bridge {
namespace {

std::string explain_stamp_error(Seconds stamp, Seconds ros_time) {
  const double ratio = stamp / ros_time;
  const double power = std::round(std::log10(ratio) / 3) * 3;
  if (power != 0 && abs(std::log10(ratio) - power) < 0.1) {
    return fmt::format("it is {:g} times the node's time, so one of the two is not in seconds",
                       std::pow(10, power));
  }
  return abs(stamp - ros_time) > 1e6 ? "it is not in seconds, or is on another clock: see "
                                       "node.use_sim_time and node.check_stamps"
                                     : "it is late, or the clocks are not synchronised";
}

}  // namespace

std::string mode_of(const Decision& decision) {
  return fmt::format("{} {}{}{}", decision.automatic ? "auto" : "manual",
                     word_of(decision.status()), decision.reason == Reason::none ? "" : " ",
                     word_of(decision.reason));
}

InheritingMutex::InheritingMutex() {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
  if (const int error = pthread_mutex_init(&mutex_, &attributes); error != 0)
    throw std::system_error(error, std::generic_category(), "no mutex with priority inheritance");
}

Moment Board::moment(const Instant& now) {
  if (!settings_.node.use_sim_time) return {now.steady, now.steady, now.wall};
  const Seconds simulated = lock()->simulated_time;
  return {now.steady, simulated, simulated};
}

void Board::set_clock(const ros::Clock& message, const Moment& now) {
  try {
    clock_check_.check(message.clock.seconds(), now.steady);
  } catch (const InputError&) {
    lock()->simulated_time = NAN;
    throw;
  }
  lock()->simulated_time = message.clock.seconds();
}

Seconds Board::convert_stamp(const ros::Time& stamp, const Moment& now) const {
  if (stamp.seconds() == 0 || !settings_.node.check_stamps) return now.time;
  return now.time - (now.ros - stamp.seconds());
}

Seconds Board::date(Topic topic, const ros::Header& header, const Moment& now, Seconds max_age) {
  if (std::isnan(now.time)) throw InputError("there is no valid /clock");
  if (settings_.node.check_stamps)
    stamp_checks_[static_cast<int>(topic)].check(header.stamp, now.time);
  const Seconds time = convert_stamp(header.stamp, now);
  const Seconds age = now.time - time;
  if (age <= max_age && age >= -max_lead) return time;
  throw InputError("its stamp is {:.2f} s {} ({})", abs(age), age > 0 ? "old" : "in the future",
                   explain_stamp_error(header.stamp.seconds(), now.ros));
}

Transform Board::mount(const SensorSettings& sensor, std::string_view frame, Seconds time,
                       bool allow_extrapolation) {
  if (sensor.mount.given) return sensor.mount.pose();
  if (sensor.with_lidar && settings_.lidar.mount.given) return settings_.lidar.mount.pose();
  return body_from(sensor.with_lidar ? settings_.lidar_frame : frame, time, allow_extrapolation);
}

Transform Board::body_from(std::string_view frame, Seconds time, bool allow_extrapolation) {
  const std::optional<TransformLookup> in_base =
      lock()->frames.find(settings_.base.frame, frame, time);
  if (!in_base) {
    throw InputError("tf does not join \"{:.100}\" to {}, and the settings give it no mount", frame,
                     settings_.base.frame);
  }
  return settings_.base.centre.pose().inverse() *
         in_base->get_checked_transform(allow_extrapolation);
}

void Board::offer(const Arrival& arrival, const Moment& now,
                  const std::function<void(std::span<const std::byte>)>& use) {
  std::string problem;
  bool has_unit_error = false;
  try {
    const std::size_t limit = max_message_size(arrival.topic);
    if (!arrival.bytes || arrival.bytes->size() > limit)
      throw InputError("it is larger than the limit of {} MiB", limit >> 20);
    use(*arrival.bytes);
  } catch (const InputError& error) {
    problem = error.what();
    has_unit_error = dynamic_cast<const UnitError*>(&error) != nullptr;
  }
  const bool used = problem.empty();
  const Lock state = lock();
  Health& health = state->health[static_cast<int>(arrival.topic)];
  ++health.arrived;
  health.has_unit_error = has_unit_error;
  ++(used ? health.used : health.refused);
  (used ? health.last_used : health.last_refused) = now.steady;
  if (!used) health.problem.swap(problem);
}

}  // namespace grouser::bridge
