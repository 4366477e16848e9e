// One tick: sensors and the operator's request in, a command and its reason out. docs/runtime.md
// lists every failsafe and its deadline.
#pragma once

#include "control/controller.hpp"
#include "reflex/look_ahead.hpp"
#include "reflex/reflex.hpp"
#include "reflex/tilt_guard.hpp"
#include "runtime/flipper_bank.hpp"
#include "runtime/monitors.hpp"
#include "runtime/operator_link.hpp"
#include "runtime/terrain_monitor.hpp"

namespace grouser {

class Runtime {
 public:
  /// From top speed to rest when something is wrong, and back when it is right again, s.
  static constexpr float stop_time = 0.4;
  static constexpr float resume_time = 2;
  /// Shares of the cruising speed: with no terrain or a watched joint astray, and with no sensors.
  static constexpr float slow_share = 0.5;
  static constexpr float crawl_share = 1.F / 3;

  /// With no `controller`, the flippers are always manual. `reflex` may be null too.
  Runtime(Robot robot, std::unique_ptr<Controller> controller, std::unique_ptr<Reflex> reflex);

  /// Real-time safe: no allocation, lock, exception or I/O. Call it at 10 Hz or more.
  [[nodiscard]] Decision tick(Seconds now, const Inputs& inputs) noexcept;

  /// Names the input that was wrong at the last tick, such as one in the wrong unit, or is empty.
  [[nodiscard]] std::string_view get_error() const noexcept;

  /// Back to how it was made. Real-time safe.
  void reset() noexcept;

  /// Whether a profile would be read if it came with a tick `elapsed` seconds after the last.
  /// A simulator can skip sensing the terrain otherwise.
  [[nodiscard]] bool wants_terrain(float elapsed) const noexcept;
  /// The cells in which the terrain is read. There are none if it is not.
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] const Robot& robot() const { return robot_; }

 private:
  struct Memory {
    explicit Memory(const Robot& robot) : flippers(robot) {}

    Clock clock;
    OperatorLink link;
    ImuMonitor imu;
    FlipperBank flippers;
    WatchedJoints watched;
    TerrainMonitor terrain;
    TiltGuard tilt_guard;
    Timer current_timer;
    Timer decision_timer;
    float current = 0;
    bool manual = false;
    bool controller_warm = false;  ///< Its memory is of the decision just before.
    bool reflex_warm = false;
    float allowance = 1;       ///< The share of the top speed that may be used while resuming.
    float since_decision = 0;  ///< m driven.
    float level_distance = 0;  ///< m driven on level ground.
    BodyCommand last;
  };

  void take_in(const Inputs& inputs, float elapsed) noexcept;
  [[nodiscard]] BodyCommand drive(const Inputs& inputs, Reason sensor_fault) noexcept;
  [[nodiscard]] BodyCommand stop(Reason reason, float elapsed) noexcept;
  void limit(BodyCommand& motion, float share, Reason reason) const noexcept;
  void guard(BodyCommand& motion, const Inputs& inputs) noexcept;
  void steer_flippers(BodyCommand& motion) noexcept;
  [[nodiscard]] Situation situation(float speed) const noexcept;
  [[nodiscard]] bool lacks_terrain() const {
    const bool relied_on = (controller_looks_ && !memory_.manual) ||
                           (look_ahead_ && memory_.terrain.has_seen_ground());
    return relied_on && !memory_.terrain.has_terrain();
  }

  Robot robot_;
  float reach_;
  std::unique_ptr<Controller> controller_;
  std::unique_ptr<Reflex> reflex_;
  std::unique_ptr<LookAhead> look_ahead_;
  bool controller_looks_;
  float period_;
  Grid grid_;
  Memory memory_;
};

}  // namespace grouser
