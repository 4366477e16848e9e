#include "agents/ppo.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <functional>
#include <utility>

#include "agents/snapshot.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"
#include "nn/exponential.hpp"

namespace grouser {
namespace {

/// A minibatch is cut into this many chunks whatever the number of threads, which fixes the order
/// of every sum. Actor and critic are separate jobs, so twice as many threads find work.
constexpr int most_chunks = 4;
constexpr int most_actions = 16;
constexpr float half_log_two_pi = 0.9189385332F;
/// Keeps a probability ratio finite, however far the policy has moved.
constexpr float largest_log_ratio = 20;

PpoSettings checked(PpoSettings settings) {
  if (settings.actions < 1 || settings.actions > most_actions) {
    throw InputError("there are {} actions; expected 1 to {}", settings.actions, most_actions);
  }
  if (settings.critic_observations < settings.observations) {
    throw InputError("the critic has {} observations, fewer than the actor's {}",
                     settings.critic_observations, settings.observations);
  }
  if (!(settings.clip > 0 && settings.initial_deviation > 0 &&
        settings.optimiser.max_gradient_norm > 0 && settings.epochs > 0 &&
        settings.minibatch_size > 0)) {
    throw InputError("clip, deviation, gradient norm, epochs and minibatch size must be positive");
  }
  return settings;
}

Mlp make_mlp(int inputs, std::vector<int> sizes, int outputs, float last_gain, Random random) {
  sizes.insert(sizes.begin(), inputs);
  sizes.push_back(outputs);
  Mlp mlp(std::move(sizes));
  mlp.initialize(random, last_gain);
  return mlp;
}

/// Part `index` of `blocks` cut into `count` nearly equal parts.
auto share_of(std::span<const Experience* const> blocks, int index, int count) {
  const std::size_t first = blocks.size() * index / count;
  return blocks.subspan(first, blocks.size() * (index + 1) / count - first);
}

/// The distribution of actions around their means.
struct Gaussian {
  explicit Gaussian(std::span<const float> log_deviations) {
    for (std::size_t action = 0; action < log_deviations.size(); ++action) {
      inverse_deviations[action] = std::exp(-log_deviations[action]);
      log_peak -= log_deviations[action] + half_log_two_pi;
    }
  }

  /// How many deviations an action lies from its mean.
  [[nodiscard]] Register score(const Batch& actions, const Batch& means, int action,
                               int sample) const {
    const Register offset =
        Register::load(actions.row(action) + sample) - Register::load(means.row(action) + sample);
    return offset * inverse_deviations[action];
  }

  [[nodiscard]] Register log_density(const Batch& actions, const Batch& means, int sample) const {
    Register squares = 0.F;
    for (int action = 0; action < means.features(); ++action) {
      const Register distance = score(actions, means, action, sample);
      squares += distance * distance;
    }
    return log_peak - 0.5F * squares;
  }

  std::array<float, most_actions> inverse_deviations{};
  float log_peak = 0;
};

}  // namespace

Ppo::Workspace::Workspace(const Ppo& ppo, int block_size)
    : actor_(ppo.actor_, block_size), critic_(ppo.critic_, block_size) {}

Ppo::Chunk::Chunk(const Ppo& ppo, int block_size)
    : workspace(ppo, block_size),
      mean_gradient(ppo.settings_.actions, block_size),
      value_error(1, block_size),
      policy_gradient(ppo.actor_.parameter_count() + ppo.log_deviations_.size()),
      value_gradient(ppo.critic_.parameters().size()) {}

Ppo::Ppo(const PpoSettings& settings, Random random)
    : settings_(checked(settings)),
      // The small gain starts every mean near zero, so exploration is not biased.
      actor_(std::nullopt, make_mlp(settings.observations, settings.actor_hidden, settings.actions,
                                    0.01F, random.fork(0))),
      log_deviations_(settings.actions, std::log(settings.initial_deviation)),
      critic_(make_mlp(settings.critic_observations, settings.critic_hidden, 1, 1, random.fork(1))),
      policy_optimiser_(actor_.head(), settings.actions, settings.optimiser),
      value_optimiser_(critic_, 0, settings.optimiser),
      chunks_(most_chunks, Chunk(*this, batch_multiple)) {}

Experience Ppo::make_experience(int block_size) const {
  Batch observations(settings_.critic_observations, block_size);
  const std::vector<float> zeros(block_size);
  return {std::move(observations), {settings_.actions, block_size}, zeros, zeros, zeros, zeros};
}

void Ppo::act(Experience& block, Workspace& workspace, Random& random) const {
  const int size = block.observations.size();
  assert(std::ssize(block.log_probabilities) == size);
  const Batch& means = actor_.forward(block.observations, workspace.actor_);
  copy_rows(means, 0, block.actions, 0, settings_.actions);
  for (int action = 0; action < settings_.actions; ++action) {
    random.add_normal(std::span(block.actions.row(action), size),
                      std::exp(log_deviations_[action]));
  }
  const Gaussian gaussian(log_deviations_);
  for (int sample = 0; sample < size; sample += register_width) {
    gaussian.log_density(block.actions, means, sample).store(&block.log_probabilities[sample]);
  }
  estimate(block.observations, workspace, block.values);
}

void Ppo::estimate(const Batch& observations, Workspace& workspace, std::span<float> values) const {
  assert(std::ssize(values) == observations.size());
  std::copy_n(critic_.forward(observations, workspace.critic_).row(0), values.size(),
              values.begin());
}

PpoLosses Ppo::update(Blocks rollout, float learning_rate, Random& random, int threads) {
  assert(!rollout.empty());
  const int block_size = rollout.front()->observations.size();
  if (chunks_.front().value_error.size() != block_size) {
    chunks_.assign(most_chunks, Chunk(*this, block_size));
  }
  for (Chunk& chunk : chunks_) chunk.totals = {};
  const Normalization normalization = normalization_of(rollout);
  const int blocks = static_cast<int>(rollout.size());
  const int minibatches = std::clamp(blocks * block_size / settings_.minibatch_size, 1, blocks);

  order_.assign(rollout.begin(), rollout.end());
  for (int epoch = 0; epoch < settings_.epochs; ++epoch) {
    for (int i = blocks - 1; i > 0; --i) std::swap(order_[i], order_[random.below(i + 1)]);
    for (int index = 0; index < minibatches; ++index) {
      learn(share_of(order_, index, minibatches), normalization, learning_rate, threads);
    }
  }

  const float weight = 1.F / settings_.epochs / (blocks * block_size);
  PpoLosses losses;
  for (const Chunk& chunk : chunks_) {
    losses.policy += weight * chunk.totals.policy;
    losses.value += weight * chunk.totals.value;
    losses.approximate_kl += weight * chunk.totals.approximate_kl;
    losses.clip_share += weight * chunk.totals.clip_share;
  }
  return losses;
}

Ppo::Normalization Ppo::normalization_of(Blocks rollout) {
  const auto mean_of = [rollout](auto function) {
    double total = 0;
    for (const Experience* block : rollout) {
      assert(std::ssize(block->advantages) == block->observations.size());
      Register partial = 0.F;
      for (std::size_t i = 0; i < block->advantages.size(); i += register_width) {
        partial += function(Register::load(&block->advantages[i]));
      }
      total += sum(partial) / block->advantages.size();
    }
    return static_cast<float>(total / rollout.size());
  };
  const float mean = mean_of([](const Register& value) { return value; });
  const float variance =
      mean_of([mean](const Register& value) { return (value - mean) * (value - mean); });
  return {mean, 1 / (sqrt(variance) + 1e-8F)};
}

void Ppo::learn(Blocks minibatch, Normalization normalization, float learning_rate, int threads) {
  const int chunk_count = std::min<int>(most_chunks, minibatch.size());
  const float weight = 1.F / (minibatch.size() * minibatch.front()->observations.size());
  const auto find_gradient = [&](int job) {
    const bool for_actor = job % 2 == 0;
    Chunk& chunk = chunks_[job / 2];
    std::ranges::fill(for_actor ? chunk.policy_gradient : chunk.value_gradient, 0.F);
    for (const Experience* block : share_of(minibatch, job / 2, chunk_count)) {
      if (for_actor) {
        add_policy_gradient(*block, normalization, weight, chunk);
      } else {
        add_value_gradient(*block, weight, chunk);
      }
    }
  };
  const auto step = [&](int job) {
    if (job == 0) {
      const std::span<float> gradient = gather(&Chunk::policy_gradient, chunk_count);
      // The entropy is the sum of the log deviations, plus a constant.
      for (float& slope : gradient.last(settings_.actions)) slope -= settings_.entropy_weight;
      policy_optimiser_.step(actor_.head_parameters(), log_deviations_, gradient, learning_rate);
      apply_deviation_limit();
    } else {
      value_optimiser_.step(critic_.parameters(), {}, gather(&Chunk::value_gradient, chunk_count),
                            learning_rate);
    }
  };
  // By reference, or std::function would allocate.
  parallel_for(2 * chunk_count, threads, std::cref(find_gradient));
  parallel_for(2, threads, std::cref(step));
}

void Ppo::add_policy_gradient(const Experience& block, Normalization normalization, float weight,
                              Chunk& chunk) const {
  const Batch& means = actor_.forward(block.observations, chunk.workspace.actor_);
  const Gaussian gaussian(log_deviations_);
  const std::span<float> gradient = chunk.policy_gradient;
  const std::span<float> deviation_gradient = gradient.last(settings_.actions);
  Register losses = 0.F;
  Register divergences = 0.F;
  Register clips = 0.F;
  for (int sample = 0; sample < means.size(); sample += register_width) {
    const Register log_ratio = clamp(gaussian.log_density(block.actions, means, sample) -
                                         Register::load(&block.log_probabilities[sample]),
                                     -largest_log_ratio, largest_log_ratio);
    const Register ratio = exponential(log_ratio);
    const Register advantage =
        (Register::load(&block.advantages[sample]) - normalization.mean) * normalization.scale;
    const Register gain = ratio * advantage;
    const Register clipped_gain = clamp(ratio, 1 - settings_.clip, 1 + settings_.clip) * advantage;
    losses -= min(gain, clipped_gain);
    divergences += ratio - 1.F - log_ratio;
    clips += select(abs(ratio - 1.F) > settings_.clip, Register(1), Register(0));

    // The derivative of the loss by the log density.
    const Register slope = select(gain > clipped_gain, Register(0), gain * -weight);
    for (int action = 0; action < settings_.actions; ++action) {
      const Register score = gaussian.score(block.actions, means, action, sample);
      (slope * score * gaussian.inverse_deviations[action])
          .store(chunk.mean_gradient.row(action) + sample);
      deviation_gradient[action] += sum(slope * (score * score - 1.F));
    }
  }
  chunk.totals.policy += sum(losses);
  chunk.totals.approximate_kl += sum(divergences);
  chunk.totals.clip_share += sum(clips);
  actor_.backward(block.observations, chunk.mean_gradient, chunk.workspace.actor_,
                  gradient.first(actor_.parameter_count()));
}

void Ppo::add_value_gradient(const Experience& block, float weight, Chunk& chunk) const {
  const Batch& values = critic_.forward(block.observations, chunk.workspace.critic_);
  Register squares = 0.F;
  for (int sample = 0; sample < values.size(); sample += register_width) {
    const Register error =
        Register::load(values.row(0) + sample) - Register::load(&block.returns[sample]);
    squares += error * error;
    (error * (2 * weight)).store(chunk.value_error.row(0) + sample);
  }
  chunk.totals.value += sum(squares);
  critic_.backward(block.observations, chunk.value_error, chunk.workspace.critic_,
                   chunk.value_gradient);
}

/// Sums one gradient of the first chunks into that of chunk 0.
std::span<float> Ppo::gather(std::vector<float> Chunk::* gradient, int chunk_count) {
  std::vector<float>& total = chunks_.front().*gradient;
  for (int index = 1; index < chunk_count; ++index) {
    std::ranges::transform(total, chunks_[index].*gradient, total.begin(), std::plus());
  }
  return total;
}

std::span<const float> Ppo::policy_gradient() const { return chunks_.front().policy_gradient; }

std::span<const float> Ppo::value_gradient() const { return chunks_.front().value_gradient; }

std::vector<float> Ppo::deviations() const {
  std::vector<float> result = log_deviations_;
  for (float& value : result) value = std::exp(value);
  return result;
}

void Ppo::limit_deviation(float limit) {
  assert(limit > 0);
  log_deviation_limit_ = min(std::log(limit), std::numeric_limits<float>::max());
  apply_deviation_limit();
}

void Ppo::apply_deviation_limit() {
  for (float& value : log_deviations_) value = min(value, log_deviation_limit_);
}

auto Ppo::state(this auto& self) {
  return std::vector<decltype(self.critic_.parameters())>{
      self.actor_.head_parameters(),    self.log_deviations_,
      self.critic_.parameters(),        {&self.log_deviation_limit_, 1},
      self.policy_optimiser_.moments(), self.policy_optimiser_.axes(),
      self.value_optimiser_.moments(),  self.value_optimiser_.axes()};
}

std::vector<float> Ppo::snapshot() const { return join_snapshot(state()); }

void Ppo::restore(std::span<const float> snapshot) { split_snapshot(snapshot, state()); }

}  // namespace grouser
