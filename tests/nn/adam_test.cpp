#include "nn/adam.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace grouser {
namespace {

using testing::Each;
using testing::FloatNear;

// 37 values, so that both whole registers and a remainder are stepped.
TEST(Adam, MatchesTwoStepsWorkedByHand) {
  std::vector<float> first(37, 1);
  std::vector<float> second(3, 5);
  Adam adam(40);
  // The corrected moments are 2 and 4.
  adam.step({first, second}, std::vector<float>(40, 2), 0.1F);
  EXPECT_THAT(first, Each(FloatNear(0.9F, 1e-6F)));
  // Now they are 0.08 / 0.19 = 0.4210526 and 0.004996 / 0.001999 = 2.4992496.
  adam.step({first, second}, std::vector<float>(40, -1), 0.1F);
  EXPECT_THAT(first, Each(FloatNear(0.8733663F, 1e-6F)));
  EXPECT_THAT(second, Each(FloatNear(4.8733663F, 1e-6F)));
}

TEST(Adam, ShortensOnlyALongGradient) {
  const auto moment_after = [](float slope) {
    std::vector<float> values(100);
    Adam adam(values.size(), 5);
    adam.step({values}, std::vector<float>(values.size(), slope), 0.1F);
    return adam.state()[0];
  };
  EXPECT_NEAR(moment_after(3), 0.05F, 1e-7F);
  EXPECT_NEAR(moment_after(0.4F), 0.04F, 1e-7F);
}

TEST(Adam, IdleMomentsNeverBecomeDenormal) {
  std::vector<float> values(17);
  Adam adam(values.size());
  adam.step({values}, std::vector<float>(values.size(), 1e-14F), 0.1F);
  const std::vector<float> tiny(values.size(), 1e-20F);
  for (int step = 0; step < 30'000; ++step) {
    adam.step({values}, tiny, 0.1F);
    for (const float value : adam.state()) ASSERT_NE(std::fpclassify(value), FP_SUBNORMAL);
  }
}

TEST(Adam, CountsStepsBeyondThePrecisionOfAFloat) {
  std::vector<float> values(1);
  Adam adam(1);
  adam.state()[2] = (1 << 24) - 1;
  for (int step = 0; step < 4; ++step) adam.step({values}, std::vector{1.F}, 0.1F);
  EXPECT_EQ(adam.steps(), (1 << 24) + 3);
}

}  // namespace
}  // namespace grouser
