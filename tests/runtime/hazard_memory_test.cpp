// A drop that a profile has shown stays a drop, whatever the operator and the sender do next.
#include <rapidcheck/gtest.h>

#include "edge_world.hpp"
#include "rig.hpp"

namespace grouser {
namespace {

class HazardMemory : public testing::Test {
 protected:
  void drive_to_stop() {
    ASSERT_EQ(world.drive(15, {.speed = 0.3}).reason, Reason::impassable);
    ASSERT_FALSE(world.has_fallen());
  }
  [[nodiscard]] double get_clearance() const { return world.edge_x - world.x; }

  Runtime runtime = make_default_runtime();
  EdgeWorld world{runtime};
};

TEST_F(HazardMemory, ReversingAfterTurnStopsBeforeEdge) {
  world.yaw = 60 * degree;
  drive_to_stop();
  world.turn_by(120);
  EXPECT_EQ(world.drive(6, {.speed = -0.3}).reason, Reason::impassable);
  EXPECT_GT(get_clearance(), 0.1);
}

TEST_F(HazardMemory, SteeringAtStopKeepsTracksOnFloor) {
  world.period = 0.02;
  drive_to_stop();
  for (int index = 0; index < 8; ++index) {
    world.drive(2, {.speed = 0.3, .turn = index % 2 == 0 ? 0.8F : -0.8F});
    ASSERT_GT(get_clearance(), runtime.robot().hull.track_width / 4);
  }
}

TEST_F(HazardMemory, TerrainLossBeforeSlowingStopsBeforeEdge) {
  for (const float depth : {2.F, NAN}) {
    EdgeWorld far(runtime);
    far.edge_x = 2.5;
    far.depth = depth;
    while (far.x < 1.3) ASSERT_EQ(far.step({.speed = 0.3}).command.speed, 0.3F);
    EXPECT_EQ(far.drive(30, {.speed = 0.3, .has_terrain = false}).reason, Reason::impassable);
    EXPECT_NEAR(far.x, 2.1, 0.2);
  }
}

TEST_F(HazardMemory, StopOutlastsTurnsOverrideAndBackingWithoutTerrain) {
  drive_to_stop();
  const double stop_x = world.x;
  const auto expect_stop = [&](const char* manoeuvre) {
    world.drive(60, {.speed = 0.3, .has_terrain = false});
    EXPECT_EQ(world.decision.reason, Reason::impassable) << manoeuvre;
    EXPECT_LT(world.x, stop_x + 0.02) << manoeuvre;
  };
  world.drive(2, {.has_terrain = false});
  world.step({.has_terrain = false, .overrides = true});
  world.drive(1, {.has_terrain = false});
  expect_stop("a tap on the override");
  world.drive(25, {.speed = -0.3, .has_terrain = false});
  ASSERT_LT(world.x, stop_x - 1.5);
  expect_stop("backing off");
  world.turn_by(50, false);
  expect_stop("a turn");
  world.turn_by(-50, false);
  expect_stop("a turn back");
}

TEST_F(HazardMemory, RobotWithoutTerrainTurnsRoundAndDrivesAway) {
  for (const float sweep : {0, 20, 80}) {
    for (const float turn : {177, 183}) {
      EdgeWorld near(runtime);
      near.drive(6, {.speed = 0.3});
      for (const float angle : {sweep, -2 * sweep, sweep}) near.turn_by(angle);
      near.drive(2, {.has_terrain = false});
      near.turn_by(turn, false);
      EXPECT_EQ(near.drive(30, {.speed = 0.3, .has_terrain = false}).reason, Reason::no_terrain);
      EXPECT_LT(near.x, -1.3) << sweep << " " << turn;
    }
  }
}

TEST_F(HazardMemory, RobotWithTerrainDrivesAlongEdgeAtFullSpeed) {
  world.ticks_per_profile = 2;
  drive_to_stop();
  world.drive(1, {.speed = -0.15});
  world.turn_by(90);
  world.drive(0.5, {.speed = 0.3});
  for (int tick = 0; tick < 200; ++tick) {
    const float turn = 0.3F * std::cos(tick * 0.2F);
    ASSERT_EQ(world.step({.speed = 0.3, .turn = turn}).reason, Reason::none) << tick;
  }
}

TEST_F(HazardMemory, RobotWithCentreAtBrinkDrivesAway) {
  for (const double clearance : {0.002, 0.008, 0.02, 0.05}) {
    for (const float spacing : {0.03, 0.048, 0.07}) {
      EdgeWorld brink(runtime);
      brink.edge_x = clearance;
      brink.sample_spacing = spacing;
      brink.drive(2, {.speed = -0.15});
      EXPECT_LT(brink.x, -0.1) << clearance << " " << spacing;
    }
  }
}

TEST_F(HazardMemory, OverrideDrivesOverEdge) {
  drive_to_stop();
  world.drive(5, {.speed = 0.3, .overrides = true});
  EXPECT_TRUE(world.has_fallen());
}

TEST_F(HazardMemory, DropThatLaterProfilesShowAbsentIsForgotten) {
  drive_to_stop();
  world.edge_x = 100;
  world.drive(1, {.speed = 0.3});
  EXPECT_EQ(world.drive(20, {.speed = 0.3, .has_terrain = false}).reason, Reason::no_terrain);
  EXPECT_GT(world.x, 2);
}

TEST_F(HazardMemory, DropThatIsBridgedLaterDoesNotBlockSlightlyDifferentLine) {
  drive_to_stop();
  world.drive(3, {.speed = -0.3});
  world.turn_by(2, false);
  world.edge_x = 100;
  EXPECT_EQ(world.drive(10, {.speed = 0.3}).reason, Reason::none);
}

TEST_F(HazardMemory, FrozenProfileTimesOutAndStopsBeforeEdge) {
  world.edge_x = 2.5;
  while (world.x < 1.6) world.step({.speed = 0.3});
  world.is_frozen = true;
  EXPECT_EQ(world.drive(30, {.speed = 0.3}).reason, Reason::impassable);
  EXPECT_GT(get_clearance(), 0.2);
  EXPECT_EQ(world.drive(1, {.speed = -0.3}).reason, Reason::no_terrain);
}

TEST_F(HazardMemory, FrozenProfileStaysValidAtRest) {
  world.edge_x = 100;
  world.step({});
  world.is_frozen = true;
  EXPECT_EQ(world.drive(5, {}).reason, Reason::none);
  EXPECT_EQ(world.drive(1.2, {.speed = 0.3}).reason, Reason::no_terrain);
}

TEST_F(HazardMemory, CoarseProfileStopsBeforeEdgeOrHoleAndAllowsReverse) {
  for (const float spacing : {0.15, 0.3, 0.5, 0.75, 1.0, 1.5}) {
    for (const double hole_width : {0.85, 100.0}) {
      EdgeWorld coarse(runtime);
      coarse.edge_x = 2.5;
      coarse.hole_width = hole_width;
      coarse.half_length = 1.5;
      coarse.sample_spacing = spacing;
      coarse.drive(25, {.speed = 0.3});
      const double stop_x = coarse.x;
      EXPECT_GT(stop_x, 0.5) << spacing << " " << hole_width;
      EXPECT_LT(stop_x, 2.3) << spacing << " " << hole_width;
      coarse.drive(5, {.speed = -0.3});
      EXPECT_LT(coarse.x, stop_x - 0.5) << spacing << " " << hole_width;
    }
  }
}

TEST_F(HazardMemory, SlantedApproachAfterStopKeepsTrackOffEdge) {
  for (const float depth : {2.F, NAN}) {
    for (const float angle : {60, 70, 78}) {
      EdgeWorld slanted(runtime);
      slanted.depth = depth;
      slanted.drive(6, {.speed = 0.3});
      slanted.turn_by(angle);
      slanted.drive(10, {.speed = 0.3});
      EXPECT_GT(slanted.edge_x - slanted.x, 0.2) << depth << " " << angle;
    }
  }
}

TEST_F(HazardMemory, PitSeenFromBothSidesStopsRobotWithoutTerrain) {
  world.hole_width = 2;
  world.hole_half_length = 2;
  world.turn_by(90);
  for (const double leg_time : {10.0, 13.3, 10.0}) {
    world.drive(leg_time, {.speed = 0.3});
    world.turn_by(-90);
  }
  ASSERT_GT(world.x, 3.5);
  drive_to_stop();
  world.drive(2, {.has_terrain = false});
  world.turn_by(80, false);
  world.drive(60, {.speed = 0.3, .has_terrain = false});
  EXPECT_GT(world.x, 3.1);
}

TEST_F(HazardMemory, FrozenLevelProfileDoesNotEraseDrop) {
  world.height_noise = 0;
  drive_to_stop();
  world.turn_by(90);
  world.is_frozen = true;
  world.turn_by(-90);
  EXPECT_EQ(world.drive(10, {.speed = 0.3}).reason, Reason::impassable);
  EXPECT_GT(get_clearance(), 0.2);
}

TEST_F(HazardMemory, GyroWithoutYawAxisLeavesHeadingToCommands) {
  world.has_gyro = true;
  world.has_yaw_axis = false;
  drive_to_stop();
  world.turn_by(180, false);
  world.drive(20, {.speed = -0.3, .has_terrain = false});
  EXPECT_GT(get_clearance(), 0.2);
}

TEST_F(HazardMemory, DropFarBehindAndEndOfShortProfileDoNotLimitRobotWithoutTerrain) {
  for (const bool has_drop : {true, false}) {
    EdgeWorld open(runtime);
    open.edge_x = has_drop ? 1 : 100;
    open.half_length = has_drop ? 1.7 : 1.1;
    open.drive(6, {.speed = 0.3});
    open.drive(has_drop ? 170 : 2, {.speed = -0.3, .has_terrain = false});
    open.turn_by(80, false);
    EXPECT_EQ(open.drive(30, {.speed = 0.3, .has_terrain = false}).reason, Reason::no_terrain);
  }
}

TEST_F(HazardMemory, GapStaysPassableAfterLookingAlongIt) {
  world.hole_width = 0.4;
  while (world.x < 0.65) world.step({.speed = 0.3});
  for (const float angle : {65, -65}) world.turn_by(angle);
  EXPECT_GT(world.drive(0.6, {.speed = 0.1}).command.speed, 0);
}

TEST_F(HazardMemory, OneFalseProfileDoesNotBlockFloor) {
  world.edge_x = 100;
  world.drive(1, {.speed = 0.3});
  world.edge_x = world.x + 0.5;
  world.step({.speed = 0.3});
  world.edge_x = 100;
  world.turn_by(4, false);
  EXPECT_EQ(world.drive(5, {.speed = 0.3}).reason, Reason::none);
}

TEST(LookAhead, FirstProfileWithNoGroundStopsBothDirections) {
  Rig rig(load_robot("nubot"), std::make_unique<PlainReflex>(false));
  std::ranges::fill(rig.ground, NAN);
  for (const float speed : {0.15F, -0.15F}) {
    EXPECT_EQ(rig.run(2, [&](Inputs& inputs) { inputs.speed = speed; }).reason, Reason::impassable);
  }
  std::ranges::fill(rig.ground, -rig.runtime.robot().ride_height());
  EXPECT_EQ(rig.run(1).reason, Reason::none);
}

TEST(LookAhead, SteepFaceHigherThanStepStopsRobotAndRampDoesNot) {
  for (const auto& [run, passes] : {std::pair{0.16F, false}, {0.65F, true}}) {
    Rig rig(load_robot("nubot"), std::make_unique<PlainReflex>(false));
    for (int index = 0; index <= 100; ++index)
      rig.ground[index] -= 0.55F * clamp((0.04F * index - 2.24F) / run, 0.F, 1.F);
    EXPECT_EQ(rig.run(0.1).reason != Reason::impassable, passes) << run;
  }
}

TEST(LookAhead, BlindZoneAtStartUpPassesOnlyIfAnyHoleInItIsBridgeable) {
  for (const auto& [blind_cell_count, passes] : {std::pair{12, true}, {20, false}}) {
    Rig rig(load_robot("nubot"), std::make_unique<PlainReflex>(false));
    std::fill_n(rig.ground.begin(), 50 + blind_cell_count, NAN);
    EXPECT_EQ(rig.run(0.1).command.speed > 0, passes) << blind_cell_count;
  }
}

// `bench_edge_episodes` runs 100,000 of these.
RC_GTEST_PROP(RandomOperator, NeverCrossesShownEdgeAndIsNeverTrapped, (std::uint64_t seed)) {
  static Runtime runtime = make_default_runtime();
  const EdgeEpisode episode = run_edge_episode(runtime, seed);
  RC_ASSERT(!episode.crossed_shown_edge);
  RC_ASSERT(!episode.was_trapped);
}

TEST(RandomOperator, RetreatFromStopDoesNotLeadOverEdge) {
  Runtime runtime = make_default_runtime();
  EXPECT_FALSE(run_edge_episode(runtime, 2'079'778).crossed_shown_edge);
}

TEST(RandomOperator, CrossesShownEdgeWithoutReflex) {
  const Robot robot = load_robot("nubot");
  Runtime runtime(robot, make_controller("default", robot), nullptr);
  int crossed_count = 0;
  for (int seed = 0; seed < 100; ++seed)
    crossed_count += run_edge_episode(runtime, seed).crossed_shown_edge ? 1 : 0;
  EXPECT_GT(crossed_count, 50);
}

}  // namespace
}  // namespace grouser
