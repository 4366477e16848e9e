#pragma once

#include "agents/replay.hpp"

namespace grouser {

/// A toy robot: the terrain slides by one bin, and an action turns each flipper by -1, 0 or 1
/// steps.
inline Replay toy_replay(int count, Random random) {
  Replay replay(count);
  for (int i = 0; i < count; ++i) {
    Transition transition{};
    for (float& value : transition.state) value = random.uniform(-1, 1);
    transition.action = random.between(0, 8);
    transition.next_state = transition.state;
    for (int bin = 0; bin < 14; ++bin) transition.next_state[bin] = transition.state[bin + 1];
    const int front = transition.action / 3 - 1;
    const int rear = transition.action % 3 - 1;
    transition.next_state[15] += 0.25F * front;
    transition.next_state[16] += 0.25F * rear;
    transition.reward = random.uniform(-1, 1);
    transition.terminal = random.chance(0.2F);
    replay.add(transition);
  }
  return replay;
}

/// The batch that an update would draw with this generator.
inline TransitionBatch drawn_batch(const Replay& replay, int size, Random random) {
  TransitionBatch batch(size);
  replay.sample(random, batch);
  return batch;
}

}  // namespace grouser
