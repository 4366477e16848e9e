#include "nn/rows.hpp"

#include <cassert>

namespace grouser {

void evaluate_rows(const Network& network, std::span<const float> inputs,
                   std::span<float> outputs) {
  constexpr int block = 2 * batch_multiple;
  assert(network.inputs() >= 16);  // For `load_samples`.
  const std::size_t count = inputs.size() / network.inputs();
  const auto input = [&](std::size_t row) { return inputs.subspan(row * network.inputs()); };
  const auto output = [&](std::size_t row) { return outputs.subspan(row * network.outputs()); };

  std::size_t row = 0;
  if (count >= block) {
    Batch batch(network.inputs(), block);
    Network::Workspace workspace(network, block);
    for (; row + block <= count; row += block) {
      std::array<const float*, block> samples;
      for (int i = 0; i < block; ++i) samples[i] = input(row + i).data();
      load_samples(samples, batch);
      const Batch& result = network.forward(batch, workspace);
      for (int i = 0; i < block; ++i) {
        for (int j = 0; j < network.outputs(); ++j) output(row + i)[j] = result.at(j, i);
      }
    }
  }
  for (; row < count; ++row) network.evaluate(input(row), output(row));
}

}  // namespace grouser
