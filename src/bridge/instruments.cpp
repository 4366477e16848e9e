#include "bridge/instruments.hpp"

#include "bridge/cdr.hpp"
#include "runtime/monitors.hpp"

namespace grouser::bridge {
namespace {

constexpr Seconds stance_spacing = 0.009;
constexpr std::size_t max_stances = 300;

}  // namespace

void Instruments::receive(const Arrival& arrival, const Moment& now) {
  board_.offer(arrival, now, [&](std::span<const std::byte> bytes) {
    if (arrival.topic == Topic::imu) {
      take_imu(ros::decode<ros::Imu>(bytes), arrival.sender, now);
    } else if (arrival.topic == Topic::joints) {
      take_joints(ros::decode<ros::JointState>(bytes), arrival.sender, now);
    } else {
      board_.set_clock(ros::decode<ros::Clock>(bytes), now);
    }
  });
}

void Instruments::take_imu(const ros::Imu& message, std::uint64_t sender, const Moment& now) {
  const RosSettings& settings = board_.settings();
  const Seconds time = board_.date(Topic::imu, message.header, now, sensor_lifetime);
  // The command path cannot wait for tf, so a moving mount may lag by a tf period.
  const Transform mount =
      board_.mount(settings.imu, message.header.frame_id, time, /*allow_extrapolation=*/true);
  const ImuReading reading = read_imu(message, settings, mount.rotation);
  const Seconds change = time - std::exchange(imu_time_, time);
  const Seconds elapsed = change > -sensor_lifetime ? std::clamp(change, 0.0, 1e3) : 1e3;
  const auto finite = [](const std::optional<Position>& part) {
    return !part || length(*part) < 1e4;
  };
  const bool sound = finite(reading.accel) && finite(reading.gyro);
  if (sound) imu_check_.check(reading, elapsed, sender);
  imu_.add(reading);
  if (!sound) throw InputError("its values are not finite");  // The runtime hears of it too.

  filter_.update(reading.sample(), static_cast<float>(elapsed));
  const Stance stance = {time, filter_.attitude().pitch, filter_.attitude().roll,
                         flippers(now).value_or(FourFlippers{})};
  const Board::Lock state = board_.lock();
  std::deque<Stance>& stances = state->stances;
  if (!stances.empty() && abs(time - stances.back().time) < stance_spacing) return;
  stances.push_back(stance);
  if (stances.size() > max_stances) stances.pop_front();
}

void Instruments::take_joints(const ros::JointState& message, std::uint64_t sender,
                              const Moment& now) {
  joint_check_.check(message, board_.date(Topic::joints, message.header, now, sensor_lifetime),
                     sender);
  if (joints_.add(message)) joints_time_ = now.time;
  std::vector<std::string> awaited;
  if (!(now.time - joints_time_ <= sensor_lifetime)) awaited = joints_.awaited();
  board_.lock()->awaited_joints.swap(awaited);
}

void Instruments::hand_over(Inputs& inputs) {
  inputs.imu = imu_.take().sample();
  joints_.hand_over(inputs);
}

std::optional<FourFlippers> Instruments::flippers(const Moment& now) const {
  const bool finite = std::ranges::all_of(joints_.latest(), [](const std::optional<float>& angle) {
    return std::isfinite(angle.value_or(0));
  });
  const bool fresh = abs(now.time - joints_time_) <= sensor_lifetime;
  return finite && fresh ? std::optional(joints_.latest()) : std::nullopt;
}

}  // namespace grouser::bridge
