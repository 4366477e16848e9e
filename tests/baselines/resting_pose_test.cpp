#include "control/resting_pose.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "sim/simulator.hpp"

namespace grouser {
namespace {

constexpr float cell_width = 0.02;
constexpr AngleGrid angles = {.first = -60 * degree, .step = 8 * degree};

template <class HeightAt>
RestingPoses predict(const PosePredictor& predictor, HeightAt height_at) {
  std::vector<float> ground;
  for (int cell = -predictor.reach(); cell <= predictor.reach(); ++cell)
    ground.push_back(height_at(cell * cell_width));
  RestingPoses poses;
  predictor.predict(&ground[predictor.reach()], poses);
  return poses;
}

class RestingPose : public testing::Test {
 protected:
  const Robot robot = load_robot("nubot");
  const PosePredictor predictor{robot, {angles, angles}, cell_width};
  const float raised = angles.index(60 * degree);
};

TEST_F(RestingPose, LiesAlongASlopeWithItsFlippersRaised) {
  for (const float slope : {-33 * degree, 0 * degree, 12 * degree, 40 * degree}) {
    const RestingPoses poses = predict(predictor, [&](float x) { return x * std::tan(slope); });
    EXPECT_NEAR(poses.pitch.at({raised, raised}), slope, 1 * degree);
    EXPECT_NEAR(poses.height.at({raised, raised}), robot.chassis.radius / std::cos(slope), 0.01);
  }
}

TEST_F(RestingPose, StandsOnBothTipsWithItsFlippersLowered) {
  const RestingPoses poses = predict(predictor, [](float /*x*/) { return 0.F; });
  const Flipper& flipper = robot.flippers[front];
  const float angle = -36 * degree;
  const Pair<float> both = {angles.index(angle), angles.index(angle)};
  EXPECT_NEAR(poses.pitch.at(both), 0, 0.1 * degree);
  EXPECT_NEAR(poses.height.at(both), flipper.tip_radius - flipper.length * std::sin(angle), 0.002);
  for (const End end : ends) {
    EXPECT_NEAR(poses.support[end].at(both),
                robot.chassis.length / 2 + flipper.length * std::cos(angle), 2 * cell_width);
  }
}

TEST_F(RestingPose, OneLoweredFlipperTiltsItAboutTheOtherAxle) {
  const RestingPoses poses = predict(predictor, [](float /*x*/) { return 0.F; });
  const float length = robot.flippers[front].length;
  const float angle = 44 * degree;
  const float tilt =
      std::atan2(length * std::sin(angle), robot.chassis.length + length * std::cos(angle));
  EXPECT_NEAR(poses.pitch.at({angles.index(-angle), raised}), tilt, 0.3 * degree);
  EXPECT_NEAR(poses.pitch.at({raised, angles.index(-angle)}), -tilt, 0.3 * degree);
}

TEST(RestingPoses, AgreeWithTheSimulatorAtRestOnRandomGround) {
  constexpr int cases = 60;
  for (const char* name : {"nubot", "absolem", "marv"}) {
    Robot robot = load_robot(name);
    for (Flipper& flipper : robot.flippers) flipper.max_torque = 500;  // Rigid, as predicted.
    const PosePredictor predictor(robot, {angles, angles}, cell_width);
    Simulator<float> simulator(robot);
    Random random(1);
    int agreed = 0;
    for (int trial = 0; trial < cases; ++trial) {
      const std::array<Point, 4> vertices = {
          {{-0.6, random.uniform(-0.2, 0.2)}, {0, 0}, {0, 0.12}, {0.6, random.uniform(0, 0.3)}}};
      const Course course(vertices);
      const Pair<float> indices = {random.uniform(4, 14), random.uniform(4, 14)};
      const Pair<float> held = {angles.angle(indices[front]), angles.angle(indices[rear])};
      simulator.place(0, course,
                      {.x = random.uniform(-0.7, 0.7), .angles = held, .pose = Rest{0, 0.6}});
      for (int step = 0; step < 200; ++step) simulator.step({0, held});

      const Point centre = simulator.centre();
      const RestingPoses poses =
          predict(predictor, [&](float x) { return course.height_at(centre.x + x); });
      agreed += abs(poses.pitch.at(indices) - simulator.state().pitch) < 2.5F * degree &&
                abs(poses.height.at(indices) - centre.z) < 0.02F;
    }
    // Balanced near an edge, or wedged by friction, the robot has more than one way to rest.
    EXPECT_GE(agreed, 0.9 * cases) << name;
  }
}

}  // namespace
}  // namespace grouser
