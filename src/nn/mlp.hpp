#pragma once

#include <span>
#include <vector>

#include "base/random.hpp"
#include "nn/activation.hpp"
#include "nn/batch.hpp"
#include "nn/dense.hpp"

namespace grouser {

/// The most inputs or outputs of a layer. It bounds the stack that `evaluate` uses.
inline constexpr int max_layer_width = 512;

/// A stack of dense layers with leaky ReLUs. Threads may share a const one, each with its own
/// workspace.
class Mlp {
 public:
  /// The outputs of every layer, for one batch.
  class Workspace {
   public:
    Workspace(const Mlp& mlp, int batch_size);

   private:
    friend Mlp;
    std::vector<Batch> outputs_;
  };

  /// `sizes` are the inputs and then each layer's outputs. The last layer is linear unless
  /// `activates_last`. All parameters are zero. Throws InputError unless there is a layer and every
  /// size is from 1 to `max_layer_width`.
  Mlp(std::vector<int> sizes, bool activates_last = false);

  /// Draws weights that keep the scale of the signal, times `last_gain` in the last layer, and
  /// zeroes the biases.
  void initialize(Random& random, float last_gain = 1);

  [[nodiscard]] const std::vector<int>& sizes() const { return sizes_; }
  [[nodiscard]] int inputs() const { return sizes_.front(); }
  [[nodiscard]] int outputs() const { return sizes_.back(); }
  [[nodiscard]] bool activates_last() const { return activates_last_; }

  /// For each layer, the weights as [output][input] and then the biases.
  std::span<float> parameters() { return parameters_; }
  [[nodiscard]] std::span<const float> parameters() const { return parameters_; }
  [[nodiscard]] int layer_count() const { return static_cast<int>(sizes_.size()) - 1; }
  [[nodiscard]] Dense layer(int index) const noexcept;

  /// One sample. Real-time safe. Reads the first `inputs()` values and writes `outputs()`.
  void evaluate(std::span<const float> input, std::span<float> output) const noexcept;

  /// Reads the first `inputs()` rows. The result lives in `workspace` until its next use.
  const Batch& forward(const Batch& input, Workspace& workspace) const;

  /// Follows `forward` on the same input and workspace, and uses up the workspace. Reads the first
  /// `outputs()` rows of `output_gradient`, and adds to `gradient`, which is laid out like the
  /// parameters. `input_gradient` is filled for as many of the first inputs as it has rows.
  void backward(const Batch& input, const Batch& output_gradient, Workspace& workspace,
                std::span<float> gradient, Batch* input_gradient = nullptr) const;

 private:
  std::vector<int> sizes_;
  bool activates_last_;
  std::vector<int> offsets_;  ///< Where each layer's parameters start.
  std::vector<float> parameters_;
};

}  // namespace grouser
