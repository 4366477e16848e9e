#include "agents/d3qn.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "agents/transitions.hpp"
#include "base/error.hpp"
#include "nn/reference.hpp"

namespace grouser {
namespace {

using namespace reference;

Vector action_values(const Network& network, const Vector& parameters, const Vector& state) {
  const Vector outputs = evaluate(network, parameters, state);
  Vector values(outputs.begin() + 1, outputs.end());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / 9;
  for (double& value : values) value += outputs[0] - mean;
  return values;
}

int best_of(const Vector& values) { return std::ranges::max_element(values) - values.begin(); }

TEST(D3qn, OnlineNetworkPicksTheNextActionAndTargetNetworkValuesIt) {
  const auto loss_of = [](bool terminal) {
    D3qn agent({.discount = 0.5F, .batch_size = 32, .curiosity = false}, Random(1));
    // Without weights, the outputs are the last ten biases.
    std::vector<float> snapshot(agent.snapshot().size());
    const std::size_t count = agent.network().parameter_count();
    std::ranges::copy(std::array{1, 0, 0, 9, 0, 0, 0, 0, 0, 0}, &snapshot[count - 10]);
    std::ranges::copy(std::array{2, 0, 0, 3, 0, 15, 0, 0, 0, 0}, &snapshot[2 * count - 10]);
    agent.restore(snapshot);
    Replay replay(1);
    replay.add({{}, {}, 2, 0.5F, terminal});
    Random random;
    return agent.update(replay, random).temporal_difference;
  };
  // Q is 1 + 9 - 1 = 9. The target network prefers action 4, but values action 2: 2 + 3 - 2 = 3.
  EXPECT_NEAR(loss_of(false), std::pow(9 - (0.5 + 0.5 * 3), 2), 1e-4);
  EXPECT_NEAR(loss_of(true), std::pow(9 - 0.5, 2), 1e-4);
}

TEST(D3qn, GradientMatchesFiniteDifferences) {
  constexpr int size = 32;
  const Replay replay = toy_replay(200, Random(1));
  D3qn agent({.learning_rate = 0.01F, .batch_size = size, .curiosity = false}, Random(2));
  Random random(3);
  for (int step = 0; step < 10; ++step) agent.update(replay, random);

  const Network network = agent.network();
  const Vector online = parameters_of(network);
  const Vector target = parameters_of(agent.target_network());
  const TransitionBatch batch = drawn_batch(replay, size, random);
  Vector goals(size);
  for (int i = 0; i < size; ++i) {
    const Vector next = column(batch.next_states, i);
    const int action = best_of(action_values(network, online, next));
    goals[i] =
        batch.rewards[i] + 0.97 * batch.continues[i] * action_values(network, target, next)[action];
  }
  const auto loss = [&](const Vector& point) {
    double total = 0;
    for (int i = 0; i < size; ++i) {
      const Vector values = action_values(network, point, column(batch.states, i));
      total += std::pow(values[best_of(column(batch.actions, i))] - goals[i], 2);
    }
    return total / size;
  };
  EXPECT_NEAR(agent.update(replay, random).temporal_difference, loss(online), 1e-5);
  EXPECT_TRUE(is_gradient(agent.gradient(), online, loss));
}

TEST(D3qn, AddsTheScaledForwardLossToTheReward) {
  D3qn agent({.curiosity_scale = 3, .batch_size = 32}, Random(1));
  Transition transition{{}, {}, 4, 0.5F, true};
  transition.next_state.fill(1);
  Replay replay(1);
  replay.add(transition);
  Random random;
  // The state and all biases are zero, so Q is too.
  const D3qnLosses losses = agent.update(replay, random);
  EXPECT_GT(losses.forward, 0.01);
  EXPECT_FLOAT_EQ(losses.extrinsic_reward, 0.5F);
  EXPECT_FLOAT_EQ(losses.intrinsic_reward, 3 * losses.forward);
  EXPECT_NEAR(std::sqrt(losses.temporal_difference), 0.5 + 3 * losses.forward, 1e-4);
}

TEST(D3qn, TargetNetworkFollowsOncePerPeriod) {
  const Replay replay = toy_replay(50, Random(1));
  D3qn agent({.target_period = 3, .batch_size = 32}, Random(2));
  Random random(3);
  Vector expected = parameters_of(agent.network());
  for (int step = 1; step <= 7; ++step) {
    agent.update(replay, random);
    if (step % 3 == 0) expected = parameters_of(agent.network());
    EXPECT_EQ(parameters_of(agent.target_network()), expected) << step;
  }
}

// In each of three rooms one action leads on, and the others end the episode with 0.1. Leaving the
// last room pays 1.
TEST(D3qn, FindsTheValuesOfACorridor) {
  constexpr std::array doors{7, 0, 4};
  const auto state_of = [](int room) {
    std::array<float, 18> state{};
    state[5 * room] = 1;
    return state;
  };
  Replay replay(27);
  for (int room = 0; room < 3; ++room) {
    for (int action = 0; action < 9; ++action) {
      const bool onward = action == doors[room];
      const float reward = onward ? static_cast<float>(room == 2) : 0.1F;
      replay.add({state_of(room), state_of(room + 1), action, reward, !onward || room == 2});
    }
  }
  D3qn agent({.learning_rate = 3e-3F, .discount = 0.8F, .target_period = 50, .batch_size = 32},
             Random(1));
  Random random(2);
  for (int step = 0; step < 1200; ++step) agent.update(replay, random);

  for (int room = 0; room < 3; ++room) {
    const Vector values =
        action_values(agent.network(), parameters_of(agent.network()), widened(state_of(room)));
    for (int action = 0; action < 9; ++action) {
      EXPECT_NEAR(values[action], action == doors[room] ? std::pow(0.8, 2 - room) : 0.1, 0.03);
    }
  }
}

TEST(D3qn, ContinuesBitForBitFromASnapshot) {
  const Replay replay = toy_replay(200, Random(1));
  const D3qnSettings settings{.target_period = 5, .batch_size = 32};
  const auto train = [&](D3qn& agent) {
    Random random(4);
    for (int step = 0; step < 7; ++step) agent.update(replay, random);
  };
  D3qn original(settings, Random(2));
  train(original);
  D3qn resumed(settings, Random(3));
  resumed.restore(original.snapshot());
  train(original);
  train(resumed);
  EXPECT_EQ(resumed.snapshot(), original.snapshot());
}

TEST(D3qn, RefusesAForeignOrDamagedSnapshot) {
  D3qn agent({}, Random(1));
  const std::vector<float> before = agent.snapshot();
  EXPECT_THAT([&] { agent.restore(std::vector<float>(3)); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("checkpoint has 3 values")));
  std::vector<float> damaged(before.size());
  damaged.back() = NAN;
  EXPECT_THROW(agent.restore(damaged), InputError);
  EXPECT_EQ(agent.snapshot(), before);
}

TEST(D3qn, RejectsUnusableSettings) {
  EXPECT_THROW(D3qn({.target_period = 0}, Random()), InputError);
  EXPECT_THROW(D3qn({.batch_size = -32}, Random()), InputError);
}

}  // namespace
}  // namespace grouser
