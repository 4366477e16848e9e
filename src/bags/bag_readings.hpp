// What can be made of a bag, given the settings file of the ROS 2 node.
#pragma once

#include "bags/bag_player.hpp"
#include "eval/log.hpp"
#include "io/drive_session.hpp"

namespace grouser::bridge {

/// Takes a bag's messages in the order of time, and makes the text of a CSV file.
class BagReading {
 public:
  virtual ~BagReading() = default;
  BagReading(const BagReading&) = delete;
  BagReading& operator=(const BagReading&) = delete;

  [[nodiscard]] bool reads(const std::string& topic) const {
    return player_.role_of(topic).has_value();
  }
  /// Returns the text that has become ready. A message that cannot be used is counted.
  std::string add(const std::string& topic, Seconds time, std::span<const std::byte> cdr,
                  std::uint64_t sender);
  /// Returns the rest.
  virtual std::string finish() { return std::exchange(text_, ""); }

  /// As `BagPlayer::report`.
  [[nodiscard]] std::vector<TopicReport> report() { return player_.report(); }
  /// The rows so far, by the runtime's reason. A log has none.
  [[nodiscard]] const std::map<std::string_view, std::int64_t>& reasons() const { return reasons_; }

 protected:
  BagReading(const Robot& robot, const std::string& settings_path, const BagTopics& topics,
             bool (*wanted)(Topic));

  virtual Decision decide(Seconds now, const Inputs& inputs) = 0;

  BagPlayer player_;
  std::string text_;
  std::map<std::string_view, std::int64_t> reasons_;
};

/// The record of what the runtime would have commanded. In a bag with no enable topic the flippers
/// are automatic from the start. Throws InputError.
std::unique_ptr<BagReading> make_bag_replay(const DriveSettings& drive,
                                            const std::string& settings_path,
                                            const BagTopics& topics);

/// A reflex log of what the robot felt, and of what its tracks were really told. Throws InputError.
std::unique_ptr<BagReading> make_bag_log(const Robot& robot, const std::string& settings_path,
                                         const BagTopics& topics);

}  // namespace grouser::bridge
