#include "learn/fall_sampler.hpp"

#include "learn/practice.hpp"

namespace grouser {
namespace {

// The manoeuvre. It commits to a speed for a tick and the time that trouble takes to show, s.
constexpr float notice_time = 0.2;
constexpr float brake_time = 0.1;
constexpr float settling_swings =
    3;  // Times the root of reach over gravity: how long a fall takes.

constexpr float worsening = 1 * degree;  // Past the limit already, any more than this is a fall.
constexpr float sample_spacing = 0.12;   // Of the reach, at top speed.

}  // namespace

FallSampler::FallSampler(const Robot& robot, const std::shared_ptr<const RiskModel>& model,
                         Random random)
    : robot_(robot),
      random_(random),
      arena_(robot,
             [&](int lane) {
               auto reflex = std::make_unique<RiskReflex>(model);
               reflexes_[lane] = reflex.get();
               return reflex;
             }),
      copy_(robot) {
  for (int lane = 0; lane < BalanceArena::width; ++lane)
    arena_.start(lane, draw_practice_run(robot_, random_));
}

float FallSampler::draw_speed(float driven) {
  const float top = robot_.tracks.max_speed;
  const float kind = random_.uniform();
  if (kind < 0.1F) return 0;
  if (kind < 0.25F) return random_.uniform(-top, 0);
  if (kind < 0.55F) return clamp(driven + random_.uniform(-0.2, 0.2) * top, -top, top);
  return min(random_.uniform(0, 1.1), 1.F) * top;
}

void FallSampler::try_manoeuvres(std::vector<FallSample>& samples) {
  copy_ = arena_.world().simulator();
  const std::uint32_t tried = arena_.ticked() & arena_.world().busy();
  Lanes speed = 0;
  Lanes commitment = 0;
  float longest = 0;
  for_each_lane(tried, [&](int lane) {
    speed[lane] = draw_speed(arena_.world().drive().speed[lane]);
    commitment[lane] = notice_time + arena_.world().run(lane).kit.steps_per_tick * physics_step;
    longest = max(longest, commitment[lane]);
  });

  const Lanes limit =
      max(abs(copy_.state().pitch) + worsening, Lanes(Referee<float>::tipping_pitch));
  const float duration = longest + brake_time + settling_swings * sqrt(robot_.reach() / gravity);
  std::uint32_t fallen = 0;
  for (int step = 0; step * physics_step < duration; ++step) {
    const Lanes braking = clamp((step * physics_step - commitment) / brake_time, 0, 1);
    copy_.step({speed * (1.F - braking), arena_.world().drive().angles});
    const std::uint32_t falling = bits(abs(copy_.state().pitch) > limit);
    for_each_lane(falling, [&](int lane) { copy_.park(lane); });
    fallen |= falling;
  }
  // One that is still turning over fast, away from level, is on its way down.
  const State<Lanes>& state = copy_.state();
  fallen |= bits(abs(state.pitch + state.pitch_rate * 0.5F) > limit &&
                 state.pitch * state.pitch_rate > 0.F);
  for_each_lane(tried & ~bits(copy_.diverged()), [&](int lane) {
    samples.push_back({reflexes_[lane]->observer().inputs(speed[lane]), (fallen >> lane & 1) != 0});
  });
}

std::vector<FallSample> FallSampler::sample(int count) {
  const float spacing = sample_spacing * robot_.reach() / robot_.tracks.max_speed;
  const int mean_steps = static_cast<int>(clamp(spacing / physics_step, 3, 20));
  std::vector<FallSample> samples;
  while (std::ssize(samples) < count) {
    for (int steps = random_.between(1, 2 * mean_steps); steps > 0; --steps) {
      for_each_lane(~arena_.world().busy() & bits(Lanes(0) == 0.F),
                    [&](int lane) { arena_.start(lane, draw_practice_run(robot_, random_)); });
      arena_.step();
    }
    try_manoeuvres(samples);
  }
  return samples;
}

}  // namespace grouser
