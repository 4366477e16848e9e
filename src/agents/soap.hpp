// SOAP (Vyas et al. 2024): Adam along the principal axes of each layer's gradients. Neighbouring
// heights say nearly the same thing, so the axes of the raw weights are poor ones to learn along.
#pragma once

#include <span>
#include <vector>

#include "nn/adam.hpp"
#include "nn/mlp.hpp"

namespace grouser {

struct SoapSettings {
  float max_gradient_norm = 1;         ///< A longer gradient is scaled down to it.
  Adam::Decays decays = {0.85, 0.96};  ///< Short memories, since a policy's gradients change.
  float weight_decay = 0.02;           ///< Times the learning rate, at each step.
  int steps_per_turn = 24;             ///< Of the axes. With 0 they stay as they are.
};

inline constexpr SoapSettings plain_adam = {
    .decays = Adam::usual_decays, .weight_decay = 0, .steps_per_turn = 0};

class Soap {
 public:
  /// For networks of `network`'s shape, and `extras` further parameters, which get plain Adam.
  Soap(const Mlp& network, int extras, const SoapSettings& settings);

  /// `gradient` holds the gradients of `weights` and of `extras`, end to end.
  void step(std::span<float> weights, std::span<float> extras, std::span<const float> gradient,
            float learning_rate);

  /// With `moments`, all that changes, for checkpoints. For each layer's outputs and then its
  /// inputs: the covariance of the gradients, and the axes.
  auto axes(this auto& self) { return std::span(self.sides_.row(0), self.side_floats_); }
  auto moments(this auto& self) { return self.adam_.state(); }

 private:
  /// A layer as one matrix, with a row for each output, and the biases as the last column.
  struct Layer {
    int rows;
    int columns;
    int first_parameter;
    int first_side;
  };

  void take_gradient(const Layer& layer, std::span<const float> gradient);
  void give_change(const Layer& layer, std::span<float> weights, float learning_rate);

  SoapSettings settings_;
  std::vector<Layer> layers_;
  std::size_t side_floats_ = 0;
  Adam adam_;
  // Batches of one row, for their alignment: Eigen's rounding can depend on it.
  Batch sides_;
  Batch turned_;  ///< The gradient along the axes.
  Batch change_;  ///< Adam's answer to it.
  Batch scratch_;
};

}  // namespace grouser
