#include <fmt/format.h>

#include "bridge/inspector.hpp"
#include "bridge/rig.hpp"

namespace grouser::bridge {
namespace {

using testing::AllOf;
using testing::HasSubstr;

struct Outcome {
  bool passed;
  std::string text;
  int faults = 0;
  Lines changes = {};
};

/// A robot that is wired as `truth`, and a user who does as asked.
struct Checkup {
  Lines truth = {};
  std::function<void(StandIn&)> prepare = [](StandIn&) {};
  Seconds clock_error = 0;
  int skipped_step = 0;
  int imu_divider = 1;

  [[nodiscard]] Outcome with(Lines settings) const {
    settings.insert(truth.begin(), truth.end());
    StandIn robot(settings_with(truth), -4);
    robot.hold();
    prepare(robot);
    Board board(robot.rover.robot, settings_with(settings));
    std::vector<Endpoint> graph;
    for (const Channel& channel : channels_of(settings_with(truth)))
      graph.push_back({dds_name_of(channel), channel.type.dds_name(), is_input(channel.topic)});
    Outcome outcome = {false, ""};
    Instant now = {0, epoch};
    Inspector inspector(board, [&](const std::string& line) { outcome.text += line + '\n'; }, now);
    int imu_count = 0;
    const auto wait = [&] {
      now = {now.steady + StandIn::period, now.wall + StandIn::period};
      robot.step(now.wall + clock_error, [&](Topic topic, ros::Bytes bytes) {
        if (topic != Topic::imu || ++imu_count % imu_divider == 0)
          inspector.receive(arrival_of(topic, std::move(bytes)), now);
      });
      inspector.run(now, graph);
    };
    for (int step = 0; !inspector.verdict(); wait()) {
      if (!inspector.is_asking()) continue;
      // The flippers take a few samples to get there.
      const std::array<float, 4> from = robot.held_flippers;
      for (const float share : {0.25F, 0.5F, 0.75F, 1.F}) {
        robot.pose_for(step + 1);
        for (int i = 0; i < flipper_count; ++i)
          robot.held_flippers[i] = std::lerp(from[i], robot.held_flippers[i], share);
        wait();
      }
      ++step;
      inspector.answer(step == skipped_step ? "s" : "", now);
    }
    outcome.passed = inspector.verdict() == true;
    for (std::size_t at = 0; (at = outcome.text.find("WRONG", at + 1)) != std::string::npos;)
      ++outcome.faults;
    if (const std::size_t at = outcome.text.find("\n["); at != std::string::npos) {
      for (const Entry& entry : parse_toml(outcome.text.substr(at), "verdict")) {
        const bool bare = parse_number(entry.value) || entry.value.starts_with('[');
        outcome.changes[entry.key] = bare ? entry.value : fmt::format("'{}'", entry.value);
      }
    }
    return outcome;
  }

  /// The check fails with `complaint`, and passes once the lines that it gives are changed.
  Outcome expect_cure(const Lines& settings, const std::string& complaint) const {
    const Outcome first = with(settings);
    EXPECT_FALSE(first.passed);
    EXPECT_THAT(first.text, AllOf(HasSubstr(complaint), HasSubstr("do not drive")));
    Lines cured = first.changes;
    cured.insert(settings.begin(), settings.end());
    const Outcome second = with(cured);
    EXPECT_TRUE(second.passed) << first.text << second.text;
    return first;
  }
};

TEST(Check, PassesASoundRobot) {
  for (const Lines& truth : {Lines{}, grid_map()}) {
    const Outcome outcome =
        Checkup{truth, [](StandIn& robot) { robot.has_orientation = true; }}.with({});
    EXPECT_TRUE(outcome.passed) << outcome.text;
    EXPECT_THAT(outcome.text, AllOf(HasSubstr("a flat floor looks flat"),
                                    HasSubstr("/joint_states: 50 Hz, on time")));
  }
}

TEST(Check, PassesEncodersThatWrap) {
  const Outcome outcome =
      Checkup{.prepare = [](StandIn& robot) { robot.joints_wrap = true; }}.with({});
  EXPECT_TRUE(outcome.passed) << outcome.text;
}

TEST(Check, FindsAReversedJoint) {
  const Outcome outcome =
      Checkup{}.expect_cure({{"joints.rear_left.sign", "-1"}}, "the rear left flipper is reversed");
  EXPECT_EQ(outcome.changes, (Lines{{"joints.rear_left.sign", "1"}}));
}

TEST(Check, FindsASwappedPair) {
  const Outcome outcome =
      Checkup{}.expect_cure({{"joints.rear_left.name", "'rr'"}, {"joints.rear_right.name", "'rl'"}},
                            "the rear left flipper is rl, not rr");
  EXPECT_EQ(outcome.faults, 2);
  EXPECT_EQ(outcome.changes,
            (Lines{{"joints.rear_left.name", "'rl'"}, {"joints.rear_right.name", "'rr'"}}));
}

TEST(Check, FindsAZeroOffset) {
  const Outcome outcome = Checkup{}.expect_cure({{"joints.front_right.offset_deg", "18"}},
                                                "the front right flipper reads -13.1 degrees");
  EXPECT_EQ(outcome.faults, 1);
}

TEST(Check, FindsAnImuThatIsUpsideDownTurnedOrUnmounted) {
  const Checkup flipped = {{{"imu.mount.roll_deg", "180"}}};
  EXPECT_EQ(flipped.expect_cure({{"imu.mount.roll_deg", "0"}}, "the IMU is upside down")
                .changes.at("imu.mount.yaw_deg"),
            "0");
  const Checkup turned = {{{"imu.mount.yaw_deg", "90"}}};
  turned.expect_cure({{"imu.mount.yaw_deg", "0"}}, "the IMU is turned by 90 degrees");
  const Checkup no_tf = {{{"lidar.mount.z_m", "0.35"}},
                         [](StandIn& robot) { robot.silent = {Topic::tf_static}; }};
  no_tf.expect_cure({}, "the IMU has no mount");
}

TEST(Check, FindsATiltedLidarWhicheverFrameItsPointsAreIn) {
  for (const char* frame : {"lidar", "odom"}) {
    const Checkup checkup = {
        {{"lidar.mount.z_m", "0.35"}, {"lidar.mount.pitch_deg", "4"}, {"imu.with_lidar", "true"}},
        [&](StandIn& robot) { robot.cloud_frame = frame; }};
    const Outcome outcome =
        checkup.expect_cure({{"lidar.mount.pitch_deg", "0"}}, "the lidar is tilted by");
    EXPECT_NEAR(std::stod(outcome.changes.at("lidar.mount.pitch_deg")), 4, 0.3);
    EXPECT_EQ(outcome.faults, 1) << outcome.text;
  }
}

TEST(Check, NamesTheFrameOfAMountThatReplacesTf) {
  const Checkup checkup = {{{"lidar.frame", ""}, {"odometry.with_lidar", ""}},
                           [](StandIn& robot) { robot.tf_error = 5 * degree; }};
  EXPECT_EQ(checkup.with({}).changes.at("lidar.frame"), "'lidar'");
}

TEST(Check, FindsALidarThatIsHigherOrTurned) {
  const Checkup checkup = {{{"lidar.mount.z_m", "0.45"}, {"lidar.mount.yaw_deg", "180"}}};
  checkup.expect_cure({{"lidar.mount.z_m", "0.35"}}, "the floor 0.10 m too low");
  checkup.expect_cure({{"lidar.mount.yaw_deg", "0"}}, "the lidar is turned by 180 degrees");
}

TEST(Check, FindsWrongUnitsAndTypes) {
  Checkup{{{"imu.accel_unit", "'g'"}}}.expect_cure({{"imu.accel_unit", ""}}, "gravity as 1.00");
  Checkup{{{"imu.gyro_unit", "'deg/s'"}}}.expect_cure({{"imu.gyro_unit", ""}}, "57 times");
  Checkup{}.expect_cure({{"base.stamped", "false"}}, "is read as geometry_msgs/msg/TwistStamped");
}

TEST(Check, NamesFaultsThatNoLineCures) {
  const std::vector<std::pair<Checkup, std::string>> cases = {
      {{.prepare = [](StandIn& robot) { robot.joint_scale = 1 / degree; }}, "in degrees"},
      {{.prepare = [](StandIn& robot) { robot.joint_scale = 0.5; }}, "the flipper's own angle"},
      {{.prepare = [](StandIn& robot) { robot.joint_scale = 2; }}, "the flipper's own angle"},
      {{.prepare = [](StandIn& robot) { robot.joint_scale = 3; }}, "the flipper's own angle"},
      {{.truth = {{"flippers.order", ""}}}, "flippers.order is missing"},
      {{.prepare = [](StandIn& robot) { robot.flat_odometry = true; }}, "stairs need it in 3D"},
      {{.prepare = [](StandIn& robot) { robot.silent = {Topic::cloud}; }},
       "nothing came from the lidar"},
      {{.prepare = [](StandIn& robot) { robot.rover.beams.lowest = -7 * degree; }}, "no floor"},
      {{.prepare = [](StandIn& robot) { robot.rover.scene.push_back(slab(-3, -2.8, 0, 0.1)); }},
       "does not look flat"},
      {{.clock_error = -2}, "2.00 s old"},
      {{.imu_divider = 5}, "and must reach 20"},
      {{.skipped_step = 6}, "Verdict: incomplete"}};
  for (const auto& [checkup, complaint] : cases) {
    const Outcome outcome = checkup.with({});
    EXPECT_FALSE(outcome.passed);
    EXPECT_THAT(outcome.text, HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace grouser::bridge
