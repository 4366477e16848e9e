// The whole node and the stand-in on one thread, with injected time.
#pragma once

#include <gmock/gmock.h>

#include "bridge/mapper.hpp"
#include "bridge/pilot.hpp"
#include "bridge/reporter.hpp"
#include "bridge/stand_in.hpp"
#include "control/controllers.hpp"
#include "reflex/reflexes.hpp"
#include "runtime/runtime.hpp"

namespace grouser::bridge {

inline constexpr Seconds epoch = 1.8e9;

inline Lines grid_map() { return {{"lidar.topic", ""}, {"grid_map.topic", "'/map'"}}; }
inline Lines velocities() {
  return {{"flippers.mode", "'velocity'"}, {"flippers.watchdog_s", "0.2"}};
}

/// For `Rig::spoil`: applies `modify` to each message on `topic`.
template <class Message>
auto modify_messages(Topic topic, const std::function<void(Message&)>& modify) {
  return [=](Topic other, ros::Bytes& bytes) {
    if (other != topic) return;
    auto message = ros::decode<Message>(bytes);
    modify(message);
    bytes = ros::encode(message);
  };
}

inline Arrival arrival_of(Topic topic, ros::Bytes bytes, std::uint64_t sender = 1) {
  return {topic, std::make_shared<ros::Bytes>(std::move(bytes)), sender};
}

class Rig {
 public:
  /// `changes` are in the node's settings and true of the robot, and `faults` only in the settings.
  explicit Rig(const Lines& changes = {}, Lines faults = {}, Seconds hold = 0)
      : robot(settings_with(changes)) {
    faults.insert(changes.begin(), changes.end());
    board.emplace(robot.rover.robot, settings_with(faults));
    pilot.emplace(
        *board, [this](Seconds time, const Inputs& inputs) { return runtime_.tick(time, inputs); },
        to_robot_, now, hold,
        [this](Topic, std::uint64_t sender) { return !departed_senders.contains(sender); });
    mapper_.emplace(*board, to_robot_);
    reporter_.emplace(*board, to_robot_, false, now);
  }

  void deliver(const Arrival& arrival) {
    is_for_mapper(arrival.topic) ? mapper_->receive(arrival, now) : pilot->receive(arrival, now);
  }
  template <class Message>
  void deliver(Topic topic, const Message& message, std::uint64_t sender = 1) {
    deliver(arrival_of(topic, ros::encode(message), sender));
  }

  /// As `ros2 topic pub --once`: a new publisher sends one message, and leaves the graph.
  void publish_once(Topic topic, bool value) {
    const std::uint64_t sender = 1000 + departed_senders.size();
    deliver(topic, ros::Bool{value}, sender);
    departed_senders.insert(sender);
  }

  /// `each` is called once a period.
  void run(Seconds duration, const std::function<void()>& each = [] {}) {
    for (long step = std::lround(duration / StandIn::period); step > 0; --step) {
      now = {now.steady + StandIn::period, now.wall + StandIn::period};
      each();
      robot.step(now.wall + robot_clock_error, [&](Topic topic, ros::Bytes bytes) {
        spoil(topic, bytes);
        deliver(arrival_of(topic, std::move(bytes)));
      });
      mapper_->run(now);
      pilot->run(now);
      if (step % 10 != 0) continue;
      for (const std::string& line : reporter_->run(now, graph)) said += line + '\n';
    }
  }

  void enable() {
    for (const bool value : {false, true}) deliver(Topic::enable, ros::Bool{value});
  }
  /// Under way on the floor, with automatic flippers.
  void set_off() {
    robot.request = 0.1;
    enable();
    run(1.5);
  }
  [[nodiscard]] double speed() const { return robot.twist.linear.x; }

  StandIn robot;
  Instant now = {100, epoch};
  Seconds robot_clock_error = 0;
  std::function<void(Topic, ros::Bytes&)> spoil = [](Topic, ros::Bytes&) {};
  std::vector<Endpoint> graph;
  std::set<std::uint64_t> departed_senders;
  std::string said;
  std::optional<Board> board;
  std::optional<Pilot> pilot;

 private:
  Runtime runtime_{robot.rover.robot, make_controller("default", robot.rover.robot),
                   make_reflex("default", robot.rover.robot)};
  Send to_robot_ = [this](Topic topic, const ros::Bytes& bytes) { robot.receive(topic, bytes); };
  std::optional<Mapper> mapper_;
  std::optional<Reporter> reporter_;
};

}  // namespace grouser::bridge
