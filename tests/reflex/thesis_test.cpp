#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "learn/genetic.hpp"
#include "reflex/thesis_reflex.hpp"

namespace grouser {
namespace {

/// On a grid of eighths, where arithmetic is exact and many distances are exactly 1.
FallState draw_state(Random& random, int most) {
  FallState state;
  for (float& value : state) value = random.between(0, most) / 8.F;
  return state;
}

int count_plainly(std::span<const FallState> states, const FallState& query,
                  const FallState& weights) {
  return std::ranges::count_if(states, [&](const FallState& state) {
    double distance = 0;
    for (int i = 0; i < Feature::count; ++i) distance += weights[i] * std::abs(state[i] - query[i]);
    return distance <= 1;
  });
}

RC_GTEST_PROP(Neighbours, CountsAndVerdictsAreThoseOfBruteForce, (std::uint64_t seed)) {
  Random random(seed);
  Examples examples;
  examples.falls.resize(random.below(1 << random.below(10)));
  examples.others.resize(random.below(1 << random.below(14)));
  for (auto* states : {&examples.falls, &examples.others}) {
    for (FallState& state : *states) state = draw_state(random, 16);
  }
  const NeighbourIndex index(examples.others);
  const DistanceClassifier classifier(examples);
  for (int i = 0; i < 10; ++i) {
    const FallState weights = draw_state(random, random.between(1, 8));
    const FallState query = draw_state(random, 16);
    const int others = count_plainly(examples.others, query, weights);
    const int falls = count_plainly(examples.falls, query, weights);
    RC_ASSERT(index.count(query, weights) == others);
    RC_ASSERT(classifier.falling(query, weights) ==
              (falls + others == 0 ? falling_by_velocity(query) : 10 * falls >= falls + others));
  }
}

TEST(FallStateFilter, FollowsASteadyTiltATenthOfASecondLateAtAnyRate) {
  for (const float period : {0.002F, 0.02F, 0.04F}) {
    FallStateFilter filter;
    FallState state = {};
    for (int tick = 0; tick * period < 1.2001F; ++tick) {
      const Point tilt = heading(tick * period) * gravity;
      Senses senses;
      senses.elapsed = period;
      senses.accel = {tilt.z, 0, tilt.x};
      state = filter.update(senses);
    }
    EXPECT_NEAR(state[Feature::phi], 1.1, 0.025);
    EXPECT_NEAR(state[Feature::velocity], 1, 0.02);
    EXPECT_NEAR(state[Feature::mean_velocity], 1, 0.02);
  }
}

/// The speeds at 50 Hz under full throttle, when the first ticks are classified as falling.
std::vector<float> speeds_of(Response response, int falling_ticks) {
  Responder responder(response);
  std::vector<float> speeds(60);
  for (int tick = 0; tick < 60; ++tick)
    speeds[tick] = responder.respond(tick < falling_ticks, 1, 0.02).speed;
  return speeds;
}

TEST(Responder, HaltsForTwiceTheAlarmWithinLimits) {
  EXPECT_EQ(std::ranges::count(speeds_of(Response::halt, 0), 0), 0);
  EXPECT_EQ(std::ranges::count(speeds_of(Response::halt, 1), 0), 10);
  EXPECT_EQ(std::ranges::count(speeds_of(Response::halt, 8), 0), 16);
  EXPECT_EQ(std::ranges::count(speeds_of(Response::halt, 20), 0), 25);
  EXPECT_EQ(speeds_of(Response::halt, 60)[26], 1) << "the operator is never locked out";
}

TEST(Responder, RampsAReverseBackToZero) {
  const std::vector<float> speeds = speeds_of(Response::reverse, 1);
  EXPECT_EQ(speeds[9], -1);
  EXPECT_NEAR(speeds[15], -0.5, 1e-4);
  EXPECT_EQ(speeds[20], 1);
}

TEST(Responder, GivesWayToABackwardRequest) {
  Responder responder(Response::halt);
  EXPECT_EQ(responder.respond(true, 1, 0.02).reason, Reason::halting);
  EXPECT_EQ(responder.respond(true, -1, 0.02).speed, -1);
}

TEST(Genetic, ClimbsToThePeak) {
  const auto fitness = [](std::span<const float> genes) {
    return -abs(genes[0] - 4) - abs(genes[1] + 3);
  };
  EXPECT_GT(evolve(2, fitness, {.threads = 1}, Random(1)).fitness, -0.05);
}

}  // namespace
}  // namespace grouser
