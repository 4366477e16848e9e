// One simulated robot that a person drives, through the runtime's tick.
#pragma once

#include "eval/body_sensors.hpp"
#include "eval/log.hpp"
#include "eval/trace.hpp"
#include "runtime/runtime.hpp"

namespace grouser {

/// One message from the operator.
struct Controls {
  float speed = 0;
  bool automatic = true;
  bool reflex = true;           ///< Off is the runtime's override, which lapses.
  Pair<int> flippers = {0, 0};  ///< 1 raises an end and -1 lowers it, unless `automatic`.
};

/// The named courses, and then the other built-in ones. Throws InputError.
std::vector<CourseSource> courses_to_offer(std::vector<std::string> names);

class Playground {
 public:
  enum class Phase {
    driving,
    finished,  ///< It has crossed the finish line, and may drive on.
    fallen,    ///< Nothing moves until the next start, here and in the next.
    diverged,
  };

  /// Of the log: five and a half hours of driving. Later ticks are left out.
  static constexpr std::size_t max_rows = 1'000'000;

  /// `controller` and `reflex` may be null. Starts on the first course. Throws InputError as
  /// `start` does.
  Playground(Robot robot, std::unique_ptr<Controller> controller, std::unique_ptr<Reflex> reflex,
             std::vector<CourseSource> courses, const Conditions& conditions, std::uint64_t seed);

  /// Puts the robot at the start of a course. A random one is the same as last time unless `anew`.
  /// Throws InputError, and changes nothing, if there is no such course or none that it can pass.
  void start(int course, bool anew);

  /// Runs the ticks that are due by the clock `now`. The last of them gets `controls`. The others
  /// hear nothing from the operator, so silence stops the robot as it would a real one.
  void advance(Seconds now, const std::optional<Controls>& controls);

  /// Every run so far, less the time spent standing still.
  [[nodiscard]] const Log& log() const { return log_; }
  /// Those in the log that `reflex train` can learn from.
  [[nodiscard]] int falls() const { return falls_; }
  /// Whether the operator requested a speed or a flipper motion since the log was last cleared.
  [[nodiscard]] bool has_operator_input() const { return has_operator_input_; }
  /// Also starts the course again, since a log must begin upright.
  void clear_log();

  /// With the latest profile, whichever tick brought it.
  [[nodiscard]] const Moment& moment() const { return moment_; }
  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const Robot& robot() const { return simulator_.robot(); }
  [[nodiscard]] const std::vector<CourseSource>& courses() const { return courses_; }
  [[nodiscard]] int course() const { return course_; }
  /// Counts the starts.
  [[nodiscard]] int run() const { return run_; }
  [[nodiscard]] bool has_controller() const { return has_controller_; }
  [[nodiscard]] bool has_reflex() const { return has_reflex_; }

 private:
  void tick(const std::optional<Controls>& controls);
  [[nodiscard]] Inputs sense();
  void operate(const Controls& controls, Inputs& inputs) const;
  void judge();
  void end_run();

  bool has_controller_;
  bool has_reflex_;
  Pair<float> start_pose_;
  Simulator<float> simulator_;
  Runtime runtime_;
  std::vector<CourseSource> courses_;
  Conditions conditions_;
  Random random_;

  int course_ = 0;
  int draws_ = 0;
  int run_ = 0;
  Scenario scenario_;
  TerrainSensor terrain_;
  SimulatedImu imu_;
  Point velocity_ = {0, 0};
  Moment moment_;
  Phase phase_ = Phase::driving;
  std::int64_t ticks_ = 0;  ///< Of this run.
  float still_time_ = 0;
  float down_time_ = 0;

  std::optional<Seconds> clock_;     ///< Of the last tick.
  std::optional<Controls> waiting_;  ///< What came since then.

  Log log_;
  std::size_t first_row_ = 0;  ///< Of this run.
  Seconds run_start_ = 0;      ///< In the log's time.
  int falls_ = 0;
  bool has_operator_input_ = false;
};

}  // namespace grouser
