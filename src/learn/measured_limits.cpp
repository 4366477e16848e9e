#include "learn/measured_limits.hpp"

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "eval/summary.hpp"
#include "eval/trial.hpp"

namespace grouser {
namespace {

constexpr int episodes_per_size = 20;
constexpr int min_reached_count = 19;
constexpr float stair_riser = 0.2;  // m, as on the built-in staircases.
constexpr int min_riser_count = 5;
constexpr int max_angle_degrees = 59;  // A pitch of 60 degrees ends an episode as tipped.

/// One kind of obstacle. Its sizes are whole centimetres or whole degrees.
struct ObstacleKind {
  const char* key;
  const char* label;
  bool is_angle;
  int min_size;
  float direction;  ///< 1 is up and -1 is down.
  /// `size` is in metres or radians, times `direction`. `robot_length` is tip to tip.
  Pen (*build_profile)(float size, float robot_length);
};

Pen build_step(float height, float /*robot_length*/) { return Pen().rise(height); }

/// Too deep to drive through.
Pen build_gap(float width, float robot_length) {
  return Pen().rise(-robot_length).run(width).rise(robot_length);
}

/// High enough that the whole robot is on the stairs at once.
Pen build_stairs(float angle, float robot_length) {
  const int riser_count =
      std::max(min_riser_count, static_cast<int>(std::ceil(robot_length / stair_riser)));
  return Pen().stairs(riser_count, stair_riser / std::tan(abs(angle)),
                      std::copysign(stair_riser, angle));
}

Pen build_slope(float angle, float robot_length) {
  const float face_length = 2 * robot_length;
  return Pen().slope(face_length * std::cos(angle), face_length * std::sin(angle));
}

constexpr auto obstacle_kinds = std::to_array<ObstacleKind>({
    {"step_up_m", "highest step up", false, 1, 1, build_step},
    {"step_down_m", "highest step down", false, 1, -1, build_step},
    {"gap_m", "widest gap", false, 1, 1, build_gap},
    {"stairs_up_deg", "steepest stairs up", true, 20, 1, build_stairs},
    {"stairs_down_deg", "steepest stairs down", true, 20, -1, build_stairs},
    {"slope_up_deg", "steepest slope up", true, 5, 1, build_slope},
    {"slope_down_deg", "steepest slope down", true, 5, -1, build_slope},
});

/// Ascends in coarse strides and then in unit steps. Bisection could pass over a size that fails.
std::optional<int> find_last_passing_size(int min_size, int max_size, const auto& passes) {
  if (!passes(min_size)) return std::nullopt;
  int size = min_size;
  for (const int stride : {std::max(5, (max_size - min_size) / 40), 1}) {
    while (size + stride <= max_size && passes(size + stride)) size += stride;
    max_size = std::min(max_size, size + stride - 1);
  }
  return size;
}

/// The steepest incline on which the tracks hold the robot, in degrees. Down a steeper one it
/// reaches the goal by sliding, which must not count.
float compute_holding_angle(const Robot& robot) {
  const float force_ratio = min(robot.tracks.max_force / (robot.mass() * gravity), 1.F);
  return min(std::atan(Friction{}.face), std::asin(force_ratio)) / degree;
}

MeasuredLimit measure_limit(const ObstacleKind& kind, const Robot& robot,
                            const Controller& controller) {
  const float robot_length = abilities_of(robot, {}).length;
  const auto convert_size = [&](int size) { return size / (kind.is_angle ? 1.F : 100.F); };
  const auto passes = [&](int size) {
    if (kind.is_angle && kind.direction < 0 && size > compute_holding_angle(robot)) return false;
    const Pen profile = kind.build_profile(
        kind.direction * convert_size(size) * (kind.is_angle ? degree : 1), robot_length);
    const CourseSource course = {kind.key, std::make_shared<Course>(profile.vertices()), {}};
    const TrialSettings settings = {.conditions = {}, .episodes = episodes_per_size, .threads = 1};
    const Trial trial = run_trial(robot, controller, course, settings);
    return summarise(trial.episodes).count(Outcome::reached) >= min_reached_count;
  };
  const int max_size = kind.is_angle ? max_angle_degrees : static_cast<int>(200 * robot_length);
  return {kind.key, kind.label, kind.is_angle, convert_size(kind.min_size),
          find_last_passing_size(kind.min_size, max_size, passes).transform(convert_size)};
}

}  // namespace

std::vector<MeasuredLimit> measure_limits(const Robot& robot, const Controller& controller,
                                          int threads) {
  std::vector<MeasuredLimit> limits(obstacle_kinds.size());
  parallel_for(obstacle_kinds.size(), threads, [&](int index) {
    limits[index] = measure_limit(obstacle_kinds[index], robot, controller);
  });
  return limits;
}

std::string format_limits(const std::vector<MeasuredLimit>& limits, const Robot& robot) {
  std::string text = fmt::format(
      "What {} crosses with this policy in {} of {} simulated episodes\n"
      "(at {:.2f} m/s, friction {}, stair risers of {} m, no reflex):\n",
      robot.name, min_reached_count, episodes_per_size, robot.tracks.cruise_speed, Friction{}.face,
      stair_riser);
  for (const MeasuredLimit& limit : limits) {
    const float size = limit.size.value_or(limit.min_size);
    text += fmt::format(
        "  {:<22}{}{}\n", limit.label, limit.size ? "" : "none: fails at ",
        limit.is_angle ? fmt::format("{:.0f} degrees", size) : fmt::format("{:.2f} m", size));
  }
  return text;
}

Json convert_limits_to_json(const std::vector<MeasuredLimit>& limits) {
  Json object = Json::object();
  for (const MeasuredLimit& limit : limits)
    object[limit.key] = limit.size ? Json(*limit.size) : Json();
  return object;
}

}  // namespace grouser
