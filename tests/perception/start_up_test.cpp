// The ground under the robot, which no ray has reached when it is switched on.
#include "control/controllers.hpp"
#include "perception/rover.hpp"
#include "reflex/reflexes.hpp"
#include "runtime/runtime.hpp"

namespace grouser {
namespace {

/// The first decision of a new runtime with the default policy and reflex.
Decision request_speed(Rover& rover, float speed) {
  Runtime runtime(rover.robot, make_controller("default", rover.robot),
                  make_reflex("default", rover.robot));
  Inputs inputs;
  inputs.speed = speed;
  inputs.imu.pitch = rover.pitch;
  inputs.flippers = rover.flippers_told;
  inputs.terrain = rover.perception.profile(rover.body());
  return runtime.tick(rover.time, inputs);
}

TEST(StartUp, FloorIsAssumedOnlyUnderHalfNextToFloorInView) {
  for (const char* name : {"nubot", "absolem", "marv"}) {
    Rover rover({level_floor()}, name);
    EXPECT_FALSE(rover.perception.profile(rover.body()));
    EXPECT_EQ(rover.scan(), Intake::restarted);
    EXPECT_EQ(rover.scan(2), Intake::taken);
    EXPECT_TRUE(all_at(rover.heights(0.02, 0.22), 0)) << name;
    EXPECT_TRUE(all_unknown(rover.heights(0.3, 0.36))) << name;
    EXPECT_TRUE(all_unknown(rover.heights(-0.5, -0.02))) << name << ": the hull hides the rear";
  }
}

TEST(StartUp, NothingIsAssumedUnderARobotThatIsTiltedOrMayStandOnAFlipper) {
  std::vector<Rover> rovers(4, Rover({level_floor()}));
  rovers[0].flippers_told[3] = -10 * degree;
  rovers[1].flippers_told[0].reset();
  rovers[2].pitch = 10 * degree;
  rovers[2].scene[0].world_from_box.rotation = Rotation::about(y_axis, -10 * degree);
  rovers[3].roll = 10 * degree;
  for (Rover& rover : rovers) {
    EXPECT_EQ(rover.scan(), Intake::restarted);
    EXPECT_TRUE(all_unknown(rover.heights(-0.3, 0.3)));
  }
}

TEST(StartUp, TheHalfThatHangsOverADropStaysUnknown) {
  for (const double depth : {0.1, 30.0}) {
    Rover rover({slab(-9, 0.05, -40, 0), slab(-9, 9, -40, -depth)});
    rover.body_from_sensor = high_mount;
    rover.scan(2);
    EXPECT_TRUE(all_at(rover.heights(-0.22, -0.03), 0));
    EXPECT_TRUE(all_unknown(rover.heights(0.03, 0.4)));
  }
}

TEST(StartUp, HoleInBlindZoneIsNotFloorAndStopsRobot) {
  for (const double lowest_beam : {-60 * degree, -30 * degree}) {
    for (const double far_rim : {0.8, 1.1}) {
      Rover rover({slab(-9, 0.05, -9, 0), slab(-9, 9, -9, -2), slab(far_rim, 9, -9, 0)});
      rover.beams.lowest = lowest_beam;
      rover.scan(2);
      EXPECT_TRUE(all_unknown(rover.heights(0.06, 0.7))) << far_rim;
      EXPECT_EQ(request_speed(rover, 0.15).reason, Reason::impassable) << far_rim;
    }
  }
}

TEST(StartUp, RobotOnFloorSetsOffWithFlatFlippers) {
  for (const char* name : {"nubot", "absolem", "marv"}) {
    Rover rover({level_floor()}, name);
    rover.scan(2);
    EXPECT_GT(request_speed(rover, 0.15).command.speed, 0) << name;
  }
}

TEST(StartUp, ATrenchThatIsCrossedLaterIsNotPavedOver) {
  Rover rover({slab(-9, 0.9, -9, 0), slab(1.15, 9, -9, 0)});
  rover.drive(1);
  EXPECT_TRUE(between(rover.heights(-0.05, 0.08), -9, -0.05, 0));
}

}  // namespace
}  // namespace grouser
