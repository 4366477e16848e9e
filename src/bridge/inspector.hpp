#pragma once

#include "bridge/instruments.hpp"
#include "bridge/verdicts.hpp"

namespace grouser::bridge {

/// `grouser check`: listens, asks its user for a few poses, and ends with a verdict. It has no way
/// to send anything. One thread makes every call.
class Inspector {
 public:
  /// s to wait for the inputs, and to watch each pose.
  static constexpr Seconds patience = 10;
  static constexpr Seconds watch_time = 1.5;

  /// `say` takes whole lines.
  Inspector(Board& board, std::function<void(const std::string&)> say, const Instant& start);

  void receive(const Arrival& arrival, const Instant& instant);
  /// Call it after receiving, and at 25 Hz.
  void run(const Instant& instant, std::span<const Endpoint> graph);

  [[nodiscard]] bool is_asking() const { return stage_ == Stage::asking; }
  /// A line that the user typed while it was asking.
  void answer(std::string_view line, const Instant& instant);

  /// Once it has ended: whether everything was checked and is right.
  [[nodiscard]] std::optional<bool> verdict() const { return verdict_; }

 private:
  enum class Stage : std::uint8_t { listening, asking, watching, judging };

  struct Step {
    std::string request;
    std::optional<Observation> seen = {};
  };
  struct Traffic {
    std::int64_t count = 0;
    Seconds first = 0;
    Seconds last = 0;
  };

  void take_imu(const ros::Imu& message, const Moment& now);
  void take_scan(const Mapper::Sighting& sighting);
  [[nodiscard]] bool hears_everything() const;
  void ask();
  void finish_watching(const Moment& now);
  [[nodiscard]] Finding judge_input(const Channel& channel, const Moment& now);
  void conclude(const Moment& now, std::span<const Endpoint> graph);

  Board& board_;
  const RosSettings& settings_;
  std::function<void(const std::string&)> say_;
  Instruments instruments_;
  Mapper mapper_;
  Stage stage_ = Stage::listening;
  Moment stage_start_;
  std::vector<Step> steps_;
  std::size_t step_ = 0;
  std::array<Traffic, topic_count> traffic_;
  JointGatherer flippers_;
  std::map<std::string, double> last_positions_;  ///< As they came.
  std::int64_t flipper_samples_ = 0;              ///< Messages about other joints do not count.
  std::optional<bool> verdict_;

  Observations seen_;
  Observation current_;
  ImuMean imu_;
  Seconds imu_time_ = NAN;
  std::vector<Vec3<float>> points_;
};

}  // namespace grouser::bridge
