// Scans and odometry from a lidar on a moving mount.
#include "bridge/rig.hpp"

namespace grouser::bridge {
namespace {

using testing::HasSubstr;
using testing::Not;

/// For `Rig::spoil`: delays each topic by its number of messages. The first is repeated meanwhile.
auto delay_messages(std::map<Topic, std::size_t> delays) {
  return [delays, queues = std::map<Topic, std::deque<ros::Bytes>>()](Topic topic,
                                                                      ros::Bytes& bytes) mutable {
    std::deque<ros::Bytes>& queue = queues[topic];
    queue.push_back(bytes);
    if (queue.size() > delays[topic] + 1) queue.pop_front();
    bytes = queue.front();
  };
}

/// The robot stands on a level floor, and its lidar nods by 17 degrees at up to 0.9 rad/s.
void nod_lidar(Rig& rig, Seconds duration) {
  rig.robot.has_moving_lidar = true;
  rig.robot.hold();
  rig.robot.rover.centre.x = -5;
  rig.run(duration, [&] {
    rig.robot.rover.body_from_sensor.rotation =
        Rotation::about(y_axis, 0.3 * std::sin(3 * rig.robot.time));
  });
}

/// The largest error of the floor's height in the profile over 1.6 s, m.
float measure_floor_error(const Lines& settings, const std::map<Topic, std::size_t>& delays) {
  Rig rig(settings);
  rig.spoil = delay_messages(delays);
  nod_lidar(rig, 1);
  float max_error = 0;
  for (int sample = 0; sample < 8; ++sample) {
    nod_lidar(rig, 0.2);
    EXPECT_GT(rig.robot.profile.size(), 20) << rig.said;
    const float floor_height = 0.05 - rig.robot.rover.centre.z;
    for (const Vec3<float>& point : rig.robot.profile)
      max_error = std::max(max_error, abs(point.z - floor_height));
  }
  EXPECT_THAT(rig.said, Not(HasSubstr("refused")));
  return max_error;
}

TEST(MovingSensor, FloorStaysLevelWhetherScansOrTransformsAreLate) {
  EXPECT_LT(measure_floor_error({}, {{Topic::cloud, 2}, {Topic::odometry, 1}}), 0.025);
  EXPECT_LT(measure_floor_error({}, {{Topic::tf, 8}}), 0.025);
  EXPECT_GT(measure_floor_error({{"node.check_stamps", "false"}}, {{Topic::cloud, 2}}), 0.05)
      << "the control, which ignores stamps";
}

TEST(MovingSensor, ScansAreRefusedWhenTransformsStop) {
  Rig rig;
  nod_lidar(rig, 1);
  rig.robot.silent = {Topic::tf};
  nod_lidar(rig, 1.8);
  EXPECT_THAT(rig.said, HasSubstr("frame \"lidar\" is moving, and tf has no transform"));
  nod_lidar(rig, 0.6);
  EXPECT_THAT(rig.robot.profile, testing::IsEmpty());
}

TEST(MovingSensor, ConstantLinkAtOneHertzDelaysNoScan) {
  Rig rig;
  rig.robot.has_moving_lidar = true;
  const auto publish_each_second = [&] {
    const bool is_due = std::lround(rig.robot.time / StandIn::period) % 50 == 0;
    rig.robot.silent = is_due ? std::set<Topic>{} : std::set{Topic::tf};
  };
  rig.run(2.9, publish_each_second);
  const Health health = rig.board->health(Topic::cloud);
  EXPECT_EQ(health.refused, 0) << health.problem;
  EXPECT_EQ(health.used, 29);
}

TEST(MovingSensor, TransformStampsOnAnotherClockAreNamed) {
  Rig rig;
  rig.spoil = modify_messages<ros::TfMessage>(
      Topic::tf, [](ros::TfMessage& message) { message.transforms[0].header.stamp.sec /= 1000; });
  nod_lidar(rig, 1);
  EXPECT_THAT(rig.said, HasSubstr("the nearest tf stamp of \"lidar\""));
  EXPECT_THAT(rig.robot.profile, testing::IsEmpty());
}

}  // namespace
}  // namespace grouser::bridge
