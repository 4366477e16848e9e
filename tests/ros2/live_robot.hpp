// The stand-in on DDS, on a thread of its own.
#pragma once

#include <mutex>
#include <thread>

#include "bridge/stand_in.hpp"
#include "participant.hpp"

namespace grouser::bridge {

class LiveRobot {
 public:
  /// `pace` above 1 needs simulated time.
  explicit LiveRobot(const RosSettings& truth, float start = -1.2, double pace = 1)
      : truth_(truth), robot_(truth, start), controllers_(named("controllers")) {
    for (const Channel& channel : channels_of(truth)) {
      if (!is_input(channel.topic)) controllers_.subscribe(channel);
    }
    start_drivers();
    thread_ = std::jthread([this, pace](const std::stop_token& stop) { run(stop, pace); });
  }

  /// Calls `use` with the stand-in, between two steps.
  auto with(const auto& use) {
    const std::scoped_lock lock(mutex_);
    return use(robot_);
  }
  /// False if it does not come true within a minute.
  bool until(const std::function<bool(StandIn&)>& condition) {
    for (int tries = 0; tries < 12'000; ++tries) {
      if (with(condition)) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return false;
  }
  bool until_mode(const std::string& part) {
    return until([&](StandIn& robot) { return robot.mode.find(part) != std::string::npos; });
  }
  /// On the robot's own clock.
  void wait(Seconds duration) {
    const Seconds end = with([](StandIn& robot) { return robot.time; }) + duration;
    until([&](StandIn& robot) { return robot.time >= end; });
  }

  /// Every publisher leaves the graph, or joins it as a new one.
  void stop_drivers() {
    with([&](StandIn&) { drivers_.reset(); });
  }
  void start_drivers() {
    auto drivers = std::make_unique<Participant>(named("drivers"));
    for (const Channel& channel : channels_of(truth_)) {
      if (is_input(channel.topic)) drivers->advertise(channel);
    }
    with([&](StandIn&) { drivers_ = std::move(drivers); });
  }
  void say(Topic topic, bool value) {
    with([&](StandIn&) { drivers_->send(topic, ros::encode(ros::Bool{value})); });
  }
  /// As `ros2 topic pub --once`. The node must be running.
  void publish_once(Topic topic, bool value) {
    Participant publisher(named("once"));
    const std::vector<Channel> channels = channels_of(truth_);
    publisher.advertise(*std::ranges::find(channels, topic, &Channel::topic));
    wait(1);  // For the node to discover it.
    publisher.send(topic, ros::encode(ros::Bool{value}));
    publisher.flush(1);
    wait(0.1);
  }
  /// A message that `how` empties is not sent.
  void spoil(const std::function<void(Topic, ros::Bytes&)>& how) {
    with([&](StandIn&) { spoil_ = how; });
  }

 private:
  [[nodiscard]] RosSettings::Node named(const char* name) const {
    RosSettings::Node node = truth_.node;
    node.name = name;
    return node;
  }

  void run(const std::stop_token& stop, double pace) {
    for (Seconds next = instant_now().steady; !stop.stop_requested();) {
      controllers_.receive(next, [&](const Arrival& arrival) {
        with([&](StandIn& robot) { robot.receive(arrival.topic, *arrival.bytes); });
      });
      const Instant now = instant_now();
      if (now.steady < next) continue;
      next = std::max(next + StandIn::period / pace, now.steady - 0.1);
      with([&](StandIn& robot) {
        robot.step(truth_.node.use_sim_time ? 1 + robot.time : now.wall,
                   [&](Topic topic, ros::Bytes bytes) {
                     if (spoil_) spoil_(topic, bytes);
                     if (drivers_ && !bytes.empty()) drivers_->send(topic, std::move(bytes));
                   });
      });
    }
  }

  RosSettings truth_;
  StandIn robot_;
  Participant controllers_;
  std::unique_ptr<Participant> drivers_;
  std::function<void(Topic, ros::Bytes&)> spoil_;
  std::mutex mutex_;
  std::jthread thread_;
};

}  // namespace grouser::bridge
