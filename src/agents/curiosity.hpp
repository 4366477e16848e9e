#pragma once

#include <span>
#include <vector>

#include "agents/replay.hpp"
#include "nn/adam.hpp"
#include "nn/mlp.hpp"

namespace grouser {

/// Means over a batch, before the update.
struct CuriosityLosses {
  float forward = 0;           ///< Eq. 11.
  float inverse = 0;           ///< Eq. 14, in nats. Guessing scores ln 9.
  float feature_variance = 0;  ///< Of a feature across the batch. Near zero after a collapse.
};

/// The intrinsic curiosity module of Pan et al. 2023, section 3.5.
class Curiosity {
 public:
  static constexpr int feature_count = 10;

  /// The weights are those of the two losses in Eq. 15.
  Curiosity(int batch_size, float forward_weight, float inverse_weight, Random random);

  /// One step of Adam on Eq. 15.
  CuriosityLosses update(const TransitionBatch& batch, float learning_rate);

  /// The forward loss of each transition in the last update.
  [[nodiscard]] std::span<const float> surprises() const { return surprises_; }
  /// Of the last update: the encoder's, the forward model's, then the inverse model's.
  [[nodiscard]] std::span<const float> gradient() const { return gradient_; }

  [[nodiscard]] const Mlp& encoder() const { return encoder_; }
  [[nodiscard]] const Mlp& forward_model() const { return forward_.model; }
  [[nodiscard]] const Mlp& inverse_model() const { return inverse_.model; }

  /// The arrays that a checkpoint keeps.
  auto state(this auto& self) {
    return std::array{self.encoder_.parameters(), self.forward_.model.parameters(),
                      self.inverse_.model.parameters(), self.adam_.state()};
  }

 private:
  /// A model on top of the features, with the batches that training it needs.
  struct Predictor {
    Predictor(int inputs, int feature_inputs, int outputs, int batch_size);
    const Batch& predict();
    void backward(std::span<float> gradient);

    Mlp model;
    Mlp::Workspace workspace;
    Batch input;
    Batch output_gradient;
    Batch feature_gradient;  ///< Of the first inputs, which are features.
  };

  float forward_weight_;
  float inverse_weight_;
  Mlp encoder_;
  Mlp::Workspace state_workspace_;
  Mlp::Workspace next_workspace_;
  Predictor forward_;
  Predictor inverse_;
  Batch next_gradient_;
  std::vector<float> surprises_;
  std::vector<float> gradient_;
  Adam adam_;
};

}  // namespace grouser
