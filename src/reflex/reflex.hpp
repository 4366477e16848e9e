#pragma once

#include <memory>

#include "model/robot.hpp"
#include "reflex/attitude.hpp"
#include "reflex/reason.hpp"

namespace grouser {

/// What a reflex knows at one tick. All of it is finite.
struct Senses {
  float elapsed = 0;     ///< Since the last tick, from 0 to 0.1 s. Ticks come at any rate.
  float request = 0;     ///< The speed that the operator asks for, within the robot's limit.
  float last_speed = 0;  ///< What the tracks were told at the last tick.
  Attitude attitude;
  std::optional<Vector3> accel;  ///< The raw sample, at the ticks that bring one.
  Pair<float> angles = {0, 0};
  std::optional<float> current;  ///< The mean of both tracks' magnitudes, A, if it is measured.
  float last_turn = 0;           ///< As `last_speed`, rad/s.
};

/// The speed to command instead of the operator's.
struct Guard {
  float speed = 0;
  Reason reason = Reason::none;  ///< `none` if and only if the speed is the one asked for.
};

/// Keeps a robot from falling, from what it feels. One instance serves one robot.
class Reflex {
 public:
  virtual ~Reflex() = default;

  /// Another instance with no memory of this one's past.
  [[nodiscard]] virtual std::unique_ptr<Reflex> fresh() const = 0;
  /// Forgets the past, as after a gap in the sensors.
  virtual void reset() noexcept = 0;
  /// Whether the runtime should add its tilt guard and its look-ahead. The thesis's reflexes run
  /// without them, as they did in the thesis.
  [[nodiscard]] virtual bool looks_ahead() const = 0;

  /// Called at every tick with sound sensors, also while the operator overrides it. Real-time safe.
  virtual Guard guard(const Senses& senses) noexcept = 0;
};

}  // namespace grouser
