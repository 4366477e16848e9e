#include "learn/paper_reward.hpp"

#include <gtest/gtest.h>

namespace grouser {
namespace {

const Robot robot = load_robot("nubot");
constexpr Grid grid = {15, 0.15};

/// Level ground under the tracks, and `step` higher from the bin at x = 0.6 on.
std::array<float, 15> ground(float step) {
  std::array<float, 15> heights;
  for (int cell = 0; cell < 15; ++cell) heights[cell] = -0.091F + (cell >= 11 ? step : 0);
  return heights;
}

PitchHistory in_degrees(PitchHistory pitches) {
  for (float& pitch : pitches) pitch *= degree;
  return pitches;
}

TEST(CandidateAngle, PointsAtTheHighestGroundAheadOfTheHinge) {
  EXPECT_NEAR(candidate_angle(robot, 0, grid, ground(0)), 0, 1e-6);
  EXPECT_NEAR(candidate_angle(robot, 0, grid, ground(0.2)), std::atan2(0.2, 0.6 - 0.276), 1e-5);
  EXPECT_NEAR(candidate_angle(robot, 0, grid, ground(2)), 60 * degree, 1e-6);
}

TEST(CandidateAngle, IsMeasuredFromTheChassisAndIgnoresGroundAtTheHinge) {
  // Nose-up by 30 degrees the hinge is at (0.239, 0.138), and the farthest bin is the least far
  // down.
  EXPECT_NEAR(candidate_angle(robot, pi / 6, grid, ground(0)),
              std::atan2(-0.138, 1.05 - 0.239) - pi / 6, 1e-3);
  std::array<float, 15> spike = ground(0);
  spike[9] = 1;  // At x = 0.3, 24 mm from the hinge.
  EXPECT_NEAR(candidate_angle(robot, 0, grid, spike), 0, 1e-6);
}

TEST(FlipperReward, IsFreeWithinFiveDegreesAndSaturatesTenDegreesLater) {
  EXPECT_EQ(flipper_reward(34 * degree, 30 * degree, 0.1), 0);
  EXPECT_NEAR(flipper_reward(38 * degree, 30 * degree, 0.1), -0.3, 1e-5);
  EXPECT_NEAR(flipper_reward(22 * degree, 30 * degree, 0.1), -0.3, 1e-5);
  EXPECT_EQ(flipper_reward(46 * degree, 30 * degree, 0.1), -1);
}

TEST(PitchReward, FollowsTheMeanOfTheLastFourChanges) {
  EXPECT_EQ(pitch_reward(in_degrees({10, 10, 10, 10, 10}), 0.33), 0);
  EXPECT_NEAR(pitch_reward(in_degrees({3, 1, 2, 0, 1}), 0.33), -0.33 * 1.5, 1e-5);
  EXPECT_EQ(pitch_reward(in_degrees({13, 0, 0, 0, 0}), 0.33), -1);
}

TEST(PitchReward, PastFortyFiveDegreesOnlyGettingSteeperIsPunishedInFull) {
  EXPECT_EQ(pitch_reward(in_degrees({-47, -46, -46, -46, -46}), 0.33), -1);
  EXPECT_NEAR(pitch_reward(in_degrees({-46, -47, -47, -47, -47}), 0.33), -0.33 / 4, 1e-5);
  EXPECT_NEAR(pitch_reward(in_degrees({44, 43, 43, 43, 43}), 0.33), -0.33 / 4, 1e-5);
}

TEST(ContactReward, IsZeroInTheThreeCasesOfEquation7Alone) {
  const std::array<float, 4> places = {-0.5, -0.276, 0.276, 0.5};
  for (int rearmost = 0; rearmost < 4; ++rearmost) {
    for (int foremost = rearmost; foremost < 4; ++foremost) {
      const bool listed = (rearmost == 1 && foremost == 2) || (rearmost == 1 && foremost == 3) ||
                          (rearmost == 0 && foremost == 2);
      EXPECT_EQ(
          contact_reward(region_of(robot, places[rearmost]), region_of(robot, places[foremost])),
          listed ? 0 : -1);
    }
  }
  EXPECT_EQ(contact_reward(region_of(robot, INFINITY), region_of(robot, -INFINITY)), -1)
      << "in the air";
}

TEST(EndReward, OnlyReachingPays) {
  EXPECT_EQ(end_reward(Outcome::running), 0);
  EXPECT_EQ(end_reward(Outcome::reached), 1);
  for (const Outcome outcome :
       {Outcome::tipped, Outcome::stuck, Outcome::timed_out, Outcome::diverged}) {
    EXPECT_EQ(end_reward(outcome), -1);
  }
}

}  // namespace
}  // namespace grouser
