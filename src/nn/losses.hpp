// Each loss returns its mean over the batch, and fills `gradient` with the derivative of `weight`
// times that mean by the prediction.
#pragma once

#include <span>

#include "nn/batch.hpp"

namespace grouser {

/// A sample's loss is the mean of its features' squared errors. `sample_losses` receives them.
float squared_error(const Batch& prediction, const Batch& target, float weight, Batch& gradient,
                    std::span<float> sample_losses);

/// The cross-entropy of softmax(`logits`) against `labels`, each of which sums to one.
float cross_entropy(const Batch& logits, const Batch& labels, float weight, Batch& gradient);

}  // namespace grouser
