#include "nn/mlp.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <utility>

#include "base/error.hpp"

namespace grouser {
namespace {

/// Replaces the outputs of an activation with the gradient before it.
void undo_activation(const Batch& gradient, Batch& outputs) {
  for (int row = 0; row < outputs.features(); ++row) {
    const float* from = gradient.row(row);
    float* to = outputs.row(row);
    for (int sample = 0, size = outputs.size(); sample < size; sample += Lanes::width) {
      gradient_before(Activation::leaky_relu, Lanes::load(to + sample), Lanes::load(from + sample))
          .store(to + sample);
    }
  }
}

}  // namespace

Mlp::Workspace::Workspace(const Mlp& mlp, int batch_size) {
  for (int index = 0; index < mlp.layer_count(); ++index) {
    outputs_.emplace_back(mlp.layer(index).outputs, batch_size);
  }
}

Mlp::Mlp(std::vector<int> sizes, bool activates_last)
    : sizes_(std::move(sizes)), activates_last_(activates_last) {
  if (sizes_.size() < 2) throw InputError("a network needs at least one layer");
  for (const int size : sizes_) {
    if (size < 1 || size > max_layer_width) {
      throw InputError("layer width is {}; expected 1 to {}", size, max_layer_width);
    }
  }
  for (int index = 0; index < layer_count(); ++index) {
    offsets_.push_back(static_cast<int>(parameters_.size()));
    parameters_.resize(parameters_.size() + layer(index).parameter_count());
  }
}

void Mlp::initialize(Random& random, float last_gain) {
  std::ranges::fill(parameters_, 0.F);
  for (int index = 0; index < layer_count(); ++index) {
    const Dense dense = layer(index);
    // The activation loses about half the power of a signal.
    const float variance = (dense.activation == Activation::identity ? 1.F : 2.F) / dense.inputs;
    const float bound = sqrt(3 * variance) * (index + 1 == layer_count() ? last_gain : 1);
    for (float& weight : parameters().subspan(offsets_[index], dense.outputs * dense.inputs)) {
      weight = random.uniform(-bound, bound);
    }
  }
}

Dense Mlp::layer(int index) const noexcept {
  const bool activated = activates_last_ || index + 1 < layer_count();
  return {sizes_[index], sizes_[index + 1],
          activated ? Activation::leaky_relu : Activation::identity,
          parameters_.data() + offsets_[index]};
}

void Mlp::evaluate(std::span<const float> input, std::span<float> output) const noexcept {
  assert(std::ssize(input) >= inputs() && std::ssize(output) >= outputs());
  std::array<std::array<float, max_layer_width>, 2> scratch;
  const float* from = input.data();
  for (int index = 0; index < layer_count(); ++index) {
    float* to = index + 1 == layer_count() ? output.data() : scratch[index % 2].data();
    layer(index).evaluate(from, to);
    from = to;
  }
}

const Batch& Mlp::forward(const Batch& input, Workspace& workspace) const {
  assert(input.features() >= inputs() && input.size() == workspace.outputs_[0].size());
  const Batch* from = &input;
  for (int index = 0; index < layer_count(); ++index) {
    layer(index).forward(*from, workspace.outputs_[index]);
    from = &workspace.outputs_[index];
  }
  return *from;
}

void Mlp::backward(const Batch& input, const Batch& output_gradient, Workspace& workspace,
                   std::span<float> gradient, Batch* input_gradient) const {
  assert(output_gradient.features() >= outputs() && output_gradient.size() == input.size());
  assert(gradient.size() == parameters_.size());
  // Each layer's gradient overwrites its outputs, which halves the memory that a pass touches.
  const Batch* delta = &output_gradient;
  if (activates_last_) {
    undo_activation(output_gradient, workspace.outputs_.back());
    delta = &workspace.outputs_.back();
  }
  for (int index = layer_count() - 1; index > 0; --index) {
    Batch& hidden = workspace.outputs_[index - 1];
    layer(index).add_gradient(hidden, *delta, &gradient[offsets_[index]]);
    layer(index).propagate(*delta, Activation::leaky_relu, hidden);
    delta = &hidden;
  }
  layer(0).add_gradient(input, *delta, gradient.data());
  if (input_gradient != nullptr) layer(0).propagate(*delta, Activation::identity, *input_gradient);
}

}  // namespace grouser
