#pragma once

#include <limits>
#include <span>
#include <vector>

#include "agents/soap.hpp"
#include "base/random.hpp"
#include "nn/network.hpp"

namespace grouser {

struct PpoSettings {
  int observations = 0;
  int critic_observations = 0;  ///< The actor's observations followed by privileged ones.
  int actions = 0;              ///< At most 16.
  std::vector<int> actor_hidden = {64, 64};
  std::vector<int> critic_hidden = {64, 64};
  float clip = 0.2F;
  float entropy_weight = 0;
  float initial_deviation = 0.5F;
  /// The actor and the critic each have one, so the scale of returns cannot slow the actor.
  SoapSettings optimiser = {};
  int epochs = 4;
  int minibatch_size = 4096;  ///< In samples. Rounded to share out whole blocks evenly.
};

/// A block: one time step of a group of robots.
struct Experience {
  Batch observations;  ///< The critic's. The actor reads the first rows.
  Batch actions;       ///< As drawn, without any limits.
  std::vector<float> log_probabilities;
  std::vector<float> values;
  std::vector<float> advantages;
  std::vector<float> returns;
};

/// Means over all samples and epochs of an update.
struct PpoLosses {
  float policy = 0;  ///< The clipped surrogate, without the entropy bonus.
  float value = 0;   ///< The squared error of the critic.
  float approximate_kl = 0;
  float clip_share = 0;  ///< Of the samples whose probability ratio is outside the clip range.
};

/// Proximal policy optimisation of a Gaussian policy whose deviations do not depend on the state.
class Ppo {
 public:
  /// What one thread needs to act on blocks of one size.
  class Workspace {
   public:
    Workspace(const Ppo& ppo, int block_size);

   private:
    friend Ppo;
    Network::Workspace actor_;
    Mlp::Workspace critic_;
  };

  /// Throws InputError for settings that cannot be used.
  Ppo(const PpoSettings& settings, Random random);

  /// A block of zeros, with every member at its size.
  [[nodiscard]] Experience make_experience(int block_size) const;

  /// Draws the actions for the block's observations, and fills its log probabilities and values.
  void act(Experience& block, Workspace& workspace, Random& random) const;
  /// The critic's value of each sample.
  void estimate(const Batch& observations, Workspace& workspace, std::span<float> values) const;

  /// Learns from blocks of one size, with advantages normalised over all of them. The result does
  /// not depend on `threads` (0: one a core). Allocates only when the rollout changes shape.
  PpoLosses update(std::span<const Experience* const> rollout, float learning_rate, Random& random,
                   int threads);

  /// Gives the mean of each action.
  [[nodiscard]] const Network& actor() const { return actor_; }
  [[nodiscard]] const Mlp& critic() const { return critic_; }
  [[nodiscard]] std::vector<float> deviations() const;
  /// Keeps every deviation at or below `limit`, from now until the next call.
  void limit_deviation(float limit);

  /// Of the last minibatch, before clipping: the actor's parameters, then the log deviations.
  [[nodiscard]] std::span<const float> policy_gradient() const;
  [[nodiscard]] std::span<const float> value_gradient() const;

  /// The actor's parameters, the log deviations, the critic's parameters, the limit on deviations,
  /// then the optimisers.
  [[nodiscard]] std::vector<float> snapshot() const;
  /// Throws InputError, and changes nothing, if `snapshot` has the wrong size or is not finite.
  void restore(std::span<const float> snapshot);

 private:
  using Blocks = std::span<const Experience* const>;

  /// What the learning from one fixed share of each minibatch writes.
  struct Chunk {
    Chunk(const Ppo& ppo, int block_size);

    Workspace workspace;
    Batch mean_gradient;
    Batch value_error;
    std::vector<float> policy_gradient;
    std::vector<float> value_gradient;
    PpoLosses totals;
  };

  /// A normalised advantage is (advantage - mean) * scale.
  struct Normalization {
    float mean;
    float scale;
  };

  auto state(this auto& self);
  static Normalization normalization_of(Blocks rollout);

  void learn(Blocks minibatch, Normalization normalization, float learning_rate, int threads);
  void add_policy_gradient(const Experience& block, Normalization normalization, float weight,
                           Chunk& chunk) const;
  void add_value_gradient(const Experience& block, float weight, Chunk& chunk) const;
  std::span<float> gather(std::vector<float> Chunk::* gradient, int chunk_count);
  void apply_deviation_limit();

  PpoSettings settings_;
  Network actor_;
  std::vector<float> log_deviations_;
  Mlp critic_;
  float log_deviation_limit_ = std::numeric_limits<float>::max();
  Soap policy_optimiser_;
  Soap value_optimiser_;
  std::vector<Chunk> chunks_;
  std::vector<const Experience*> order_;
};

}  // namespace grouser
