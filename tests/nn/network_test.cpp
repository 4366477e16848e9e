#include "nn/network.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <numeric>

#include "base/error.hpp"
#include "nn/reference.hpp"

namespace grouser {
namespace {

using namespace reference;

Mlp random_mlp(int inputs, int widest, Random& random) {
  std::vector<int> sizes{inputs};
  for (int layers = random.between(1, 3); layers > 0; --layers) {
    sizes.push_back(random.between(1, widest));
  }
  Mlp mlp(sizes, random.chance(0.5F));
  mlp.initialize(random);
  random.add_normal(mlp.parameters(), 0.05F);
  return mlp;
}

Network random_network(int widest, Random& random) {
  Mlp first = random_mlp(random.between(1, widest), widest, random);
  if (random.chance(0.3F)) return {std::nullopt, first};
  return {first, random_mlp(first.outputs() + random.between(0, 4), widest, random)};
}

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

RC_GTEST_PROP(Network, BatchesAndSingleSamplesMatchTheReference, (std::uint64_t seed)) {
  Random random(seed);
  const Network network = random_network(70, random);
  const int size = 32 * random.between(1, 3);
  const Batch input = random_batch(network.inputs() + random.between(0, 2), size, random);
  Network::Workspace workspace(network, size);
  const Batch& output = network.forward(input, workspace);
  RC_ASSERT(output.features() == network.outputs());

  const Vector parameters = parameters_of(network);
  std::vector<float> single(network.outputs());
  for (int sample = 0; sample < size; sample += 3) {
    const Vector values = column(input, sample);
    const Vector expected = evaluate(network, parameters, values);
    network.evaluate(std::vector<float>(values.begin(), values.end()), single);
    for (int row = 0; row < network.outputs(); ++row) {
      RC_ASSERT(std::abs(output.at(row, sample) - expected[row]) < 5e-5);
      RC_ASSERT(std::abs(single[row] - expected[row]) < 5e-5);
    }
  }
}

// Fixed seeds, because a rare draw puts a unit so near its kink that no difference is valid.
TEST(Network, ParameterGradientsMatchFiniteDifferences) {
  for (int seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const Network network = random_network(18, random);
    const int size = seed % 4 == 0 ? 64 : 32;
    const Batch input = random_batch(network.inputs(), size, random);
    const Batch weights = random_batch(network.outputs(), size, random);
    Network::Workspace workspace(network, size);
    std::vector<float> gradient(network.parameter_count());
    network.forward(input, workspace);
    network.backward(input, weights, workspace, gradient);

    const auto loss = [&](const Vector& parameters) {
      double total = 0;
      for (int i = 0; i < size; ++i) {
        total += dot(evaluate(network, parameters, column(input, i)), column(weights, i));
      }
      return total;
    };
    EXPECT_TRUE(is_gradient(gradient, parameters_of(network), loss, seed < 6 ? 1 : 7)) << seed;
  }
}

TEST(Mlp, InputGradientsMatchFiniteDifferences) {
  for (int inputs = 1; inputs <= 26; ++inputs) {
    Random random(inputs);
    const Mlp mlp = random_mlp(inputs, 30, random);
    const Batch input = random_batch(inputs, 32, random);
    const Batch weights = random_batch(mlp.outputs(), 32, random);
    Mlp::Workspace workspace(mlp, 32);
    std::vector<float> gradient(mlp.parameters().size());
    Batch input_gradient = random_batch(inputs, 32, random);
    mlp.forward(input, workspace);
    mlp.backward(input, weights, workspace, gradient, &input_gradient);

    const int sample = inputs;
    const Vector found = column(input_gradient, sample);
    const auto loss = [&](const Vector& values) {
      return dot(evaluate(mlp, widened(mlp.parameters()), values), column(weights, sample));
    };
    EXPECT_TRUE(
        is_gradient(std::vector<float>(found.begin(), found.end()), column(input, sample), loss));
  }
}

TEST(Mlp, InitializationIsSeededAndScalesTheLastLayer) {
  const auto drawn = [](std::uint64_t seed, float gain) {
    Mlp mlp({1, 1, 1});
    Random random(seed);
    mlp.initialize(random, gain);
    return widened(mlp.parameters());
  };
  const Vector plain = drawn(1, 1);
  EXPECT_THAT(drawn(1, 0.5F), testing::ElementsAre(plain[0], 0, plain[2] / 2, 0));
  EXPECT_NE(drawn(2, 1), plain);
}

TEST(Mlp, EvaluatesTheWidestLayer) {
  Mlp mlp({1, max_layer_width, 1});
  std::ranges::fill(mlp.parameters(), 1.F);
  std::array output{0.F};
  mlp.evaluate(std::array{2.F}, output);
  EXPECT_EQ(output[0], 3 * max_layer_width + 1);
}

TEST(Network, RejectsImpossibleShapes) {
  using testing::StrEq;
  using testing::ThrowsMessage;
  const auto shaped = [](const std::vector<int>& sizes) { return Mlp(sizes); };
  EXPECT_THAT([&] { return shaped({4}); },
              ThrowsMessage<InputError>(StrEq("a network needs at least one layer")));
  EXPECT_THROW(shaped({4, 513}), InputError);
  EXPECT_THROW(shaped({0, 2}), InputError);
  EXPECT_THROW(Network(shaped({4, 3}), shaped({2, 1})), InputError);
}

}  // namespace
}  // namespace grouser
