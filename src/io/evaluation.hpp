// A comparison of controllers on courses, as the program and the Python package ask for it.
#pragma once

#include "base/settings.hpp"
#include "gazebo/crossing.hpp"
#include "io/results.hpp"

namespace grouser {

/// What to compare, in the user's words.
struct EvaluationSettings {
  std::vector<std::string> controllers;
  std::vector<std::string> courses;  ///< None is the paper's.
  std::string robot = "nubot";
  std::string reflex = "none";
  std::string conditions;  ///< None is lab in the planar simulator, and lidar in Gazebo.
  std::string split = "test";
  std::string engine = "planar";
  std::int64_t seed = 0;
  TrialSettings trial = {.conditions = {},
                         .episodes = 0};  ///< 0 episodes is the engine's usual number.

  // For Gazebo.
  MeshRoute route;
  std::string keep_worlds;
  bool open_network = false;

  /// All but the two lists.
  std::vector<Field> fields();
};

/// Loads everything first, so that a typing error does not wait behind a long trial.
class Evaluation {
 public:
  /// Throws InputError.
  explicit Evaluation(const EvaluationSettings& settings);

  /// A row for each course and controller, with the controllers of one course together.
  [[nodiscard]] std::vector<ResultRow> run() const;
  /// One episode of `run` again, with all that happened in it. Threads may call it together.
  [[nodiscard]] Trace trace(int course, int controller, int episode) const;

  /// Lines that say where each mesh is crossed, and what had to be assumed of it.
  [[nodiscard]] std::string notes() const;
  /// The robot, reflex, controllers and courses as they were named. Each may be a file.
  [[nodiscard]] std::vector<std::string> list_inputs() const;

  [[nodiscard]] const Robot& robot() const { return robot_; }
  [[nodiscard]] const Controller& controller(int index) const { return *controllers_[index]; }
  [[nodiscard]] const CourseSource& course(int index) const { return courses_[index].course; }
  [[nodiscard]] const EvaluationSettings& settings() const { return settings_; }

 private:
  [[nodiscard]] bool in_gazebo() const { return settings_.engine == "gazebo"; }
  [[nodiscard]] Crossings crossings(int course, int controller) const;
  void keep_worlds() const;

  EvaluationSettings settings_;
  Robot robot_;
  std::vector<std::unique_ptr<Controller>> controllers_;
  std::unique_ptr<Reflex> reflex_;
  std::vector<SiteSource> courses_;
};

}  // namespace grouser
