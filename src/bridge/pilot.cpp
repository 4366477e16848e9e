#include "bridge/pilot.hpp"

#include "bridge/base_command.hpp"
#include "runtime/operator_link.hpp"

namespace grouser::bridge {
namespace {

constexpr float servo_gain = 4;  // 1/s; at 10 Hz and a period's delay, it still settles.

}  // namespace

Pilot::Pilot(Board& board, Decide decide, Send send, const Instant& start, Seconds hold,
             const IsPublishing& is_publishing)
    : board_(board),
      settings_(board.settings()),
      decide_(std::move(decide)),
      send_(std::move(send)),
      instruments_(board),
      hold_until_(start.steady + hold),
      next_(start.steady),
      stop_(is_publishing, start.steady),
      enable_(Topic::enable, true, is_publishing, start.steady),
      hand_(settings_, board.robot()) {
  inputs_.automatic = false;
}

void Pilot::receive(const Arrival& arrival, const Instant& instant) {
  const Moment now = board_.moment(instant);
  if (Instruments::takes(arrival.topic)) return instruments_.receive(arrival, now);
  bool understood = false;
  board_.offer(arrival, now, [&](std::span<const std::byte> bytes) {
    if (arrival.topic != Topic::command) {
      take_operator(arrival, bytes, now);
      understood = true;
      return;
    }
    const ros::TwistStamped command = ros::decode_twist(bytes, settings_.teleop.stamped);
    understood = true;  // One that is merely late counts as none, and the tracks ramp down.
    take_command(command, now);
  });
  if (understood) return;
  // Whatever the operator meant, the last command is no longer it.
  if (arrival.topic == Topic::command) inputs_.speed = inputs_.turn = 0;
  if (arrival.topic == Topic::stop) stop_.update(true, arrival, now.steady);
  inputs_.unreadable = urgent_ = true;
}

void Pilot::take_operator(const Arrival& arrival, std::span<const std::byte> bytes,
                          const Moment& now) {
  if (arrival.topic == Topic::manual) {
    const ros::Float64MultiArray message = ros::decode<ros::Float64MultiArray>(bytes);
    if (now.steady >= hold_until_)
      hand_.take(message.data, arrival.sender, decision_.command.flippers, now.time);
    return;
  }
  const bool value = ros::decode<ros::Bool>(bytes).data;
  if (arrival.topic == Topic::enable) take_enable(value, arrival, now);
  if (arrival.topic == Topic::override_reflex) {
    inputs_.override_reflex = value;
    override_time_ = value ? now.time : -INFINITY;
  }
  if (arrival.topic == Topic::stop) {
    stop_.update(value, arrival, now.steady);
    urgent_ = urgent_ || (value && !stopped_);
  }
}

void Pilot::take_command(const ros::TwistStamped& message, const Moment& now) {
  std::ignore = board_.date(Topic::command, message.header, now, OperatorLink::lifetime);
  if (message.twist.linear.x != 0 || message.twist.angular.z != 0) driving_time_ = now.steady;
  if (now.steady < hold_until_) return;
  // A speed that is not finite must reach the runtime, which reports it.
  const double speed = message.twist.linear.x;
  const double limit = compute_speed_limit(settings_.base.max_deceleration);
  inputs_.speed = std::isfinite(speed) ? std::clamp(speed, -limit, limit) : speed;
  inputs_.turn = message.twist.angular.z;
  urgent_ = true;
}

void Pilot::take_enable(bool value, const Arrival& arrival, const Moment& now) {
  const EdgeDetector::Kind kind = enable_.update(value, arrival, now.steady);
  if (kind == EdgeDetector::Kind::duplicate) return;
  if (kind == EdgeDetector::Kind::edge) enable();
  if (!value) inputs_.automatic = false;
  const bool ignored =
      value && !enable_.has_pending_one_shot() && !inputs_.automatic.value_or(decision_.automatic);
  board_.lock()->enable_ignored = ignored;
}

void Pilot::enable() {
  inputs_.automatic = true;
  inputs_.manual_flippers.reset();
  hand_.let_go();
}

Seconds Pilot::run(const Instant& instant) {
  const bool due = instant.steady >= next_;
  if (due) {
    // After a stall the timer starts afresh, and does not catch up in a burst.
    const Seconds period = 1.0 / settings_.node.rate;
    next_ = (instant.steady - next_ < period ? next_ : instant.steady) + period;
  }
  if (due || urgent_) tick(board_.moment(instant), due);
  return next_;
}

void Pilot::shut_down(const Instant& instant) {
  shut_down_ = true;
  tick(board_.moment(instant), true);
}

void Pilot::tick(const Moment& now, bool with_flippers) {
  clock_.advance(now.time);
  instruments_.hand_over(inputs_);
  const bool at_rest = now.steady - driving_time_ > OperatorLink::lifetime &&
                       !(abs(now.time - hand_.last_moved()) <= OperatorLink::lifetime);
  const bool stop = stop_.poll(now.steady, at_rest) || shut_down_;
  if (std::exchange(stopped_, stop) != stop) inputs_.stop = stop;
  take_flippers(now);
  const std::optional<Terrain> terrain = std::exchange(board_.lock()->terrain, std::nullopt);
  if (terrain) {
    // The robot has driven on since the pose that it was cut at.
    const float lag = std::clamp(now.time - terrain->time, 0.0, 1.0);
    inputs_.terrain = {terrain->x0 - decision_.command.speed * lag, terrain->dx, terrain->z};
  }
  decision_ = decide_(now.time, inputs_);
  inputs_ = {};
  urgent_ = false;

  send_base_command(settings_, send_, decision_.command.speed, decision_.command.turn, now.ros);
  if (with_flippers || decision_.reason == Reason::stop_requested) send_flippers(now);
  if (with_flippers) send_(Topic::mode, ros::encode(ros::String{mode_of(decision_)}));
  board_.lock()->decision = decision_;
}

/// Flippers are commanded from when they are first asked to move, and then from where they are. A
/// controller that restarts must not be met with an old position, so without the joints positions
/// go on only under the operator's hand, and begin only under the override too.
void Pilot::take_flippers(const Moment& now) {
  const auto recent = [&](Seconds time) { return abs(now.time - time) <= OperatorLink::lifetime; };
  const std::optional<FourFlippers> measured = instruments_.flippers(now);
  if (stopped_) hand_.let_go();
  inputs_.manual_flippers =
      hand_.targets(decision_.command.flippers, measured, now.time, clock_.step());
  const bool has_new_move =
      inputs_.manual_flippers && hand_.last_moved() > std::exchange(heeded_, hand_.last_moved());
  if (enable_.has_pending_one_shot()) {
    if (has_new_move) enable_.cancel_one_shot();
    if (enable_.poll_one_shot(now.steady)) {
      enable();
    } else if (!enable_.has_pending_one_shot()) {
      board_.lock()->enable_ignored = !decision_.automatic;
    }
  }

  const bool returned = !std::exchange(had_joints_, measured.has_value()) && measured;
  inputs_.limp = !engaged_ || returned;
  if (inputs_.limp) sent_ = {};
  const bool may_be_blind = recent(hand_.last_moved()) && (engaged_ || recent(override_time_) ||
                                                           settings_.flippers.mode == "velocity");
  if (measured || may_be_blind) {
    engaged_ = engaged_ || inputs_.manual_flippers ||
               (measured && inputs_.automatic.value_or(decision_.automatic));
    return;
  }
  engaged_ = false;
  hand_.let_go();
  if (std::exchange(inputs_.manual_flippers, std::nullopt)) inputs_.automatic = false;
}

void Pilot::send_flippers(const Moment& now) {
  ros::Float64MultiArray array;
  for (const int flipper : settings_.array_order) {
    const JointSettings& joint = settings_.joints[flipper];
    if (settings_.flippers.mode == "velocity") {
      array.data.push_back(joint.sign * velocity_of(flipper, now));
    } else if (const std::optional<float>& position = decision_.command.flippers[flipper];
               position && engaged_) {
      array.data.push_back(joint.position_at(*position));
    } else {
      continue;
    }
    if (!joint.command.empty())
      send_(joint_topic(flipper), ros::encode(ros::Float64{array.data.back()}));
  }
  // An array has no way to leave out a joint whose position has never been known.
  if (!settings_.flippers.command.empty() && array.data.size() == settings_.array_order.size())
    send_(Topic::flippers, ros::encode(std::move(array)));
  sent_ = decision_.command.flippers;
  sent_time_ = now.time;
}

/// The setpoint's own rate, and a pull towards it while the joints can be trusted.
float Pilot::velocity_of(int flipper, const Moment& now) const {
  const std::optional<float>& setpoint = decision_.command.flippers[flipper];
  const std::optional<float>& before = sent_[flipper];
  const Reason reason = decision_.reason;
  // From here on the runtime obeys nobody, and its reason hides whether the encoders work.
  if (!setpoint || !before || reason >= Reason::no_operator) return 0;
  const bool faulty = reason >= Reason::crawling;
  if (faulty && decision_.automatic) return 0;
  const Seconds elapsed = now.time - sent_time_;
  float velocity = elapsed > 0 ? wrap_angle(*setpoint - *before) / elapsed : 0;
  if (const std::optional<FourFlippers> measured = instruments_.flippers(now); measured && !faulty)
    velocity += servo_gain * wrap_angle(*setpoint - (*measured)[flipper].value_or(*setpoint));
  const float most = board_.robot().flippers[end_of(flipper)].max_rate;
  return clamp(velocity, -most, most);
}

}  // namespace grouser::bridge
