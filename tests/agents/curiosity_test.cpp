#include "agents/curiosity.hpp"

#include <gtest/gtest.h>

#include "agents/transitions.hpp"
#include "nn/reference.hpp"

namespace grouser {
namespace {

using namespace reference;

constexpr int batch_samples = 32;

/// Eq. 11 and 14 in double precision, with the forward loss's target held at its first value.
struct ReferenceModule {
  Vector parameters() const {
    return joined(
        joined(widened(model.encoder().parameters()), widened(model.forward_model().parameters())),
        widened(model.inverse_model().parameters()));
  }

  Vector encode(const Vector& point, const Batch& states, int sample) const {
    return evaluate(model.encoder(), point, column(states, sample));
  }

  double forward_loss(const Vector& point, int sample) const {
    const Vector predicted = evaluate(
        model.forward_model(), std::span(point).subspan(model.encoder().parameters().size()),
        joined(encode(point, batch.states, sample), column(batch.actions, sample)));
    const Vector target = encode(start, batch.next_states, sample);
    double total = 0;
    for (int i = 0; i < 10; ++i) total += std::pow(predicted[i] - target[i], 2) / 10;
    return total;
  }

  double inverse_loss(const Vector& point, int sample) const {
    const Vector logits = evaluate(
        model.inverse_model(), std::span(point).last(model.inverse_model().parameters().size()),
        joined(encode(point, batch.states, sample), encode(point, batch.next_states, sample)));
    double partition = 0;
    double taken = 0;
    for (int action = 0; action < 9; ++action) {
      partition += std::exp(logits[action]);
      taken += batch.actions.at(action, sample) * logits[action];
    }
    return std::log(partition) - taken;
  }

  double loss(const Vector& point, double forward_weight, double inverse_weight) const {
    double total = 0;
    for (int sample = 0; sample < batch_samples; ++sample) {
      total += forward_weight * forward_loss(point, sample);
      total += inverse_weight * inverse_loss(point, sample);
    }
    return total / batch_samples;
  }

  Curiosity model;
  TransitionBatch batch = drawn_batch(toy_replay(100, Random(1)), batch_samples, Random(2));
  Vector start = parameters();
};

TEST(Curiosity, LossesAndGradientMatchTheReference) {
  Curiosity curiosity(batch_samples, 0.8F, 0.2F, Random(3));
  const ReferenceModule reference{curiosity};
  const CuriosityLosses losses = curiosity.update(reference.batch, 1e-3F);

  EXPECT_NEAR(losses.forward, reference.loss(reference.start, 1, 0), 1e-5);
  EXPECT_NEAR(losses.inverse, reference.loss(reference.start, 0, 1), 1e-5);
  for (int sample = 0; sample < batch_samples; ++sample) {
    EXPECT_NEAR(curiosity.surprises()[sample], reference.forward_loss(reference.start, sample),
                1e-5);
  }
  const auto loss = [&](const Vector& point) { return reference.loss(point, 0.8, 0.2); };
  EXPECT_TRUE(is_gradient(curiosity.gradient(), reference.start, loss, 23));
}

TEST(Curiosity, ReportsTheVarianceOfItsFeatures) {
  Curiosity curiosity(batch_samples, 0.8F, 0.2F, Random(3));
  const ReferenceModule reference{curiosity};
  double variance = 0;
  for (int row = 0; row < 10; ++row) {
    double mean = 0;
    for (int sample = 0; sample < batch_samples; ++sample) {
      const double feature = reference.encode(reference.start, reference.batch.states, sample)[row];
      mean += feature / batch_samples;
      variance += feature * feature / batch_samples;
    }
    variance -= mean * mean;
  }
  EXPECT_NEAR(curiosity.update(reference.batch, 0).feature_variance, variance / 10, 1e-5);
}

TEST(Curiosity, InverseLossAloneReachesTheEncodersFirstLayer) {
  Curiosity curiosity(batch_samples, 0, 1, Random(3));
  curiosity.update(drawn_batch(toy_replay(100, Random(1)), batch_samples, Random(2)), 1e-3F);
  for (const float slope : curiosity.gradient().first(18 * 32)) EXPECT_NE(slope, 0);
}

TEST(Curiosity, LearnsTheActionsWhileTheFeaturesKeepTheirVariance) {
  const Replay replay = toy_replay(5000, Random(1));
  Curiosity curiosity(batch_samples, 0.8F, 0.2F, Random(3));
  const auto update = [&](int step) {
    return curiosity.update(drawn_batch(replay, batch_samples, Random(step)), 2e-3F);
  };
  const CuriosityLosses first = update(0);
  for (int step = 1; step < 2500; ++step) update(step);
  const CuriosityLosses last = update(0);
  EXPECT_LT(last.inverse, 0.2 * std::log(9));
  EXPECT_GT(last.feature_variance, 0.5 * first.feature_variance);
  EXPECT_LT(last.forward, 0.1 * last.feature_variance);
}

}  // namespace
}  // namespace grouser
