#include "control/planner.hpp"

#include <cassert>
#include <limits>
#include <utility>

#include "model/outline.hpp"

namespace grouser {
namespace {

constexpr float shortest_period = 0.05;  // s
constexpr float longest_period = 0.5;    // s

float cell_width(const Robot& robot, const PlannerSettings& settings) {
  return robot.reach() / settings.cells_per_reach;
}

/// An odd count, so that a cell lies under the chassis centre.
Grid grid_for(const Robot& robot, const PlannerSettings& settings) {
  const int side = static_cast<int>(std::ceil(settings.cells_per_reach)) + settings.stations;
  assert(settings.stations >= 1 && 2 * side + 1 <= Grid::max_count);
  return {2 * side + 1, cell_width(robot, settings)};
}

GROUSER_INLINE Register squared(const Register& value) { return value * value; }
GROUSER_INLINE Register beyond(const Register& value, const Register& limit) {
  return max(value - limit, 0.F);
}

}  // namespace

PlannerController::Model::Model(Robot leading, const PlannerSettings& settings)
    : robot(std::move(leading)),
      angles{AngleGrid::of(robot.flippers[front], settings.lowest_angle, settings.highest_angle),
             AngleGrid::of(robot.flippers[rear], settings.lowest_angle, settings.highest_angle)},
      predictor(robot, angles, cell_width(robot, settings)),
      costs{.pitch_squared = settings.pitch_squared,
            .height = settings.height / robot.reach(),
            .height_squared = settings.height_squared / (robot.reach() * robot.reach()),
            .turn = {settings.turn * angles[front].step, settings.turn * angles[rear].step},
            .discount = settings.discount} {}

PlannerController::PlannerController(const Robot& robot, const PlannerSettings& settings)
    : settings_(settings),
      forwards_(std::make_shared<Model>(robot, settings)),
      backwards_(std::make_shared<Model>(mirrored(robot), settings)),
      outlook_(robot, grid_for(robot, settings)),
      fallback_(robot),
      period_(clamp(cell_width(robot, settings) / robot.tracks.cruise_speed, shortest_period,
                    longest_period)) {}

std::unique_ptr<Controller> PlannerController::fresh() const {
  auto copy = std::make_unique<PlannerController>(*this);
  copy->reset();
  return copy;
}

void PlannerController::reset() noexcept {
  outlook_.reset();
  watch_ = {};
  fallback_.reset();
}

Pair<float> PlannerController::decide(const Situation& situation) noexcept {
  const View& view = outlook_.update(situation);
  const float patience = settings_.patience * forwards_->robot.reach();
  if (watch_.update(outlook_.grid(), view, situation.advance, patience))
    return fallback_.decide(situation);
  fallback_.reset();  // Its memory of the ground would be stale at the next stall.
  return view.turn(plan(view));
}

Pair<float> PlannerController::plan(const View& view) const noexcept {
  const Model& model = view.reversed ? *backwards_ : *forwards_;
  const Grid& cells = outlook_.grid();
  const float* ground = &view.heights[cells.count / 2];

  // The steps of its grid that each end can turn between two stations.
  Pair<float> pace = {0, 0};
  for (const End end : ends) {
    const float swing = model.robot.flippers[end].max_rate * cells.dx;
    if (model.angles[end].step > 0)
      pace[end] = swing / max(model.angles[end].step * view.speed, swing);
  }

  std::array<Station, 2> stations;
  for (int index = settings_.stations; index >= 1; --index) {
    Station& station = stations[index % 2];
    model.predictor.predict(ground + index, station.poses);
    price_poses(model, station);
    if (index == settings_.stations) continue;
    const Station& next = stations[(index + 1) % 2];
    price_passage(station, next.poses);
    // A flipper too slow for a step at every station takes one whenever it has saved up for it.
    const auto may_turn = [&](End end) {
      return rint((index + 1) * pace[end]) > rint(index * pace[end]);
    };
    add_cheapest_future(station, next, {may_turn(front), may_turn(rear)}, model.costs);
  }
  model.predictor.predict(ground, stations[0].poses);
  price_passage(stations[0], stations[1].poses);
  return first_step(model, view, pace, stations[0], stations[1]);
}

void PlannerController::price_poses(const Model& model, Station& station) const noexcept {
  const Robot& robot = model.robot;
  const PlannerSettings& weights = settings_;
  const float per_reach = 1 / robot.reach();
  const Point mass = centre_of_mass(robot, outline_of<float>(robot, 0, {0, 0}));
  for (int row = 0; row < AngleGrid::count; ++row) {
    for (int column = 0; column < AngleGrid::count; column += register_width) {
      const auto read = [&](const AngleTable& table) {
        return Register::load(table.row(row) + column);
      };
      const Register pitch = read(station.poses.pitch);
      const Pair<Register> indices = {row, Register::indices() + column};
      const Pair<Register> support = {max(read(station.poses.support[front]), 1e-3F),
                                      max(read(station.poses.support[rear]), 1e-3F)};
      const Register per_span = 1.F / (support[front] + support[rear]);
      const Vec2<Register> forward = heading(pitch);
      const Register mass_x = rotate(broadcast<Register>(mass), forward).x;

      Register cost = weights.tilt * squared(pitch) +
                      weights.steepness * beyond(abs(pitch), weights.steep_pitch) +
                      weights.stilts * per_reach * read(station.poses.height);
      for (const End end : ends) {
        const Flipper& flipper = robot.flippers[end];
        const Register load = 1.F - support[end] * per_span;
        const Register past_hinge =
            support[end] + outward(end) * mass_x - forward.x * (robot.chassis.length / 2);
        cost += weights.instability *
                squared(beyond(1, support[end] * (per_reach / weights.safe_support)));
        cost += weights.straying[end] *
                squared(model.angles[end].angle(indices[end]) - weights.home[end]);
        if (flipper.present()) {
          const float per_limit = robot.mass() * gravity / flipper.total_torque();
          cost += weights.overload * beyond(load * past_hinge * per_limit, weights.safe_load);
        }
        if (!robot.chassis.driven)
          cost += select(past_hinge < -robot.hinge_radius(end), weights.belly * load, Register(0));
      }
      cost.store(station.cost.row(row) + column);
    }
  }
}

/// Resting poses alone would let a wheel that meets a wall hop on top of it. This charges for how
/// steeply each support has to rise.
void PlannerController::price_passage(Station& here, const RestingPoses& next) const noexcept {
  const float per_spacing = 1 / outlook_.grid().dx;
  for (int row = 0; row < AngleGrid::count; ++row) {
    for (int column = 0; column < AngleGrid::count; column += register_width) {
      const auto read = [&](const AngleTable& table) {
        return Register::load(table.row(row) + column);
      };
      const Register lift = read(next.height) - read(here.poses.height);
      const Register tilt = read(next.pitch) - read(here.poses.pitch);
      Register cost = 0;
      for (const End end : ends) {
        const Register rise = lift + outward(end) * read(next.support[end]) * tilt;
        cost += settings_.jamming * squared(beyond(rise * per_spacing, settings_.safe_grade));
      }
      cost.store(here.passage.row(row) + column);
    }
  }
}

/// The flippers are seldom on the grid, so the first step is searched finely between its points.
Pair<float> PlannerController::first_step(const Model& model, const View& view, Pair<float> pace,
                                          const Station& here, const Station& next) const noexcept {
  constexpr int divisions = 4;
  const Pair<float> start = {model.angles[front].index(view.setpoints[front]),
                             model.angles[rear].index(view.setpoints[rear])};
  const float pitch = here.poses.pitch.at(start);
  const float height = here.poses.height.at(start);
  const auto target = [&](End end, int division) {
    return clamp(start[end] + pace[end] * division / divisions, 0, AngleGrid::count - 1);
  };

  Pair<float> best = {0, 0};
  float cheapest = std::numeric_limits<float>::infinity();
  for (int front_division = -divisions; front_division <= divisions; ++front_division) {
    for (int rear_division = -divisions; rear_division <= divisions; ++rear_division) {
      const Pair<float> to = {target(front, front_division), target(rear, rear_division)};
      const Pair<float> steps = {to[front] - start[front], to[rear] - start[rear]};
      const float cost = model.costs.of(next.poses.pitch.at(to) - pitch,
                                        next.poses.height.at(to) - height, steps) +
                         here.passage.at(to) + model.costs.discount * next.cost.at(to);
      if (cost < cheapest) {
        cheapest = cost;
        best = steps;
      }
    }
  }

  const float share = settings_.gain * view.speed * period_ / outlook_.grid().dx;
  Pair<float> goal;
  for (const End end : ends)
    goal[end] =
        model.angles[end].angle(clamp(start[end] + share * best[end], 0, AngleGrid::count - 1));
  return goal;
}

}  // namespace grouser
