#include "bridge/rig.hpp"

namespace grouser::bridge {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

void expect_climb(Rig& rig) {
  rig.set_off();
  rig.robot.request = 0.2;
  while (rig.robot.x() < StandIn::goal && rig.robot.time < 40) rig.run(0.2);
  EXPECT_GE(rig.robot.x(), StandIn::goal) << rig.said;
  EXPECT_LT(rig.robot.mismatch, 0.01);
  EXPECT_LT(rig.robot.steepest, 40 * degree);
  EXPECT_THAT(rig.said, Not(HasSubstr("no_terrain")));
  EXPECT_THAT(rig.said, Not(HasSubstr("held")));
  EXPECT_THAT(rig.said, Not(HasSubstr("refused")));
}

TEST(Node, ClimbsOnScansInAnyFrame) {
  for (const char* frame : {"lidar", "base_link", "odom", "map"}) {
    SCOPED_TRACE(frame);
    Rig rig;
    rig.robot.cloud_frame = frame;
    expect_climb(rig);
  }
}

TEST(Node, ClimbsOnAGridMapWithAnOrientationAndFlipperVelocities) {
  Lines lines = grid_map();
  lines.merge(velocities());
  Rig rig(lines);
  rig.robot.has_orientation = true;
  expect_climb(rig);
}

TEST(Node, ClimbsAsAMid360RobotWithNoTfAndATopicForEachJoint) {
  Lines lines = {{"imu.accel_unit", "'g'"},   {"imu.with_lidar", "true"},
                 {"lidar.mount.z_m", "0.4"},  {"lidar.mount.pitch_deg", "15"},
                 {"flippers.command", ""},    {"base.stamped", "false"},
                 {"operator.stamped", "true"}};
  for (const char* name : flipper_names)
    lines[fmt::format("joints.{}.command", name)] = fmt::format("'/{}'", name);
  Rig rig(lines);
  rig.robot.silent = {Topic::tf_static};
  expect_climb(rig);
  EXPECT_EQ(rig.robot.heard[Topic::flippers], 0);
}

TEST(Node, KnowsTheFloorUnderItThoughTheJointsStartLate) {
  Rig rig;
  rig.robot.silent = {Topic::joints};
  rig.run(0.5);
  rig.robot.silent = {};
  rig.run(0.5);
  EXPECT_TRUE(
      std::ranges::any_of(rig.robot.profile, [](auto point) { return abs(point.x) < 0.1; }));
}

TEST(Node, ShowsTheProfileInTheBasesFrame) {
  Rig rig(grid_map());
  rig.robot.hold();
  rig.robot.rover.pitch = 0.2;
  rig.robot.has_orientation = true;
  rig.run(1);
  ASSERT_GT(rig.robot.profile.size(), 100);
  for (const Vec3<float>& point : rig.robot.profile) {
    const Position place = rig.robot.rover.world_from_body() * (point.as<double>() - z_axis * 0.05);
    if (abs(std::remainder(place.x, StandIn::tread)) < 0.06) continue;
    const double steps = std::max(std::ceil(place.x / StandIn::tread), 0.0);
    EXPECT_NEAR(place.z, steps * StandIn::riser, 0.01) << place.x;
  }
}

TEST(Node, SendsAtItsRateWithNoInputAndSaysWhatItWaitsFor) {
  Rig rig({}, {{"node.rate_hz", "25"}});
  rig.robot.silent = {Topic::imu, Topic::joints, Topic::odometry, Topic::cloud};
  rig.run(2);
  EXPECT_NEAR(rig.robot.heard[Topic::base], 50, 1);
  EXPECT_NEAR(rig.robot.heard[Topic::profile], 20, 1);
  EXPECT_EQ(rig.robot.heard[Topic::flippers], 0);
  EXPECT_EQ(rig.robot.mode, "manual held no_operator");
  for (const char* input :
       {"the IMU on /imu/data", "the joints on /joint_states", "the odometry on /odom",
        "the lidar on /points", "the operator on /cmd_vel"})
    EXPECT_THAT(rig.said, HasSubstr(fmt::format("waiting for {}", input)));
}

TEST(Node, AnswersACommandAtOnceAndKeepsItsTimer) {
  Rig rig;
  rig.set_off();
  const int flipper_orders = rig.robot.heard[Topic::flippers];
  rig.now.steady += 0.001;
  const Seconds due = rig.pilot->run(rig.now);
  rig.deliver(Topic::command, ros::Twist{{0.1, 0, 0}, {0, 0, 0.125}});
  EXPECT_EQ(rig.pilot->run(rig.now), due);
  EXPECT_EQ(rig.robot.twist.angular.z, 0.125);
  EXPECT_LE(rig.robot.heard[Topic::flippers], flipper_orders + 1);
}

TEST(Node, StopsWhenAnInputVanishesAndResumesWhenItReturns) {
  for (const auto& [topic, reason] : {std::pair{Topic::imu, "imu_stale"},
                                      {Topic::joints, "joints_stale"},
                                      {Topic::command, "no_operator"}}) {
    Rig rig;
    rig.set_off();
    rig.robot.silent = {topic};
    rig.run(0.8);
    EXPECT_EQ(rig.speed(), 0);
    EXPECT_THAT(rig.robot.mode, HasSubstr(reason));
    rig.robot.silent = {};
    rig.run(1);
    EXPECT_EQ(rig.robot.mode, "auto driving");
  }
}

TEST(Node, OneSilentJointIsAFaultAndIsNamed) {
  Rig rig;
  rig.set_off();
  rig.spoil = [](Topic topic, ros::Bytes& bytes) {
    if (topic != Topic::joints) return;
    auto state = ros::decode<ros::JointState>(bytes);
    std::ranges::replace(state.name, "rr", "other");
    bytes = ros::encode(state);
  };
  rig.run(1);
  EXPECT_EQ(rig.robot.mode, "auto fault joints_stale");
  EXPECT_THAT(rig.said, HasSubstr("waiting for rr on /joint_states"));
}

TEST(Node, SlowsOnBadScansOrLostOdometryAndRecovers) {
  using Spoiler = std::function<void(ros::Bytes&)>;
  const Spoiler lie = [](ros::Bytes& bytes) {
    auto cloud = ros::decode<ros::PointCloud2>(bytes);
    cloud.height = UINT32_MAX;
    bytes = ros::encode(cloud);
  };
  const std::vector<std::tuple<Topic, Spoiler, std::string>> cases = {
      {Topic::cloud, [](ros::Bytes& bytes) { bytes.resize(bytes.size() / 2); }, "it is cut short"},
      {Topic::cloud, lie, "the cloud is cut short"},
      {Topic::cloud, [](ros::Bytes& bytes) { bytes.resize(33 << 20); }, "limit of 32 MiB"},
      {Topic::odometry,
       [](ros::Bytes& bytes) { bytes = ros::encode(ros::Odometry{.pose = {{{NAN, 0, 0}}}}); },
       "its pose is not valid"}};
  for (const auto& [spoilt, spoil, complaint] : cases) {
    Rig rig;
    rig.set_off();
    rig.spoil = [&, only = spoilt, how = spoil](Topic topic, ros::Bytes& bytes) {
      if (topic == only) how(bytes);
    };
    rig.run(2.2);
    EXPECT_EQ(rig.robot.mode, "auto limited no_terrain");
    EXPECT_LE(rig.speed(), 0.0751);
    EXPECT_THAT(rig.said, HasSubstr(complaint));
    rig.spoil = [](Topic, ros::Bytes&) {};
    rig.run(1);
    EXPECT_THAT(rig.robot.mode, Not(HasSubstr("no_terrain")));
  }
}

TEST(Node, RefusesStampsFromThePastOrTheFutureUnlessToldNotToLook) {
  for (const auto& [error, complaint] : {std::pair{-0.4, "0.40 s old"},
                                         {2.0, "2.00 s in the future"},
                                         {5 - epoch, "use_sim_time"}}) {
    for (const bool checked : {true, false}) {
      Rig rig(Lines{{"node.check_stamps", checked ? "true" : "false"}});
      rig.robot_clock_error = error;
      rig.set_off();
      EXPECT_EQ(rig.robot.mode, checked ? "auto fault imu_stale" : "auto driving");
      if (checked) {
        EXPECT_THAT(rig.said, HasSubstr(complaint));
      }
    }
  }
}

TEST(Node, ALateCommandCountsAsNone) {
  Rig rig(Lines{{"operator.stamped", "true"}});
  rig.set_off();
  rig.robot.request.reset();
  rig.run(0.8, [&] {
    rig.deliver(Topic::command,
                ros::TwistStamped{{ros::Time::of(rig.now.wall - 1)}, {{0.1, 0, 0}}});
  });
  EXPECT_EQ(rig.robot.mode, "auto held no_operator");
}

TEST(Node, FollowsSimulatedTimeAndStopsWhenItDoes) {
  Rig rig(Lines{{"node.use_sim_time", "true"}});
  rig.robot_clock_error = 5 - epoch;
  rig.robot.silent = {Topic::clock};
  rig.set_off();
  EXPECT_EQ(rig.robot.mode, "auto fault bad_clock");
  EXPECT_THAT(rig.said, HasSubstr("waiting for the clock on /clock"));
  rig.robot.silent = {};
  rig.run(1.5);
  EXPECT_EQ(rig.robot.mode, "auto driving");
  rig.robot.silent = {Topic::clock};
  rig.run(0.6);
  EXPECT_EQ(rig.speed(), 0);
}

TEST(Node, ValuesThatAreNotNumbersStopIt) {
  const std::vector<std::tuple<Topic, ros::Bytes, std::string>> cases = {
      {Topic::command, ros::encode(ros::Twist{{NAN, 0, 0}}), "bad_request"},
      {Topic::command, ros::encode(ros::Bool{}), "bad_line"},
      {Topic::imu,
       ros::encode(ros::Imu{.header = {{}, "imu"}, .linear_acceleration = {0, 0, INFINITY}}),
       "imu_invalid"},
      {Topic::joints, ros::encode(ros::JointState{{}, {"fl", "fr", "rl", "rr"}, {0, NAN, 0, 0}}),
       "joints_invalid"}};
  for (const auto& [spoilt, message, reason] : cases) {
    Rig rig;
    rig.set_off();
    rig.spoil = [only = spoilt, instead = message](Topic topic, ros::Bytes& bytes) {
      if (topic == only) bytes = instead;
    };
    rig.run(0.5);
    EXPECT_EQ(rig.robot.mode, "auto fault " + reason);
    EXPECT_EQ(rig.speed(), 0);
    for (const double order : rig.robot.joint_orders) EXPECT_TRUE(std::isfinite(order));
  }
}

TEST(Node, ObeysNoCommandDuringItsHold) {
  Rig rig({}, {}, start_up_hold);
  rig.robot.request = 0.1;
  rig.run(start_up_hold - 0.1, [&] { ASSERT_EQ(rig.speed(), 0); });
  rig.run(0.5);
  EXPECT_GT(rig.speed(), 0);
}

TEST(Node, StampsNoCommandWhereClocksMayDiffer) {
  for (const bool checks : {false, true}) {
    Rig rig(Lines{{"node.check_stamps", checks ? "true" : "false"}});
    rig.run(0.1);
    EXPECT_NEAR(rig.robot.order_stamp, checks ? rig.now.wall : 0, 1e-3);
  }
}

TEST(Node, WillNotDriveOnAGuessedOrderOrFrame) {
  EXPECT_THAT(guesses_in(settings_with()), testing::IsEmpty());
  EXPECT_THAT(guesses_in(settings_with(
                  {{"flippers.order", ""}, {"lidar.frame", ""}, {"lidar.mount.z_m", "1"}})),
              testing::ElementsAre(StartsWith("flippers.order"), StartsWith("lidar.frame")));
}

TEST(Node, VelocityOrdersAreZeroWithoutEncodersAndAtShutDown) {
  for (const bool shut_down : {false, true}) {
    Rig rig(velocities());
    rig.set_off();
    while (abs(rig.robot.joint_orders[0]) < 0.05 && rig.robot.time < 10) rig.run(0.02);
    ASSERT_GE(abs(rig.robot.joint_orders[0]), 0.05);
    rig.robot.silent = {Topic::joints};
    shut_down ? rig.pilot->shut_down(rig.now) : rig.run(0.6);
    EXPECT_THAT(rig.robot.joint_orders, testing::Each(0));
    EXPECT_EQ(rig.speed(), 0);
  }
}

TEST(Node, ReportsWrongTypesRivalsAndOrdersThatNobodyHears) {
  Rig rig({}, {{"node.distribution", "'jazzy'"}});
  rig.graph = {{"rt/cmd_vel", "geometry_msgs::msg::dds_::TwistStamped_", true},
               {"rt/base/cmd_vel", "geometry_msgs::msg::dds_::TwistStamped_", false},
               {"rt/base/cmd_vel", "geometry_msgs::msg::dds_::TwistStamped_", true},
               {"rt/points", "livox_ros_driver2::msg::dds_::CustomMsg_", true},
               {"ros_discovery_info", "", false}};
  rig.run(3);
  for (const char* text :
       {"/cmd_vel is published as geometry_msgs/msg/TwistStamped",
        "another node publishes /base/cmd_vel", "livox_ros_driver2/msg/CustomMsg",
        "nothing subscribes to /flippers/commands", "look like humble"})
    EXPECT_THAT(rig.said, HasSubstr(text));
}

}  // namespace
}  // namespace grouser::bridge
