#include "learn/governor_learning.hpp"

#include "agents/ppo.hpp"
#include "base/parallel.hpp"
#include "learn/governor_squad.hpp"

namespace grouser {
namespace {

constexpr int robots_per_driver = 64;
constexpr int horizon = 32;  // Decisions of each robot between updates.
constexpr int decisions_per_sample = 300;
/// Physics steps from tick to tick, for each driver: 50 Hz for most, and down to 10 Hz.
constexpr std::array tick_steps = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 3, 5};

constexpr int actor_layers = 3;
constexpr float foresight = 4;  // s, over which a reward loses all but 1/e of its worth.
constexpr float trace_decay = 0.75;
constexpr float reward_per_second = 0.3;  // Brings returns near 1, where the critic learns fastest.
constexpr float first_learning_rate = 3e-3;
constexpr float first_deviation = 0.6;
constexpr float last_deviation = 0.2;

struct Costs {
  float backward_fall;  ///< In seconds of driving as asked.
  float forward_fall;
  float meddling_share;
};

/// All is cheap at first. Dear falls would make the policy stop short of every obstacle, and never
/// find the ways over them; dear meddling would keep it from finding what braking is good for. A
/// forward fall stays cheaper: it cannot be felt coming, so the only sure cure is to climb nothing.
Costs costs_at(float progress) {
  const float share = clamp((progress - 0.35F) / 0.45F, 0, 1);
  return {std::lerp(2.5F, 12.F, share), std::lerp(2.5F, 8.7F, share), std::lerp(0.25F, 1.F, share)};
}

/// Robots that one thread drives, and the rollout that they leave.
class Driver {
 public:
  Driver(const Robot& robot, int steps_per_tick, const Ppo& agent, Random random)
      : blocks(horizon, agent.make_experience(robots_per_driver)),
        random_(random),
        workspace_(agent, robots_per_driver),
        last_observations_(blocks.front().observations),
        outcomes_(horizon) {
    for (int i = 0; i < robots_per_driver / width; ++i)
      squads_.emplace_back(robot, steps_per_tick, random.fork(i));
  }

  void play(const Ppo& agent, Costs costs) {
    for (int time = 0; time < horizon; ++time) {
      observe(blocks[time].observations);
      agent.act(blocks[time], workspace_, random_);
      for (std::size_t i = 0; i < squads_.size(); ++i) {
        const std::span<const float, width> actions(blocks[time].actions.row(0) + i * width, width);
        std::ranges::copy(squads_[i].act(actions), &outcomes_[time][i * width]);
      }
    }
    std::array<float, robots_per_driver> last_values;
    observe(last_observations_);
    agent.estimate(last_observations_, workspace_, last_values);
    for (int robot = 0; robot < robots_per_driver; ++robot)
      credit(robot, last_values[robot], costs);
  }

  std::vector<Experience> blocks;

 private:
  static constexpr int width = GovernorSquad::width;

  void observe(Batch& batch) {
    std::array<const float*, robots_per_driver> rows;
    for (int robot = 0; robot < robots_per_driver; ++robot) {
      squads_[robot / width].observe(robot % width, rows_[robot]);
      rows[robot] = rows_[robot].data();
    }
    load_samples(rows, batch);
  }

  /// Lambda-returns, from the last decision back.
  void credit(int robot, float last_value, Costs costs) {
    using enum BalanceResult::Outcome;
    const float discount = std::exp(-squads_.front().period() / foresight);
    float future = last_value;
    for (int time = horizon - 1; time >= 0; --time) {
      const auto& [reward, meddling, end] = outcomes_[time][robot];
      const float value = blocks[time].values[robot];
      // A run that ends upright would have gone on, from much the same state.
      if (end) future = value;
      if (end == fell_backward) future = -reward_per_second * costs.backward_fall;
      if (end == fell_forward) future = -reward_per_second * costs.forward_fall;
      const float gain =
          reward_per_second * (reward - costs.meddling_share * meddling) + discount * future;
      blocks[time].returns[robot] = gain;
      blocks[time].advantages[robot] = gain - value;
      future = std::lerp(value, gain, trace_decay);
    }
  }

  Random random_;
  Ppo::Workspace workspace_;
  Batch last_observations_;
  std::vector<std::array<GovernorSquad::Outcome, robots_per_driver>> outcomes_;
  std::vector<GovernorSquad> squads_;
  std::array<GovernorSquad::Row, robots_per_driver> rows_;
};

}  // namespace

GovernorModel learn_governor(const Robot& robot, const ReflexSettings& settings) {
  Random random = stream_of(Split::training, settings.seed);
  Ppo agent({.observations = Governor::input_count,
             .critic_observations = std::tuple_size_v<GovernorSquad::Row>,
             .actions = 1,
             .actor_hidden = std::vector(actor_layers, 64),
             .critic_hidden = {64, 64, 64},
             .entropy_weight = 0.02,
             .initial_deviation = first_deviation,
             // SOAP finds bolder governors, which fall more often on ground that they never saw.
             .optimiser = plain_adam,
             .epochs = 1,
             .minibatch_size = 2048},
            random.fork(tick_steps.size()));
  std::vector<Driver> drivers;
  drivers.reserve(tick_steps.size());
  std::vector<const Experience*> rollout;
  for (const int steps : tick_steps) {
    const Driver& driver = drivers.emplace_back(robot, steps, agent, random.fork(drivers.size()));
    for (const Experience& block : driver.blocks) rollout.push_back(&block);
  }
  const std::int64_t decisions = std::int64_t{settings.samples} * decisions_per_sample;
  const int rounds = std::max<int>(decisions / (rollout.size() * robots_per_driver), 1);
  for (int round = 0; round < rounds; ++round) {
    const float progress = static_cast<float>(round) / rounds;
    agent.limit_deviation(std::lerp(first_deviation, last_deviation, progress));
    parallel_for(static_cast<int>(drivers.size()), settings.threads,
                 [&](int job) { drivers[job].play(agent, costs_at(progress)); });
    agent.update(rollout, first_learning_rate * (1 - progress), random, settings.threads);
  }
  return {agent.actor().head(), robot};
}

}  // namespace grouser
