#include "learn/smooth_squad.hpp"

namespace grouser {
namespace {

/// 0 unless the leading flipper's tip is driven against a wall. Then it is the larger the further
/// the flipper points down, up to 2. A robot that pushes on there gains a little by folding that
/// flipper under itself, and without this cost it never learns to raise it instead.
Lanes butting(const Simulator<Lanes>& simulator, const Lanes& speed) {
  constexpr float head_on = 0.85;  // The cosine between the wall's normal and the way back.
  Lanes result = 0;
  for (const Contact<Lanes>& contact : simulator.contacts()) {
    const Lanes::Mask against = contact.push > 0.F && contact.along_min > 0.F &&
                                contact.normal.x * speed < -head_on * abs(speed);
    for (const End end : ends) {
      const Lanes::Mask leads = contact.on(static_cast<Part>(end)) && outward(end) * speed > 0.F;
      result = select(against && leads, 1.F - simulator.pose().outline.direction[end].z, result);
    }
  }
  return result;
}

}  // namespace

void SmoothSquad::observe(int lane, Row& row) {
  constexpr int cells = 16;
  squad_.observe(lane, row);
  const Arena& arena = squad_.arena();
  const Sample<Lanes>& sample = arena.sample();
  const Scenario& scenario = arena.scenario(lane);
  const float reach = task_->robot.reach();
  const bool reversed = arena.speed()[lane] < 0;
  const float way = reversed ? -1 : 1;

  // The true ground, from under the tail to three times the reach ahead.
  float* inputs = &row[task_->layout.inputs()];
  arena.true_heights(lane, (reversed ? -3 : -1) * reach, 4 * reach / cells, {inputs, cells});
  if (reversed) std::reverse(inputs, inputs + cells);
  const auto [lowest, highest] = std::minmax_element(inputs, inputs + cells * 3 / 4);
  level_[lane] = *highest - *lowest < 1e-3F ? 1 : 0;
  for (int cell = 0; cell < cells; ++cell) inputs[cell] = clamp(inputs[cell] * 2 / reach, -4, 4);

  const Variation& variation = scenario.placement.variation;
  const float to_go = (scenario.lines.finish - sample.centre.x[lane]) / reach;
  const std::array<float, privileged_inputs - cells> rest = {
      min(to_go / 3, 4.F) - 1,
      clamp((scenario.course->last().z - sample.centre.z[lane]) / reach, -3, 3),
      arena.referee().still_time()[lane] / 2,
      4 * holdup_[lane],
      clamp(2 * way * arena.simulator().state().pitch_rate[lane], -3, 3),
      clamp(2 * sample.loads[reversed ? rear : front][lane], -3, 3),
      clamp(2 * sample.loads[reversed ? front : rear][lane], -3, 3),
      2 * (scenario.placement.friction.face - 1.25F),
      20 * way * variation.mass_shift.x / reach,
      20 * variation.mass_shift.z / reach - 1,
      10 * scenario.errors.height_noise / reach};
  std::ranges::copy(rest, inputs + cells);
}

Lanes SmoothSquad::run(float progress) {
  const Arena& arena = squad_.arena();
  const Totals<Lanes> before = arena.meter().totals();
  Lanes peak = 0;
  Lanes commanded = 0;
  Lanes lost = 0;
  squad_.run([&](const Lanes::Mask& was_running) {
    const Simulator<Lanes>& simulator = arena.simulator();
    const Lanes& speed = arena.sample().speed;
    const Lanes made = dot(simulator.state().velocity, simulator.pose().outline.forward);
    peak = max(peak, select(was_running, arena.meter().pitch_rate(), Lanes(0)));
    commanded += speed * speed;
    lost += select(was_running, speed * (speed - made), Lanes(0));
  });
  const Totals<Lanes>& after = arena.meter().totals();
  // Charged from the start, holdups and unrest would drown out the finer costs, and keep the policy
  // from finding what lifting is good for.
  const float strictness = clamp(4 * progress - 1, 0, 1);

  // A moment's slip is cheap. Being held up is not, or parking before an obstacle would pay.
  constexpr float memory = 4;  // s
  const float period = task_->layout.period;
  const Lanes lost_share = clamp(lost / (commanded + 1e-9F), -1.F, 2.F);
  holdup_ = clamp(holdup_ + (lost_share - holdup_) * (period / (period + memory)), 0.F, 1.F);
  const Lanes held = max(holdup_ - 0.6F, 0.F) * 2.5F;  // A slow climb may lose that much.
  const Lanes delay =
      (costs_.delay * clamp(lost_share, 0.F, 1.F) + strictness * costs_.holdup * held * held) *
      period;
  const Lanes lifted = (after.lifted_samples - before.lifted_samples) * sample_period;
  const Lanes turned = after.flipper_travel - before.flipper_travel;
  // Coming down off one flipper is pitch travel, so a robot would rather stay up there.
  const Lanes propped = min(abs(arena.sample().pitch) * (1 / (5 * degree)), 1.F) * period;
  Lanes cost = (after.pitch_travel - before.pitch_travel) +
               costs_.slam * max(peak - costs_.calm_pitch_rate, 0.F) + delay +
               costs_.torque * (after.load_squared - before.load_squared) * sample_period +
               costs_.stall * (after.stalled_samples - before.stalled_samples) * sample_period +
               costs_.butting * butting(arena.simulator(), arena.sample().speed) * period +
               costs_.flipper_travel * turned + costs_.lift * lifted +
               strictness * costs_.unrest * level_ * (max(lifted, propped) + turned);

  for_each_lane(bits(!arena.running()), [&](int lane) {
    const Outcome outcome = squad_.outcome(lane);
    holdup_[lane] = 0;
    if (outcome == Outcome::diverged) cost[lane] = 0;  // Its figures mean nothing.
    if (outcome == Outcome::stuck || outcome == Outcome::diverged) cost[lane] += costs_.stuck;
    if (outcome == Outcome::tipped) cost[lane] += costs_.tipping;
  });
  return -cost;
}

}  // namespace grouser
