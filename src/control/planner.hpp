// Flipper planning after Chen et al. 2023. docs/baselines.md describes it.
#pragma once

#include "control/geometric.hpp"
#include "control/planner_search.hpp"
#include "control/planner_stall.hpp"

namespace grouser {

/// The same for every robot: lengths are in units of its reach, and costs in radians of pitch
/// travel.
struct PlannerSettings {
  float cells_per_reach = 20;  ///< A station is one cell from the next.
  int stations = 18;           ///< Ahead of the robot. With its reach, they must fit in the grid.
  float lowest_angle = -73 * degree;
  float highest_angle = 73 * degree;

  // The costs of a step.
  float pitch_squared = 68.4;
  float height = 0.025;
  float height_squared = 30;
  float turn = 0.11;  ///< Per radian.
  float discount = 0.99;
  float jamming = 0.3;  ///< Per squared gradient that a support must climb beyond `safe_grade`.
  float safe_grade = 0.71;

  // The costs of a pose.
  float tilt = 0.3;           ///< Per squared radian of pitch.
  float steepness = 5;        ///< Per radian of pitch beyond `steep_pitch`.
  float steep_pitch = 0.75;   ///< rad
  float stilts = 0.14;        ///< Per height of the chassis.
  float instability = 0.14;   ///< With a support right under the centre of mass.
  float safe_support = 0.23;  ///< A support this far from the centre of mass costs nothing.
  float overload = 0.12;      ///< Per torque limit that a flipper bears beyond `safe_load`.
  float safe_load = 1.2;      ///< As a share of the limit.
  float belly = 1.34;         ///< With all the weight on a passive belly.
  Pair<float> straying = {0.005, 0.032};  ///< Per squared radian from `home`.
  Pair<float> home = {0.17, 0.14};        ///< rad

  float gain = 1.26;      ///< The first step is commanded this many times over.
  float patience = 0.15;  ///< The distance commanded between checks for a stall.
};

/// Predicts resting poses at stations ahead, finds the cheapest flipper sequence through them,
/// takes its first step, and plans again. Plans assume that the robot moves on, so while it is
/// stalled, the geometric controller decides.
class PlannerController final : public Controller {
 public:
  explicit PlannerController(const Robot& robot, const PlannerSettings& settings = {});

  [[nodiscard]] std::unique_ptr<Controller> fresh() const override;
  void reset() noexcept override;
  [[nodiscard]] float period() const override { return period_; }
  [[nodiscard]] Grid grid() const override { return outlook_.grid(); }
  Pair<float> decide(const Situation& situation) noexcept override;

 private:
  /// All that is constant for one direction of travel.
  struct Model {
    Model(Robot leading, const PlannerSettings& settings);

    Robot robot;
    Pair<AngleGrid> angles;
    PosePredictor predictor;
    StepCosts costs;
  };

  [[nodiscard]] Pair<float> plan(const View& view) const noexcept;
  void price_poses(const Model& model, Station& station) const noexcept;
  void price_passage(Station& here, const RestingPoses& next) const noexcept;
  [[nodiscard]] Pair<float> first_step(const Model& model, const View& view, Pair<float> pace,
                                       const Station& here, const Station& next) const noexcept;

  PlannerSettings settings_;
  std::shared_ptr<const Model> forwards_;
  std::shared_ptr<const Model> backwards_;
  Outlook outlook_;
  StallWatch watch_;
  GeometricController fallback_;
  float period_;
};

}  // namespace grouser
