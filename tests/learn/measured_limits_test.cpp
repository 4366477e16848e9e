#include "learn/measured_limits.hpp"

#include "control/controllers.hpp"
#include "learn/training.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

Json measure_as_json(const Robot& robot, const std::string& controller, int threads = 0) {
  return convert_limits_to_json(
      measure_limits(robot, *make_controller(controller, robot), threads));
}

TEST(MeasureLimits, DefaultPolicyCrossesWhatThePassableRuleAllows) {
  const Robot robot = load_robot("nubot");
  const Abilities rule = abilities_of(robot, {});
  const Json limits = measure_as_json(robot, "default", 1);
  for (const char* key : {"step_up_m", "step_down_m"}) {
    EXPECT_GE(limits[key], rule.step - 0.01F) << key;
    EXPECT_LT(limits[key], rule.length) << key;
  }
  EXPECT_GE(limits["gap_m"], rule.gap);
  EXPECT_LT(limits["gap_m"], rule.length / 2 + robot.chassis.radius);
  for (const char* key : {"stairs_up_deg", "stairs_down_deg", "slope_up_deg", "slope_down_deg"}) {
    EXPECT_GE(limits[key], 45) << key;
    EXPECT_LE(limits[key], std::atan(Friction{}.face) / degree) << key;
  }
  EXPECT_EQ(measure_as_json(robot, "default", 3), limits);
}

TEST(MeasureLimits, SteepestSlopesFollowFromTheTrackForce) {
  Robot robot = load_robot("nubot");
  robot.tracks.max_force = robot.mass() * gravity * std::sin(17.5F * degree);
  const Json limits = measure_as_json(robot, "fixed:10,10");
  EXPECT_NEAR(limits["slope_up_deg"], 17, 1);
  EXPECT_EQ(limits["slope_down_deg"], 17);  // It would roll down a steeper one.
  EXPECT_EQ(limits["stairs_down_deg"], nullptr);
}

TEST(MeasureLimits, TopHeavyRobotHasNoStairLimit) {
  Robot robot = load_robot("nubot");
  robot.chassis.centre_of_mass.z = 1.5;
  const auto limits = measure_limits(robot, *make_controller("fixed:45,45", robot), 0);
  EXPECT_EQ(convert_limits_to_json(limits)["stairs_up_deg"], nullptr);
  EXPECT_THAT(format_limits(limits, robot),
              HasSubstr("steepest stairs up    none: fails at 20 degrees\n"));
}

TEST(IsTooShort, DependsOnTheDefaultStepsAndTheValidation) {
  const auto check = [](std::int64_t decisions, float reached_fraction) {
    return is_too_short(
        {.decisions = decisions, .best = Standing{.reached_share = reached_fraction}}, {});
  };
  EXPECT_TRUE(check(1'000'000, 1));
  EXPECT_TRUE(check(20'000'000, 0.92));
  EXPECT_FALSE(check(20'000'000, 0.99));
  EXPECT_FALSE(check(45'000'000, 0.92));
}

}  // namespace
}  // namespace grouser
