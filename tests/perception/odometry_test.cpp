// Odometry at its worst, and elevation maps in place of scans.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "perception/rover.hpp"

namespace grouser {
namespace {

/// Drives up to a step. The ground from under the robot to the step is then only remembered.
Rover before_step(const Transform& odometry_from_world = {}) {
  Rover rover({level_floor(), slab(1.6, 9, 0, 0.15)});
  rover.odometry_from_world = odometry_from_world;
  rover.drive(0.9);
  return rover;
}

void expect_step(Rover& rover) {
  const double edge = 1.6 - rover.centre.x;
  EXPECT_TRUE(all_at(rover.heights(-0.1, edge - 0.06), 0));
  EXPECT_TRUE(all_at(rover.heights(edge + 0.05, edge + 0.4), 0.15));
}

TEST(Perception, LevelsAnOdometryFrameThatIsTiltedOrUpsideDown) {
  for (const double tilt : {20 * degree, 90 * degree, 180 * degree}) {
    Rover rover = before_step({{1, 2, 3}, Rotation::about({0.6, 0.8, 0}, tilt)});
    expect_step(rover);
  }
}

TEST(Perception, AveragesOutAShakyImu) {
  Rover rover({level_floor()});
  for (int scan = 0; scan < 30; ++scan) {
    rover.time += Rover::period;
    rover.centre.x += 0.02;  // The rings then sweep over what the first, tilted scan left.
    BodyState body = rover.body();
    body.pitch = (scan % 2 == 0 ? 2 : -2) * degree;
    rover.perception.add_scan(
        {view_of(rover.look()), body.odometry_from_body * rover.body_from_sensor}, body);
  }
  EXPECT_TRUE(all_at(rover.heights(0.7, 1.6), 0, 0.9));
}

TEST(Perception, LosesNothingAtUtmCoordinates) {
  Rover rover = before_step({{458'123.4, 5'547'890.1, 312.7}, Rotation::about(z_axis, 1)});
  expect_step(rover);
}

TEST(Perception, HeightDriftDoesNotMoveTheGroundUnderTheRobot) {
  for (const double drift : {0.001, -0.004, 0.02}) {
    Rover rover = before_step();
    for (int scan = 0; scan < 40; ++scan) {
      rover.odometry_from_world.translation.z += drift;
      rover.scan();
    }
    expect_step(rover);
  }
}

TEST(Perception, RisersInFullViewAreNotTakenForHeightDrift) {
  Scene stairs = {level_floor()};
  for (int step = 1; step <= 8; ++step)
    stairs.push_back(slab(1.2 + 0.25 * step, 9, 0, 0.25 * step));
  Rover rover(stairs);
  rover.body_from_sensor.rotation = Rotation::about(y_axis, 60 * degree);
  rover.beams = {32, 512, 0, 89 * degree, 0.015};
  rover.set_flippers({1, 1, 1, 1});
  rover.drive(0.9);
  // It rears up on its flippers, as at the foot of stairs, until the floor is out of view.
  for (int scan = 1; scan <= 60; ++scan) {
    rover.centre = rover.centre + Position{0.006, 0, 0.008};
    rover.pitch = 0.01F * scan;
    rover.scan();
  }
  EXPECT_TRUE(all_at(rover.heights(-0.6, -0.1), 0));
}

TEST(Perception, CarriesTheMapOverAPoseJump) {
  for (const Transform& jump :
       {Transform{{0.5, 0, 0}}, Transform{{-3e5, 4e6, 80}}, Transform{{0, 0, 0.4}},
        Transform{{0.9, -0.9, 0}, Rotation::about(z_axis, pi / 2)},
        Transform{{0, 0, 0}, Rotation::about(x_axis, 0.4)}}) {
    Rover rover = before_step();
    rover.odometry_from_world = jump;
    expect_step(rover);
    EXPECT_EQ(rover.scan(), Intake::jump_bridged);
    rover.drive(0.1);
    expect_step(rover);
  }
}

TEST(Perception, ForgetsTheMapWhenJumpsRepeatOrFollowAGap) {
  for (const bool repeats : {false, true}) {
    Rover rover = before_step();
    rover.odometry_from_world.translation.x += 2;
    if (repeats) {
      rover.scan();
      rover.odometry_from_world.translation.x += 2;
    } else {
      rover.time += 0.8;
    }
    EXPECT_FALSE(rover.perception.profile(rover.body()));
    EXPECT_EQ(rover.scan(), Intake::restarted);
    EXPECT_TRUE(all_unknown(rover.heights(0.32, 0.4)));
  }
}

TEST(Perception, CutsTheProfileAtAPoseNewerThanTheScan) {
  Rover rover = before_step();
  rover.time += 0.8;
  rover.centre.x += 0.2;
  expect_step(rover);
}

TEST(Perception, RejectsAStateThatIsNotValidAndKeepsItsMap) {
  Rover rover = before_step();
  const Cloud cloud = rover.look();
  const Scan scan = {view_of(cloud), rover.body().odometry_from_body * rover.body_from_sensor};
  std::vector<BodyState> states(5, rover.body());
  states[0].time = NAN;
  states[1].pitch = INFINITY;
  states[2].roll = NAN;
  states[3].odometry_from_body.translation.y = NAN;
  states[4].odometry_from_body.rotation = {0, 0, 0, 0};
  for (const BodyState& state : states) {
    EXPECT_EQ(rover.perception.add_scan(scan, state), Intake::rejected);
    EXPECT_FALSE(rover.perception.profile(state));
  }
  EXPECT_EQ(rover.perception.add_scan({scan.points, {{50, 0, 0}}}, rover.body()), Intake::rejected);
  expect_step(rover);
  rover.perception.reset();
  EXPECT_FALSE(rover.perception.profile(rover.body()));
}

RC_GTEST_PROP(Perception, RecoversFromAnyNonsense, (std::uint64_t seed)) {
  Rover rover({level_floor()});
  Random random(seed);
  const auto wild = [&] {
    const std::array<float, 6> odd = {NAN, INFINITY, 0, pi / 2, 1e30, -1e9};
    return random.chance(0.1) ? odd[random.below(odd.size())] : random.uniform(-2, 2);
  };
  Cloud cloud(500);
  for (int scan = 0; scan < 6; ++scan) {
    for (Vec3<float>& point : cloud) point = Vec3<float>{wild(), wild(), wild()} * 0.2F;
    const Transform pose = {{wild(), wild(), wild()},
                            Rotation{wild(), wild(), wild(), wild()}.normalised()};
    const BodyState body = {wild(), pose, wild(), wild(), {wild(), wild(), wild(), wild()}};
    rover.perception.add_scan({view_of(cloud), pose}, body);
    const Profile profile = rover.perception.profile(body).value_or(Profile{});
    RC_ASSERT(std::ranges::none_of(profile.z, [](float z) { return std::isinf(z); }));
  }
  rover.time = 100;
  rover.centre.x = 10;
  rover.scan();
  RC_ASSERT(complaint(all_at(rover.heights(0.75, 1.1), 0, 0.6)) == "");
}

RC_GTEST_PROP(Perception, ReadsAnElevationMapsRingBufferInATiltedFrame, (std::uint64_t seed)) {
  Random random(seed);
  Rover rover({});
  rover.odometry_from_world = {{4e5, 5e6, 300}, Rotation::about(z_axis, random.uniform(-pi, pi))};
  const Transform world_from_grid = {{0.3, -0.2, -1},
                                     Rotation::about(y_axis, random.uniform(-0.15, 0.15)) *
                                         Rotation::about(z_axis, random.uniform(-pi, pi))};
  std::vector<float> layer(140 * 120);
  const ElevationMap map = {layer,
                            140,
                            120,
                            0.04,
                            rover.odometry_from_world * world_from_grid,
                            random.between(0, 139),
                            random.between(0, 119)};
  // A step up from 0.5 m ahead, and a hole in the map behind.
  const Position up = world_from_grid.rotation * z_axis;
  for (int row = 0; row < map.rows; ++row) {
    for (int column = 0; column < map.columns; ++column) {
      const Position foot = world_from_grid * Position{2.78 - 0.04 * row, 2.38 - 0.04 * column, 0};
      const double x = foot.x - up.x * foot.z / up.z;
      layer[(column + map.start_column) % 120 * 140 + (row + map.start_row) % 140] =
          x < -0.8 ? NAN : ((x > 0.5 ? 0.2 : 0) - foot.z) / up.z;
    }
  }
  RC_ASSERT(rover.perception.set_elevation_map(map, rover.body()) == Intake::restarted);
  RC_ASSERT(complaint(all_at(rover.heights(-0.7, 0.4), 0)) == "");
  RC_ASSERT(complaint(all_at(rover.heights(0.6, 1.6), 0.2)) == "");
  RC_ASSERT(complaint(all_unknown(rover.heights(-2, -0.9))) == "");
}

TEST(Perception, RejectsAnElevationMapWhoseSizesDisagree) {
  Rover rover({});
  const std::vector<float> layer(12);
  for (const ElevationMap& map :
       {ElevationMap{layer, 4, 4, 0.1}, ElevationMap{layer, -3, -4, 0.1},
        ElevationMap{layer, 3, 4, 0}, ElevationMap{layer, 3, 4, 0.1, {}, 3, 0}}) {
    EXPECT_EQ(rover.perception.set_elevation_map(map, rover.body()), Intake::rejected);
  }
}

}  // namespace
}  // namespace grouser
