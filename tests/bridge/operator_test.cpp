// The operator's controls, through the node: enable, manual flippers, override and stop.
#include <rapidcheck/gtest.h>

#include "bridge/rig.hpp"

namespace grouser::bridge {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Node, AnEnableThatWasAlreadyOnDoesNotCountEvenAfterAGap) {
  Rig rig;
  const auto stream = [&] { rig.deliver(Topic::enable, ros::Bool{true}); };
  rig.run(6);
  rig.run(1, stream);
  rig.run(6);
  rig.run(1, stream);
  rig.deliver(Topic::enable, ros::Bool{false}, 2);
  rig.run(2, stream);
  EXPECT_THAT(rig.robot.mode, StartsWith("manual"));
  EXPECT_THAT(rig.said, HasSubstr("send false, and then true"));
  rig.enable();
  rig.run(0.1);
  EXPECT_THAT(rig.robot.mode, StartsWith("auto"));
}

TEST(Node, OneShotEnablesEachTimeAndManualMoveTakesOver) {
  Rig rig(Lines{{"operator.flipper_mode", "'velocity'"}});
  for (int repeat = 0; repeat < 2; ++repeat) {
    rig.run(EdgeDetector::min_one_shot_interval + 0.1);
    EXPECT_THAT(rig.robot.mode, StartsWith("manual"));
    rig.publish_once(Topic::enable, true);
    rig.run(0.1, [&] { rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {0, 0, 0, 0}}); });
    EXPECT_THAT(rig.robot.mode, StartsWith("auto"));
    rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {0.1, 0, 0, 0}});
  }
}

TEST(Node, EnableRepeatedEveryTwoSecondsNeitherEnablesNorOverridesOperator) {
  Rig rig(Lines{{"operator.flipper_mode", "'velocity'"}});
  const auto expect_manual_under_repeats = [&] {
    for (int repeat = 0; repeat < 4; ++repeat) {
      rig.deliver(Topic::enable, ros::Bool{true});
      rig.run(2, [&] { ASSERT_THAT(rig.robot.mode, Not(StartsWith("auto"))); });
    }
  };
  expect_manual_under_repeats();
  EXPECT_THAT(rig.said, HasSubstr("send false, and then true"));
  rig.enable();
  rig.run(0.1);
  ASSERT_THAT(rig.robot.mode, StartsWith("auto"));
  rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {0.1, 0, 0, 0}});
  rig.run(0.1);
  expect_manual_under_repeats();
}

/// A shell loop of one-shots has a new publisher for each message.
RC_GTEST_PROP(EdgeDetector, RepeatedValueNeverCounts, (std::uint64_t seed, bool is_shell_loop)) {
  Random random(seed);
  const Seconds period = random.uniform(0.02, is_shell_loop ? 4.9 : 60);
  EdgeDetector detector(
      Topic::enable, true, [&](Topic, std::uint64_t) { return !is_shell_loop; }, 0);
  Arrival arrival = {Topic::enable, nullptr, 1, period * random.uniform(0.01, 1)};
  for (int tick = 0; tick < 10'000; ++tick) {
    const Seconds now = tick * 0.02;
    if (now >= arrival.sent) {
      RC_ASSERT(detector.update(true, arrival, now) != EdgeDetector::Kind::edge);
      arrival.sent += period;
      arrival.sender += is_shell_loop ? 1 : 0;
    }
    if (detector.poll_one_shot(now)) RC_FAIL("confirmed");
  }
}

TEST(Node, OneShotAtStartUpIsDeferredUnlessFalsePrecedesIt) {
  for (const bool sends_false : {false, true}) {
    Rig rig;
    if (sends_false) rig.publish_once(Topic::enable, false);
    rig.publish_once(Topic::enable, true);
    rig.run(0.1);
    EXPECT_THAT(rig.robot.mode, StartsWith(sends_false ? "auto" : "manual"));
    rig.run(EdgeDetector::min_one_shot_interval);
    EXPECT_THAT(rig.robot.mode, StartsWith("auto"));
  }
}

TEST(Node, ManualVelocitiesMoveTheirJointsAndLapse) {
  for (Lines lines : {Lines{}, velocities()}) {
    lines["operator.flipper_mode"] = "'velocity'";
    Rig rig(lines);
    rig.run(0.2);
    rig.run(1, [&] { rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {0, 0.2, 0, 0.2}}); });
    rig.run(2);
    EXPECT_NEAR(rig.robot.angle(front), 40 * degree - 0.2 * 1.3, 0.02);
    EXPECT_NEAR(rig.robot.angle(rear), 0, 0.005);
  }
}

TEST(Node, AStalledFlipperStoresUpNoSwing) {
  Rig rig(Lines{{"operator.flipper_mode", "'velocity'"}});
  rig.robot.hold();
  rig.run(3, [&] { rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {3, 0, 0, 0}}); });
  EXPECT_GT(rig.robot.joint_orders[2], 3 * degree);
  EXPECT_LT(rig.robot.joint_orders[2], 15 * degree);
}

TEST(Node, ATeleopsOldPositionsSwingNothingUntilOneIsChanged) {
  Rig rig;
  std::vector<double> positions = {1, 0, 1, 0};
  const auto stream = [&] { rig.deliver(Topic::manual, ros::Float64MultiArray{{}, positions}); };
  rig.run(6);
  rig.run(1, stream);
  EXPECT_NEAR(rig.robot.angle(rear), 0, 0.005);
  positions[0] = positions[2] = 0.3;
  rig.run(1.5, stream);
  EXPECT_NEAR(rig.robot.angle(rear), 0.3, 0.005);
  EXPECT_NEAR(rig.robot.angle(front), 40 * degree, 0.005);
  rig.run(1, [&] { rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {0, 0, 0, 0}}, 2); });
  EXPECT_NEAR(rig.robot.angle(rear), 0.3, 0.005) << "a teleop that has restarted";
  rig.enable();
  rig.run(1, stream);
  EXPECT_THAT(rig.robot.mode, StartsWith("auto"));
}

TEST(Node, SendsNoPositionUnaskedOrBlindAndNeverAStep) {
  Rig rig;
  rig.robot.hold();
  rig.robot.request = 0;
  rig.run(1);
  EXPECT_EQ(rig.robot.heard[Topic::flippers], 0);
  rig.enable();
  rig.run(0.2);
  rig.robot.silent = {Topic::joints};
  rig.run(0.4);
  const int orders = rig.robot.heard[Topic::flippers];
  rig.robot.held_flippers[2] = -1;
  rig.run(1);
  EXPECT_EQ(rig.robot.heard[Topic::flippers], orders);
  rig.robot.silent = {};
  rig.run(0.04);
  rig.run(3, [&] { ASSERT_NEAR(rig.robot.joint_orders[2], -1, 0.005); });
}

TEST(Node, TakesOverFromWhereTheFlippersAreHoweverTheyGotThere) {
  for (Lines lines : {Lines{}, velocities()}) {
    for (const bool by_hand : {false, true}) {
      lines["operator.flipper_mode"] = "'velocity'";
      Rig rig(lines);
      rig.robot.hold();
      rig.robot.request = 0;
      rig.run(1);
      rig.robot.held_flippers = {1, 1, -0.5, 0.5};
      rig.run(1);
      by_hand ? rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {1e-3, 0, 0, 0}})
              : rig.enable();
      const RosSettings& settings = rig.board->settings();
      rig.run(0.04);
      rig.run(3, [&] {
        for (int flipper = 0; flipper < flipper_count; ++flipper) {
          const double still =
              settings.flippers.mode == "velocity"
                  ? 0
                  : settings.joints[flipper].position_at(rig.robot.held_flippers[flipper]);
          ASSERT_NEAR(rig.robot.joint_orders[flipper], still, 0.01);
        }
      });
    }
  }
}

TEST(Node, WithoutJointsOnlyTheOverrideBeginsToSendPositions) {
  Rig rig;
  rig.robot.hold();
  double target = 0;
  const auto stream = [&] {
    rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {target, 0, 0, 0}});
  };
  const auto orders_in = [&](const std::function<void()>& each) {
    rig.robot.heard.clear();
    rig.run(1, each);
    return rig.robot.heard[Topic::flippers];
  };
  rig.run(0.5, stream);
  target = 0.1;
  EXPECT_GT(orders_in(stream), 0);
  rig.robot.silent = {Topic::joints};
  rig.run(0.4, stream);
  EXPECT_EQ(orders_in(stream), 0) << "a repeated target";
  EXPECT_EQ(orders_in([&] { target += 0.002, stream(); }), 0);
  EXPECT_GT(orders_in([&] {
              rig.deliver(Topic::override_reflex, ros::Bool{true});
              target += 0.002, stream();
            }),
            0);
}

TEST(Node, ARepeatedTargetNeitherBarsAnEnableNorHidesAnotherTeleop) {
  Rig rig;
  double target = 0;
  const auto stream = [&] {
    rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {1, 1, 1, 1}}, 7);
    rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {target, 0, target, 0}});
  };
  rig.run(0.5, stream);
  target = 0.2;
  rig.run(1.5, stream);
  EXPECT_NEAR(rig.robot.angle(rear), 0.2, 0.005);
  rig.publish_once(Topic::enable, true);
  rig.run(5.1, stream);
  EXPECT_THAT(rig.robot.mode, StartsWith("auto"));
}

TEST(Node, AReleasedStopOrALinkThatReturnsResumesNoSwing) {
  for (const bool by_stop : {false, true}) {
    Rig rig;
    double target = 0;
    const auto stream = [&] {
      rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {target, 0, target, 0}});
    };
    rig.run(0.5, stream);
    target = 1.5;
    rig.run(0.5, stream);
    if (by_stop) rig.deliver(Topic::stop, ros::Bool{true});
    by_stop ? rig.run(1, stream) : rig.run(1);
    const float stopped_at = rig.robot.angle(rear);
    EXPECT_GT(stopped_at, 0.1);
    rig.deliver(Topic::stop, ros::Bool{false});
    rig.run(2, stream);
    EXPECT_NEAR(rig.robot.angle(rear), stopped_at, 0.01);
  }
}

TEST(Node, TheOverrideCrawlsThroughASensorFaultAndLapses) {
  Rig rig;
  rig.set_off();
  rig.robot.silent = {Topic::imu};
  rig.run(1, [&] { rig.deliver(Topic::override_reflex, ros::Bool{true}); });
  EXPECT_EQ(rig.robot.mode, "auto limited crawling");
  rig.run(1);
  EXPECT_EQ(rig.speed(), 0);
}

TEST(Node, OnlyItsOwnerReleasesAStopUnlessItHasGone) {
  Rig rig;
  rig.set_off();
  const auto holds_after = [&](bool stop, std::uint64_t sender, Seconds sent = 10) {
    Arrival arrival = arrival_of(Topic::stop, ros::encode(ros::Bool{stop}), sender);
    arrival.sent = sent;
    rig.deliver(arrival);
    rig.run(0.02);
    return rig.robot.mode == "auto held stop_requested" && rig.speed() == 0;
  };
  EXPECT_TRUE(holds_after(true, 1));
  EXPECT_TRUE(holds_after(false, 1, 9)) << "an older release";
  EXPECT_TRUE(holds_after(false, 2)) << "another publisher's release";
  rig.robot.request = 0;
  rig.departed_senders = {1};
  for (int repeat = 0; repeat < 3; ++repeat) {
    rig.run(3);
    EXPECT_TRUE(holds_after(false, 2, 20 + repeat)) << "the owner died; the other repeats slowly";
    EXPECT_TRUE(holds_after(false, 4, 20 + repeat)) << "a new publisher that repeats slowly";
  }
  rig.robot.request = 0.1;
  EXPECT_TRUE(holds_after(false, 3));
  EXPECT_TRUE(holds_after(false, 3)) << "the same message, by another reader";
  rig.departed_senders.insert(3);
  for (int i = 0; i < 100; ++i)
    EXPECT_TRUE(holds_after(false, 2, 200 + i)) << "the operator still requests motion";
  rig.robot.request = 0;
  rig.run(0.6);
  rig.robot.request = 0.1;
  rig.run(0.2);
  EXPECT_GT(rig.speed(), 0);
  EXPECT_TRUE(holds_after(true, 2, 400));
  EXPECT_FALSE(holds_after(false, 2, 401));
}

TEST(Node, AReleaseWhileTheOwnerLivesDoesNotCountOnceItHasGone) {
  bool is_owner_publishing = true;
  StopLatch latch([&](Topic, std::uint64_t sender) { return sender != 1 || is_owner_publishing; },
                  0);
  const auto publish = [&](bool stop, std::uint64_t sender) {
    latch.update(stop, {Topic::stop, nullptr, sender}, 1);
  };
  publish(true, 1);
  publish(true, 2);
  publish(false, 2);
  is_owner_publishing = false;
  publish(false, 2);
  EXPECT_TRUE(latch.poll(5, true));
}

TEST(Node, MessagesThatTwoReadersHandOverCountOnce) {
  Rig rig;
  rig.robot.request = 0;
  for (int reader = 0; reader < 2; ++reader) {
    for (const auto& [topic, value, sent] : {std::tuple(Topic::enable, false, 1),
                                             {Topic::enable, true, 2},
                                             {Topic::stop, true, 1},
                                             {Topic::stop, false, 2}}) {
      Arrival arrival = arrival_of(topic, ros::encode(ros::Bool{value}));
      arrival.sent = sent;
      rig.deliver(arrival);
    }
  }
  rig.run(0.1);
  EXPECT_THAT(rig.robot.mode, AllOf(StartsWith("auto"), Not(HasSubstr("stop"))));
}

}  // namespace
}  // namespace grouser::bridge
