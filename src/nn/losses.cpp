#include "nn/losses.hpp"

#include <cassert>

#include "nn/exponential.hpp"

namespace grouser {
namespace {

/// A class this far below the likeliest counts as no less likely, which keeps denormals out of
/// the gradients.
constexpr float lowest_logit = -30;

}  // namespace

float squared_error(const Batch& prediction, const Batch& target, float weight, Batch& gradient,
                    std::span<float> sample_losses) {
  const int features = prediction.features();
  const int size = prediction.size();
  assert(target.size() == size && gradient.size() == size && std::ssize(sample_losses) == size);
  const float scale = 2 * weight / (features * size);
  Register total = 0.F;
  for (int sample = 0; sample < size; sample += register_width) {
    Register loss = 0.F;
    for (int row = 0; row < features; ++row) {
      const Register error =
          Register::load(prediction.row(row) + sample) - Register::load(target.row(row) + sample);
      (error * scale).store(gradient.row(row) + sample);
      loss += error * error;
    }
    loss *= 1.F / features;
    loss.store(&sample_losses[sample]);
    total += loss;
  }
  return sum(total) / size;
}

float cross_entropy(const Batch& logits, const Batch& labels, float weight, Batch& gradient) {
  const int classes = logits.features();
  const int size = logits.size();
  assert(labels.size() == size && gradient.size() == size);
  const float scale = weight / size;
  Register total = 0.F;
  for (int sample = 0; sample < size; sample += register_width) {
    const auto at = [sample](const Batch& batch, int row) {
      return Register::load(batch.row(row) + sample);
    };
    Register largest = at(logits, 0);
    for (int row = 1; row < classes; ++row) largest = max(largest, at(logits, row));
    Register partition = 0.F;
    for (int row = 0; row < classes; ++row) {
      const Register logit = at(logits, row) - largest;
      const Register odds = exponential(max(logit, lowest_logit));
      odds.store(gradient.row(row) + sample);
      partition += odds;
      total -= at(labels, row) * logit;
    }
    total += logarithm(partition);
    const Register share = 1.F / partition;
    for (int row = 0; row < classes; ++row) {
      ((at(gradient, row) * share - at(labels, row)) * scale).store(gradient.row(row) + sample);
    }
  }
  return sum(total) / size;
}

}  // namespace grouser
