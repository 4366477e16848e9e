// The arithmetic of one dense layer. A batch may have more rows than the layer has inputs or
// outputs: the first rows are used. All batches of a call have the same size.
#pragma once

#include "nn/activation.hpp"
#include "nn/batch.hpp"

namespace grouser {

/// A view of one layer.
struct Dense {
  int inputs;
  int outputs;
  Activation activation;
  const float* weights;  ///< [outputs][inputs], followed by the biases.

  [[nodiscard]] const float* biases() const { return weights + outputs * inputs; }
  [[nodiscard]] int parameter_count() const { return outputs * (inputs + 1); }

  void evaluate(const float* input, float* output) const noexcept;
  void forward(const Batch& input, Batch& output) const;

  /// Adds the gradient of the weights and biases to `gradient`, which is laid out like them.
  /// `delta` is the gradient of the layer's outputs before their activation.
  void add_gradient(const Batch& input, const Batch& delta, float* gradient) const;

  /// Replaces `input`, which came out of the activation `source`, with the gradient before that
  /// activation. It may have fewer rows than the layer has inputs.
  void propagate(const Batch& delta, Activation source, Batch& input) const;
};

}  // namespace grouser
