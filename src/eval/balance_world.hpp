#pragma once

#include "eval/body_sensors.hpp"
#include "eval/scenario.hpp"
#include "eval/stepfield.hpp"

namespace grouser {

inline constexpr float fallen_pitch = 90 * degree;

/// Everything that is left to chance in one run.
struct BalanceRun {
  std::shared_ptr<const ObstacleCourse> field;
  Placement placement;
  Itinerary itinerary;
  std::optional<Pair<float>> joint_goal;  ///< Where the operator sends the joints on the way.
  SensorKit kit;
  float time_limit = 15;  ///< s; about the thesis's longest run.
  float linger = 0;       ///< How long the operator drives on after a fall, s.
  Random noise;
};

struct BalanceResult {
  enum class Outcome { stopped, completed, fell_backward, fell_forward };

  Outcome outcome = Outcome::stopped;
  float time = 0;       ///< From the first request to the outcome.
  int corrections = 0;  ///< How often the reflex began to halt or reverse.
  int passed = 0;       ///< The obstacles that it got over.
  float furthest = 0;   ///< m that the front axle got beyond its start.

  [[nodiscard]] bool completed() const { return outcome == Outcome::completed; }
  [[nodiscard]] bool fell() const { return outcome >= Outcome::fell_backward; }
};

/// A pack of balance runs, with nobody at the controls: late, noisy sensors out, and commands in
/// over a 40 Hz link. At each step, `sense` every busy lane, `send` to those that tick, and `step`.
class BalanceWorld {
 public:
  static constexpr int width = Lanes::width;

  /// All lanes start idle.
  explicit BalanceWorld(Robot robot) : simulator_(std::move(robot)) {}

  void start(int lane, BalanceRun run);
  /// What reaches the robot's computer, if it ticks at this step.
  std::optional<Inputs> sense(int lane);
  void send(int lane, const Command& command, Reason reason);
  /// One physics step. Returns the lanes whose run has just ended, which are idle again.
  std::uint32_t step();

  [[nodiscard]] std::uint32_t busy() const { return busy_; }
  [[nodiscard]] Seconds now(int lane) const { return lanes_[lane].steps * Seconds{physics_step}; }
  [[nodiscard]] const BalanceResult& result(int lane) const { return lanes_[lane].result; }
  [[nodiscard]] const BalanceRun& run(int lane) const { return lanes_[lane].run; }
  /// Of the chassis. It keeps its last value when the run ends.
  [[nodiscard]] Point centre(int lane) const { return lanes_[lane].centre; }
  [[nodiscard]] const Simulator<Lanes>& simulator() const { return simulator_; }
  /// What the motors were told in the last step.
  [[nodiscard]] const Drive<Lanes>& drive() const { return drive_; }

 private:
  struct PerLane {
    BalanceRun run;
    SimulatedImu imu;
    BalanceResult result;
    Command command;
    bool correcting = false;
    int steps = 0;
    Point centre = {0, 0};
    Point velocity = {0, 0};
    Point acceleration = {0, 0};
  };

  [[nodiscard]] bool judge(int lane, Point centre);

  Simulator<Lanes> simulator_;
  std::array<PerLane, width> lanes_;
  Drive<Lanes> drive_ = {0, {0, 0}};
  std::uint32_t busy_ = 0;
};

}  // namespace grouser
