#pragma once

#include "control/controller.hpp"
#include "reflex/ground_estimator.hpp"
#include "sim/simulator.hpp"

namespace grouser {

/// Rolls the planar simulator forward over the estimated ground, with the flipper controller.
/// Real-time safe after construction.
class FallPredictor {
 public:
  /// `controller` may be null; it is copied, not kept.
  FallPredictor(const Robot& robot, const Grid& grid, const Controller* controller);

  /// Takes the ground, whose origin is `advance` metres behind the chassis centre by now.
  void set_ground(const GroundEstimator& ground, float advance,
                  const Situation& situation) noexcept;

  /// How far the tracks run at `speed` before the robot falls, or infinity if not within `horizon`.
  /// Unless `automatic`, the flippers stay where they are.
  float predict_fall_distance(const Situation& from, bool automatic, float speed,
                              float horizon) noexcept;

 private:
  Grid grid_;
  float max_fall_speed_;  ///< That of a drop from the highest passable step, m/s.
  std::unique_ptr<Controller> controller_;
  Simulator<float> simulator_;
  Course course_;
};

}  // namespace grouser
