// Gravity, contact and friction against closed forms.
#include "sim/rig.hpp"

namespace grouser {
namespace {

constexpr std::array robot_names = {"nubot", "absolem", "marv"};

/// Its centre of mass is 0.5 m over the floor, and 0.2 m from each axle.
Robot tall_robot() {
  Robot robot;
  robot.chassis = {
      .length = 0.4, .radius = 0.1, .mass = 30, .centre_of_mass = {0, 0.4}, .inertia = 1.5};
  robot.tracks = {.max_speed = 10, .cruise_speed = 1, .max_force = 3000, .spin_up = 0.5};
  return robot;
}

TEST(Mechanics, RobotAtRestNeitherCreepsNorJitters) {
  for (const char* name : robot_names) {
    SCOPED_TRACE(name);
    const Robot robot = load_robot(name);
    Rig rig(robot, floor_course(), {.angles = {0.5, 0.3}});
    const float x = rig.run(1).centre().x;
    EXPECT_LT(rig.pitch_travel(60), 1e-4);
    EXPECT_NEAR(rig.centre().x, x, 1e-5);
    EXPECT_NEAR(rig.centre().z, robot.ride_height(), 3e-4);
  }
}

TEST(Mechanics, FallsAtGravity) {
  Rig rig(load_robot("nubot"), floor_course(), {.pose = Rest{0.3, 20}});
  rig.run(1);
  EXPECT_NEAR(rig.state().velocity.z, -gravity, 1e-4);
  // Semi-implicit Euler runs up to half a step ahead.
  EXPECT_LT(rig.centre().z, 20 - gravity / 2);
  EXPECT_GT(rig.centre().z, 20 - gravity / 2 * (1 + physics_step));
  EXPECT_NEAR(rig.state().pitch, 0.3, 1e-5);
}

TEST(Mechanics, SwingingFlippersInFlightConserveMomentum) {
  const Robot robot = load_robot("marv");
  Rig rig(robot, floor_course(), {.pose = Rest{0, 20}});
  rig.drive.angles = {1.2, -0.8};

  // The three bodies, from the readings alone: x, z from the chassis centre, and angle.
  struct Piece {
    Point at;
    float angle;
  };
  const auto pieces = [&] {
    const float pitch = rig.state().pitch;
    const Outline<float> outline = outline_of(robot, pitch, rig.state().angle);
    const Point whole = centre_of_mass(robot, outline);
    EXPECT_NEAR(rig.centre().x + whole.x, rig.state().position.x, 1e-5);
    std::array<Piece, 3> result;
    result[2] = {rotate(robot.chassis.centre_of_mass, outline.forward) - whole, pitch};
    for (const End end : ends) {
      result[end] = {
          outline.hinge[end] + outline.direction[end] * robot.flippers[end].centre_of_mass - whole,
          pitch + outward(end) * rig.state().angle[end]};
    }
    return result;
  };
  const Flipper& flipper = robot.flippers[front];
  const std::array masses = {flipper.total_mass(), flipper.total_mass(), robot.chassis.mass};
  const std::array inertias = {flipper.inertia(), flipper.inertia(), robot.chassis.inertia};

  const float x = rig.state().position.x;
  float momentum = 0;  // Integrated over time.
  float of_chassis = 0;
  std::array<Piece, 3> before = pieces();
  rig.run(1.5, [&] {
    const std::array<Piece, 3> now = pieces();
    for (int i = 0; i < 3; ++i) {
      momentum += masses[i] * cross(before[i].at, now[i].at) +
                  inertias[i] * (now[i].angle - before[i].angle);
    }
    of_chassis += inertias[2] * (now[2].angle - before[2].angle);
    before = now;
  });
  EXPECT_LT(rig.state().pitch, -0.05);
  EXPECT_LT(abs(momentum), 0.03 * abs(of_chassis));
  EXPECT_EQ(rig.state().position.x, x);
}

TEST(Mechanics, SlipsWhereTheSlopePassesTheFriction) {
  const Robot robot = load_robot("nubot");
  for (const float friction : {0.3F, 0.8F, 1.5F}) {
    SCOPED_TRACE(friction);
    const float gentle = std::atan(friction) - 0.5F * degree;
    Rig holds(robot, slope_course(gentle), on_slope(robot, gentle, friction));
    const float x = holds.run(2).centre().x;
    EXPECT_NEAR(holds.run(10).centre().x, x, 1e-3);

    const float steep = std::atan(friction) + 0.5F * degree;
    Rig slides(robot, slope_course(steep), on_slope(robot, steep, friction));
    const float speed = length(slides.run(1).state().velocity);
    const float expected = gravity * (std::sin(steep) - friction * std::cos(steep));
    EXPECT_NEAR(length(slides.run(1).state().velocity) - speed, expected, 0.02 * expected);
  }
}

TEST(Mechanics, TipsWhereTheCentreOfMassPassesTheLowerWheel) {
  const Robot robot = tall_robot();
  const auto tips = [&](float angle) {
    Rig rig(robot, slope_course(angle), on_slope(robot, angle, 1.5));
    return abs(rig.run(1.5).state().pitch - angle) > 2 * degree;
  };
  const float limit = std::atan(0.2F / 0.5F);
  for (const float side : {1.F, -1.F}) {
    EXPECT_FALSE(tips(side * (limit - 0.5F * degree)));
    EXPECT_TRUE(tips(side * (limit + 0.5F * degree)));
  }
}

TEST(Mechanics, HardAccelerationTipsATallRobot) {
  const auto pitch_after = [](float acceleration) {
    Rig rig(tall_robot(), floor_course());
    rig.run(0.2).run(1, [&] { rig.drive.speed += acceleration * physics_step; });
    return rig.state().pitch;
  };
  const float limit = gravity * 0.2F / 0.5F;
  for (const float side : {1.F, -1.F}) {
    EXPECT_NEAR(pitch_after(side * 0.97F * limit), 0, 0.2 * degree);
    EXPECT_GT(side * pitch_after(side * 1.03F * limit), 5 * degree);
  }
}

TEST(Mechanics, FlippersMoveTheCentreOfMassOverAnEdge) {
  // With the front flipper upright the centre of mass is 17 mm behind the chassis centre, and with
  // the rear one upright as far ahead of it.
  const Robot robot = load_robot("nubot");
  const Flipper& flipper = robot.flippers[front];
  const float shift = flipper.total_mass() * flipper.centre_of_mass / robot.mass();
  const auto topples = [&](float x, Pair<float> angles) {
    Rig rig(robot, Course(Pen().rise(-1).vertices()),
            {.x = x, .angles = angles, .pose = Rest{0, robot.ride_height()}});
    return rig.run(2).state().pitch < -5 * degree;
  };
  EXPECT_FALSE(topples(0.8F * shift, {pi / 2, 0}));
  EXPECT_TRUE(topples(1.2F * shift, {pi / 2, 0}));
  EXPECT_FALSE(topples(-1.2F * shift, {0, pi / 2}));
  EXPECT_TRUE(topples(-0.8F * shift, {0, pi / 2}));
}

TEST(Mechanics, EdgesGripWithTheirOwnFriction) {
  const Robot robot = load_robot("nubot");
  const float angle = std::atan(0.1F / 0.15F);  // Friction of 0.67 holds on the line of the edges.
  const auto slide = [&](Friction friction) {
    const float height = 2.1F + robot.ride_height() / std::cos(angle);
    Rig rig(robot, Course(Pen().stairs(40, 0.15, 0.1).vertices()),
            {.x = 3, .pose = Rest{angle, height}, .friction = friction});
    return 3 - rig.run(1).centre().x;
  };
  EXPECT_LT(slide({.face = 0.1, .edge = 0.75}), 0.005);
  EXPECT_GT(slide({.face = 1.5, .edge = 0.55}), 0.03);
}

TEST(Mechanics, PassiveBellyDoesNotDrive) {
  const auto advance = [](bool driven) {
    Robot robot = load_robot("marv");
    robot.chassis.driven = driven;
    const Course plinth(Pen().rise(0.3).run(0.2).rise(-0.3).vertices());
    Rig rig(robot, plinth, {.x = 0.1, .pose = Rest{0, 0.3F + robot.chassis.radius}});
    rig.drive.speed = 0.03;
    return rig.run(1).centre().x - 0.1F;
  };
  EXPECT_NEAR(advance(false), 0, 1e-4);
  EXPECT_NEAR(advance(true), 0.03, 1e-3);
}

TEST(Mechanics, RobotsWithOneFlipperOrNoneCrossAStep) {
  for (const int missing : {0b01, 0b10, 0b11}) {
    SCOPED_TRACE(missing);
    Robot robot = load_robot("nubot");
    for_each_lane(missing, [&](int end) { robot.flippers[end] = {}; });
    Rig rig(robot, Course(Pen().rise(0.06).vertices()), {.x = -1, .angles = {0.6, 0.6}});
    rig.drive.speed = 0.3;
    EXPECT_NEAR(rig.run(7).centre().x, 1.1, 0.1);
    EXPECT_NEAR(rig.centre().z, 0.06 + robot.ride_height(), 1e-3);
    for_each_lane(missing, [&](int end) { EXPECT_EQ(rig.state().angle[end], 0); });
  }
}

TEST(Mechanics, FallFromTenMetresIsNotDivergence) {
  for (const char* name : robot_names) {
    for (int turn = 0; turn < 360; turn += 5) {
      SCOPED_TRACE(testing::Message() << name << " at " << turn);
      Rig rig(load_robot(name), Course(Pen().stairs(9, 0.2, 0.2).vertices()),
              {.x = 0.9, .angles = {0.8, 0}, .pose = Rest{turn * degree, 11}});
      float deepest = 0;
      rig.run(4, [&] { deepest = max(deepest, rig.overlap()); });
      EXPECT_LT(deepest, 0.01);
    }
  }
}

TEST(Mechanics, WedgedRobotStaysStillAndGainsNoEnergy) {
  for (const char* name : robot_names) {
    for (const float steepness : {1.F, 2.F, 4.F}) {
      SCOPED_TRACE(testing::Message() << name << " at " << steepness);
      const Course notch(
          Pen().slope(0.7, -0.7F * steepness).slope(0.7, 0.7F * steepness).vertices());
      Rig rig(load_robot(name), notch,
              {.x = 0.7, .angles = {0.2, -0.1}, .pose = Rest{0.1, 0.1}, .friction = {1.8, 1.8}});
      const float energy = rig.run(6).energy();
      EXPECT_LT(rig.pitch_travel(10), 0.005);
      EXPECT_LT(rig.energy(), energy + 0.05);
    }
  }
}

}  // namespace
}  // namespace grouser
