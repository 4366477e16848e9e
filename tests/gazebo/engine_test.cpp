// The robot in Gazebo, against closed forms.
#include <csignal>
#include <fstream>

#include "gazebo/instruments.hpp"
#include "gazebo/real_gazebo.hpp"

namespace grouser {
namespace {

struct Rig {
  Rig(Robot model, const Pen& pen, const Transform& start, Friction friction = {})
      : robot(std::move(model)),
        site(extrude(std::make_shared<Course>(pen.vertices()), robot)),
        engine({robot, site, "ground.stl", start, {raised, raised}, friction}, false) {}

  Stance run(float seconds) {
    for (int i = 0; i < rint(seconds / sample_period); ++i) EXPECT_TRUE(engine.step(order));
    return stance_of(engine.report());
  }

  static constexpr float raised = 30 * degree;
  Robot robot;
  Site site;
  Engine engine;
  wire::Order order = {.setpoints = {raised, raised, raised, raised}};
};

Rig on_floor(const std::string& name, const Pen& pen = Pen().run(1)) {
  const Robot robot = load_robot(name);
  return {robot, pen, {{-1, 0, robot.ride_height()}}};
}

TEST_F(RealGazebo, TheRobotDrivesTurnsAndSwingsItsFlippersAsCommanded) {
  Rig rig = on_floor("nubot");
  const Stance rest = rig.run(0.5);
  EXPECT_EQ(rig.engine.report().borne, 1);
  EXPECT_NEAR(rest.pose.translation.z, 0.091, 0.001);

  rig.order.speed = 0.2;
  EXPECT_NEAR(rig.run(2).pose.translation.x - rest.pose.translation.x, 0.4, 0.015);
  rig.order.speed = 0;
  rig.order.turn = 0.25;
  EXPECT_NEAR(rig.run(2).yaw, 0.5, 0.02);
  rig.order.turn = 0;

  rig.order.setpoints[0] = rig.order.setpoints[3] = 90 * degree;
  rig.run(1);
  const auto& angles = rig.engine.report().angles;
  EXPECT_NEAR(angles[0], 55 * degree, degree);
  EXPECT_NEAR(angles[1], 30 * degree, 0.1 * degree);
  EXPECT_NEAR(angles[3], 55 * degree, degree);
  const float holding = 2.5 * gravity * 0.168 * std::cos(30 * degree);
  EXPECT_NEAR(rig.engine.report().torques[1], holding, 0.1);
  EXPECT_NEAR(rig.engine.report().torques[2], holding, 0.1);
}

TEST_F(RealGazebo, WeakFlippersStallAtTheirTorqueLimitAndStrongOnesLiftTheRobot) {
  for (const auto& [name, lifts] : {std::pair{"absolem", false}, {"marv", true}}) {
    Rig rig = on_floor(name);
    rig.order.setpoints.fill(-40 * degree);
    const Stance stance = rig.run(2);  // They could get there in 1.6 s.
    const Flipper& flipper = rig.robot.flippers[front];
    const float on_tips = flipper.tip_radius + flipper.length * std::sin(40 * degree);
    EXPECT_NEAR(stance.pose.translation.z, lifts ? on_tips : rig.robot.ride_height(), 0.005);
    if (lifts) {
      EXPECT_EQ(rig.engine.report().borne, 0);
    } else {
      EXPECT_NEAR(rig.engine.report().torques[0], -flipper.max_torque, 0.5);
    }
  }
}

TEST_F(RealGazebo, ItSlidesDownASlopeOnlyWhereFrictionIsBelowItsTangent) {
  const Robot robot = load_robot("nubot");
  const Rotation up_slope = Rotation::about(y_axis, -std::atan(0.5));
  const Transform start = {Position{4, 0, 2} + up_slope * z_axis * robot.ride_height(), up_slope};
  for (const float friction : {0.55F, 0.4F}) {
    Rig rig(robot, Pen().slope(8, 4), start, {.face = friction});
    const float slope = std::atan(0.5F);
    const float pull = gravity * max(std::sin(slope) - friction * std::cos(slope), 0.F);
    const Stance first = rig.run(0.02);
    const double slid = length(rig.run(1).pose.translation - first.pose.translation);
    EXPECT_NEAR(slid, pull / 2, 0.05 * pull + 0.005) << friction;
  }
}

TEST_F(RealGazebo, AWheelClimbsARiserOnlyIfThatGrips) {
  const Robot robot = load_robot("nubot");
  for (const float wall : {1.5F, 0.05F}) {
    Rig rig(robot, Pen().rise(1), {{-0.75, 0, robot.ride_height()}}, {.wall = wall});
    rig.order.setpoints = {0, 0, Rig::raised, Rig::raised};
    rig.run(1.5);
    rig.order.speed = 0.15;
    const float pitch = rig.run(2).pitch;
    EXPECT_EQ(pitch > 5 * degree, wall > 1) << pitch;
  }
}

TEST_F(RealGazebo, TheLidarFindsTheFloorAWallAndTheRobotWithinItsField) {
  Robot robot = load_robot("nubot");
  robot.lidar = {{0.1, 0.4}, 50 * degree, 30 * degree, 59 * degree};
  Rig rig(robot, Pen().run(1).rise(2), {{-1, 0, robot.ride_height()}});
  rig.run(0.2);
  rig.order.scan_phase = 0.3;
  const Transform sensor = rig.run(0.02).pose * lidar_mount(robot);
  int floor = 0;
  int wall = 0;
  int own = 0;
  for (const auto& [x, y, z] : rig.engine.points()) {
    const float rise = std::atan2(z, std::hypot(x, y));
    ASSERT_GT(rise, -20.01 * degree);
    ASSERT_LT(rise, 39.01 * degree);
    const Position point = sensor * Position{x, y, z};
    if (point.z < 1e-3) {
      ++floor;
    } else if (abs(point.x - 1) < 1e-3) {
      ++wall;
    } else {
      ++own;
      ASSERT_LT(abs(point.x + 1), robot.reach());
      ASSERT_LT(abs(point.y), robot.hull.width / 2 + 1e-3);
    }
  }
  EXPECT_GT(floor, 1000);
  EXPECT_GT(wall, 1000);
  EXPECT_GT(own, 20);
}

TEST_F(RealGazebo, ItHasNoNetworkButLoopbackAndItsDeathIsNoResult) {
  Rig rig = on_floor("vgtv");
  int child = 0;
  std::ifstream("/proc/thread-self/children") >> child;
  std::ifstream table("/proc/" + std::to_string(child) + "/net/dev");
  std::vector<std::string> interfaces;
  for (std::string line; std::getline(table, line);) {
    if (line.find(':') != std::string::npos) std::istringstream(line) >> interfaces.emplace_back();
  }
  EXPECT_EQ(interfaces, std::vector<std::string>{"lo:"});

  ASSERT_GT(child, 0);
  kill(child, SIGKILL);
  EXPECT_THROW(rig.engine.step({}), std::runtime_error);
}

}  // namespace
}  // namespace grouser
