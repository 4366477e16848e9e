#pragma once

#include "reflex/fall_predictor.hpp"
#include "reflex/reflex.hpp"

namespace grouser {

/// Slows and stops the robot short of the hazards that profiles show or have shown, and of the
/// falls that the simulator predicts on them. Real-time safe after construction.
class LookAhead {
 public:
  /// Seconds between predictions.
  static constexpr float period = 0.2;
  /// Slowed, the robot is this many seconds from where it has to stop.
  static constexpr float reaction_time = 0.8;

  /// For a controller that has no grid of its own: twice the reach either way.
  static Grid make_grid(const Robot& robot) { return {48, robot.reach() / 12}; }

  /// `controller` may be null; it is copied, not kept.
  LookAhead(const Robot& robot, const Grid& grid, const Controller* controller);

  void reset() noexcept;

  /// At every tick, also during a stop or an override: the motion since the last one.
  void integrate_motion(float elapsed, float speed, float turn_rate,
                        const Attitude& attitude) noexcept;

  /// With every new profile. `heights` is `profile` on the grid. `is_repeat` marks a level one that
  /// is the same as the last, and so may come from a sender that has frozen.
  void add_profile(const Profile& profile, const Heights& heights, bool is_repeat, float pitch,
                   Pair<float> angles) noexcept;

  /// The speed to drive at instead of `situation.speed`: never faster, and never the other way.
  /// Unless `automatic`, the flippers are taken to stay where they are. Without `has_profile`, only
  /// remembered hazards limit it.
  Guard limit_speed(const Situation& situation, bool automatic, bool has_profile,
                    float elapsed) noexcept;

  /// After a stop by another guard: lets the robot back over the ground that it has just driven.
  void allow_retreat() noexcept { state_.trail.ends_at_stop = true; }

 private:
  /// The straight stretch that the robot has just driven, and may drive back over after a stop.
  struct Trail {
    double heading = 0;
    float length = 0;  ///< m, with the sign of the travel.
    bool ends_at_stop = false;
  };
  struct Prediction {
    End end = front;
    float speed = 0;  ///< m/s, without sign.
    float age = INFINITY;
  };
  struct State {
    DeadReckoning odometry;
    Trail trail;
    Prediction prediction;
    float time_since_motion = INFINITY;  ///< s
    float advance_since_profile = 0;     ///< m, horizontal.
    Pair<float> resume_delay = {0, 0};   ///< s for which the path must still be clear after a stop.
    bool is_sender_frozen = false;
    Reason stop_reason = Reason::impassable;
  };

  void extend_trail(float advance, float pitch) noexcept;
  void update_prediction(const Situation& situation, End end, bool automatic) noexcept;
  [[nodiscard]] bool has_unknown_ground(End end) const;

  Robot robot_;
  float reach_;
  Grid grid_;
  GroundEstimator ground_;
  HazardMap hazards_;
  FallPredictor predictor_;
  State state_;
};

}  // namespace grouser
