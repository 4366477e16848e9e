#include "reflex/attitude.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "base/vec2.hpp"

namespace grouser {
namespace {

TEST(Attitude, GravityAloneGivesNoseUpAndLeftSideUpAsPositive) {
  AttitudeFilter nose_up;
  nose_up.update({{}, {}, Vector3{gravity * std::sin(2.F), 0, gravity * std::cos(2.F)}, {}}, 0.02);
  EXPECT_NEAR(nose_up.attitude().pitch, 2, 1e-5);
  AttitudeFilter left_up;
  left_up.update({{}, {}, Vector3{0, gravity * std::sin(0.4F), gravity * std::cos(0.4F)}, {}},
                 0.02);
  EXPECT_NEAR(left_up.attitude().roll, 0.4, 1e-5);
  EXPECT_NEAR(left_up.attitude().pitch, 0, 1e-5);
}

TEST(Attitude, AGyroFollowsAQuickPitchThroughVibrationWithoutLag) {
  AttitudeFilter filter;
  Random random(1);
  filter.update({{}, {}, Vector3{0, 0, gravity}, Vector3{}}, 0.01);
  for (int i = 1; i <= 80; ++i) {
    const float pitch = i * 0.01F;
    const Vector3 accel = {gravity * std::sin(pitch) + 2 * random.normal(), 0,
                           gravity * std::cos(pitch) + 2 * random.normal()};
    filter.update({{}, {}, accel, Vector3{0, -1, 0}}, 0.01);
  }
  EXPECT_NEAR(filter.attitude().pitch, 0.8, 0.03);
  EXPECT_EQ(filter.attitude().pitch_rate, 1);
}

TEST(Attitude, AGivenPitchWinsAndItsRateIsRightAtAnySampleRate) {
  for (const int ticks_per_sample : {1, 5}) {
    AttitudeFilter filter;
    for (int i = 0; i <= 100; ++i) {
      const auto pitch = i % ticks_per_sample == 0 ? std::optional(0.005F * i) : std::nullopt;
      filter.update({pitch, {}, Vector3{0, 0, gravity}, {}}, 0.02);
      ASSERT_NEAR(filter.attitude().pitch, 0.005 * i, 0.021);
    }
    EXPECT_NEAR(filter.attitude().pitch_rate, 0.25, 1e-3);
  }
}

}  // namespace
}  // namespace grouser
