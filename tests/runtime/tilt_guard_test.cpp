// The tilt limit, with no terrain and a reflex that passes everything.
#include <rapidcheck/gtest.h>

#include "base/random.hpp"
#include "rig.hpp"

namespace grouser {
namespace {

/// A robot whose attitude is a function of the distance and the rotation commanded.
struct TiltedRobot {
  using AttitudeFunction = std::function<std::pair<float, float>(float distance, float yaw)>;

  explicit TiltedRobot(AttitudeFunction function) : compute_attitude(std::move(function)) {}

  Decision drive(double seconds, float speed, float turn = 0, bool overrides = false) {
    return rig.run(seconds, [&](Inputs& inputs) {
      distance += rig.last.command.speed * Rig::step;
      yaw += rig.last.command.turn * Rig::step;
      std::tie(pitch, roll) = compute_attitude(distance, yaw);
      inputs.imu = {pitch, roll, {}, {}};
      inputs.terrain.reset();
      inputs.automatic = false;
      inputs.speed = speed;
      inputs.turn = turn;
      inputs.override_reflex = overrides;
    });
  }

  AttitudeFunction compute_attitude;
  Rig rig{load_robot("nubot"), std::make_unique<PlainReflex>(false)};
  float distance = 0;
  float yaw = 0;
  float pitch = 0;
  float roll = 0;
};

/// On a plane, facing uphill at a yaw of zero.
TiltedRobot make_robot_on_slope(float slope, float start_yaw = 0) {
  return TiltedRobot([=](float /*distance*/, float yaw) {
    const float pitch = std::asin(std::sin(slope) * std::cos(start_yaw + yaw));
    return std::pair{pitch,
                     std::atan2(-std::sin(slope) * std::sin(start_yaw + yaw), std::cos(slope))};
  });
}

RC_GTEST_PROP(TiltGuard, StopsBeforeSixtyDegreesOnAnyAxisAndAllowsReturn, (std::uint64_t seed)) {
  Random random(seed);
  const Point gradient = heading(random.uniform(-pi, pi)) * random.uniform(0.5, 3);  // rad/m
  const float speed = random.uniform(0.1, 0.3) * (random.chance(0.5) ? 1 : -1);
  TiltedRobot robot([&](float distance, float /*yaw*/) {
    const float climbed = max(std::copysign(1.F, speed) * distance - 0.1F, 0.F);
    return std::pair{gradient.x * climbed, gradient.z * climbed};
  });
  const auto compute_tilt = [&] { return std::acos(std::cos(robot.pitch) * std::cos(robot.roll)); };
  RC_ASSERT(robot.drive(50, speed).reason == Reason::tilt_limit);
  for (int tap = 0; tap < 10; ++tap) {
    RC_ASSERT(robot.drive(Rig::step, -speed).command.speed * speed < 0);
    robot.drive(0.5, speed);
  }
  const float peak = compute_tilt();
  RC_ASSERT(peak > 45 * degree && peak < 59 * degree);
  robot.drive(8, -speed);
  RC_ASSERT(compute_tilt() < peak - 7 * degree);
}

TEST(TiltGuard, SteadyTiltPastLimitBlocksForwardAndPassesReverseAndOverride) {
  for (const auto& [pitch, roll] :
       {std::pair{62, 0}, {70, 0}, {-62, 0}, {0, 58}, {0, -58}, {45, 45}}) {
    SCOPED_TRACE(testing::Message() << pitch << " " << roll);
    TiltedRobot robot([&](float, float) { return std::pair{pitch * degree, roll * degree}; });
    EXPECT_EQ(robot.drive(Rig::step, 0.3).command.speed, 0);
    EXPECT_EQ(robot.drive(2, 0.3).reason, Reason::tilt_limit);
    EXPECT_LT(robot.drive(2, -0.3).command.speed, 0);
    EXPECT_EQ(robot.drive(1, 0.3, 0, true).command.speed, 0.3F);
  }
}

TEST(TiltGuard, ReverseThatRaisesTiltIsBlockedInPlaceOfForward) {
  TiltedRobot robot(
      [](float distance, float) { return std::pair{-56.5F * degree + distance, 0.F}; });
  EXPECT_EQ(robot.drive(2, -0.3).reason, Reason::tilt_limit);
  EXPECT_GT(robot.pitch, -60 * degree);
  robot.drive(2, 0.3);
  EXPECT_GT(robot.pitch, -53 * degree);
}

TEST(TiltGuard, WayBackStaysOpenOnRoughSlopeWithNoisyImu) {
  Random random(1);
  TiltedRobot robot([&](float distance, float) {
    const float ripple = std::sin(30 * distance) + random.normal();
    return std::pair{0.F, (min(100 * distance, 52.F) + ripple) * degree};
  });
  robot.drive(5, 0.3, 0, true);
  ASSERT_EQ(robot.drive(1, 0.3).reason, Reason::tilt_limit);
  robot.drive(30, -0.3);
  EXPECT_LT(robot.distance, 0.4);
}

TEST(TiltGuard, SpinOnSteepStairsStopsAndTurnBackPasses) {
  for (const float start_yaw : {0.F, pi}) {
    for (const float turn : {1.F, -1.F}) {
      TiltedRobot robot = make_robot_on_slope(42 * degree, start_yaw);
      EXPECT_LT(abs(robot.drive(Rig::step, 0, turn).command.turn), 0.4);
      EXPECT_EQ(robot.drive(20, 0, turn).reason, Reason::roll);
      EXPECT_NEAR(abs(robot.roll), 20 * degree, 2 * degree);
      robot.drive(1.2, 0, -turn);
      EXPECT_LT(abs(robot.roll), 8 * degree);
    }
  }
}

TEST(TiltGuard, SpinOnGentleSlopePasses) {
  TiltedRobot robot = make_robot_on_slope(29 * degree);
  for (int tick = 0; tick < 400; ++tick) ASSERT_EQ(robot.drive(Rig::step, 0, 1).command.turn, 1);
}

TEST(TiltGuard, RobotAcrossSteepSlopeTurnsEitherWay) {
  for (const float turn : {1.F, -1.F}) {
    TiltedRobot robot = make_robot_on_slope(45 * degree, pi / 2);
    robot.drive(8, 0, turn);
    EXPECT_LT(abs(robot.roll), 20 * degree);
  }
}

TEST(TiltGuard, TurnThatClimbsObstacleIsBlocked) {
  TiltedRobot robot([](float, float yaw) { return std::pair{0.F, max(yaw, 0.F)}; });
  EXPECT_EQ(robot.drive(10, 0, 1).reason, Reason::tilt_limit);
  EXPECT_LT(robot.roll, 52 * degree);
  EXPECT_LT(robot.drive(1, 0, -1).command.turn, 0);
}

TEST(TiltGuard, DownhillFlipperTargetIsRaisedUntilRobotCannotTipOverIt) {
  const Robot robot = load_robot("nubot");
  const Pair<float> targets = {-80 * degree, -80 * degree};
  TiltGuard guard;
  guard.update(robot, {.pitch = -10 * degree}, targets, {}, 0.02);
  EXPECT_EQ(guard.limit_flipper_targets(robot, targets), targets);
  guard.update(robot, {.pitch = -40 * degree}, targets, {}, 0.02);
  const Pair<float> limited = guard.limit_flipper_targets(robot, targets);
  EXPECT_EQ(limited[rear], targets[rear]);
  EXPECT_NEAR(compute_tipping_angles(robot, limited).pitch[front], 53 * degree, 1 * degree);
}

TEST(TippingAngles, MatchClosedFormsForNubot) {
  const Robot robot = load_robot("nubot");
  const TippingAngles flat = compute_tipping_angles(robot, {0, 0});
  EXPECT_NEAR(flat.roll, std::atan(0.23 / 0.091), 1e-3);
  EXPECT_NEAR(flat.pitch[rear], std::atan((0.276 + 0.336) / 0.09), 1e-3);

  const TippingAngles standing = compute_tipping_angles(robot, {-pi / 2, -pi / 2});
  const float height = 0.336F + 0.09F - 10 * robot.flippers[front].centre_of_mass / 45;
  EXPECT_NEAR(standing.roll, std::atan(0.23 / height), 1e-3);
  EXPECT_NEAR(standing.pitch[front], std::atan(0.276 / height), 1e-3);
}

}  // namespace
}  // namespace grouser
