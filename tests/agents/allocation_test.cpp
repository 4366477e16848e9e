#include <gtest/gtest.h>

#include "agents/d3qn.hpp"
#include "agents/ppo.hpp"
#include "agents/transitions.hpp"
#include "support/allocations.hpp"

namespace grouser {
namespace {

TEST(D3qn, LearnsAndEvaluatesWithoutAllocating) {
  const long at_start = allocations;
  const Replay replay = toy_replay(50, Random(1));
  D3qn agent({.target_period = 2}, Random(2));
  Random random(3);
  std::array<float, 10> output{};
  const long before = allocations;
  for (int step = 0; step < 3; ++step) agent.update(replay, random);
  agent.network().evaluate(std::array<float, 18>{}, output);
  EXPECT_EQ(allocations - before, 0);
  EXPECT_GT(before, at_start);
}

TEST(Ppo, AllocatesOnlyInItsFirstUpdate) {
  Ppo ppo({.observations = 3, .critic_observations = 4, .actions = 2}, Random(1));
  Ppo::Workspace workspace(ppo, 64);
  Experience block = ppo.make_experience(64);
  const std::array<const Experience*, 2> rollout{&block, &block};
  Random random(2);
  ppo.update(rollout, 1e-3F, random, 2);
  const long before = allocations;
  ppo.act(block, workspace, random);
  ppo.update(rollout, 1e-3F, random, 2);
  EXPECT_EQ(allocations - before, 0);
}

}  // namespace
}  // namespace grouser
