// A reward for progress and stability, after Mitriakov et al. docs/baselines.md says how far after.
#pragma once

#include "learn/squad.hpp"

namespace grouser {

/// In metres of progress. The first two are for each metre that is driven at the worst.
struct StabilityWeights {
  float height = 0.5;
  float pitch_rate = 4;
  float failure = 3;  ///< Once, for tipping over or getting stuck.
};

/// For the robots of one squad.
class StabilityReward {
 public:
  /// Follows the squad's own `start`.
  void start(int lane, const Squad& squad) {
    furthest_[lane] = squad.arena().sample().centre.x[lane];
    finish_[lane] = squad.arena().scenario(lane).lines.finish;
  }

  /// Runs the squad to its next decision, and returns the rewards.
  Lanes run(Squad& squad, const StabilityWeights& weights);

 private:
  Lanes furthest_{};
  Lanes finish_{};
};

}  // namespace grouser
