#pragma once

#include "eval/balance_arena.hpp"
#include "reflex/risk_reflex.hpp"

namespace grouser {

struct FallSample {
  RiskObserver::Inputs inputs;
  bool fell;
};

/// Drives a pack of robots over rough ground, with every kind of IMU and tick rate, and tries
/// manoeuvres on a copy of the simulator.
class FallSampler {
 public:
  /// The robots drive under `model`, which may change between calls of `sample`.
  FallSampler(const Robot& robot, const std::shared_ptr<const RiskModel>& model, Random random);

  /// At least `count` samples.
  std::vector<FallSample> sample(int count);

 private:
  [[nodiscard]] float draw_speed(float driven);
  void try_manoeuvres(std::vector<FallSample>& samples);

  Robot robot_;
  Random random_;
  std::array<const RiskReflex*, BalanceArena::width> reflexes_ = {};  ///< The arena owns them.
  BalanceArena arena_;
  Simulator<Lanes> copy_;
};

}  // namespace grouser
