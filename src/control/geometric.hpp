// Flipper control after Okada et al. 2011. docs/baselines.md describes it.
#pragma once

#include "control/controller.hpp"
#include "control/resting_pose_outlook.hpp"

namespace grouser {

/// The same for every robot: lengths are in units of its reach, and angles in radians. Pairs are
/// for the leading and the trailing end.
struct GeometricSettings {
  float lead_time = 0.45;             ///< s; the target pose is where the robot will be after this.
  float bridged = 0.2;                ///< The envelope spans holes narrower than this.
  Pair<float> fitted = {0.94, 0.96};  ///< How far the fitted ground runs from the target pose.
  float pitch_gain = 1.03;            ///< The target pitch, as a share of the fitted line's.
  float pitch_feedback = 0.51;        ///< The share of the measured pitch in the target.
  float least_stability = 0.013;      ///< The energy margin, as a height, that a pose must have.

  Pair<float> stretch = {1.51, 0.87};    ///< A flipper feels the ground as if this much longer.
  Pair<float> numb = {0.076, 0.01};      ///< It ignores ground this near its hinge.
  Pair<float> offset = {0.044, -0.065};  ///< Added to the angle at which it touches.
  Pair<float> lowest = {-0.93, -1.35};
  Pair<float> highest = {1.3, 1.09};
  Pair<float> gain = {0.44, 0.57};  ///< The share of the way to its angle that one decision goes.
};

/// The angle at which a flipper touches `point`, given from its hinge with x outward along the
/// chassis. Minus infinity if the point is out of its reach.
float touching_angle(const Flipper& flipper, Point point) noexcept;

/// Aims the chassis parallel to the ground's least-squares line, and lays the flippers on the
/// ground from that pose.
class GeometricController final : public Controller {
 public:
  explicit GeometricController(const Robot& robot, const GeometricSettings& settings = {});

  [[nodiscard]] std::unique_ptr<Controller> fresh() const override {
    return std::make_unique<GeometricController>(forwards_, settings_);
  }
  void reset() noexcept override { outlook_.reset(); }
  [[nodiscard]] float period() const override;
  [[nodiscard]] Grid grid() const override { return outlook_.grid(); }
  Pair<float> decide(const Situation& situation) noexcept override;

 private:
  GeometricSettings settings_;
  Robot forwards_;
  Robot backwards_;
  Outlook outlook_;
};

}  // namespace grouser
