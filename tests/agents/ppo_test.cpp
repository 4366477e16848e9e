#include "agents/ppo.hpp"

#include <gmock/gmock.h>

#include <numbers>

#include "base/error.hpp"
#include "nn/reference.hpp"

namespace grouser {
namespace {

using namespace reference;

constexpr int block_size = 32;

PpoSettings small_settings() {
  return {.observations = 3,
          .critic_observations = 4,
          .actions = 2,
          .actor_hidden = {13},
          .critic_hidden = {9, 6},
          .epochs = 2,
          .minibatch_size = 5 * block_size};
}

/// One round of a bandit. The best actions are half the first observation and -0.5, and the reward
/// also includes the privileged observation.
struct Rollout {
  Rollout(const Ppo& ppo, int count, Random& random)
      : blocks(count, ppo.make_experience(block_size)) {
    Ppo::Workspace workspace(ppo, block_size);
    for (Experience& block : blocks) {
      block.observations = random_batch(4, block_size, random);
      ppo.act(block, workspace, random);
      for (int i = 0; i < block_size; ++i) {
        block.returns[i] = block.observations.at(3, i) -
                           std::pow(block.actions.at(0, i) - block.observations.at(0, i) / 2, 2) -
                           std::pow(block.actions.at(1, i) + 0.5, 2);
        block.advantages[i] = block.returns[i] - block.values[i];
      }
      pointers.push_back(&block);
    }
  }

  /// The mean of `function(block, sample)`.
  double mean(const std::function<double(const Experience&, int)>& function) const {
    double total = 0;
    for (const Experience& block : blocks) {
      for (int i = 0; i < block_size; ++i) total += function(block, i);
    }
    return total / (blocks.size() * block_size);
  }

  std::vector<Experience> blocks;
  std::vector<const Experience*> pointers;
};

void train(Ppo& ppo, int rounds, int threads = 1) {
  Random random(7);
  for (int round = 0; round < rounds; ++round) {
    ppo.update(Rollout(ppo, 11, random).pointers, 0.01F, random, threads);
  }
}

/// The actor's parameters and then the log deviations.
Vector policy_of(const Ppo& ppo) {
  Vector point = parameters_of(ppo.actor());
  for (const double deviation : ppo.deviations()) point.push_back(std::log(deviation));
  return point;
}

double log_density(const Ppo& ppo, const Vector& policy, const Experience& block, int sample) {
  const Vector means = evaluate(ppo.actor(), policy, column(block.observations, sample));
  double density = 1;
  for (int action = 0; action < 2; ++action) {
    const double deviation = std::exp(policy[policy.size() - 2 + action]);
    const double score = (block.actions.at(action, sample) - means[action]) / deviation;
    density *= std::exp(-score * score / 2) / (deviation * std::sqrt(2 * std::numbers::pi));
  }
  return std::log(density);
}

TEST(Ppo, DrawsFromTheDistributionThatItReports) {
  Ppo ppo(small_settings(), Random(1));
  train(ppo, 5);
  Random random(2);
  const Rollout rollout(ppo, 100, random);
  const Vector policy = policy_of(ppo);
  const Experience& first = rollout.blocks[0];
  for (int i = 0; i < block_size; ++i) {
    EXPECT_NEAR(first.log_probabilities[i], log_density(ppo, policy, first, i), 1e-4);
    const Vector value =
        evaluate(ppo.critic(), widened(ppo.critic().parameters()), column(first.observations, i));
    EXPECT_NEAR(first.values[i], value[0], 1e-5);
  }
  const double entropy =
      std::log(2 * std::numbers::pi * std::numbers::e * ppo.deviations()[0] * ppo.deviations()[1]);
  EXPECT_NEAR(rollout.mean([](auto& block, int i) { return -block.log_probabilities[i]; }), entropy,
              0.06);
}

/// One step, with a learning rate of zero, on a rollout from an older policy.
class PpoStep : public testing::Test {
 protected:
  static Ppo make_ppo() {
    PpoSettings settings = small_settings();
    settings.epochs = 1;
    settings.entropy_weight = 0.3F;
    return {settings, Random(1)};
  }

  PpoStep() {
    train(ppo, 3);
    losses = ppo.update(rollout.pointers, 0, random, 1);
  }

  double ratio(const Vector& policy, const Experience& block, int sample) const {
    return std::exp(log_density(ppo, policy, block, sample) - block.log_probabilities[sample]);
  }

  Ppo ppo = make_ppo();
  Random random{2};
  Rollout rollout{ppo, 5, random};
  PpoLosses losses;
};

TEST_F(PpoStep, PolicyAndEntropyGradientMatchesFiniteDifferences) {
  const double mean = rollout.mean([](auto& block, int i) { return block.advantages[i]; });
  const double spread = std::sqrt(
      rollout.mean([&](auto& block, int i) { return std::pow(block.advantages[i] - mean, 2); }));
  const auto surrogate = [&](const Vector& policy) {
    return rollout.mean([&](auto& block, int i) {
      const double advantage = (block.advantages[i] - mean) / spread;
      const double change = ratio(policy, block, i);
      return -std::min(change * advantage, std::clamp(change, 0.8, 1.2) * advantage);
    });
  };
  const auto loss = [&](const Vector& policy) {
    return surrogate(policy) - 0.3 * (policy.back() + policy[policy.size() - 2]);
  };
  EXPECT_NEAR(losses.policy, surrogate(policy_of(ppo)), 1e-5);
  EXPECT_TRUE(is_gradient(ppo.policy_gradient(), policy_of(ppo), loss));
}

TEST_F(PpoStep, ValueGradientMatchesFiniteDifferences) {
  const auto loss = [&](const Vector& point) {
    return rollout.mean([&](auto& block, int i) {
      const Vector value = evaluate(ppo.critic(), point, column(block.observations, i));
      return std::pow(value[0] - block.returns[i], 2);
    });
  };
  const Vector point = widened(ppo.critic().parameters());
  EXPECT_NEAR(losses.value, loss(point), 1e-5);
  EXPECT_TRUE(is_gradient(ppo.value_gradient(), point, loss));
}

TEST_F(PpoStep, ReportsHowFarThePolicyHasMoved) {
  const Vector policy = policy_of(ppo);
  const auto divergence = [&](auto& block, int i) {
    return ratio(policy, block, i) - 1 - std::log(ratio(policy, block, i));
  };
  const auto clipped = [&](auto& block, int i) {
    return std::abs(ratio(policy, block, i) - 1) > 0.2;
  };
  EXPECT_NEAR(losses.approximate_kl, rollout.mean(divergence), 1e-5);
  EXPECT_NEAR(losses.clip_share, rollout.mean(clipped), 1e-5);
  EXPECT_THAT(losses.clip_share, testing::AllOf(testing::Gt(0.1), testing::Lt(0.9)));
}

TEST(Ppo, SolvesABanditAndValuesItsPrivilegedObservation) {
  Ppo ppo(small_settings(), Random(1));
  train(ppo, 120);
  for (const float cue : {-1.F, 0.F, 1.F}) {
    std::array<float, 2> output{};
    ppo.actor().evaluate(std::array{cue, 0.F, 0.F}, output);
    EXPECT_NEAR(output[0], cue / 2, 0.12);
    EXPECT_NEAR(output[1], -0.5, 0.12);
    ppo.critic().evaluate(std::array{0.F, 0.F, 0.F, cue}, output);
    EXPECT_NEAR(output[0], cue, 0.25);
  }
  EXPECT_THAT(ppo.deviations(), testing::Each(testing::Lt(0.25)));
}

TEST(Ppo, LearnsTheSameWithAnyNumberOfThreads) {
  const auto trained = [](int threads) {
    Ppo ppo(small_settings(), Random(1));
    train(ppo, 3, threads);
    return ppo.snapshot();
  };
  for (const int threads : {0, 2, 3, 8}) EXPECT_EQ(trained(threads), trained(1)) << threads;
}

TEST(Ppo, ContinuesBitForBitFromASnapshot) {
  Ppo original(small_settings(), Random(1));
  original.limit_deviation(0.3F);
  train(original, 2);
  Ppo resumed(small_settings(), Random(2));
  resumed.restore(original.snapshot());
  train(original, 2);
  train(resumed, 2);
  EXPECT_EQ(resumed.snapshot(), original.snapshot());
  EXPECT_THROW(resumed.restore({}), InputError);
}

TEST(Ppo, DeviationLimitHoldsAgainstTheEntropyBonus) {
  PpoSettings settings = small_settings();
  settings.entropy_weight = 10;
  Ppo ppo(settings, Random(1));
  ppo.limit_deviation(0.2F);
  EXPECT_THAT(ppo.deviations(), testing::Each(testing::FloatEq(0.2F)));
  train(ppo, 2);
  EXPECT_THAT(ppo.deviations(), testing::Each(testing::FloatEq(0.2F)));
}

TEST(Ppo, RejectsACriticThatSeesLessThanTheActor) {
  EXPECT_THAT(
      [] { return Ppo({.observations = 3, .critic_observations = 2, .actions = 1}, Random()); },
      testing::ThrowsMessage<InputError>(testing::HasSubstr("fewer than the actor's 3")));
}

}  // namespace
}  // namespace grouser
