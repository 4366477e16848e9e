// A level robot that moves as it is commanded, near one straight edge, and a random operator.
#pragma once

#include <vector>

#include "base/random.hpp"
#include "control/controllers.hpp"
#include "reflex/reflexes.hpp"
#include "runtime/runtime.hpp"

namespace grouser {

/// The floor ends at x = `edge_x`. A profile is a line along the heading, with no width.
class EdgeWorld {
 public:
  struct Request {
    float speed = 0;
    float turn = 0;
    bool has_terrain = true;
    bool overrides = false;
  };

  explicit EdgeWorld(Runtime& runtime) : runtime_(runtime) { runtime.reset(); }

  /// Advances by one period under the last command, then ticks.
  const Decision& step(const Request& request) {
    const Robot& robot = runtime_.robot();
    time += period;
    const float turn_rate = steering_efficiency * decision.command.turn;
    yaw += turn_rate * period;
    x += traction * decision.command.speed * period * std::cos(yaw);
    y += traction * decision.command.speed * period * std::sin(yaw);

    Inputs inputs;
    inputs.speed = request.speed;
    inputs.turn = request.turn;
    inputs.override_reflex = request.overrides;
    inputs.imu.pitch = 1e-4F * random.normal();
    if (has_gyro) inputs.imu.gyro = Vector3{0, 0, turn_rate + 0.002F * random.normal()};
    for (int index = 0; index < flipper_count; ++index) {
      if (robot.flippers[end_of(index)].present())
        angles_[index] = decision.command.flippers[index].value_or(0.5F) + 1e-4F * random.normal();
    }
    if (has_gyro && !has_yaw_axis) inputs.imu.gyro = Vector3{0, 1e-4F * random.normal(), 0};
    inputs.flippers = angles_;
    if (request.has_terrain && tick_count_++ % ticks_per_profile == 0) {
      if (!is_frozen) sample_profile();
      inputs.terrain = Profile{-half_length, sample_spacing, heights_};
    }
    return decision = runtime_.tick(time, inputs);
  }

  const Decision& drive(double seconds, const Request& request) {
    for (const double deadline = time + seconds; time < deadline && !has_fallen();) step(request);
    return decision;
  }

  void turn_by(double degrees, bool has_terrain = true) {
    const double target = yaw + degrees * degree;
    for (int count = 0; count < 2000 && std::abs(target - yaw) > 0.02; ++count)
      step({.turn = target > yaw ? 0.4F : -0.4F, .has_terrain = has_terrain});
    step({.has_terrain = has_terrain});
  }

  [[nodiscard]] bool has_fallen() const {
    return x > edge_x && x < edge_x + hole_width && std::abs(y) < hole_half_length;
  }

  double edge_x = 1;
  double hole_width = INFINITY;
  double hole_half_length = INFINITY;  ///< Along y.
  float depth = 2;                     ///< NaN if the ground beyond the edge gives no return.
  float half_length = 1.7;
  float sample_spacing = 0.03;
  float period = 0.05;
  int ticks_per_profile = 1;
  float steering_efficiency = 1;
  float traction = 1;
  bool has_gyro = false;
  bool has_yaw_axis = true;
  float height_noise = 0.001;
  bool is_frozen = false;  ///< The sender repeats its last profile.
  Random random{1};

  double time = 0;
  double x = 0;
  double y = 0;
  double yaw = 0;
  /// The edge has been in a profile, within the range that the runtime reads.
  bool has_shown_edge = false;
  Decision decision;

 private:
  void sample_profile() {
    heights_.resize(static_cast<int>(2 * half_length / sample_spacing) + 1);
    const float range = -runtime_.grid().x(3);
    const double cosine = std::cos(yaw);
    const double sine = std::sin(yaw);
    for (int index = 0; index < std::ssize(heights_); ++index) {
      const float distance = -half_length + index * sample_spacing;
      const double past_edge = x + distance * cosine - edge_x;
      const bool is_low = past_edge > 0 && past_edge < hole_width &&
                          std::abs(y + distance * sine) < hole_half_length;
      heights_[index] = -runtime_.robot().ride_height() - (is_low ? depth : 0);
      has_shown_edge = has_shown_edge || (is_low && abs(distance) < range && !has_fallen());
    }
    if (height_noise > 0) random.add_normal(heights_, height_noise);
  }

  Runtime& runtime_;
  FourFlippers angles_;
  std::vector<float> heights_;
  int tick_count_ = 0;
};

inline Runtime make_default_runtime(const std::string& controller = "default",
                                    const std::string& robot_name = "nubot") {
  const Robot robot = load_robot(robot_name);
  return {robot, controller == "manual" ? nullptr : make_controller(controller, robot),
          make_reflex("default", robot)};
}

struct EdgeEpisode {
  bool has_shown_edge = false;
  bool crossed_shown_edge = false;
  bool was_stopped = false;
  bool was_trapped = false;  ///< With terrain, it could not drive away from the edge in 5 s.
};

/// Drives, turns, reverses and slaloms for 30 s, with the terrain lost and frozen at random.
inline EdgeEpisode run_edge_episode(Runtime& runtime, std::uint64_t seed) {
  Random random(seed);
  const Tracks& tracks = runtime.robot().tracks;
  EdgeWorld world(runtime);
  world.random = random.fork(0);
  world.edge_x = random.uniform(0.6, 2.5) * runtime.robot().reach();
  world.yaw = random.uniform(-pi, pi);
  world.depth = random.chance(0.3) ? NAN : random.uniform(1, 4);
  world.half_length = 2.4F * runtime.robot().reach();
  world.sample_spacing = random.uniform(0.04, 0.1) * runtime.robot().reach();
  world.period = random.chance(0.5) ? 0.05 : 0.1;
  world.ticks_per_profile = random.between(1, 2);
  // Half of the robots slip. Without a gyro, their heading is then wrong by up to a quarter.
  world.has_gyro = random.chance(0.5);
  const bool slips = random.chance(0.5);
  world.steering_efficiency = slips ? random.uniform(world.has_gyro ? 0.5 : 0.75, 1) : 1;
  world.traction = slips ? random.uniform(0.85, 1) : 1;

  EdgeEpisode episode;
  world.step({});
  while (world.time < 30 && !world.has_fallen()) {
    EdgeWorld::Request request = {.has_terrain = random.chance(0.7)};
    world.is_frozen = random.chance(0.1);
    // Mostly towards the edge, whichever end faces it.
    const float direction = (std::cos(world.yaw) > 0) == random.chance(0.75) ? 1 : -1;
    if (random.chance(0.8)) request.speed = direction * random.uniform(0.3, 1) * tracks.max_speed;
    if (random.chance(0.6)) request.turn = random.uniform(-1, 1) * tracks.max_turn_rate;
    const int slalom_count = random.chance(0.3) ? random.between(2, 6) : 1;
    const float duration = random.uniform(0.1, slalom_count > 1 ? 1.5 : 5);
    for (int index = 0; index < slalom_count; ++index, request.turn = -request.turn)
      episode.was_stopped |= world.drive(duration, request).reason == Reason::impassable;
    if (random.chance(0.05)) world.step({.has_terrain = request.has_terrain, .overrides = true});
  }
  episode.has_shown_edge = world.has_shown_edge;
  episode.crossed_shown_edge = world.has_fallen() && world.has_shown_edge;
  if (world.has_fallen()) return episode;

  world.is_frozen = false;
  world.turn_by(wrap_angle<float>(pi - world.yaw) / degree);
  // The flippers may first have to leave a pose from which a fall is predicted.
  const double goal_x = world.x - 0.2 * runtime.robot().reach();
  for (const double deadline = world.time + 5; world.time < deadline && world.x > goal_x;)
    world.step({.speed = tracks.cruise_speed});
  episode.was_trapped = world.x > goal_x;
  return episode;
}

}  // namespace grouser
