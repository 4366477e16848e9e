#include "bags/bag_player.hpp"

#include <fmt/ranges.h>

#include "bridge/cdr.hpp"

namespace grouser::bridge {
namespace {

/// s. By then every sample has expired and the robot stands, so the rest of a silence is skipped.
constexpr Seconds max_silence = 5;

/// Seconds. IMUs publish at 10 Hz to 10 kHz, and a wrong unit of time is off by 1000 or more.
constexpr Seconds max_imu_interval = 0.9;
constexpr Seconds min_imu_interval = 1e-4;

void send_nothing(Topic /*topic*/, const std::vector<std::byte>& /*bytes*/) {}

/// What was recorded decides how it is read, since a bag may be older than the settings.
RosSettings fitted(RosSettings settings, const BagTopics& topics) {
  const auto follow = [&](const std::string& name, bool& stamped) {
    if (topics.contains(name))
      stamped = topics.at(name) == ros::type_of<ros::TwistStamped>.ros_name();
  };
  follow(settings.teleop.command, settings.teleop.stamped);
  follow(settings.base.command, settings.base.stamped);
  // With no /clock in it, a bag of a simulation was recorded on the simulated time.
  settings.node.use_sim_time = settings.node.use_sim_time && topics.contains("/clock");
  return settings;
}

std::string topics_of_type(const BagTopics& topics, const std::string& type) {
  std::vector<std::string> names;
  for (const auto& [name, its_type] : topics) {
    if (its_type == type) names.push_back(name);
  }
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

BagPlayer::BagPlayer(const Robot& robot, const RosSettings& settings, const BagTopics& topics,
                     bool (*wanted)(Topic), Pilot::Decide decide)
    : board_(robot, fitted(settings, topics)),
      wanted_(wanted),
      decide_(std::move(decide)),
      mapper_(board_, send_nothing) {
  for (const Channel& channel : board_.channels()) {
    const std::string type = channel.type.ros_name();
    const auto found = topics.find(channel.name);
    if (found == topics.end() && channel.topic == Topic::imu) {
      throw InputError("the bag has no {}, where the settings put the IMU; its IMU topics: {}",
                       channel.name, topics_of_type(topics, type));
    }
    if (found == topics.end() || !wanted(channel.topic)) continue;
    if (found->second != type)
      throw InputError("{} in the bag is a {}; expected {}", channel.name, found->second, type);
    roles_.emplace(channel.name, channel.topic);
  }
}

std::optional<Topic> BagPlayer::role_of(const std::string& name) const {
  const auto found = roles_.find(name);
  return found == roles_.end() ? std::nullopt : std::optional(found->second);
}

void BagPlayer::run_until(Seconds time) {
  if (!pilot_) {
    now_ = next_tick_ = time;
    pilot_.emplace(board_, decide_, send_nothing, Instant{time, time});
  }
  while (next_tick_ < std::min(time, now_ + max_silence)) run(next_tick_);
  now_ = std::max(now_, time);
  next_tick_ = std::max(next_tick_, now_);
}

void BagPlayer::receive(Topic topic, std::span<const std::byte> cdr, std::uint64_t sender) {
  if (!pilot_) return;
  // The node took an enable that was already on when the recording began.
  if (topic == Topic::enable && enable_states_.empty()) {
    enable_states_[sender] = {};
    receive(topic, ros::encode(ros::Bool{false}), sender);
  }
  if (topic == Topic::enable) sender = assign_enable_sender(cdr, sender);
  if (topic == Topic::imu) {
    const Seconds interval = now_ - std::exchange(last_imu_time_, now_);
    if (interval < max_imu_interval) imu_duration_ += interval;
  }
  // A bag does not say who has left, so any publisher may release a stop.
  Arrival arrival = {topic, nullptr, sender, now_};
  if (cdr.size() <= max_message_size(topic))
    arrival.bytes = std::make_shared<std::vector<std::byte>>(cdr.begin(), cdr.end());
  if (topic == Topic::base) {
    order_.reset();
    board_.offer(arrival, board_.moment({now_, now_}), [&](std::span<const std::byte> bytes) {
      order_ = ros::decode_twist(bytes, settings().base.stamped).twist.linear.x;
    });
  } else if (is_for_mapper(topic)) {
    mapper_.receive(arrival, {now_, now_});
    mapper_.run({now_, now_});
  } else {
    pilot_->receive(arrival, {now_, now_});
    // As on the robot, these are answered at once.
    if (topic == Topic::command || topic == Topic::stop) run(now_);
  }
}

/// A ROS 2 bag does not tell publishers apart, so a repeated true may be another one-shot.
std::uint64_t BagPlayer::assign_enable_sender(std::span<const std::byte> cdr,
                                              std::uint64_t sender) {
  const bool value =
      cdr.size() > ros::cdr::header_size && cdr[ros::cdr::header_size] != std::byte{0};
  EnableState& state = enable_states_[sender];
  if (std::exchange(state.value, value) && value) ++state.repeat_count;
  return sender + (state.repeat_count << 32);
}

void BagPlayer::check_imu_rate(const Channel& channel, const Health& health) const {
  constexpr int min_message_count = 20;
  if (health.arrived < min_message_count || imu_duration_ > min_imu_interval * health.arrived)
    return;
  throw InputError(
      "the {} messages of {} are recorded {} apart, so the bag's timestamps are not in nanoseconds",
      health.arrived, channel.name,
      imu_duration_ == 0 ? "either 0 s or seconds" : "less than 0.1 ms");
}

void BagPlayer::run(Seconds time) {
  mapper_.run({time, time});
  if (pilot_) next_tick_ = pilot_->run({time, time});
}

std::vector<TopicReport> BagPlayer::report() {
  std::vector<TopicReport> reports;
  for (const Channel& channel : board_.channels()) {
    if (!wanted_(channel.topic)) continue;
    const Health health = board_.health(channel.topic);
    if (channel.topic == Topic::imu) check_imu_rate(channel, health);
    if (channel.topic == Topic::imu && health.used == 0) {
      throw InputError("no message of {} could be used: {}", channel.name,
                       health.arrived == 0 ? "there are none" : health.problem);
    }
    reports.push_back({channel.name, channel.label, health});
  }
  return reports;
}

}  // namespace grouser::bridge
