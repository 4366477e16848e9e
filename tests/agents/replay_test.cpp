#include "agents/replay.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "agents/transitions.hpp"
#include "base/error.hpp"

namespace grouser {
namespace {

RC_GTEST_PROP(Replay, ReturnsWhatWasAddedWithStatesRoundedAndSaturated, (std::uint64_t seed)) {
  Random random(seed);
  std::vector<Transition> added(7);
  Replay replay(100);
  for (std::size_t i = 0; i < added.size(); ++i) {
    added[i] = {{}, {}, random.between(0, 8), static_cast<float>(i), random.chance(0.5F)};
    random.add_normal(added[i].state, 5);
    random.add_normal(added[i].next_state, 5);
    replay.add(added[i]);
  }
  const TransitionBatch batch = drawn_batch(replay, 32, random);
  const auto kept = [](float found, float given) {
    return std::abs(found - std::clamp(given, -8.F, 8 - 0x1p-12F)) <= 0x1p-13F;
  };
  for (int sample = 0; sample < 32; ++sample) {
    const Transition& source = added.at(static_cast<std::size_t>(batch.rewards[sample]));
    RC_ASSERT(batch.continues[sample] == (source.terminal ? 0 : 1));
    for (int action = 0; action < Transition::action_count; ++action) {
      RC_ASSERT(batch.actions.at(action, sample) == (action == source.action ? 1 : 0));
    }
    for (int row = 0; row < Transition::state_size; ++row) {
      RC_ASSERT(kept(batch.states.at(row, sample), source.state[row]));
      RC_ASSERT(kept(batch.next_states.at(row, sample), source.next_state[row]));
    }
  }
}

TEST(Replay, KeepsOnlyTheLatestOnceFull) {
  Replay replay(4);
  for (int i = 0; i < 11; ++i) {
    EXPECT_EQ(replay.size(), std::min(i, 4));
    replay.add({{}, {}, 0, static_cast<float>(i), false});
  }
  const std::vector<float> rewards = drawn_batch(replay, 256, Random(1)).rewards;
  EXPECT_THAT(std::set(rewards.begin(), rewards.end()), testing::ElementsAre(7, 8, 9, 10));
}

TEST(Replay, RejectsAnEmptyRing) { EXPECT_THROW(Replay(0), InputError); }

}  // namespace
}  // namespace grouser
