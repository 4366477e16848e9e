// The flipper and track motors against closed forms.
#include "sim/rig.hpp"

namespace grouser {
namespace {

/// Of both flippers of one end, when a symmetric robot stands on its tips on ice.
float torque_on_tips(const Robot& robot, float angle) {
  const Flipper& flipper = robot.flippers[front];
  return -gravity * std::cos(angle) *
         (robot.mass() / 2 * flipper.length - flipper.total_mass() * flipper.centre_of_mass);
}

TEST(Motors, JointsCarryTheWeightSteadilyOnTheTips) {
  const Robot robot = load_robot("nubot");
  for (const float angle : {-20 * degree, -45 * degree, -70 * degree}) {
    Rig rig(robot, floor_course(), {.angles = {angle, angle}, .friction = {0, 0}});
    const float expected = torque_on_tips(robot, angle);
    rig.run(1).run(1, [&] {
      for (const End end : ends) EXPECT_NEAR(rig.torque(end), expected, -0.005 * expected);
    });
  }
}

TEST(Motors, TorqueReadingIsSteadyOnGrippingGround) {
  Rig rig(load_robot("nubot"), floor_course(), {.angles = {-0.6, -0.4}});
  // Friction can brace the tips against each other, so statics does not fix the value.
  for (const float speed : {0.F, 0.15F}) {
    rig.drive.speed = speed;
    const float torque = rig.run(2).torque(front);
    rig.run(5, [&] { EXPECT_NEAR(rig.torque(front), torque, 0.5); });
  }
}

TEST(Motors, FreeFlipperTurnsAtItsRateAndCarriesItsOwnWeight) {
  const Robot robot = load_robot("nubot");
  const Flipper& flipper = robot.flippers[front];
  Rig rig(robot, floor_course());
  rig.drive.angles = {1, 0};
  EXPECT_NEAR(rig.run(1).state().rate[front], flipper.max_rate, 1e-5);
  EXPECT_NEAR(rig.run(3).state().angle[front], 1, 1e-4);
  EXPECT_NEAR(rig.torque(front),
              flipper.total_mass() * gravity * flipper.centre_of_mass * std::cos(1), 0.02);
}

TEST(Motors, WeakFlipperStallsAtItsLimit) {
  Robot robot = load_robot("nubot");
  const float needed = -torque_on_tips(robot, 0);
  for (const float strength : {0.95F, 1.05F}) {
    for (Flipper& flipper : robot.flippers) flipper.max_torque = strength * needed / flipper.count;
    Rig rig(robot, floor_course(), {.friction = {0, 0}});
    rig.drive.angles = {-0.5, -0.5};
    rig.run(4);
    if (strength > 1) {
      EXPECT_NEAR(rig.state().angle[front], -0.5, 1e-3);
    } else {
      EXPECT_NEAR(rig.centre().z, robot.ride_height(), 1e-3);
      EXPECT_NEAR(rig.torque(front), -strength * needed, 0.005 * needed);
    }
  }
}

TEST(Motors, JointsStopAtTheEndsOfTheirRange) {
  Robot robot = load_robot("nubot");
  robot.flippers[front].max_angle = 0.5;
  robot.flippers[rear].min_angle = -0.2;
  Rig rig(robot, floor_course());
  rig.drive.angles = {3, -3};
  rig.run(3);
  EXPECT_NEAR(rig.state().angle[front], 0.5, 1e-5);
  EXPECT_NEAR(rig.state().angle[rear], -0.2, 1e-5);
}

TEST(Motors, EndStopsHoldWhatTheMotorsCannot) {
  Robot robot = load_robot("nubot");
  for (Flipper& flipper : robot.flippers) {
    flipper.max_torque = 10;
    flipper.max_angle = -0.3;
  }
  Rig rig(robot, floor_course(), {.angles = {-0.6, -0.6}, .friction = {0, 0}});
  EXPECT_NEAR(rig.run(4).state().angle[front], -0.3, 1e-4);
  EXPECT_NEAR(rig.centre().z, 0.09 + 0.336 * std::sin(0.3), 2e-3);
}

TEST(Motors, TracksPullTheWeightUpASlope) {
  const Robot robot = load_robot("nubot");
  const float angle = 25 * degree;
  Rig rig(robot, slope_course(angle), on_slope(robot, angle, 1.5));
  rig.drive.speed = 5;
  rig.run(1).run(1, [&] {
    EXPECT_NEAR(length(rig.state().velocity), robot.tracks.max_speed, 1e-3);
    EXPECT_NEAR(rig.track_force(), robot.mass() * gravity * std::sin(angle), 1);
  });
}

TEST(Motors, TracksStallAtTheirForceLimit) {
  Robot robot = without_flippers(load_robot("nubot"));
  const float angle = 25 * degree;
  for (const float strength : {0.97F, 1.03F}) {
    robot.tracks.max_force = strength * robot.mass() * gravity * std::sin(angle);
    Rig rig(robot, slope_course(angle), on_slope(robot, angle, 1.5));
    rig.drive.speed = 0.3;
    EXPECT_EQ(rig.run(1).state().velocity.x > 0, strength > 1);
    EXPECT_NEAR(rig.track_force(), robot.tracks.max_force, 0.1);
  }
}

TEST(Motors, WeakTracksStallAgainstAWall) {
  Robot robot = load_robot("nubot");
  robot.tracks.max_force = 60;
  Rig rig(robot, Course(Pen().rise(1).vertices()), {.x = -1});
  rig.drive.speed = 0.15;
  EXPECT_NEAR(rig.run(5).centre().x, -(0.276 + 0.336 + 0.09), 2e-3);
  EXPECT_NEAR(rig.state().belt_speed, 0, 1e-3);
  EXPECT_NEAR(rig.track_force(), 60, 0.1);
}

}  // namespace
}  // namespace grouser
