#pragma once

#include "base/lanes.hpp"

namespace grouser {

enum class Activation {
  identity,
  leaky_relu,  ///< max(x, `leaky_slope` x)
};

inline constexpr float leaky_slope = 0.01F;

template <class Lane>
GROUSER_INLINE Lane activate(Activation activation, const Lane& value) {
  if (activation == Activation::leaky_relu) return max(value, value * leaky_slope);
  return value;
}

/// The gradient before an activation, from the gradient after it and the activation's `output`.
template <class Lane>
GROUSER_INLINE Lane gradient_before(Activation activation, const Lane& output,
                                    const Lane& gradient) {
  if (activation == Activation::leaky_relu) {
    return select(output > 0.F, gradient, gradient * leaky_slope);
  }
  return gradient;
}

}  // namespace grouser
