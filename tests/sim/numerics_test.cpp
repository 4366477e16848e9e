// What must not matter: the lane type, the neighbours, and a course's length or sampling.
#include <limits>
#include <memory>

#include "sim/rig.hpp"

namespace grouser {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr Placement before_stairs = {.x = -1, .angles = {0.7, 0}};

Course stairs() { return Course(Pen().stairs(5, 0.3, 0.2).vertices()); }

/// Expects the same ride from two robots that are `offset` apart.
void expect_same_ride(Rig& one, Rig& other, float offset, float seconds, float more_travel = 0) {
  one.drive.speed = other.drive.speed = 0.3;
  float squares = 0;
  Pair<float> travel = {0, 0};
  one.run(seconds, [&] {
    travel[0] += abs(one.state().pitch_rate) * physics_step;
    travel[1] += other.pitch_travel(physics_step);
    squares += std::pow(one.state().pitch - other.state().pitch, 2.F) * physics_step;
  });
  EXPECT_LT(sqrt(squares / seconds), 0.5 * degree);
  EXPECT_NEAR(travel[1], travel[0], 0.05 * travel[0] + more_travel);
  EXPECT_NEAR(other.centre().x - offset, one.centre().x, 0.01);
}

TEST(Numerics, NotANumberCountsAsDiverged) {
  const Course course = floor_course();
  const auto diverges = [&](const Placement& placement, const Drive<float>& drive) {
    Simulator<float> one(load_robot("nubot"));
    one.place(0, course, placement);
    one.step(drive);
    const auto many = std::make_unique<Simulator<Lanes>>(one.robot());
    many->place(1, course, placement);
    many->step({drive.speed, {drive.angles[front], drive.angles[rear]}});
    EXPECT_EQ(one.diverged(), (bits(many->diverged()) & 2) != 0);
    many->place(1, course, {});
    many->step({0.F, {0.F, 0.F}});
    EXPECT_EQ(bits(many->diverged()) & 2, 0) << "placing a lane clears it";
    return one.diverged();
  };
  EXPECT_FALSE(diverges({}, {0.1, {0, 0}}));
  EXPECT_TRUE(diverges({}, {not_a_number, {0, 0}}));
  EXPECT_TRUE(diverges({}, {0.1, {not_a_number, 0}}));
  EXPECT_TRUE(diverges({}, {0.1, {0, not_a_number}}));
  EXPECT_TRUE(diverges({.pose = Rest{0, 5}}, {not_a_number, {0, 0}}));
  EXPECT_TRUE(diverges({.pose = Rest{not_a_number, 1}}, {0.1, {0, 0}}));
  EXPECT_TRUE(diverges({.pose = Rest{0, not_a_number}}, {0.1, {0, 0}}));
  EXPECT_TRUE(diverges({.x = not_a_number}, {0.1, {0, 0}}));
}

TEST(Numerics, DeepOverlapCountsAsDiverged) {
  Rig rig(load_robot("nubot"), floor_course(), {.pose = Rest{0, 0.03}});
  rig.step(rig.drive);
  EXPECT_TRUE(rig.diverged());
}

TEST(Numerics, OneFloatAndARegisterAgree) {
  const Course course = stairs();
  Rig one(load_robot("nubot"), course, before_stairs);
  const auto many = std::make_unique<Simulator<Lanes>>(one.robot());
  many->place(3, course, before_stairs);
  one.drive.speed = 0.3;
  one.run(12, [&] {
    many->step({0.3F, {0.7F, 0.F}});
    EXPECT_NEAR(many->state().pitch[3], one.state().pitch, 0.5 * degree);
    EXPECT_NEAR(many->centre().x[3], one.centre().x, 2e-3);
  });
  EXPECT_GT(one.centre().z, 1);
}

TEST(Numerics, NeighboursDoNotChangeALaneByOneBit) {
  const Robot robot = load_robot("absolem");
  const Course course = stairs();
  const Course other(Pen().stairs(9, 0.05, 0.04).run(0.3).rise(-1).vertices());
  const auto alone = std::make_unique<Simulator<Lanes>>(robot);
  const auto crowded = std::make_unique<Simulator<Lanes>>(robot);
  constexpr int last = Lanes::width - 1;
  alone->place(0, course, before_stairs);
  crowded->place(last, course, before_stairs);
  Random random(1);
  Drive<Lanes> drive = {0.4F, {0.7F, 0.F}};
  for (int step = 0; step < 600; ++step) {
    if (step % 5 == 0) {
      const int lane = static_cast<int>(random.below(last));
      crowded->place(lane, other, {.x = random.uniform(-1, 1), .pose = Rest{random.normal(), 1.2}});
      drive.speed[lane] = random.chance(0.1) ? not_a_number : random.uniform(-1, 1);
      drive.angles[front][lane] = random.normal();
    }
    alone->step({0.4F, {0.7F, 0.F}});
    crowded->step(drive);
    using Words = std::array<float, width_of<State<float>>>;
    Words first;
    Words second;
    for (int i = 0; i < std::ssize(first); ++i) {
      first[i] = lane_of(alone->state(), i * Lanes::width);
      second[i] = lane_of(crowded->state(), i * Lanes::width + last);
    }
    ASSERT_EQ(first, second) << "at step " << step;
    ASSERT_EQ(alone->torque(front)[0], crowded->torque(front)[last]);
  }
}

TEST(Numerics, StairsAfterAKilometreRideLikeStairsAtTheStart) {
  const Robot robot = load_robot("nubot");
  Pen pen;
  for (int i = 0; i < 500; ++i) pen.run(0.5).rise(0.25).run(1.5);
  Rig near(robot, stairs(), before_stairs);
  Rig far(robot, Course(pen.stairs(5, 0.3, 0.2).vertices()), {.x = 999, .angles = {0.7, 0}});
  expect_same_ride(near, far, 1000, 12);
}

TEST(Numerics, DrivesAKilometreWithoutLosingDistance) {
  Rig rig(load_robot("marv"), Course(Pen().run(1100).rise(0.1).vertices()), {.angles = {0.5, 0.5}});
  rig.drive.speed = 1;
  const float x = rig.run(1).centre().x;
  EXPECT_LT(rig.pitch_travel(1000), 0.01);
  EXPECT_NEAR(rig.centre().x - x, 1000, 0.05);
}

/// A vertex every centimetre, each up to `noise` off the line.
Course resampled(const std::vector<Point>& vertices, float noise) {
  Random random(1);
  std::vector<Point> fine = {vertices.front()};
  for (std::size_t i = 1; i < vertices.size(); ++i) {
    const Point span = vertices[i] - vertices[i - 1];
    const int pieces = static_cast<int>(length(span) / 0.01F);
    for (int piece = 1; piece <= pieces; ++piece) {
      fine.push_back(vertices[i - 1] + span * (static_cast<float>(piece) / pieces) +
                     Point{0, random.uniform(-noise, noise)});
      fine.back().x = max(fine.back().x, fine[fine.size() - 2].x);
    }
  }
  return Course(fine);
}

TEST(Numerics, FinelySampledCourseRidesLikeACoarseOne) {
  const Pen pen = Pen().run(2).slope(1.5, 0.7).run(1.5).stairs(3, 0.3, -0.15).run(2);
  for (const char* name : {"nubot", "absolem", "marv"}) {
    for (const float noise : {0.F, 1e-4F}) {
      SCOPED_TRACE(testing::Message() << name << " with noise " << noise);
      const Placement placement = {.x = 0.8, .angles = {0.1, 0}};
      const Course course = resampled(pen.vertices(), noise);
      Robot robot = load_robot(name);
      robot.chassis.driven = true;  // A passive belly teeters on a stair for an arbitrary time.
      Rig coarse(robot, Course(pen.vertices()), placement);
      Rig fine(robot, course, placement);
      // The noise is real roughness: each of 600 vertices can rock the robot by its height.
      expect_same_ride(coarse, fine, 0, 20, 600 * noise / robot.chassis.length);
    }
  }
}

}  // namespace
}  // namespace grouser
