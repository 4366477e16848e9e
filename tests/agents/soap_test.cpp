#include "agents/soap.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>

#include "base/random.hpp"

namespace grouser {
namespace {

/// One layer that must give zero for inputs which are all nearly the same, as heights are.
struct Regression {
  static constexpr int inputs = 12;
  static constexpr int outputs = 3;

  Regression() { layer.initialize(random); }

  /// Of the squared outputs, over fresh samples.
  std::vector<float> gradient() {
    constexpr int samples = 64;
    std::vector<float> result(layer.parameters().size());
    for (int sample = 0; sample < samples; ++sample) {
      std::vector<float> input(inputs, random.normal());
      random.add_normal(input, 0.1F);
      std::array<float, outputs> output;
      layer.evaluate(input, output);
      for (int row = 0; row < outputs; ++row) {
        for (int i = 0; i < inputs; ++i)
          result[row * inputs + i] += output[row] * input[i] / samples;
        result[outputs * inputs + row] += output[row] / samples;
      }
    }
    return result;
  }

  /// From the solution, which is all zeros.
  [[nodiscard]] float distance() const {
    const std::span<const float> all = layer.parameters();
    return std::sqrt(std::inner_product(all.begin(), all.end(), all.begin(), 0.F));
  }

  Random random{1};
  Mlp layer{{inputs, outputs}};
};

TEST(Soap, LearnsWhatCorrelatedInputsHideFromAdam) {
  Regression plain;
  Regression turned;
  Adam adam(plain.layer.parameters().size(), 1, SoapSettings{}.decays);
  Soap soap(turned.layer, 0, {});
  const float at_start = plain.distance();
  constexpr int steps = 400;
  for (int step = 0; step < steps; ++step) {
    const float rate = 0.01F * (steps - step) / steps;
    adam.step({plain.layer.parameters()}, plain.gradient(), rate);
    soap.step(turned.layer.parameters(), {}, turned.gradient(), rate);
  }
  EXPECT_LT(turned.distance(), 0.15 * at_start);
  EXPECT_GT(plain.distance(), 2.5 * turned.distance());
}

TEST(Soap, FirstMovesEveryParameterByTheLearningRate) {
  Mlp network({2, 3, 2});
  std::array<float, 2> extras = {};
  Random random(1);
  std::vector<float> gradient(network.parameters().size() + extras.size());
  random.add_normal(gradient, 1);
  Soap(network, extras.size(), {}).step(network.parameters(), extras, gradient, 0.01F);
  std::vector<float> moved(network.parameters().begin(), network.parameters().end());
  moved.insert(moved.end(), extras.begin(), extras.end());
  for (std::size_t i = 0; i < moved.size(); ++i)
    EXPECT_NEAR(moved[i], std::copysign(0.01F, -gradient[i]), 1e-6) << i;
}

TEST(Soap, IsAdamWhileItsAxesStay) {
  Regression plain;
  Regression still;
  Adam adam(plain.layer.parameters().size(), 1);
  Soap soap(still.layer, 0, plain_adam);
  for (int step = 0; step < 50; ++step) {
    adam.step({plain.layer.parameters()}, plain.gradient(), 0.01F);
    soap.step(still.layer.parameters(), {}, still.gradient(), 0.01F);
  }
  for (std::size_t i = 0; i < plain.layer.parameters().size(); ++i)
    EXPECT_NEAR(still.layer.parameters()[i], plain.layer.parameters()[i], 1e-5) << i;
}

RC_GTEST_PROP(Soap, KeepsItsAxesOrthonormalWhateverTheGradients, ()) {
  const int inputs = *rc::gen::inRange(1, 20);
  const int outputs = *rc::gen::inRange(1, 20);
  const float size = *rc::gen::element(0.F, 1e-20F, 1e-6F, 1.F, 1e6F);
  const bool constant = *rc::gen::arbitrary<bool>();
  Mlp layer({inputs, outputs});
  Soap soap(layer, 0, {});
  Random random(inputs);
  for (int step = 0; step < 100; ++step) {
    std::vector<float> gradient(layer.parameters().size(), size);
    if (!constant) random.add_normal(gradient, size);
    soap.step(layer.parameters(), {}, gradient, 0.01F);
  }
  const float* axes = soap.axes().data();
  for (const int count : {outputs, inputs + 1}) {
    axes += count * count;  // Past the covariance.
    for (int i = 0; i < count; ++i) {
      for (int j = 0; j <= i; ++j) {
        const float* axis = axes + i * count;
        const float product = std::inner_product(axis, axis + count, axes + j * count, 0.F);
        RC_ASSERT(std::abs(product - (i == j ? 1 : 0)) < 1e-4F);
      }
    }
    axes += count * count;
  }
}

}  // namespace
}  // namespace grouser
