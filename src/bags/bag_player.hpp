// A bag's messages through the ROS 2 node's own logic, on the bag's clock.
#pragma once

#include <map>
#include <utility>

#include "bridge/mapper.hpp"
#include "bridge/pilot.hpp"

namespace grouser::bridge {

/// A bag's topics by name, each with its type as in "sensor_msgs/msg/Imu".
using BagTopics = std::map<std::string, std::string>;

/// How the messages of one of the settings' topics fared.
struct TopicReport {
  std::string name;
  std::string label;
  Health health;
};

class BagPlayer {
 public:
  /// It plays those inputs of the settings that `wanted` picks and the bag has. Throws InputError
  /// if the bag has no IMU, or a topic of the wrong type.
  BagPlayer(const Robot& robot, const RosSettings& settings, const BagTopics& topics,
            bool (*wanted)(Topic), Pilot::Decide decide);

  /// The topic's role, if it is played.
  [[nodiscard]] std::optional<Topic> role_of(const std::string& name) const;
  [[nodiscard]] const RosSettings& settings() const { return board_.settings(); }

  /// Runs the ticks that are due before `time`.
  void run_until(Seconds time);
  /// Follows `run_until`. `sender` tells the publishers of a topic apart.
  void receive(Topic topic, std::span<const std::byte> cdr, std::uint64_t sender);

  /// The speed that the bag's own base was told since the last call, if any.
  std::optional<float> take_order() { return std::exchange(order_, std::nullopt); }

  /// Throws InputError if no IMU message could be used, or the bag's own times are not plausible.
  [[nodiscard]] std::vector<TopicReport> report();

 private:
  /// The last message of one recorded publisher of the enable topic.
  struct EnableState {
    bool value = false;
    std::uint64_t repeat_count = 0;
  };

  void run(Seconds time);
  std::uint64_t assign_enable_sender(std::span<const std::byte> cdr, std::uint64_t sender);
  void check_imu_rate(const Channel& channel, const Health& health) const;

  Board board_;
  bool (*wanted_)(Topic);
  std::map<std::string, Topic> roles_;
  Pilot::Decide decide_;
  Mapper mapper_;
  std::optional<Pilot> pilot_;  ///< From the first message on.
  std::optional<float> order_;
  std::map<std::uint64_t, EnableState> enable_states_;
  Seconds last_imu_time_ = NAN;
  Seconds imu_duration_ = 0;  ///< The sum of the intervals that are no silence.
  Seconds now_ = 0;
  Seconds next_tick_ = 0;
};

}  // namespace grouser::bridge
