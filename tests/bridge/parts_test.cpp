// Settings, bytes, conversions and frames, each on its own.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <filesystem>

#include "base/files.hpp"
#include "bridge/conversions.hpp"
#include "bridge/frames.hpp"
#include "bridge/pose_history.hpp"
#include "bridge/stand_in.hpp"
#include "support/errors.hpp"

namespace grouser::bridge {
namespace {

Transform any_pose(Random& random) {
  const Rotation rotation = {random.normal(), random.normal(), random.normal(), random.normal()};
  return {{random.normal(), random.normal(), random.normal()}, rotation.normalised()};
}

bool same(const Transform& a, const Transform& b) {
  return length(a * x_axis - b * x_axis) + length(a * z_axis - b * z_axis) +
             length(a.translation - b.translation) <
         1e-4;
}

TEST(RosSettings, TheExamplesLoad) {
  int count = 0;
  for (const auto& file : std::filesystem::directory_iterator(GROUSER_SOURCE "/examples/ros2")) {
    const RosSettings settings = load_ros_settings(file.path(), load_robot("nubot"));
    EXPECT_THAT(settings.array_order, testing::ElementsAre(0, 1, 2, 3));
    EXPECT_EQ(settings.teleop.stop, "/grouser/stop");
    EXPECT_THAT(guesses_in(settings), testing::IsEmpty());
    ++count;
  }
  EXPECT_EQ(count, 2);
}

TEST(RosSettings, NamesFollowTheNamespace) {
  const RosSettings settings = settings_with({{"node.namespace", "'r1'"}, {"node.name", "'co'"}});
  EXPECT_EQ(settings.teleop.command, "/r1/cmd_vel");
  EXPECT_EQ(settings.teleop.enable, "/r1/co/enable");
  EXPECT_EQ(settings.base.command, "/base/cmd_vel");
  EXPECT_THAT(settings.array_order, testing::ElementsAre(2, 0, 3, 1));
}

TEST(RosSettings, MistakesAreRefusedWithTheirCause) {
  const std::vector<std::pair<Lines, std::string>> cases = {
      {{{"format", "2"}}, "format is 2; expected 1"},
      {{{"node.distribution", "'noetic'"}}, "kilted, lyrical"},
      {{{"base.command", "'cmd_vel'"}},
       "ros2.toml:2: base.command is /cmd_vel, which is also operator.command"},
      {{{"operator.flippers", "'/flippers/commands'"}}, "each needs its own"},
      {{{"base.command", "'~/mode'"}}, "fixed topics"},
      {{{"imu.topic", "'/imu data'"}}, "imu.topic is not a ROS topic's name"},
      {{{"imu.topic", "'/2imu'"}}, "not a ROS topic"},
      {{{"node.name", "'a/b'"}}, "node.name is not a ROS name"},
      {{{"flippers.mode", "'velocity'"}}, "declare its time-out as flippers.watchdog_s"},
      {{{"flippers.mode", "'velocity'"}, {"flippers.watchdog_s", "0.01"}}, "two periods"},
      {{{"flippers.order", "['fl', 'fr', 'rl']"}}, "must list each of these once"},
      {{{"joints.rear_left.name", ""}}, "joints.rear_left.name is missing"},
      {{{"joints.rear_left.name", "'fl'"}}, "a front flipper's joint too"},
      {{{"joints.front_right.name", "'fl'"}}, "differs from it"},
      {{{"joints.rear_left.sign", "0"}}, "expected 1 or -1"},
      {{{"joints.rear_rear.name", "'x'"}}, "unknown key joints.rear_rear.name; did you mean"},
      {{{"joints.rear_left.command", "'/one'"}}, "keep one kind"},
      {{{"joints.rear_left.command", "'/one'"}, {"flippers.command", ""}}, "command is missing"},
      {{{"odometry.topic", ""}}, "odometry.topic is missing"},
      {{{"grid_map.topic", "'/map'"}}, "keep one"},
      {{{"lidar.frame", ""}}, "needs lidar.mount or lidar.frame"}};
  for (const auto& [lines, message] : cases)
    EXPECT_THAT(error_of([&given = lines] { settings_with(given); }), HasSubstr(message));
}

TEST(RosSettings, ASingleArmIsOneJoint) {
  const Robot robot = load_robot("vgtv");
  const std::string text = "format = 1\njoints.front_left.name = 'arm'\n";
  const RosSettings settings = parse_ros_settings(text, "", robot);
  EXPECT_EQ(settings.array_order, std::vector{0});
  JointGatherer joints(settings, robot);
  EXPECT_TRUE(joints.add({{}, {"arm"}, {0.5}}));
  EXPECT_EQ(joints.latest(), (FourFlippers{0.5, 0.5}));
  EXPECT_THAT(
      error_of([&] { parse_ros_settings(text + "joints.rear_left.name = 'b'", "", robot); }),
      HasSubstr("a flipper that the robot lacks"));
}

RC_GTEST_PROP(Mount, AnyPoseSurvivesItsAngles, (std::uint64_t seed, bool upright)) {
  Random random(seed);
  Transform pose = any_pose(random);
  if (upright)
    pose.rotation =
        Rotation::about(z_axis, random.normal()) * Rotation::about(y_axis, std::numbers::pi / 2);
  RC_ASSERT(same(Mount::of(pose).pose(), pose));
}

RC_GTEST_PROP(Cdr, DamagedBytesAreReadOrRefused, (std::uint64_t seed)) {
  Random random(seed);
  const Cloud points(20, {1, 2, 3});
  ros::Bytes bytes = ros::encode(cloud_of({{}, "lidar"}, points));
  for (int i = 0; i < 3; ++i) bytes[random.below(100)] = static_cast<std::byte>(random.next());
  if (random.chance(0.3)) bytes.resize(random.below(bytes.size()));
  std::size_t count = 0;
  error_of([&] { ros::decode<ros::GridMap>(bytes); });
  error_of([&] { ros::decode<ros::JointState>(bytes); });
  error_of([&] {
    Cloud storage;
    count = moved_points(points_of(ros::decode<ros::PointCloud2>(bytes), storage), {}).size();
  });
  RC_ASSERT(count <= bytes.size() / sizeof(float));
}

RC_GTEST_PROP(Cloud, AnyLayoutGivesTheSamePoints,
              (std::uint64_t seed, bool doubles, bool swapped)) {
  Random random(seed);
  const std::uint32_t size = doubles ? 8 : 4;
  ros::PointCloud2 cloud = {.height = 1 + random.below(3),
                            .width = 1 + random.below(5),
                            .fields = {{"ring", 0, 2}},
                            .is_bigendian = swapped,
                            .point_step = 1};
  const std::uint32_t first = random.below(3);
  for (std::uint32_t i = 0; i < 3; ++i) {
    cloud.fields.push_back({std::string(1, "xyz"[(first + i) % 3]), cloud.point_step,
                            doubles ? ros::PointField::float64 : ros::PointField::float32});
    cloud.point_step += size + random.below(4);
  }
  cloud.row_step = cloud.width * cloud.point_step + random.below(30);
  ros::Bytes data(cloud.height * cloud.row_step + random.below(40), std::byte{0x40});
  for (std::uint32_t i = 0; i < cloud.height * cloud.width; ++i) {
    for (const ros::PointField& field : std::span(cloud.fields).subspan(1)) {
      const double wide = 1 + 10.0 * i + (field.name[0] - 'x');
      const float narrow = wide;
      std::byte* place = &data[i / cloud.width * cloud.row_step +
                               i % cloud.width * cloud.point_step + field.offset];
      std::memcpy(place, doubles ? static_cast<const void*>(&wide) : &narrow, size);
      if (swapped) std::reverse(place, place + size);
    }
  }
  cloud.data = data;
  Cloud storage;
  const Cloud points = moved_points(points_of(cloud, storage), {});
  RC_ASSERT(points.size() == cloud.height * cloud.width);
  for (std::size_t i = 0; i < points.size(); ++i)
    RC_ASSERT(length(points[i].as<double>() - Position{1, 2, 3} - Position{10, 10, 10} * i) == 0);
}

TEST(Imu, AnOrientationThatIsNotThereIsNotBelieved) {
  const RosSettings settings = settings_with();
  ros::Imu message = {.linear_acceleration = {5, 0, 8}};
  EXPECT_FALSE(read_imu(message, settings, {}).up) << "as Livox leaves it";
  message.orientation = {0, 0, 0, 0};
  EXPECT_FALSE(read_imu(message, settings, {}).up);
  message.orientation = Rotation::about(y_axis, -0.3);  // In ROS, nose-up is negative.
  EXPECT_NEAR(read_imu(message, settings, {}).sample().pitch.value_or(0), 0.3, 1e-6);
  message.orientation = Rotation::about(x_axis, 0.2);
  EXPECT_NEAR(read_imu(message, settings, {}).sample().roll.value_or(0), 0.2, 1e-6);
  message.orientation_covariance[0] = message.angular_velocity_covariance[0] = -1;
  const ImuReading reading = read_imu(message, settings, {});
  EXPECT_TRUE(reading.accel && !reading.up && !reading.gyro);
  message.linear_acceleration_covariance[0] = -1;
  EXPECT_THAT(error_of([&] { read_imu(message, settings, {}); }), HasSubstr("neither"));
}

TEST(Joints, WatchedOnesAreHandedOverOnce) {
  Robot robot = load_robot("nubot");
  robot.watched_joints = {{"shoulder"}, {"elbow"}};
  JointGatherer joints(settings_with(), robot);
  Inputs inputs;
  joints.add({{}, {"elbow", "fl"}, {0.5, 0}});
  joints.hand_over(inputs);
  EXPECT_THAT(std::vector(inputs.watched_joints.begin(), inputs.watched_joints.end()),
              testing::ElementsAre(std::nullopt, 0.5));
  EXPECT_FALSE(inputs.flippers);
  joints.hand_over(inputs);
  EXPECT_FALSE(inputs.watched_joints[1]);
}

RC_GTEST_PROP(Frames, AnyTwoOfATreeAreJoined, (std::uint64_t seed)) {
  Random random(seed);
  Frames frames;
  std::vector<Transform> poses = {any_pose(random)};
  for (std::uint32_t child = 1; child < 12; ++child) {
    const std::uint32_t parent = random.below(child);
    poses.push_back(any_pose(random));
    frames.add({{{}, std::to_string(parent)},
                std::to_string(child),
                poses[parent].inverse() * poses[child]},
               random.chance(0.5) ? std::optional(1.0) : std::nullopt);
  }
  const std::uint32_t a = random.below(12);
  const std::uint32_t b = random.below(12);
  const auto lookup = frames.find(std::to_string(a), std::to_string(b), 1);
  RC_ASSERT(lookup && same(lookup->transform, poses[a].inverse() * poses[b]));
}

TEST(Frames, RejectsStaleLinksInvalidLinksAndLoops) {
  Frames frames;
  frames.add({{{}, "a"}, "b", {}}, std::nullopt);
  frames.add({{{}, "b"}, "c", {}}, 0);
  frames.add({{{}, "b"}, "d", {{NAN, 0, 0}}}, std::nullopt);
  frames.add({{{}, "e"}, "e", {}}, std::nullopt);
  const auto get_error = [&](double time) {
    const TransformLookup lookup = frames.find("a", "c", time).value_or(TransformLookup{});
    return error_of([&] { std::ignore = lookup.get_checked_transform(true); });
  };
  EXPECT_TRUE(frames.find("a", "c", 1));
  EXPECT_THAT(get_error(1), testing::Not(HasSubstr("tf stamp")));
  EXPECT_THAT(get_error(3), HasSubstr("tf stamp of \"c\" is 3 s from"));
  EXPECT_FALSE(frames.find("a", "c", 1, {"b"}));
  EXPECT_FALSE(frames.find("a", "d", 1));
  EXPECT_FALSE(frames.find("a", "e", 1));
}

RC_GTEST_PROP(Frames, InterpolatesConstantMotionExactlyInAnyOrderOfArrival, (std::uint64_t seed)) {
  Random random(seed);
  const Transform start = any_pose(random);
  const Position velocity = any_pose(random).translation;
  const Position axis = any_pose(random).rotation * x_axis;
  const double rate = random.uniform(-10, 10);
  const auto compute_pose = [&](double time) {
    return Transform{start.translation + velocity * time,
                     start.rotation * Rotation::about(axis, rate * time)};
  };
  std::array times = {0.0, 0.1, 0.35, 0.4, 0.6, 0.9};
  for (std::uint32_t i = 1; i < times.size(); ++i) std::swap(times[i], times[random.below(i + 1)]);
  Frames frames;
  for (const double time : times) frames.add({{{}, "a"}, "b", compute_pose(time)}, time);
  const double time = random.uniform(0, 0.89);
  const auto lookup = frames.find("a", "b", time);
  RC_ASSERT(lookup && !lookup->is_pending &&
            same(lookup->get_checked_transform(false), compute_pose(time)));
}

RC_GTEST_PROP(GridMap, UsesOnlyXAndYOfItsPose, (std::uint64_t seed, bool has_zero_quaternion)) {
  Random random(seed);
  const Transform pose = any_pose(random);
  const Transform odometry_from_frame = any_pose(random);
  ros::GridMap map = {{}, {0.5, 1, 1, {pose.translation, pose.rotation}}, {"elevation"}, {}, {{}}};
  map.data[0] = {{{{"column_index", 2, 4}, {"row_index", 2, 2}}}, {0, 0, 0, 0}};
  if (has_zero_quaternion) map.info.pose.orientation = {0, 0, 0, 0};
  RC_ASSERT(same(elevation_of(map, "elevation", odometry_from_frame).odometry_from_grid,
                 odometry_from_frame * Transform{{pose.translation.x, pose.translation.y, 0}}));
}

TEST(PoseHistory, InterpolatesTheShortWayButNotAcrossAGap) {
  PoseHistory poses;
  poses.add({1, {{0, 0, 0}, Rotation::about(z_axis, 3)}});
  poses.add({1.1, {{1, 0, 0}, Rotation::about(z_axis, -3)}});
  poses.add({2, {}});
  EXPECT_TRUE(
      same(poses.at(1.05).value_or(Transform{}), {{0.5, 0, 0}, Rotation::about(z_axis, pi)}));
  EXPECT_FALSE(poses.at(1.5));
  EXPECT_TRUE(poses.at(2.01));
  EXPECT_FALSE(poses.at(2.1));
}

}  // namespace
}  // namespace grouser::bridge
