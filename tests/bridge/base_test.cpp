// The base controller's timeout and deceleration limit.
#include "bridge/base_stop_check.hpp"
#include "bridge/rig.hpp"

namespace grouser::bridge {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct BaseFixture {
  Seconds timeout = 0.5;
  float acceleration = INFINITY;
  Lines settings = {};
  std::vector<Endpoint> graph = {{"rt/base/cmd_vel", ros::type_of<ros::TwistStamped>.dds_name()}};
  bool obeys_commands = true;
  Seconds stop_time = INFINITY;  ///< From then on, `stop_message` is sent on `operator.stop`.
  ros::Bytes stop_message = ros::encode(ros::Bool{true});
  int command_count = 0;

  Findings run_stop_test() {
    StandIn robot(settings_with(settings));
    robot.hold();
    robot.silent = {Topic::cloud};
    robot.base_timeout = timeout;
    robot.base_acceleration = acceleration;
    Board board(robot.rover.robot, settings_with(settings));
    Instant now = {0, epoch};
    BaseStopCheck test(
        board,
        [&](Topic topic, const ros::Bytes& bytes) {
          ++command_count;
          if (obeys_commands) robot.receive(topic, bytes);
        },
        now);
    while (true) {
      now = {now.steady + StandIn::period, now.wall + StandIn::period};
      robot.step(now.wall, [&](Topic topic, ros::Bytes bytes) {
        test.receive(arrival_of(topic, std::move(bytes)), now);
      });
      if (now.steady >= stop_time) test.receive(arrival_of(Topic::stop, stop_message), now);
      if (const std::optional<Findings> findings = test.run(now, graph)) return *findings;
    }
  }
};

double parse_number_after(const std::string& text, const std::string& label) {
  return std::stod(text.substr(text.find(label) + label.size()));
}

TEST(BaseStopCheck, MeasuresTimeoutAndStoppingDistance) {
  constexpr double speed = 0.3;
  for (const Seconds timeout : {0.2, 0.5, 0.7, 1.5}) {
    for (const float acceleration : {1.F, INFINITY}) {
      const Findings findings = BaseFixture{timeout, acceleration}.run_stop_test();
      ASSERT_EQ(findings.size(), 2);
      EXPECT_EQ(findings[0].level, Finding::Level::ok) << findings[0].text;
      const std::string& text = findings[1].text;
      EXPECT_NEAR(parse_number_after(text, "timeout is"), timeout, 0.035);
      EXPECT_NEAR(parse_number_after(text, "tracks run"),
                  speed * timeout + speed * speed / (2 * acceleration), 0.02);
      EXPECT_EQ(findings[1].level == Finding::Level::ok, timeout <= 0.5) << text;
    }
  }
}

TEST(BaseStopCheck, ReportsDisabledTimeout) {
  EXPECT_THAT(format_findings(BaseFixture{INFINITY}.run_stop_test()),
              HasSubstr("WRONG  the tracks still turn 3 s after the last command"));
}

TEST(BaseStopCheck, ProposesMeasuredDecelerationAndPassesWithIt) {
  BaseFixture base = {0.5, 0.25};
  const Findings findings = base.run_stop_test();
  ASSERT_EQ(findings.at(0).changes.size(), 1);
  const auto& [key, value] = findings[0].changes[0];
  EXPECT_NEAR(std::stod(value), 0.25, 0.02);
  base.settings[key] = value;
  EXPECT_THAT(format_findings(base.run_stop_test()), Not(HasSubstr("WRONG")));
}

TEST(BaseStopCheck, CommandsNothingBesideAnotherPublisher) {
  BaseFixture base;
  base.graph.push_back({base.graph[0].topic, base.graph[0].type, true});
  EXPECT_THAT(format_findings(base.run_stop_test()), HasSubstr("WRONG  another node publishes"));
  EXPECT_EQ(base.command_count, 0);
}

TEST(BaseStopCheck, AbortsOnOperatorStop) {
  for (const ros::Bytes& message : {ros::encode(ros::Bool{true}), ros::Bytes{}}) {
    for (const Seconds delay : {-1, 1}) {
      BaseFixture base = {.stop_time = discovery_time + delay, .stop_message = message};
      EXPECT_THAT(format_findings(base.run_stop_test()),
                  HasSubstr("WRONG  a stop on /grouser/stop aborted"));
      EXPECT_NEAR(base.command_count, std::max(delay, 0.0) / StandIn::period, 2);
    }
  }
  BaseFixture released = {.stop_time = 0, .stop_message = ros::encode(ros::Bool{false})};
  EXPECT_THAT(format_findings(released.run_stop_test()), Not(HasSubstr("WRONG")));
}

TEST(BaseStopCheck, FailsIfNoJointFollowsCommands) {
  EXPECT_THAT(format_findings(BaseFixture{.obeys_commands = false}.run_stop_test()),
              HasSubstr("WRONG  no joint in /joint_states followed"));
}

TEST(Node, LimitsSpeedSoThatSlowBaseStopsWithinRuntimeRamp) {
  Rig rig(Lines{{"base.max_deceleration_m_s2", "0.25"}});
  rig.robot.base_acceleration = 0.25;
  rig.robot.request = 0.3;
  rig.run(3);
  EXPECT_NEAR(rig.speed(), 0.1, 1e-6) << rig.said;
  EXPECT_THAT(rig.said, AllOf(HasSubstr("at most 0.10 m/s"), HasSubstr("max_deceleration")));
  rig.deliver(Topic::stop, ros::Bool{true});
  rig.run(Runtime::stop_time + 0.04);
  const float stop_position = rig.robot.x();
  rig.run(1);
  EXPECT_NEAR(rig.robot.x(), stop_position, 0.003);
}

}  // namespace
}  // namespace grouser::bridge
