#pragma once

#include "reflex/reflex.hpp"
#include "sim/dynamics.hpp"

namespace grouser {

/// Keeps a tall robot's own tracks from throwing it over backwards on a level floor: by pulling
/// away, by stopping from reverse, or by stopping from such a speed that it rocks and rebounds. It
/// follows from the mass and the joint angles alone, and does not bind a robot with a rear flipper,
/// which would catch it. Real-time safe.
class Envelope {
 public:
  /// `robot` must outlive it.
  explicit Envelope(const Robot& robot);

  /// Once a tick. `last_speed` is what the tracks were told at the one before.
  void update(Pair<float> angles, float last_speed, float elapsed) noexcept;
  /// The speed nearest to `speed` that the robot can stop from at once, and in time.
  [[nodiscard]] float stoppable(float speed) const noexcept;
  /// The speed nearest to `wanted` that the robot bears. Like `wanted`, it is within the `request`.
  [[nodiscard]] float confine(float wanted, float request) const noexcept;

 private:
  void measure(Pair<float> angles) noexcept;

  const Robot* robot_;
  Body<float> body_{};
  Pair<float> angles_ = {NAN, NAN};  ///< That the limits are for.
  float jolt_ = INFINITY;            ///< The change of speed that it bears at once.
  float pull_ = 0;                   ///< The steady acceleration that it bears, m/s².
  float last_speed_ = NAN;
  // What is left of its last gains and losses of speed, each as a jolt.
  float strain_ = 0;
  float rocking_ = 0;
};

}  // namespace grouser
