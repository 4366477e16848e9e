#pragma once

#include "eval/scenario.hpp"
#include "runtime/messages.hpp"

namespace grouser {

/// Where the chassis centre was, and how the robot stood, when an episode ended.
struct Ending {
  float x = 0;
  float y = 0;
  float pitch = 0;
  float roll = 0;
};

struct Episode {
  Outcome outcome = Outcome::running;
  Metrics metrics;
  float simulated_seconds = 0;
  Ending ending = {};
};

/// Hands a runtime's command to one simulated robot, whose left flippers stand for both sides.
template <class Lane>
void set_drive(Drive<Lane>& drive, int lane, const Command& command) {
  lane_of(drive.speed, lane) = command.speed;
  for (const End end : ends)
    lane_of(drive.angles[end], lane) = command.flippers[2 * end].value_or(0);
}

/// A pack of episodes in the planar simulator, with their operators, sensors, referee and meter.
/// Evaluation and training differ only in what closes the loop around it.
class Arena {
 public:
  static constexpr int width = Lanes::width;

  /// `grid` is where the terrain is sensed. All lanes start idle.
  Arena(const Robot& robot, const Grid& grid);

  void start(int lane, Scenario scenario);
  void park(int lane);

  /// One sample period. An episode that has ended keeps its outcome and metrics until its lane is
  /// started again.
  void step(const Drive<Lanes>& drive);

  /// What each operator asks for now.
  [[nodiscard]] const Lanes& speed() const { return speed_; }
  /// As the robot's own sensors read them.
  [[nodiscard]] Lanes measured_pitch() const { return simulator_.state().pitch + pitch_bias_; }
  [[nodiscard]] Lanes measured_angle(End end) const {
    return simulator_.state().angle[end] + angle_bias_[end];
  }
  /// Lasts until the lane is sensed again.
  Profile sense(int lane);
  /// All of that, as a robot would hand it to its runtime.
  GROUSER_INLINE Inputs inputs(int lane, bool with_terrain) {
    const auto angle = [&](End end) {
      return simulator_.state().angle[end][lane] + angle_bias_[end][lane];
    };
    Inputs inputs;
    inputs.speed = speed_[lane];
    inputs.imu.pitch = simulator_.state().pitch[lane] + pitch_bias_[lane];
    inputs.flippers = FourFlippers{angle(front), angle(front), angle(rear), angle(rear)};
    if (with_terrain) inputs.terrain = sense(lane);
    return inputs;
  }

  [[nodiscard]] Lanes::Mask running() const { return referee_.running(); }
  /// Its ending is right only until the next step.
  [[nodiscard]] Episode episode(int lane) const;

  // The truth, for rewards and reports.
  [[nodiscard]] const Simulator<Lanes>& simulator() const { return simulator_; }
  [[nodiscard]] const Sample<Lanes>& sample() const { return sample_; }
  [[nodiscard]] const Meter<Lanes>& meter() const { return meter_; }
  [[nodiscard]] const Referee<Lanes>& referee() const { return referee_; }
  [[nodiscard]] const Scenario& scenario(int lane) const { return lanes_[lane].scenario; }
  void true_heights(int lane, float start, float cell_width, std::span<float> heights) const;

 private:
  struct PerLane {
    Scenario scenario;
    TerrainSensor sensor;
    int leg = 0;
  };

  void take_sample();
  void begin_leg(int lane, int leg);

  Grid grid_;
  Simulator<Lanes> simulator_;
  Meter<Lanes> meter_;
  Referee<Lanes> referee_;
  Sample<Lanes> sample_{};
  Lanes speed_{};
  Lanes leg_left_{};  ///< s
  Lanes steps_{};
  Lanes pitch_bias_{};
  Pair<Lanes> angle_bias_{};
  Pair<Lanes> per_torque_{};
  std::array<PerLane, width> lanes_;
};

}  // namespace grouser
