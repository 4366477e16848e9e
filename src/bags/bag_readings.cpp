#include "bags/bag_readings.hpp"

#include "io/log_file.hpp"
#include "io/record.hpp"

namespace grouser::bridge {
namespace {

class Replay final : public BagReading {
 public:
  Replay(const Robot& robot, const DriveSettings& drive, const std::string& settings_path,
         const BagTopics& topics)
      : BagReading(robot, settings_path, topics, is_input),
        session_(robot, drive),
        enables_itself_(!reads(player_.settings().teleop.enable)) {
    text_ = record_header();
  }

 private:
  Decision decide(Seconds now, const Inputs& inputs) override {
    Inputs given = inputs;
    if (std::exchange(enables_itself_, false)) given.automatic = true;
    const Decision decision = session_.tick(now, given);
    text_ += record_row(now, given, decision);
    ++reasons_[word_of(decision.reason)];
    return decision;
  }

  DriveSession session_;
  bool enables_itself_;
};

bool is_logged(Topic topic) {
  using enum Topic;
  constexpr std::array logged = {clock, imu, joints, command, tf_static, tf, base};
  return std::ranges::contains(logged, topic);
}

class Logger final : public BagReading {
 public:
  Logger(const Robot& robot, const std::string& settings_path, const BagTopics& topics)
      : BagReading(robot, settings_path, topics, is_logged) {}

  /// The rows from before a wrong unit was detected would corrupt the training data.
  std::string finish() override {
    for (const TopicReport& topic : report()) {
      if (topic.health.has_unit_error)
        throw InputError("{} is in the wrong unit: {}", topic.name, topic.health.problem);
    }
    return log_to_csv(log_);
  }

 private:
  Decision decide(Seconds now, const Inputs& inputs) override {
    LogRow row = {.t = now,
                  .speed = inputs.speed,
                  .command = player_.take_order(),
                  .imu = inputs.imu,
                  .flippers = inputs.flippers.value_or(FourFlippers{}),
                  .currents = {}};
    // A silence stays one, so that it parts two runs.
    const bool has_news =
        row.speed || row.command || row.imu.accel || row.imu.pitch || inputs.flippers;
    if (has_news && std::isfinite(now)) log_.push_back(row);
    return {};
  }

  Log log_;
};

}  // namespace

BagReading::BagReading(const Robot& robot, const std::string& settings_path,
                       const BagTopics& topics, bool (*wanted)(Topic))
    : player_(robot, load_ros_settings(settings_path, robot), topics, wanted,
              [this](Seconds now, const Inputs& inputs) { return decide(now, inputs); }) {}

std::string BagReading::add(const std::string& topic, Seconds time, std::span<const std::byte> cdr,
                            std::uint64_t sender) {
  if (const std::optional<Topic> role = player_.role_of(topic)) {
    player_.run_until(time);
    player_.receive(*role, cdr, sender);
  }
  return std::exchange(text_, "");
}

std::unique_ptr<BagReading> make_bag_replay(const DriveSettings& drive,
                                            const std::string& settings_path,
                                            const BagTopics& topics) {
  return std::make_unique<Replay>(load_robot(drive.robot), drive, settings_path, topics);
}

std::unique_ptr<BagReading> make_bag_log(const Robot& robot, const std::string& settings_path,
                                         const BagTopics& topics) {
  return std::make_unique<Logger>(robot, settings_path, topics);
}

}  // namespace grouser::bridge
