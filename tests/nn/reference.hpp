// Plain double-precision arithmetic that shares no code with the networks under test.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "nn/network.hpp"

namespace grouser::reference {

using Vector = std::vector<double>;

inline Vector widened(std::span<const float> values) { return {values.begin(), values.end()}; }

inline Vector joined(Vector first, std::span<const double> second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Vector column(const Batch& batch, int sample) {
  Vector values(batch.features());
  for (int row = 0; row < batch.features(); ++row) values[row] = batch.at(row, sample);
  return values;
}

inline Batch random_batch(int features, int size, Random& random) {
  Batch batch(features, size);
  for (int row = 0; row < features; ++row) random.add_normal(std::span(batch.row(row), size), 1);
  return batch;
}

inline Vector parameters_of(const Network& network) {
  return joined(widened(network.branch_parameters()), widened(network.head_parameters()));
}

/// The output of a network shaped like `mlp`, which takes its values from the start of
/// `parameters`.
inline Vector evaluate(const Mlp& mlp, std::span<const double> parameters, Vector values) {
  const std::vector<int>& sizes = mlp.sizes();
  const double* weight = parameters.data();
  for (std::size_t layer = 1; layer < sizes.size(); ++layer) {
    Vector next(sizes[layer]);
    const double* inputs = values.data();
    const int count = sizes[layer - 1];
    for (double& output : next) {
      double total = 0;
      for (int input = 0; input < count; ++input) total += *weight++ * inputs[input];
      output = total;
    }
    for (double& output : next) {
      output += *weight++;
      if (layer + 1 == sizes.size() && !mlp.activates_last()) continue;
      if (output < 0) output *= 0.01;
    }
    values = std::move(next);
  }
  return values;
}

inline Vector evaluate(const Network& network, std::span<const double> parameters, Vector values) {
  if (const auto& branch = network.branch()) {
    values =
        joined(evaluate(*branch, parameters, values), std::span(values).subspan(branch->inputs()));
    parameters = parameters.subspan(branch->parameters().size());
  }
  return evaluate(network.head(), parameters, values);
}

/// Compares every `step`th element of `gradient` with central differences of `loss`.
inline testing::AssertionResult is_gradient(std::span<const float> gradient, Vector point,
                                            const std::function<double(const Vector&)>& loss,
                                            std::size_t step = 1) {
  if (gradient.size() != point.size()) return testing::AssertionFailure() << "sizes differ";
  // So short that it is unlikely to straddle a kink.
  constexpr double nudge = 1e-7;
  double largest = 0;
  for (const double slope : gradient) largest = std::max(largest, std::abs(slope));
  for (std::size_t i = 0; i < point.size(); i += step) {
    const double centre = point[i];
    point[i] = centre + nudge;
    const double above = loss(point);
    point[i] = centre - nudge;
    const double expected = (above - loss(point)) / (2 * nudge);
    point[i] = centre;
    if (!(std::abs(gradient[i] - expected) <= 2e-5 * largest + 1e-7)) {
      return testing::AssertionFailure()
             << "element " << i << " is " << gradient[i] << "; expected " << expected;
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace grouser::reference
