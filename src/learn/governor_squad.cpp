#include "learn/governor_squad.hpp"

#include "learn/practice.hpp"

namespace grouser {
namespace {

// What meddling costs, in seconds of driving as asked.
constexpr float meddling_cost = 0.08;  // For a second at any other speed than the one asked for.
constexpr float denial_cost = 0.12;    // For a second of denying all of it.
constexpr float jolt_cost = 0.02;      // For a change by the top speed.
/// For the square of an action's excess beyond the gentle ones. Braking a robot that stands, or
/// urging one that drives as asked, changes nothing else, so without this a policy drifts to where
/// it never tries the opposite again.
constexpr float excess_cost = 0.003;
constexpr float gentle_action = 0.3;

}  // namespace

GovernorSquad::GovernorSquad(const Robot& robot, int steps_per_tick, Random random)
    : robot_(robot),
      steps_per_tick_(steps_per_tick),
      steps_per_decision_(std::max<int>(steps_per_tick, rint(Governor::period / physics_step))),
      random_(random),
      world_(robot),
      pilots_(width, {Governor(robot)}) {
  for (int lane = 0; lane < width; ++lane) start(lane);
}

void GovernorSquad::start(int lane) {
  BalanceRun run = draw_practice_run(robot_, random_);
  run.kit.steps_per_tick = steps_per_tick_;
  world_.start(lane, std::move(run));
  pilots_[lane] = {Governor(robot_)};
  sense(lane, true);
}

bool GovernorSquad::sense(int lane, bool deciding) {
  const std::optional<Inputs> inputs = world_.sense(lane);
  if (!inputs) return false;
  Pilot& pilot = pilots_[lane];
  Senses& senses = pilot.senses;
  senses.elapsed = steps_per_tick_ * physics_step;
  // A new request calls for a decision, so it waits for the next.
  if (deciding) senses.request = inputs->speed.value_or(0);
  pilot.attitude.update(inputs->imu, senses.elapsed);
  senses.attitude = pilot.attitude.attitude();
  senses.accel = inputs->imu.accel;
  const FourFlippers measured = inputs->flippers.value_or(FourFlippers());
  for (const End end : ends) senses.angles[end] = measured[2 * end].value_or(0);
  if (inputs->currents) senses.current = (*inputs->currents)[0];
  if (inputs->manual_flippers || !pilot.joints[0])
    pilot.joints = inputs->manual_flippers.value_or(measured);
  pilot.governor.sense(senses);
  return true;
}

void GovernorSquad::send(int lane) {
  Pilot& pilot = pilots_[lane];
  const Guard guard = pilot.governor.verdict();
  pilot.senses.last_speed = guard.speed;
  world_.send(lane, {guard.speed, 0, pilot.joints}, guard.reason);
}

void GovernorSquad::observe(int lane, Row& row) const {
  float* next = std::ranges::copy(pilots_[lane].governor.inputs(), row.data()).out;
  const auto add = [&](auto... values) { ((*next++ = values), ...); };
  const Simulator<Lanes>& simulator = world_.simulator();
  const State<Lanes>& state = simulator.state();
  const BalanceRun& run = world_.run(lane);
  const float top = robot_.tracks.max_speed;
  const float reach = robot_.reach();
  add(2.5F * state.pitch[lane], clamp(state.pitch_rate[lane], -6, 6) * 0.7F,
      2 * state.velocity.x[lane] / top - 1, 3 * state.velocity.z[lane] / top,
      2 * state.belt_speed[lane] / top - 1, 6 * (run.placement.friction.face - 0.9F),
      run.placement.variation.mass_shift.x / (0.015F * robot_.chassis.length),
      pilots_[lane].senses.request == 0 ? 1.F : 0.F, state.rate[front][lane],
      run.kit.vibration / gravity);

  std::array<float, padded(ground_cells)> heights;
  const Point under = world_.centre(lane) - Point{0, robot_.ride_height()};
  run.field->course.mean_heights(under, -0.55F * reach, 0.11F * reach, heights,
                                 simulator.cursor(lane));
  for (int i = 0; i < ground_cells; ++i) add(clamp(8 * heights[i] / reach, -4, 4));
}

GovernorSquad::Outcome GovernorSquad::judge(int lane, float moved, float speed_before,
                                            float action) const {
  const Senses& senses = pilots_[lane].senses;
  const float request = pilots_[lane].governor.request();
  // A lane that has diverged may be anywhere.
  if (request == 0 || !(abs(moved) < robot_.reach())) return {};
  const float denied = max(1 - senses.last_speed / request, 0.F);
  const float jolt = abs(senses.last_speed - speed_before) / robot_.tracks.max_speed;
  const float excess = max(abs(action) - gentle_action, 0.F);
  return {moved / request - jolt_cost * jolt - excess_cost * excess * excess,
          period() * (denial_cost * denied + (denied > 0 ? meddling_cost : 0))};
}

std::array<GovernorSquad::Outcome, GovernorSquad::width> GovernorSquad::act(
    std::span<const float, width> actions) {
  std::array<float, width> from;
  std::array<float, width> speed_before;
  for (int lane = 0; lane < width; ++lane) {
    Pilot& pilot = pilots_[lane];
    from[lane] = world_.centre(lane).x;
    speed_before[lane] = pilot.senses.last_speed;
    if (pilot.senses.request != 0) pilot.governor.decide(actions[lane]);
    send(lane);
  }
  world_.step();
  for (int step = 1; step < steps_per_decision_; ++step) {
    for_each_lane(world_.busy(), [&](int lane) {
      if (sense(lane, false)) send(lane);
    });
    world_.step();
  }

  std::array<Outcome, width> outcomes;
  for (int lane = 0; lane < width; ++lane) {
    outcomes[lane] =
        judge(lane, world_.centre(lane).x - from[lane], speed_before[lane], actions[lane]);
    if ((world_.busy() >> lane & 1) != 0) {
      sense(lane, true);
    } else {
      outcomes[lane].end = world_.result(lane).outcome;
      start(lane);
    }
  }
  return outcomes;
}

}  // namespace grouser
