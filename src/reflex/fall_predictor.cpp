#include "reflex/fall_predictor.hpp"

#include "control/ramp.hpp"
#include "reflex/envelope.hpp"
#include "reflex/tilt_guard.hpp"

namespace grouser {
namespace {

constexpr float settling_angle =
    3 * degree;  // What the model may settle by, on ground known roughly.

/// The height of the robot's underside at `x`, or infinity beside it.
float compute_underside_height(const Robot& robot, const Outline<float>& outline, float x) {
  constexpr int circle_count = 12;
  float lowest = INFINITY;
  const auto sweep = [&](Point from, Point to, float from_radius, float to_radius) {
    for (int i = 0; i <= circle_count; ++i) {
      const float fraction = static_cast<float>(i) / circle_count;
      const Point centre = from + (to - from) * fraction;
      const float radius = from_radius + (to_radius - from_radius) * fraction;
      const float depth = radius * radius - (x - centre.x) * (x - centre.x);
      if (depth > 0) lowest = min(lowest, centre.z - sqrt(depth));
    }
  };
  sweep(outline.hinge[rear], outline.hinge[front], robot.chassis.radius, robot.chassis.radius);
  for (const End end : ends) {
    sweep(outline.hinge[end], outline.tip[end], robot.flippers[end].root_radius,
          robot.flippers[end].tip_radius);
  }
  return lowest;
}

}  // namespace

FallPredictor::FallPredictor(const Robot& robot, const Grid& grid, const Controller* controller)
    : grid_(grid),
      max_fall_speed_(sqrt(2 * gravity * abilities_of(robot, {}).step)),
      controller_(controller != nullptr ? controller->fresh() : nullptr),
      simulator_(robot),
      course_(std::array{Point{0, 0}}) {
  course_.reserve(grid.count);
}

void FallPredictor::set_ground(const GroundEstimator& ground, float advance,
                               const Situation& situation) noexcept {
  // Whatever the map says, no ground is inside the robot. And if the map shows nothing under a
  // level robot, as at start-up, it stands on something all the same. Nor will it fall into what
  // is unknown under the end that it drives away from.
  const Robot& robot = simulator_.robot();
  const Heights& filtered = ground.get_filtered();
  const Outline<float> outline = outline_of(robot, situation.pitch, situation.angles);
  const bool level = abs(situation.pitch) < 5 * degree;
  const bool unseen_below = std::isnan(filtered[grid_.count / 2]);
  const float reach = robot.reach();
  std::array<Point, Grid::max_count> vertices;
  for (int cell = 0; cell < grid_.count; ++cell) {
    const float x = grid_.x(cell) - advance;
    const float lowest = abs(x) < reach ? compute_underside_height(robot, outline, x) : INFINITY;
    const bool stood_on = level && (unseen_below || x * situation.speed < 0) &&
                          std::isnan(filtered[cell]) && abs(x) < robot.chassis.length / 2;
    // Its centre is supported too, even where the map puts an edge that it is leaving just there.
    const bool under_centre = level && x * situation.speed <= 0 && abs(x) < 2.5F * grid_.dx;
    vertices[cell] = {x,
                      stood_on || under_centre ? lowest : min(ground.get_filled()[cell], lowest)};
  }
  course_.assign(std::span(vertices).first(grid_.count));
}

float FallPredictor::predict_fall_distance(const Situation& from, bool automatic, float speed,
                                           float horizon) noexcept {
  const Robot& robot = simulator_.robot();
  const float max_pitch = max(TiltGuard::max_tilt, abs(from.pitch) + settling_angle);
  const bool steered = automatic && controller_;
  const int steps_per_decision =
      steered ? std::max(1, static_cast<int>(rint(controller_->period() / physics_step))) : 0;
  if (steered) controller_->reset();
  simulator_.place(0, course_, {.angles = from.angles, .pose = Rest{from.pitch, 0}});
  const State<float>& state = simulator_.state();
  Pair<Ramp<float>> ramps;
  for (const End end : ends) ramps[end] = {state.angle[end], state.angle[end], 0};

  // The model starts from rest, and a tall robot would fall just by pulling away.
  Envelope envelope(robot);
  float commanded_speed = 0;
  float travelled = 0;
  for (int step = 0; travelled < horizon; ++step) {
    envelope.update(state.angle, commanded_speed, physics_step);
    commanded_speed = envelope.confine(speed, speed);
    if (steered && step % steps_per_decision == 0) {
      const Grid grid = controller_->grid();
      Heights heights;
      course_.mean_heights(simulator_.centre(), grid.x(0) - grid.dx / 2, grid.dx,
                           std::span(heights).first(padded(grid.count)), simulator_.cursor(0));
      const Pair<float> goal =
          controller_->decide({speed,
                               speed * controller_->period(),
                               state.pitch,
                               state.angle,
                               {ramps[front].setpoint, ramps[rear].setpoint},
                               {grid.x(0), grid.dx, std::span(heights).first(grid.count)}});
      for (const End end : ends)
        ramps[end].aim(robot.flippers[end], goal[end], controller_->period());
    }
    simulator_.step({commanded_speed, {ramps[front].setpoint, ramps[rear].setpoint}});
    for (const End end : ends)
      ramps[end].advance(robot.flippers[end], state.angle[end], physics_step);
    if (!(abs(state.pitch) < max_pitch && state.velocity.z > -max_fall_speed_)) return travelled;
    travelled += abs(commanded_speed) * physics_step;
  }
  return INFINITY;
}

}  // namespace grouser
