#pragma once

#include "eval/metrics.hpp"
#include "model/course.hpp"

namespace grouser {

/// Where an episode is timed from and to.
struct Lines {
  float start;
  float finish;

  /// A metre before and after the course, or more for a robot that would not fit in that.
  static Lines of(const Course& course, const Robot& robot) {
    const float margin = max(1.F, 1.3F * robot.reach());
    return {course.first().x - margin, course.last().x + margin};
  }
};

/// Decides when and how episodes end, a lane an episode.
template <class Lane>
class Referee {
 public:
  static constexpr float tipping_pitch = 60 * degree;
  static constexpr float stuck_distance = 0.05;  // m
  static constexpr float stuck_time = 6;         // s
  static constexpr float time_factor = 2;        // Times the nominal time.
  static constexpr float max_lift = 0.05;        // m; at the finish, above the ride height.

  void start(int lane, const Robot& robot, const Course& course, Lines lines, Point centre) {
    const float nominal = std::hypot(lines.finish - centre.x, course.total_climb());
    lane_of(outcome_, lane) = static_cast<float>(Outcome::running);
    lane_of(start_line_, lane) = lines.start;
    lane_of(finish_line_, lane) = lines.finish;
    lane_of(finish_height_, lane) = course.last().z + robot.ride_height() + max_lift;
    lane_of(allowance_, lane) = time_factor * nominal;
    lane_of(still_time_, lane) = 0;
    set_point(anchor_, lane, centre);
  }

  /// Ends the lane's episode without a verdict.
  void dismiss(int lane) { lane_of(outcome_, lane) = static_cast<float>(Outcome::timed_out); }

  /// Returns the lanes whose sample belongs to their metrics.
  GROUSER_INLINE MaskOf<Lane> judge(const Sample<Lane>& sample) {
    const MaskOf<Lane> was_running = running();
    start_line_ =
        min(start_line_, select(sample.centre.x >= start_line_, Lane(-INFINITY), start_line_));

    // Time runs out by the distance commanded, so it stands still, and runs back, as the operator
    // does.
    allowance_ -= sample.speed * sample_period;
    const Vec2<Lane> moved = sample.centre - anchor_;
    const MaskOf<Lane> free = dot(moved, moved) >= Lane(stuck_distance * stuck_distance);
    anchor_ = select(free, sample.centre, anchor_);
    still_time_ = select(sample.speed == Lane(0), still_time_, still_time_ + sample_period);
    still_time_ = select(free, Lane(0), still_time_);

    // Each verdict overrides those before it.
    const auto rule = [&](const MaskOf<Lane>& holds,
                          Outcome outcome) __attribute__((always_inline)) {
      outcome_ = select(was_running && holds, Lane(static_cast<float>(outcome)), outcome_);
    };
    rule(allowance_ <= Lane(0), Outcome::timed_out);
    rule(still_time_ >= Lane(stuck_time), Outcome::stuck);
    rule(sample.centre.x >= finish_line_ && sample.centre.z <= finish_height_, Outcome::reached);
    rule(abs(sample.pitch) >= Lane(tipping_pitch), Outcome::tipped);
    rule(sample.diverged, Outcome::diverged);
    return was_running && sample.centre.x >= start_line_ && !sample.diverged;
  }

  [[nodiscard]] GROUSER_INLINE MaskOf<Lane> running() const {
    return outcome_ == Lane(static_cast<float>(Outcome::running));
  }
  [[nodiscard]] Outcome outcome(int lane) const {
    return static_cast<Outcome>(static_cast<int>(lane_of(outcome_, lane)));
  }
  /// For how long the robot has been commanded to move and has not.
  [[nodiscard]] const Lane& still_time() const { return still_time_; }

 private:
  Lane outcome_ = static_cast<float>(Outcome::timed_out);
  Lane start_line_{};  ///< Minus infinity once crossed.
  Lane finish_line_{};
  Lane finish_height_{};
  Lane allowance_{};  ///< m
  Lane still_time_{};
  Vec2<Lane> anchor_{};
};

}  // namespace grouser
