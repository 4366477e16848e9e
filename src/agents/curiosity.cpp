#include "agents/curiosity.hpp"

#include <algorithm>

#include "nn/losses.hpp"

namespace grouser {
namespace {

float mean_variance(const Batch& batch) {
  float total = 0;
  for (int row = 0; row < batch.features(); ++row) {
    // Measured from the first sample, so that a large mean cannot hide a small variance.
    const float origin = batch.at(row, 0);
    Lanes offsets = 0.F;
    Lanes squares = 0.F;
    for (int sample = 0; sample < batch.size(); sample += Lanes::width) {
      const Lanes offset = Lanes::load(batch.row(row) + sample) - origin;
      offsets += offset;
      squares += offset * offset;
    }
    const float mean = sum(offsets) / batch.size();
    total += sum(squares) / batch.size() - mean * mean;
  }
  return total / batch.features();
}

/// Adds to each row of `to` the same row of `from`.
void add_rows(const Batch& from, Batch& to) {
  for (int row = 0; row < to.features(); ++row) {
    const float* extra = from.row(row);
    float* total = to.row(row);
    for (int sample = 0, size = to.size(); sample < size; sample += Lanes::width) {
      (Lanes::load(total + sample) + Lanes::load(extra + sample)).store(total + sample);
    }
  }
}

}  // namespace

Curiosity::Predictor::Predictor(int inputs, int feature_inputs, int outputs, int batch_size)
    : model({inputs, 32, outputs}),
      workspace(model, batch_size),
      input(inputs, batch_size),
      output_gradient(outputs, batch_size),
      feature_gradient(feature_inputs, batch_size) {}

const Batch& Curiosity::Predictor::predict() { return model.forward(input, workspace); }

void Curiosity::Predictor::backward(std::span<float> gradient) {
  model.backward(input, output_gradient, workspace, gradient, &feature_gradient);
}

Curiosity::Curiosity(int batch_size, float forward_weight, float inverse_weight, Random random)
    : forward_weight_(forward_weight),
      inverse_weight_(inverse_weight),
      encoder_({Transition::state_size, 32, 64, feature_count}),
      state_workspace_(encoder_, batch_size),
      next_workspace_(encoder_, batch_size),
      forward_(feature_count + Transition::action_count, feature_count, feature_count, batch_size),
      inverse_(2 * feature_count, 2 * feature_count, Transition::action_count, batch_size),
      next_gradient_(feature_count, batch_size),
      surprises_(batch_size),
      gradient_(encoder_.parameters().size() + forward_.model.parameters().size() +
                inverse_.model.parameters().size()),
      adam_(gradient_.size()) {
  for (Mlp* mlp : {&encoder_, &forward_.model, &inverse_.model}) mlp->initialize(random);
}

CuriosityLosses Curiosity::update(const TransitionBatch& batch, float learning_rate) {
  std::ranges::fill(gradient_, 0.F);
  const std::span<float> all = gradient_;
  const auto encoder_gradient = all.first(encoder_.parameters().size());
  CuriosityLosses losses;

  const Batch& features = encoder_.forward(batch.states, state_workspace_);
  const Batch& next_features = encoder_.forward(batch.next_states, next_workspace_);
  losses.feature_variance = mean_variance(features);

  // Eq. 11. The gradient stops at the target. Were it to reach both sides, the encoder could lower
  // this loss by shrinking or dropping whatever is hard to predict, and the intrinsic reward would
  // vanish. It does reach the input: under the inverse loss alone the features keep growing, and
  // the weights of Eq. 15 would mean nothing to Adam.
  copy_rows(features, 0, forward_.input, 0, feature_count);
  copy_rows(batch.actions, 0, forward_.input, feature_count, Transition::action_count);
  losses.forward = squared_error(forward_.predict(), next_features, forward_weight_,
                                 forward_.output_gradient, surprises_);
  forward_.backward(all.subspan(encoder_gradient.size(), forward_.model.parameters().size()));

  // Eq. 14.
  copy_rows(features, 0, inverse_.input, 0, feature_count);
  copy_rows(next_features, 0, inverse_.input, feature_count, feature_count);
  losses.inverse =
      cross_entropy(inverse_.predict(), batch.actions, inverse_weight_, inverse_.output_gradient);
  inverse_.backward(all.last(inverse_.model.parameters().size()));

  // Eq. 15.
  add_rows(inverse_.feature_gradient, forward_.feature_gradient);
  encoder_.backward(batch.states, forward_.feature_gradient, state_workspace_, encoder_gradient);
  copy_rows(inverse_.feature_gradient, feature_count, next_gradient_, 0, feature_count);
  encoder_.backward(batch.next_states, next_gradient_, next_workspace_, encoder_gradient);
  adam_.step({encoder_.parameters(), forward_.model.parameters(), inverse_.model.parameters()},
             gradient_, learning_rate);
  return losses;
}

}  // namespace grouser
