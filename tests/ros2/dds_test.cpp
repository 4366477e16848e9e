// This process plays the robot, and `grouser` joins it from another, over Cyclone DDS.
#include <netinet/in.h>
#include <sys/stat.h>

#include "bridge/pilot.hpp"
#include "cli/program.hpp"
#include "ros2/isolation.hpp"
#include "ros2/live_robot.hpp"

namespace grouser::bridge {
namespace {

using testing::StartsWith;

constexpr const char* drive = "drive --robot nubot --ros2 ros2.toml --record records";

class Dds : public testing::Test {
 protected:
  void SetUp() override {
    static const bool isolated = isolate();
    if (!isolated) GTEST_SKIP() << no_isolation;
    write_settings({});
  }
  void write_settings(const Lines& lines) const {
    write_file(folder / "ros2.toml", toml_with(lines));
  }

  /// The enable is not latched, so it is repeated until the node is there to hear it.
  static bool enable(LiveRobot& robot) {
    for (int tries = 0; tries < 200; ++tries) {
      for (const bool value : {false, true}) robot.say(Topic::enable, value);
      robot.wait(0.2);
      if (robot.with([](StandIn& it) { return it.mode.starts_with("auto"); })) return true;
    }
    return false;
  }
  static void ask(LiveRobot& robot, std::optional<double> speed) {
    robot.with([&](StandIn& it) { it.request = speed; });
  }
  static bool set_off(LiveRobot& robot) {
    if (!enable(robot) || !robot.until([](StandIn& it) { return !it.profile.empty(); }))
      return false;
    ask(robot, 0.25);
    return true;
  }
  static bool moves(LiveRobot& robot) {
    return robot.until([](StandIn& it) { return it.twist.linear.x > 0.05; });
  }

  Scratch folder;
};

TEST_F(Dds, ClimbsTheStairs) {
  LiveRobot robot(settings_with());
  Program node(folder, drive);
  ASSERT_TRUE(set_off(robot));
  EXPECT_TRUE(robot.until([](StandIn& it) { return it.x() > StandIn::goal; }))
      << node.stop(SIGKILL).err;
  robot.with([](StandIn& it) {
    EXPECT_GT(it.rover.centre.z, StandIn::risers * StandIn::riser);
    EXPECT_LT(it.steepest, 45 * degree);
    fmt::print("at the top after {:.1f} s; the steepest pitch was {:.0f} degrees\n", it.time,
               it.steepest / degree);
  });
  node.stop(SIGINT);  // After a kill, the watchdog's commands would reach the next test.
}

TEST_F(Dds, AKillInMidClimbEndsAtRestAndARestartIsManual) {
  LiveRobot robot(settings_with());
  std::optional<Program> node(std::in_place, folder, drive);
  ASSERT_TRUE(set_off(robot));
  ASSERT_TRUE(robot.until([](StandIn& it) { return it.x() > 0; })) << node->stop(SIGKILL).err;

  // The base has no timeout, so only the watchdog can end the climb. The flippers stay.
  robot.with([](StandIn& it) { it.base_timeout = INFINITY; });
  EXPECT_EQ(node->stop(SIGKILL).status, -SIGKILL);
  const auto state = [&] {
    return robot.with(
        [](StandIn& it) { return Position{it.x(), it.angle(front), it.angle(rear)}; });
  };
  const Position killed = state();
  ASSERT_TRUE(robot.until([](StandIn& it) { return it.twist.linear.x == 0; }));
  robot.wait(0.4);
  const Position stopped = state();
  EXPECT_LT(stopped.x - killed.x, 0.25 * start_up_hold);
  EXPECT_LT(abs(stopped.y - killed.y) + abs(stopped.z - killed.z), 10 * degree);

  ask(robot, std::nullopt);
  robot.with([](StandIn& it) {
    it.mode.clear();
    it.profile.clear();
  });
  node.emplace(folder, drive);
  ASSERT_TRUE(robot.until([](StandIn& it) { return !it.profile.empty() && !it.mode.empty(); }));
  EXPECT_THAT(robot.with([](StandIn& it) { return it.mode; }), StartsWith("manual"));
  EXPECT_LT(length(state() - stopped), 0.02);

  // The new map lacks the ground under the robot, so it may take the override to go on.
  ask(robot, 0.1);
  for (int i = 0; i < 300 && state().x < stopped.x + 0.03; ++i, robot.wait(0.1))
    robot.say(Topic::override_reflex, true);
  EXPECT_GT(state().x, stopped.x + 0.03);
  node->stop(SIGINT);
  fmt::print("after the kill it went {:.3f} m\n", stopped.x - killed.x);
}

TEST_F(Dds, OutlivesPublishersThatVanishAndBadScansAndEndsWithAStop) {
  LiveRobot robot(settings_with(), -6);
  Program node(folder, drive);
  ASSERT_TRUE(enable(robot));
  ask(robot, 0.15);
  ASSERT_TRUE(robot.until_mode("auto driving"));

  robot.stop_drivers();
  ASSERT_TRUE(
      robot.until([](StandIn& it) { return it.twist.linear.x == 0 && !it.base_timed_out(); }));
  EXPECT_TRUE(robot.until_mode("no_operator"));
  robot.start_drivers();
  ASSERT_TRUE(moves(robot));

  // The larger is refused, or lost on the way if Linux buffers less. Either must end safely.
  for (const std::size_t size : {1000, 33 << 20}) {
    ASSERT_TRUE(robot.until_mode("auto driving"));
    robot.spoil([size, scans = 0](Topic topic, ros::Bytes& bytes) mutable {
      if (topic == Topic::cloud) bytes.resize(scans++ % 5 == 0 ? size : 0);
    });
    ASSERT_TRUE(robot.until_mode("limited no_terrain"));
    EXPECT_TRUE(robot.until([](StandIn& it) { return it.twist.linear.x < 0.08; }));
    robot.spoil({});
  }
  EXPECT_TRUE(node.wait_for("cut short"));

  ASSERT_TRUE(moves(robot));
  const Exit exit = node.stop(SIGTERM);
  EXPECT_EQ(exit.status, 0);
  EXPECT_TRUE(robot.until([](StandIn& it) { return it.twist.linear.x == 0; }));
  EXPECT_TRUE(robot.until_mode("stop_requested"));
  const std::string record = std::filesystem::directory_iterator(folder / "records")->path();
  EXPECT_THAT(run(folder, "drive --robot nubot --replay " + record).err, StartsWith("0 of"));
  fmt::print("{}", exit.err);
}

TEST_F(Dds, ALatchedStopHoldsANodeThatStartsLaterAndSigintStopsIt) {
  LiveRobot robot(settings_with(), -6);
  robot.say(Topic::stop, true);
  ask(robot, 0.15);
  Program node(folder, drive);
  ASSERT_TRUE(robot.until_mode("held stop_requested"));
  EXPECT_NEAR(robot.with([](StandIn& it) { return it.x(); }), -6, 0.005);
  robot.say(Topic::stop, false);
  ASSERT_TRUE(moves(robot));
  EXPECT_EQ(node.stop(SIGINT).status, 0);
  EXPECT_TRUE(robot.until([](StandIn& it) { return it.twist.linear.x == 0; }));
}

TEST_F(Dds, ADryRunOnAnotherDomainComputesAndRecordsAndCommandsNothing) {
  setenv("ROS_DOMAIN_ID", "42", 1);
  setenv("CYCLONEDDS_URI",
         "<CycloneDDS><Domain id='42'><Discovery><Tag>ours</Tag></Discovery></Domain></CycloneDDS>",
         1);
  {
    LiveRobot robot(settings_with());
    ask(robot, 0.15);
    Program node(folder, std::string(drive) + " --dry-run");
    // Only participants with the same tag find each other.
    EXPECT_TRUE(robot.until(
        [](StandIn& it) { return it.mode == "manual driving" && !it.profile.empty(); }));
    EXPECT_THAT(node.stop(SIGINT).err, HasSubstr("scans share the commands' sockets"));
    robot.wait(0.1);
    EXPECT_EQ(
        robot.with([](StandIn& it) { return it.heard[Topic::base] + it.heard[Topic::flippers]; }),
        0);
    const auto record = std::filesystem::directory_iterator(folder / "records")->path();
    EXPECT_THAT(read_file(record, 64 * mebibyte), HasSubstr(",0,0.15,0,"));
  }
  unsetenv("CYCLONEDDS_URI");
  setenv("ROS_DOMAIN_ID", "999", 1);
  EXPECT_THAT(refusal(folder, drive), HasSubstr("ROS_DOMAIN_ID is 999; expected 0 to 232"));
  unsetenv("ROS_DOMAIN_ID");
}

TEST_F(Dds, CheckFindsFiveFaultsInOneRunAndCommandsNothing) {
  const Lines truth = {{"node.use_sim_time", "true"},
                       {"imu.mount.roll_deg", "180"},
                       {"lidar.mount.z_m", "0.35"},
                       {"lidar.mount.pitch_deg", "5"}};
  Lines believed = {{"joints.rear_left.name", "'rr'"},       {"joints.rear_right.name", "'rl'"},
                    {"joints.front_left.sign", "1"},         {"imu.mount.roll_deg", "0"},
                    {"joints.front_right.offset_deg", "10"}, {"lidar.mount.pitch_deg", "0"}};
  believed.insert(truth.begin(), truth.end());
  write_settings(believed);
  LiveRobot robot(settings_with(truth), -4, 3);
  robot.with([](StandIn& it) { it.hold(); });

  mkfifo((folder / "keys").c_str(), 0600);
  std::fstream keys(folder / "keys");
  Program check(folder, "check --robot nubot --ros2 ros2.toml",
                Program::Pipes{folder / "keys", folder.write("screen", "")});
  for (int step = 1; step <= 7; ++step) {
    ASSERT_TRUE(robot.until([&](StandIn&) {
      return folder.read("screen").find(fmt::format("{} of 7.", step)) != std::string::npos;
    })) << folder.read("screen");
    robot.with([&](StandIn& it) { it.pose_for(step); });
    robot.wait(0.3);
    keys << '\n' << std::flush;
  }
  EXPECT_EQ(check.wait().status, 1);
  const std::string screen = folder.read("screen");
  for (const char* text :
       {"the front left flipper is reversed", "the rear left flipper is rl, not rr",
        "the rear right flipper is rr, not rl", "the front right flipper reads -21",
        "the IMU is upside down", "the lidar is tilted by", "[lidar.mount]"})
    EXPECT_THAT(screen, HasSubstr(text));
  EXPECT_TRUE(robot.with([](StandIn& it) { return it.heard.empty(); }));
  fmt::print("{}", screen);
}

TEST_F(Dds, WatchdogStopsBaseWhileNodeIsSuspended) {
  LiveRobot robot(settings_with(), -6);
  robot.with([](StandIn& it) { it.base_timeout = INFINITY; });
  ask(robot, 0.15);
  Program node(folder, drive, "", "sh " + folder.write("launch", "echo $$ >pid; exec \"$@\""));
  ASSERT_TRUE(moves(robot));
  const pid_t node_id = std::stoi(folder.read("pid"));
  kill(node_id, SIGSTOP);
  EXPECT_TRUE(robot.until([](StandIn& it) { return it.twist.linear.x == 0; }));
  kill(node_id, SIGCONT);
  EXPECT_TRUE(moves(robot));
  EXPECT_THAT(node.stop(SIGINT).err, HasSubstr("watchdog: the node has died or hangs"));
}

TEST_F(Dds, WatchdogStopsBaseWhileStandardErrorIsBlocked) {
  LiveRobot robot(settings_with(), -6);
  robot.with([](StandIn& it) { it.base_timeout = INFINITY; });
  ask(robot, 0.15);
  mkfifo((folder / "stderr").c_str(), 0600);
  const int fifo = open((folder / "stderr").c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  Program node(folder, drive, "", "sh " + folder.write("launch", "exec \"$@\" 2>stderr"));
  ASSERT_TRUE(moves(robot));
  while (write(fifo, "x", 1) == 1) {
  }
  node.stop(SIGKILL);
  EXPECT_TRUE(robot.until([](StandIn& it) { return it.twist.linear.x == 0; }));
  close(fifo);
}

TEST_F(Dds, WatchdogStopsBaseThatItDiscoversLate) {
  std::optional<LiveRobot> robot(std::in_place, settings_with(), -6);
  ask(*robot, 0.15);
  Program node(folder, drive);
  ASSERT_TRUE(moves(*robot));
  robot.reset();
  node.stop(SIGKILL);
  std::this_thread::sleep_for(std::chrono::duration<Seconds>(start_up_hold + 0.3));
  robot.emplace(settings_with(), -6);
  EXPECT_TRUE(robot->until([](StandIn& it) { return it.heard[Topic::base] > 0; }));
}

TEST_F(Dds, OneShotEnablesAndRemainingPublisherDoesNot) {
  LiveRobot robot(settings_with(), -6);
  Program node(folder, drive);
  ASSERT_TRUE(robot.until([](StandIn& it) { return !it.profile.empty(); }));
  // Each message is lost if discovery has not finished, so both parts repeat theirs.
  for (int repeat = 0; repeat < 3; ++repeat, robot.wait(1)) robot.say(Topic::enable, true);
  ASSERT_TRUE(node.wait_for("the flippers stay manual"));
  const auto get_mode = [&] { return robot.with([](StandIn& it) { return it.mode; }); };
  EXPECT_THAT(get_mode(), StartsWith("manual"));
  for (int attempt = 0; attempt < 5 && get_mode().starts_with("manual"); ++attempt) {
    robot.wait(EdgeDetector::min_one_shot_interval - 1);
    robot.publish_once(Topic::enable, true);
    robot.wait(1);
  }
  EXPECT_TRUE(robot.until_mode("auto"));
  node.stop(SIGINT);
}

TEST_F(Dds, StopTestNeedsConfirmationAndFindsDisabledTimeout) {
  const Lines settings = {{"node.use_sim_time", "true"}};
  write_settings(settings);
  LiveRobot robot(settings_with(settings), -4, 2);
  robot.with([](StandIn& it) {
    it.hold();
    it.base_timeout = INFINITY;
    it.silent = {Topic::cloud};
  });
  const std::string command = "check --robot nubot --ros2 ros2.toml --stop-test";
  EXPECT_THAT(run(folder, command, "\n").err, HasSubstr("nothing was commanded"));
  EXPECT_TRUE(robot.with([](StandIn& it) { return it.heard.empty(); }));
  robot.say(Topic::stop, true);
  EXPECT_THAT(run(folder, command, "yes\n").out, HasSubstr("a stop on /grouser/stop aborted"));
  robot.stop_drivers();
  robot.start_drivers();
  const Exit exit = run(folder, command, "yes\n");
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.out, HasSubstr("cmd_vel_timeout: 0.0 disables it"));
  EXPECT_TRUE(robot.until([](StandIn& it) { return it.twist.linear.x == 0; }));
  fmt::print("{}", exit.out);
}

TEST_F(Dds, JoinsLoopbackGraphWithManyParticipantsUnderEachDiscoverySetting) {
  // A participant holds an index by binding its port, so these are 40 others in domain 0.
  std::vector<int> sockets;
  for (int index = 0; index < 40; ++index) {
    const sockaddr_in address = {AF_INET, htons(7410 + 2 * index), {htonl(INADDR_LOOPBACK)}, {}};
    sockets.push_back(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    ASSERT_EQ(bind(sockets.back(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  write_file(folder / "loopback.xml",
             "<CycloneDDS><Domain><General><Interfaces><NetworkInterface name='lo'/></Interfaces>"
             "</General></Domain></CycloneDDS>");
  for (const char* variables :
       {"", "ROS_LOCALHOST_ONLY=1", "ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST",
        "ROS_STATIC_PEERS=127.0.0.1;localhost", "ROS_AUTOMATIC_DISCOVERY_RANGE=SYSTEM_DEFAULT",
        "ROS_LOCALHOST_ONLY=1 CYCLONEDDS_URI=loopback.xml"}) {
    LiveRobot robot(settings_with(), -6);
    Program node(folder, std::string(drive) + " --dry-run", "", fmt::format("env {}", variables));
    EXPECT_TRUE(robot.until([](StandIn& it) { return !it.mode.empty() && !it.profile.empty(); }))
        << variables;
    EXPECT_THAT(node.stop(SIGINT).err, testing::Not(HasSubstr("warning"))) << variables;
  }
  for (const int handle : sockets) close(handle);
}

TEST_F(Dds, DiscoveryRangeOffIsolatesNodeAndDiscoveryServerIsReported) {
  LiveRobot robot(settings_with(), -6);
  Program node(folder, drive, "",
               "env ROS_AUTOMATIC_DISCOVERY_RANGE=OFF ROS_DISCOVERY_SERVER=127.0.0.1:11811");
  ASSERT_TRUE(node.wait_for("nothing subscribes to /base/cmd_vel"));
  EXPECT_THAT(node.stop(SIGINT).err, testing::AllOf(HasSubstr("will find no other"),
                                                    HasSubstr("ROS_DISCOVERY_SERVER is set")));
  EXPECT_TRUE(robot.with([](StandIn& it) { return it.heard.empty(); }));
}

TEST_F(Dds, SaysWhatIsWrongBeforeItJoins) {
  write_settings({{"base.command", "'/cmd_vel'"}});
  EXPECT_THAT(refusal(folder, drive), HasSubstr("which is also operator.command"));
  EXPECT_THAT(refusal(folder, "check --robot nubot --ros2 none.toml"),
              HasSubstr("cannot read none.toml"));
  EXPECT_THAT(refusal(folder, "drive --robot nubot --stdio --dry-run"), HasSubstr("needs --ros2"));
  std::filesystem::copy(GROUSER_PROGRAM, folder / "grouser");
  const std::string alone = fmt::format("cd {} && ./grouser {} 2>said", folder / "", drive);
  // NOLINTNEXTLINE(bugprone-command-processor): the words are the test's own.
  EXPECT_NE(std::system(alone.c_str()), 0);
  EXPECT_THAT(folder.read("said"), HasSubstr("`./run build` builds both"));
}

}  // namespace
}  // namespace grouser::bridge
