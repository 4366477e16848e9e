#include "nn/losses.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace grouser {
namespace {

TEST(SquaredError, AveragesOverFeaturesAndSamples) {
  Batch prediction(2, 32);
  prediction.at(0, 5) = 3;
  prediction.at(1, 5) = -1;
  Batch gradient(2, 32);
  std::vector<float> losses(32);
  EXPECT_FLOAT_EQ(squared_error(prediction, Batch(2, 32), 0.5F, gradient, losses), 5.F / 32);
  EXPECT_FLOAT_EQ(losses[5], 5);
  EXPECT_FLOAT_EQ(gradient.at(0, 5), 3.F / 64);
}

TEST(CrossEntropy, StaysFiniteForExtremeLogits) {
  Batch logits(2, 32);
  Batch labels(2, 32);
  for (int sample = 0; sample < 32; ++sample) labels.at(0, sample) = 1;
  logits.at(1, 0) = 1000;
  Batch gradient(2, 32);
  EXPECT_NEAR(cross_entropy(logits, labels, 1, gradient), (1000 + 31 * std::log(2)) / 32, 1e-4);
  EXPECT_FLOAT_EQ(gradient.at(0, 0), -1.F / 32);
  EXPECT_FLOAT_EQ(gradient.at(1, 0), 1.F / 32);
  EXPECT_FLOAT_EQ(gradient.at(1, 1), 0.5F / 32);
}

}  // namespace
}  // namespace grouser
