#pragma once

#include <optional>
#include <span>
#include <vector>

#include "agents/curiosity.hpp"
#include "agents/replay.hpp"
#include "nn/adam.hpp"
#include "nn/network.hpp"

namespace grouser {

struct D3qnSettings {
  float learning_rate = 5e-4F;
  float discount = 0.97F;
  float curiosity_scale = 0.1F;  ///< η of Eq. 12.
  float forward_weight = 0.8F;   ///< β_F of Eq. 15.
  float inverse_weight = 0.2F;   ///< β_I of Eq. 15.
  int target_period = 200;       ///< Updates between copies to the target network.
  int batch_size = 256;          ///< A multiple of `batch_multiple`.
  bool curiosity = true;
};

/// Means over the sampled batch, before the update. Without curiosity its figures are zero.
struct D3qnLosses {
  float temporal_difference = 0;  ///< The squared error of Q against its target.
  float forward = 0;
  float inverse = 0;
  float extrinsic_reward = 0;
  float intrinsic_reward = 0;
  float feature_variance = 0;
};

/// Double, dueling Q-learning with curiosity: ICM-D3QN of Pan et al. 2023, sections 3.5 and 3.6.
class D3qn {
 public:
  /// Throws InputError for a batch size or a target period that cannot be used.
  D3qn(const D3qnSettings& settings, Random random);

  /// Learns from one batch drawn from `replay`, which must not be empty. Does not allocate.
  D3qnLosses update(const Replay& replay, Random& random);

  /// Output 0 is the state's value and the rest are the advantages, so the greedy action is the
  /// index of the largest of the rest.
  [[nodiscard]] const Network& network() const { return online_; }
  [[nodiscard]] const Network& target_network() const { return target_; }
  /// Of the temporal-difference loss in the last update, laid out as in `Network::backward`.
  [[nodiscard]] std::span<const float> gradient() const { return gradient_; }

  void set_learning_rate(float learning_rate) { settings_.learning_rate = learning_rate; }

  /// The network's parameters, the target network's, the optimiser, then the curiosity module.
  /// The learning rate is a setting, and is not kept.
  [[nodiscard]] std::vector<float> snapshot() const;
  /// Throws InputError, and changes nothing, if `snapshot` has the wrong size or is not finite.
  void restore(std::span<const float> snapshot);

 private:
  auto state(this auto& self);

  void add_curiosity(D3qnLosses& losses);
  void find_targets();
  float learn_targets();

  D3qnSettings settings_;
  Network online_;
  Network target_;
  Network::Workspace online_workspace_;
  Network::Workspace target_workspace_;
  TransitionBatch batch_;
  std::vector<float> targets_;
  Batch output_gradient_;
  std::vector<float> gradient_;
  Adam adam_;
  std::optional<Curiosity> curiosity_;
};

}  // namespace grouser
