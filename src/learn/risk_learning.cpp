#include "learn/risk_learning.hpp"

#include "base/parallel.hpp"
#include "learn/fall_sampler.hpp"
#include "nn/adam.hpp"

namespace grouser {
namespace {

constexpr int rounds = 5;    // The first drives with no reflex, and each later one with the last's.
constexpr int samplers = 4;  // Fixed, so that the result does not depend on the threads.
constexpr int batch_size = 256;
constexpr float learning_rate = 4e-3;
constexpr float weight_decay = 0.03;  // Times the learning rate, at each step.
constexpr float epochs = 3;           // After each round, and three times as many after the last.

/// Flippers cross ground that is risky by nature, and the look-ahead guards them as well.
constexpr Caution caution = {
    .bold_risk = 0.8, .wary_risk = 0.3, .wary_time = 2, .price = 0.3, .recovery = 2};

RiskModel untrained_model(const Robot& robot, Random& random) {
  RiskModel model = {Mlp({RiskObserver::input_count, 48, 32, 1}), robot.tracks.max_speed, caution};
  model.network.initialize(random, 0);
  model.network.parameters().back() = -3;  // It begins by fearing nothing.
  return model;
}

/// Logistic regression by Adam, at a rate that falls to zero.
void fit(Mlp& network, std::span<const FallSample> samples, float passes, Random& random) {
  Adam adam(network.parameters().size(), 1);
  Mlp::Workspace workspace(network, batch_size);
  Batch inputs(network.inputs(), batch_size);
  Batch errors(1, batch_size);
  std::vector<float> gradient(network.parameters().size());
  std::array<const FallSample*, batch_size> drawn;
  std::array<const float*, batch_size> rows;
  const int steps = static_cast<int>(passes * samples.size() / batch_size);
  for (int step = 0; step < steps; ++step) {
    for (int i = 0; i < batch_size; ++i) {
      drawn[i] = &samples[random.below(samples.size())];
      rows[i] = drawn[i]->inputs.data();
    }
    load_samples(rows, inputs);
    const Batch& log_odds = network.forward(inputs, workspace);
    for (int i = 0; i < batch_size; ++i) {
      const float risk = chance_of(log_odds.at(0, i));
      errors.at(0, i) = (risk - (drawn[i]->fell ? 1 : 0)) / batch_size;
    }
    std::ranges::fill(gradient, 0);
    network.backward(inputs, errors, workspace, gradient);
    const float rate = learning_rate * (steps - step) / steps;
    adam.step({network.parameters()}, gradient, rate);
    for (float& parameter : network.parameters()) parameter *= 1 - weight_decay * rate;
  }
}

}  // namespace

RiskModel learn_risk(const Robot& robot, const ReflexSettings& settings) {
  Random random = stream_of(Split::training, settings.seed).fork(samplers);
  const auto model = std::make_shared<RiskModel>(untrained_model(robot, random));
  std::array<std::unique_ptr<FallSampler>, samplers> workers;
  for (int i = 0; i < samplers; ++i)
    workers[i] = std::make_unique<FallSampler>(robot, model, random.fork(i));

  std::vector<FallSample> samples;
  for (int round = 1; round <= rounds; ++round) {
    std::array<std::vector<FallSample>, samplers> found;
    parallel_for(samplers, settings.threads, [&](int i) {
      found[i] = workers[i]->sample(std::max(settings.samples / (rounds * samplers), 1));
    });
    for (const auto& part : found) samples.insert(samples.end(), part.begin(), part.end());
    fit(model->network, samples, epochs * (round == rounds ? 3 : 1), random);
  }
  return *model;
}

}  // namespace grouser
