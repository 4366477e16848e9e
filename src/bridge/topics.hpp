// What passes between the node's logic and whatever carries its messages.
#pragma once

#include <functional>
#include <memory>

#include "bridge/settings.hpp"
#include "bridge/types.hpp"

namespace grouser::bridge {

/// Messages that wait together are taken in this order.
enum class Topic : std::uint8_t {
  // In, for the Pilot.
  clock,
  imu,
  joints,
  enable,
  override_reflex,
  manual,
  stop,
  command,
  // In, for the Mapper.
  tf_static,
  tf,
  odometry,
  cloud,
  grid_map,
  // Out. The four after `flippers` are in the order of `FourFlippers`.
  base,
  flippers,
  front_left,
  front_right,
  rear_left,
  rear_right,
  mode,
  diagnostics,
  profile,
};
inline constexpr int topic_count = static_cast<int>(Topic::profile) + 1;

constexpr bool is_input(Topic topic) { return topic < Topic::base; }
constexpr bool is_for_mapper(Topic topic) { return topic >= Topic::tf_static && is_input(topic); }
/// It moves the robot.
constexpr bool is_order(Topic topic) { return !is_input(topic) && topic < Topic::mode; }
constexpr Topic joint_topic(int flipper) {
  return static_cast<Topic>(static_cast<int>(Topic::front_left) + flipper);
}

/// A reader hears publishers of its own kind and of those after it. Only a latched one gets what
/// was sent before it began.
enum class Delivery : std::uint8_t { best_effort, reliable, latched };

struct Channel {
  Topic topic;
  std::string name;
  ros::Type type;
  std::string label;  ///< As in "waiting for the IMU".
  int depth = 1;
  /// There is an endpoint for each, so a message may arrive more than once.
  std::vector<Delivery> deliveries = {Delivery::best_effort};
};

/// The topics that the settings use, in the order of `Topic`.
std::vector<Channel> channels_of(const RosSettings& settings);

/// A larger message is refused. For a scan, this is over twice one of 128 by 2048 points.
constexpr std::size_t max_message_size(Topic topic) {
  return (topic == Topic::cloud || topic == Topic::grid_map ? 32 : 1) << 20;
}

struct Arrival {
  Topic topic;
  /// In CDR. Null if the message was too large to keep.
  std::shared_ptr<const std::vector<std::byte>> bytes;
  std::uint64_t sender = 0;
  Seconds sent = 0;  ///< On the sender's own clock.
};

using Send = std::function<void(Topic, std::vector<std::byte>)>;
/// Whether the publisher with this `Arrival::sender` is still on the graph. If the function is
/// empty, as for a bag, none is.
using IsPublishing = std::function<bool(Topic, std::uint64_t sender)>;

/// The machine's two clocks.
struct Instant {
  Seconds steady = 0;
  Seconds wall = 0;
};

}  // namespace grouser::bridge
