// The cost of learning. updates_torch.py is the same ICM-D3QN update in PyTorch.
#include <benchmark/benchmark.h>

#include <array>
#include <cassert>
#include <optional>
#include <vector>

#include "agents/d3qn.hpp"
#include "agents/ppo.hpp"
#include "base/lanes.hpp"

namespace grouser {
namespace {

constexpr int replay_size = 1'000'000;

Replay random_replay(Random& random) {
  Replay replay(replay_size);
  for (int i = 0; i < replay_size; ++i) {
    Transition transition{};
    random.add_normal(transition.state, 1);
    transition.next_state = transition.state;
    random.add_normal(transition.next_state, 0.1F);
    transition.action = random.between(0, Transition::action_count - 1);
    transition.reward = random.uniform(-1, 1);
    transition.terminal = random.chance(0.02F);
    replay.add(transition);
  }
  return replay;
}

/// The arithmetic in the matrix products of one pass, for one sample.
int multiply_adds(const Mlp& mlp) {
  int total = 0;
  for (int i = 0; i < mlp.layer_count(); ++i) total += mlp.sizes()[i] * mlp.sizes()[i + 1];
  return total;
}

/// Forward, the gradient of the weights, and that of all but the first layer's inputs.
int training_multiply_adds(const Mlp& mlp, int inputs_with_gradient) {
  return 3 * multiply_adds(mlp) - (mlp.inputs() - inputs_with_gradient) * mlp.sizes()[1];
}

int update_multiply_adds(const Network& network, bool with_curiosity) {
  const Mlp& head = network.head();
  const std::optional<Mlp>& terrain = network.branch();
  assert(terrain);
  const Mlp& branch = *terrain;
  int total = 2 * (multiply_adds(branch) + multiply_adds(head)) +
              training_multiply_adds(branch, 0) + training_multiply_adds(head, branch.outputs());
  if (with_curiosity) {
    const Curiosity curiosity(batch_multiple, 1, 1, Random());
    total += 2 * training_multiply_adds(curiosity.encoder(), 0) +
             training_multiply_adds(curiosity.forward_model(), Curiosity::feature_count) +
             training_multiply_adds(curiosity.inverse_model(), 2 * Curiosity::feature_count);
  }
  return total;
}

void report_flops(benchmark::State& state, double multiply_adds_per_iteration) {
  state.counters["flops"] = {2 * multiply_adds_per_iteration,
                             benchmark::Counter::kIsIterationInvariantRate};
}

void run_d3qn(benchmark::State& state, bool with_curiosity) {
  Random random(1);
  const Replay replay = random_replay(random);
  const D3qnSettings settings{.curiosity = with_curiosity};
  D3qn agent(settings, random);
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(agent.update(replay, random));
  }
  state.SetItemsProcessed(state.iterations());
  report_flops(state, settings.batch_size * update_multiply_adds(agent.network(), with_curiosity));
}

void icm_d3qn_update(benchmark::State& state) { run_d3qn(state, true); }
BENCHMARK(icm_d3qn_update)->Unit(benchmark::kMicrosecond);

void d3qn_update(benchmark::State& state) { run_d3qn(state, false); }
BENCHMARK(d3qn_update)->Unit(benchmark::kMicrosecond);

/// Items are samples, each learned from once.
void ppo_epoch(benchmark::State& state) {
  constexpr int samples = 32768;
  constexpr int block_size = 128;
  Random random(1);
  // The sizes of the default method.
  Ppo ppo({.observations = 55,
           .critic_observations = 82,
           .actions = 2,
           .actor_hidden = {64, 64, 64},
           .critic_hidden = {64, 64, 64},
           .epochs = 1,
           .minibatch_size = 1024},
          random);
  Ppo::Workspace workspace(ppo, block_size);
  std::vector<Experience> blocks(samples / block_size, ppo.make_experience(block_size));
  std::vector<const Experience*> rollout;
  for (Experience& block : blocks) {
    for (int row = 0; row < block.observations.features(); ++row) {
      random.add_normal(std::span(block.observations.row(row), block_size), 1);
    }
    ppo.act(block, workspace, random);
    random.add_normal(block.advantages, 1);
    random.add_normal(block.returns, 1);
    rollout.push_back(&block);
  }
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(ppo.update(rollout, 1e-5F, random, static_cast<int>(state.range(0))));
  }
  state.SetItemsProcessed(state.iterations() * samples);
  report_flops(state, 1.0 * samples *
                          (training_multiply_adds(ppo.actor().head(), 0) +
                           training_multiply_adds(ppo.critic(), 0)));
}
BENCHMARK(ppo_epoch)->ArgName("threads")->DenseRange(1, 2)->UseRealTime()->Unit(
    benchmark::kMillisecond);

void policy_evaluation(benchmark::State& state) {
  Random random(1);
  Mlp policy({80, 64, 64, 2});
  policy.initialize(random);
  std::array<float, 80> input{};
  random.add_normal(input, 1);
  std::array<float, 2> output{};
  for ([[maybe_unused]] auto iteration : state) {
    policy.evaluate(input, output);
    benchmark::DoNotOptimize(output);
  }
}
BENCHMARK(policy_evaluation);

/// Independent multiply-adds on registers: the most that one core can do.
void arithmetic_peak(benchmark::State& state) {
  using Chains = Pack<12>;
  constexpr int rounds = 10'000;
  float factor = 0.5F;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(factor);
    const float scale = factor;
    Chains chains = Chains::indices();
    for (int round = 0; round < rounds; ++round) chains = chains * scale + scale;
    benchmark::DoNotOptimize(sum(chains));
  }
  report_flops(state, rounds * Chains::width);
}
BENCHMARK(arithmetic_peak);

}  // namespace
}  // namespace grouser
