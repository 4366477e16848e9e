#pragma once

#include "control/policy.hpp"

namespace grouser {

/// One dense layer of a network that was trained elsewhere.
struct OutsideLayer {
  std::span<const float> weights;  ///< [outputs][inputs]
  std::span<const float> biases;
};

/// The policy of a network that was trained on `layout`, with a leaky ReLU after every layer but
/// the last. Throws InputError unless the layers fit it and each other, and are finite.
Policy outside_policy(const std::string& method, const Robot& robot, const Layout& layout,
                      std::span<const OutsideLayer> layers);

}  // namespace grouser
