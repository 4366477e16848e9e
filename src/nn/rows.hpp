#pragma once

#include "nn/network.hpp"

namespace grouser {

/// `Network::evaluate` for samples that lie one after another, with outputs laid out the same way.
void evaluate_rows(const Network& network, std::span<const float> inputs, std::span<float> outputs);

}  // namespace grouser
