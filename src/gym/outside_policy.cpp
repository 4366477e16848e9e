#include "gym/outside_policy.hpp"

#include "base/error.hpp"

namespace grouser {

Policy outside_policy(const std::string& method, const Robot& robot, const Layout& layout,
                      std::span<const OutsideLayer> layers) {
  constexpr std::size_t max_layers = 15;  // What a policy file may have.
  if (layers.empty() || layers.size() > max_layers)
    throw InputError("there are {} layers; expected 1 to {}", layers.size(), max_layers);
  std::vector<int> sizes = {layout.inputs()};
  std::vector<float> parameters;
  for (const auto& [weights, biases] : layers) {
    if (weights.size() != biases.size() * sizes.back()) {
      throw InputError("layer {} has {} weights; expected {} outputs by {} inputs",
                       sizes.size() - 1, weights.size(), biases.size(), sizes.back());
    }
    sizes.push_back(static_cast<int>(biases.size()));
    parameters.insert(parameters.end(), weights.begin(), weights.end());
    parameters.insert(parameters.end(), biases.begin(), biases.end());
  }
  if (sizes.back() != layout.outputs())
    throw InputError("the last layer has {} outputs; expected {}", sizes.back(), layout.outputs());
  if (!std::ranges::all_of(parameters, [](float value) { return std::isfinite(value); }))
    throw InputError("a weight or a bias is not finite");

  Mlp head(sizes);
  std::ranges::copy(parameters, head.parameters().begin());
  return {method, robot, layout, Network(std::nullopt, std::move(head))};
}

}  // namespace grouser
