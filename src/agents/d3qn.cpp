#include "agents/d3qn.hpp"

#include <algorithm>
#include <utility>

#include "agents/snapshot.hpp"
#include "base/error.hpp"

namespace grouser {
namespace {

constexpr int action_count = Transition::action_count;
constexpr int terrain_bins = 15;
constexpr int terrain_features = 4;
constexpr int value_row = 0;
constexpr int first_advantage_row = 1;

/// Fig. 7.
Network make_network(Random random) {
  Mlp terrain({terrain_bins, 32, terrain_features}, true);
  Mlp head({terrain_features + Transition::state_size - terrain_bins, 16, 1 + action_count});
  terrain.initialize(random);
  // First estimates near zero, so that they do not drown the paper's small rewards.
  head.initialize(random, 0.1F);
  return {std::move(terrain), std::move(head)};
}

GROUSER_INLINE Register advantage(const Batch& outputs, int action, int sample) {
  return Register::load(outputs.row(first_advantage_row + action) + sample);
}

/// The dueling head: Q = V + A - mean A. This is the part that all actions share.
GROUSER_INLINE Register baseline(const Batch& outputs, int sample) {
  Register total = 0.F;
  for (int action = 0; action < action_count; ++action) total += advantage(outputs, action, sample);
  return Register::load(outputs.row(value_row) + sample) - total * (1.F / action_count);
}

float mean_of(std::span<const float> values) {
  Register total = 0.F;
  for (std::size_t i = 0; i < values.size(); i += register_width) {
    total += Register::load(&values[i]);
  }
  return sum(total) / values.size();
}

}  // namespace

D3qn::D3qn(const D3qnSettings& settings, Random random)
    : settings_(settings),
      online_(make_network(random.fork(0))),
      target_(online_),
      online_workspace_(online_, settings.batch_size),
      target_workspace_(target_, settings.batch_size),
      batch_(settings.batch_size),
      targets_(settings.batch_size),
      output_gradient_(online_.outputs(), settings.batch_size),
      gradient_(online_.parameter_count()),
      adam_(gradient_.size()) {
  if (settings.target_period < 1) {
    throw InputError("target period is {}; expected at least 1", settings.target_period);
  }
  if (settings.curiosity) {
    curiosity_.emplace(settings.batch_size, settings.forward_weight, settings.inverse_weight,
                       random.fork(1));
  }
}

D3qnLosses D3qn::update(const Replay& replay, Random& random) {
  D3qnLosses losses;
  replay.sample(random, batch_);
  losses.extrinsic_reward = mean_of(batch_.rewards);
  add_curiosity(losses);
  find_targets();
  losses.temporal_difference = learn_targets();
  if (adam_.steps() % settings_.target_period == 0) target_ = online_;
  return losses;
}

/// Eq. 12 and 13. The reward is found when a transition is replayed, so it never goes stale.
void D3qn::add_curiosity(D3qnLosses& losses) {
  if (!curiosity_) return;
  const CuriosityLosses learned = curiosity_->update(batch_, settings_.learning_rate);
  const std::span<const float> surprises = curiosity_->surprises();
  const float scale = settings_.curiosity_scale;
  for (std::size_t i = 0; i < surprises.size(); ++i) batch_.rewards[i] += scale * surprises[i];
  losses.forward = learned.forward;
  losses.inverse = learned.inverse;
  losses.intrinsic_reward = scale * learned.forward;
  losses.feature_variance = learned.feature_variance;
}

/// Double Q-learning: the online network picks the next action and the target network values it.
void D3qn::find_targets() {
  const Batch& picking = online_.forward(batch_.next_states, online_workspace_);
  const Batch& valuing = target_.forward(batch_.next_states, target_workspace_);
  for (int sample = 0; sample < settings_.batch_size; sample += register_width) {
    Register best = advantage(picking, 0, sample);
    Register picked = advantage(valuing, 0, sample);
    for (int action = 1; action < action_count; ++action) {
      const Register candidate = advantage(picking, action, sample);
      picked = select(candidate > best, advantage(valuing, action, sample), picked);
      best = max(best, candidate);
    }
    const Register future =
        Register::load(&batch_.continues[sample]) * (baseline(valuing, sample) + picked);
    (Register::load(&batch_.rewards[sample]) + settings_.discount * future)
        .store(&targets_[sample]);
  }
}

/// One step of Adam on the squared error of the actions taken. Returns that error.
float D3qn::learn_targets() {
  const Batch& outputs = online_.forward(batch_.states, online_workspace_);
  const int size = settings_.batch_size;
  Register squares = 0.F;
  for (int sample = 0; sample < size; sample += register_width) {
    const auto taken = [&](int action) {
      return Register::load(batch_.actions.row(action) + sample);
    };
    Register error = baseline(outputs, sample) - Register::load(&targets_[sample]);
    for (int action = 0; action < action_count; ++action) {
      error += taken(action) * advantage(outputs, action, sample);
    }
    squares += error * error;

    const Register slope = error * (2.F / size);
    slope.store(output_gradient_.row(value_row) + sample);
    for (int action = 0; action < action_count; ++action) {
      (slope * (taken(action) - 1.F / action_count))
          .store(output_gradient_.row(first_advantage_row + action) + sample);
    }
  }
  std::ranges::fill(gradient_, 0.F);
  online_.backward(batch_.states, output_gradient_, online_workspace_, gradient_);
  adam_.step({online_.branch_parameters(), online_.head_parameters()}, gradient_,
             settings_.learning_rate);
  return sum(squares) / size;
}

auto D3qn::state(this auto& self) {
  std::vector parts{self.online_.branch_parameters(), self.online_.head_parameters(),
                    self.target_.branch_parameters(), self.target_.head_parameters(),
                    self.adam_.state()};
  if (self.curiosity_) parts.append_range(self.curiosity_->state());
  return parts;
}

std::vector<float> D3qn::snapshot() const { return join_snapshot(state()); }

void D3qn::restore(std::span<const float> snapshot) { split_snapshot(snapshot, state()); }

}  // namespace grouser
