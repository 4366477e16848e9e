// What the profile makes of the things in a scene.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "perception/rover.hpp"

namespace grouser {
namespace {

const Box person = {{0.9, -0.25, 0}, {1.15, 0.25, 1.8}};

TEST(Perception, RemembersTheGroundUnderAndBehindEveryRobot) {
  for (const char* name : {"nubot", "absolem", "marv"}) {
    Rover rover({level_floor(), slab(0.9, 1.1, -1, 0.06)}, name);
    rover.drive(0.4);
    rover.centre.z += 0.06;
    rover.time += 1;
    rover.drive(0.7);
    EXPECT_TRUE(all_at(rover.heights(-0.15, -0.05), 0.06)) << name;
    EXPECT_TRUE(all_at(rover.heights(-0.35, -0.27), 0)) << name;
    EXPECT_TRUE(all_at(rover.heights(0.25, 1.2), 0)) << name;
  }
}

RC_GTEST_PROP(Perception, FindsAStepWhereItIsOnAnyHeading, (std::uint64_t seed)) {
  Random random(seed);
  const double edge = random.uniform(0.85, 1.1);
  const double height = random.uniform(0.08, 0.3);
  Rover rover({level_floor()});
  rover.yaw = random.uniform(-pi, pi);
  rover.scene.push_back(slab(edge, 9, -1, height));
  rover.scene.back().world_from_box.rotation = Rotation::about(z_axis, rover.yaw);
  rover.odometry_from_world.rotation = Rotation::about(z_axis, random.uniform(-pi, pi));
  rover.scan(2);
  RC_ASSERT(complaint(all_at(rover.heights(0.7, edge - 0.06), 0, 0.5)) == "");
  // The highest and farthest top is seen at so flat an angle that only one ring crosses it.
  RC_ASSERT(complaint(all_at(rover.heights(edge + 0.05, edge + 0.4), height, 0.05)) == "");
}

TEST(Perception, AWallAheadReadsHighAndHidesWhatIsBehind) {
  Rover rover({level_floor(), slab(1.2, 1.3, 0, 2.5), slab(-9, 9, 2.5, 2.6)});
  rover.drive(0.4);
  EXPECT_GT(peak(rover.heights(0.75, 0.86)), 1);
  EXPECT_TRUE(all_at(rover.heights(0.4, 0.72), 0));
  EXPECT_TRUE(all_unknown(rover.heights(0.9, 2)));
}

TEST(Perception, AWallBeforeOneTrackReadsHighToo) {
  Rover rover({level_floor(), {{1, 0.08, 0}, {1.3, 3, 2}}});
  rover.scan(2);
  EXPECT_GT(peak(rover.heights(0.95, 1.06)), 0.9);
}

TEST(Perception, SideWallsThatTheRobotBrushesAreNotGround) {
  for (const char* name : {"nubot", "marv"}) {
    Rover rover({level_floor()}, name);
    const double side = rover.robot.hull.width / 2 + 0.02;
    rover.scene.push_back({{-9, side, 0}, {9, 1, 2}});
    rover.scene.push_back({{-9, -1, 0}, {9, -side, 2}});
    rover.drive(0.8);
    EXPECT_TRUE(all_at(rover.heights(0, 1.3), 0)) << name;
  }
}

TEST(Perception, ADropNeverReadsAsFlat) {
  for (const double depth : {0.15, 0.6, 30.0}) {
    Rover rover({slab(-9, 1.2, -40, 0), slab(-9, 9, -40, -depth), slab(-9, 9, 1, 1.1)});
    for (int step = 0; step < 8; ++step) {
      rover.drive(0.1);
      const double edge = 1.2 - rover.centre.x;
      EXPECT_TRUE(all_at(rover.heights(edge + 0.05, 2), -depth, 0)) << depth;
    }
    EXPECT_TRUE(all_at(rover.heights(0.45, 2), -depth, depth < 1 ? 0.2 : 0));
    EXPECT_TRUE(all_at(rover.heights(0, 0.35), 0));
  }
}

TEST(Perception, ADropUnderOneTrackDoesNotReadAsFlat) {
  Rover rover({slab(-9, 1, -1, 0), {{0, 0.02, -1}, {9, 9, 0}}});
  rover.drive(0.3);
  EXPECT_TRUE(all_unknown(rover.heights(0.76, 2)));
}

TEST(Perception, AStepUnderOneTrackDoesNotCancelADropUnderTheOther) {
  Rover rover({slab(-9, 0.8, -1, 0), slab(-9, 9, -1, -0.25), {{0.8, 0.03, -1}, {9, 9, 0.25}}});
  rover.drive(0.3);
  std::vector<float> reliefs = rover.heights(1, 1.6);
  for (float& relief : reliefs) relief = abs(relief);
  EXPECT_TRUE(all_at(reliefs, 0.25, 0.5));
}

TEST(Perception, ForgetsAFloorThatFallsAway) {
  Rover rover({slab(-9, 1, -1, 0), slab(-9, 9, -4, -3), slab(1, 9, -0.1, 0)});
  rover.drive(0.3);
  ASSERT_TRUE(all_at(rover.heights(0.8, 1.4), 0));
  rover.scene.pop_back();
  rover.scan(4);
  EXPECT_TRUE(all_unknown(rover.heights(0.85, 1.6)));
}

TEST(Perception, PassesUnderCeilingsAndTableTops) {
  Scene room = {level_floor(), slab(-9, 9, 1.5, 1.6), {{0.8, -0.6, 0.66}, {1.9, 0.6, 0.7}}};
  for (const double x : {0.8, 1.85}) {
    for (const double y : {-0.45, 0.4}) room.push_back({{x, y, 0}, {x + 0.05, y + 0.05, 0.66}});
  }
  Rover rover(room);
  rover.beams.highest = 89 * degree;
  for (int step = 0; step < 7; ++step) {
    rover.drive(0.2);
    EXPECT_TRUE(all_at(rover.heights(-2, 2), 0, 0.25));
  }
  EXPECT_TRUE(all_at(rover.heights(-0.5, 1.2), 0));
}

TEST(Perception, ABeamTooLowToPassUnderReadsHigh) {
  Rover rover({level_floor(), slab(1.2, 1.3, 0.42, 0.52)});
  rover.drive(0.5);
  EXPECT_GT(peak(rover.heights(0.65, 0.8)), 0.42);
}

TEST(Perception, OpenTreadsAreGroundAndTheFloorBeneathThemIsNot) {
  Scene scene = {level_floor()};
  for (int step = 1; step <= 7; ++step) {
    const double nose = 0.85 + 0.28 * step;
    scene.push_back(slab(nose, nose + 0.28, 0.19 * step - 0.04, 0.19 * step));
  }
  Rover rover(scene);
  rover.drive(0.7);
  for (int step = 1; step <= 4; ++step) {
    const double nose = 0.85 + 0.28 * step - rover.centre.x;
    EXPECT_TRUE(between(rover.heights(nose + 0.04, nose + 0.24), 0.19 * step - 0.06,
                        0.19 * step + height_tolerance, step == 1 ? 1 : 0))
        << step;
    EXPECT_NEAR(peak(rover.heights(nose - 0.04, nose + 0.2)), 0.19 * step, 0.05) << step;
  }
}

TEST(Perception, APersonWhoWalksAwayLeavesTheMap) {
  Rover rover({level_floor(), person});
  rover.scan(3);
  ASSERT_GT(peak(rover.heights(0.8, 1)), 1);
  rover.scene.pop_back();
  rover.scan(4);
  EXPECT_TRUE(all_at(rover.heights(0.7, 1.2), 0, 0.6));
}

TEST(Perception, APersonLeavesTheMapEvenWhereTheFloorCannotBeSeen) {
  Rover rover({level_floor(), person});
  rover.beams = {.rings = 16, .columns = 900, .lowest = -15 * degree, .highest = 15 * degree};
  rover.scan(3);
  ASSERT_GT(peak(rover.heights(0.8, 1)), 0.5);
  rover.scene.pop_back();
  rover.scan(4);
  EXPECT_TRUE(all_unknown(rover.heights(0, 1.3)));
}

TEST(Perception, NothingStaysInTheMapWhereTheChassisIs) {
  Rover rover({level_floor(), person});
  rover.scan();
  rover.centre.x = 0.9;
  rover.time += 4;
  rover.take({});
  rover.scene.pop_back();
  rover.scan();
  EXPECT_TRUE(all_at(rover.heights(-0.2, 0.2), 0, 0));
}

TEST(Perception, ASideSlopeReadsAsTheHeightOfTheTracks) {
  Rover rover({level_floor()});
  rover.roll = 15 * degree;
  rover.scene[0].world_from_box.rotation = Rotation::about(x_axis, rover.roll);
  rover.centre = rover.scene[0].world_from_box * rover.centre;
  rover.drive(0.4);
  EXPECT_TRUE(all_at(rover.heights(0.4, 1.3), 0));
  EXPECT_NEAR(rover.perception.height_at(0.8, 0.5) - rover.perception.height_at(0.8, 0), 0.134,
              height_tolerance);
}

}  // namespace
}  // namespace grouser
