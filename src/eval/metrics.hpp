// How an episode is judged, the same for every engine. docs/evaluation.md defines each figure.
#pragma once

#include "model/robot.hpp"

namespace grouser {

/// Metrics are sampled at 50 Hz.
inline constexpr float sample_period = 0.02;

enum class Outcome { running, reached, tipped, stuck, timed_out, diverged };

/// What an engine reports at each sample.
template <class Lane>
struct Sample {
  Vec2<Lane> centre;  ///< Of the chassis.
  Lane pitch;
  Lane speed;  ///< What the operator asks for.
  Pair<Lane> angles;
  Pair<Lane> loads;     ///< Joint torques, as shares of their limits.
  MaskOf<Lane> lifted;  ///< Neither the main tracks nor the wheels on their axles bear load.
  MaskOf<Lane> diverged;
};

/// Running sums over one episode.
template <class Lane>
struct Totals {
  Lane samples;
  Lane pitch_travel;
  Lane peak_pitch_rate;
  Lane height_travel;
  Lane flipper_travel;   ///< Of both ends together.
  Lane load_squared;     ///< The mean over the robot's ends.
  Lane stalled_samples;  ///< With either end at its torque limit.
  Lane lifted_samples;
};

/// Sums up the metrics, a lane an episode.
template <class Lane>
class Meter {
 public:
  explicit Meter(const Robot& robot)
      : per_end_(1.F /
                 std::max(1, robot.flippers[front].present() + robot.flippers[rear].present())) {}

  void start(int lane, const Sample<Lane>& sample) {
    clear_lane<Lane>(totals_, lane);
    for (Lane& pitch : pitches_) lane_of(pitch, lane) = lane_of(sample.pitch, lane);
    lane_of(height_, lane) = lane_of(sample.centre.z, lane);
    for (const End end : ends) lane_of(angles_[end], lane) = lane_of(sample.angles[end], lane);
  }

  /// Adds the sample in the lanes that are `counting`.
  GROUSER_INLINE void add(const Sample<Lane>& sample, const MaskOf<Lane>& counting) {
    constexpr float stall_share = 0.98;
    const auto count = [&](Lane& total, const Lane& amount) __attribute__((always_inline)) {
      total = select(counting, total + amount, total);
    };
    const Lane previous = pitches_[newest_];
    newest_ = (newest_ + 1) % window;
    pitch_rate_ = abs(sample.pitch - pitches_[newest_]) * (1 / (window * sample_period));
    pitches_[newest_] = sample.pitch;

    const Pair<Lane>& loads = sample.loads;
    const MaskOf<Lane> stalled = max(abs(loads[front]), abs(loads[rear])) >= Lane(stall_share);
    count(totals_.samples, 1);
    count(totals_.pitch_travel, abs(sample.pitch - previous));
    count(totals_.height_travel, abs(sample.centre.z - height_));
    count(totals_.flipper_travel,
          abs(sample.angles[front] - angles_[front]) + abs(sample.angles[rear] - angles_[rear]));
    count(totals_.load_squared,
          (loads[front] * loads[front] + loads[rear] * loads[rear]) * per_end_);
    count(totals_.stalled_samples, select(stalled, Lane(1), Lane(0)));
    count(totals_.lifted_samples, select(sample.lifted, Lane(1), Lane(0)));
    totals_.peak_pitch_rate = max(totals_.peak_pitch_rate, select(counting, pitch_rate_, Lane(0)));
    height_ = sample.centre.z;
    angles_ = sample.angles;
  }

  [[nodiscard]] const Totals<Lane>& totals() const { return totals_; }
  /// The change of pitch over the last 0.1 s, per second, without its sign.
  [[nodiscard]] const Lane& pitch_rate() const { return pitch_rate_; }

 private:
  static constexpr int window = 5;

  float per_end_;
  Totals<Lane> totals_{};
  std::array<Lane, window> pitches_{};
  int newest_ = 0;
  Lane pitch_rate_{};
  Lane height_{};
  Pair<Lane> angles_{};
};

/// The figures of one episode, from the start line to its end.
struct Metrics {
  float pitch_travel = 0;     ///< rad; Eq. 18 of Pan et al.
  float peak_pitch_rate = 0;  ///< rad/s
  float height_rate = 0;      ///< m/s; Eq. 19.
  float time = 0;
  float flipper_travel = 0;  ///< rad
  float flipper_torque = 0;  ///< Root mean square, as a share of the limit.
  float stalled_share = 0;
  float lifted_share = 0;
  float roll_travel = 0;  ///< rad; 0 in the planar simulator, like the next.
  float yaw_travel = 0;
};

struct MetricName {
  const char* key;
  float Metrics::* member;
};

inline constexpr auto metric_names = std::to_array<MetricName>({
    {"pitch_travel", &Metrics::pitch_travel},
    {"peak_pitch_rate", &Metrics::peak_pitch_rate},
    {"height_rate", &Metrics::height_rate},
    {"time", &Metrics::time},
    {"flipper_travel", &Metrics::flipper_travel},
    {"flipper_torque", &Metrics::flipper_torque},
    {"stalled_share", &Metrics::stalled_share},
    {"lifted_share", &Metrics::lifted_share},
    {"roll_travel", &Metrics::roll_travel},
    {"yaw_travel", &Metrics::yaw_travel},
});

template <class Lane>
Metrics metrics_of(const Totals<Lane>& totals, int lane) {
  const float samples = max(lane_of(totals.samples, lane), 1.F);
  return {.pitch_travel = lane_of(totals.pitch_travel, lane),
          .peak_pitch_rate = lane_of(totals.peak_pitch_rate, lane),
          .height_rate = lane_of(totals.height_travel, lane) / (samples * sample_period),
          .time = samples * sample_period,
          .flipper_travel = lane_of(totals.flipper_travel, lane),
          .flipper_torque = sqrt(lane_of(totals.load_squared, lane) / samples),
          .stalled_share = lane_of(totals.stalled_samples, lane) / samples,
          .lifted_share = lane_of(totals.lifted_samples, lane) / samples};
}

}  // namespace grouser
