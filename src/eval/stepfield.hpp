// The courses of the balance trials: Moss's two stepfields and carpet, and random ones.
#pragma once

#include <string_view>
#include <vector>

#include "base/random.hpp"
#include "model/course.hpp"
#include "model/robot.hpp"

namespace grouser {

inline constexpr float inch = 0.0254;

struct ObstacleCourse {
  Course course;
  /// Where each obstacle ends. A robot has passed it once its rear axle is beyond.
  std::vector<float> obstacles;
  Friction friction;
};

/// How the worst-case operator sets off.
struct Start {
  float throttle;  ///< A share of the top speed.
  float raise;     ///< The raise angle aimed for.
};

struct BalanceCourse {
  std::string_view name;
  ObstacleCourse (*draw)(Random& random);
  std::vector<Start> starts;
};

/// The thesis's `ideal-stepfield`, `hill-stepfield` and `carpet`, then `random-stepfield`, which
/// lays the same blocks out anew for each trial.
std::span<const BalanceCourse> balance_courses();
inline constexpr int thesis_course_count = 3;

/// Throws InputError.
const BalanceCourse& find_balance_course(std::string_view name);

/// Steps, stairs, slopes and walls in proportion to the robot, passable or not.
ObstacleCourse draw_rough_ground(const Robot& robot, Random& random);

/// A walk up and down over blocks of one size, which is drawn in proportion to the robot, as is
/// every length and the friction. The default reflex learns on these and on rough ground alone.
ObstacleCourse draw_block_ground(const Robot& robot, Random& random);

/// False for a robot with a single raise arm, or with no joint at all.
bool has_flippers(const Robot& robot);

/// A raise arm is at its upper stop at a raise angle of 90°. Front flippers take the angle itself.
Pair<float> raised_pose(const Robot& robot, float raise);

}  // namespace grouser
