#include "rig.hpp"

namespace grouser {
namespace {

TEST(Flippers, MoveByThemselvesOnlyWhileTheOperatorCommandsMotion) {
  Rig rig;
  rig.run(2, [](Inputs& inputs) { inputs.speed = 0, inputs.turn = 0.5; });
  EXPECT_EQ(rig.degrees(0), 0);
  rig.run(1);
  EXPECT_NEAR(rig.degrees(0), 25, 0.6);
}

TEST(Flippers, AStalledOneStopsItsPairUntilTheStickIsReleased) {
  Rig rig;
  rig.follows[1] = false;
  EXPECT_EQ(rig.run(1.14).reason, Reason::none);
  EXPECT_EQ(rig.run(0.12).reason, Reason::flipper_stalled);
  const float partner = rig.degrees(0);
  rig.run(0.8);
  EXPECT_NEAR(rig.degrees(1), 0, 0.01) << "it no longer pushes";
  EXPECT_NEAR(rig.degrees(0), partner, 0.05);
  EXPECT_GT(rig.degrees(2), 45) << "the other end goes on";
  EXPECT_EQ(rig.tick([](Inputs& inputs) { inputs.speed = 0; }).reason, Reason::none);
}

TEST(Flippers, OneThatIsWiredBackwardsIsStoppedWithinAFewDegrees) {
  Rig rig;
  const auto reversed = [](Inputs& inputs) { *(*inputs.flippers)[2] *= -1; };
  EXPECT_EQ(rig.run(1.3, reversed).reason, Reason::flipper_wrong_way);
  EXPECT_LT(abs(rig.degrees(2)), 6);
}

TEST(Flippers, ManualControlMovesEachAloneOverItsWholeRangeUntilHandedBack) {
  Rig rig;
  rig.tick([](Inputs& inputs) { inputs.manual_flippers = {3.1F, -3.1F, std::nullopt, 0.5F}; });
  EXPECT_FALSE(rig.run(1).automatic);
  EXPECT_NEAR(rig.degrees(0), 25, 0.6);
  rig.run(10);
  EXPECT_NEAR(rig.degrees(0), 170, 1e-3);
  EXPECT_NEAR(rig.degrees(1), -170, 1e-3);
  EXPECT_NEAR(rig.degrees(2), 0, 1e-3);
  EXPECT_NEAR(rig.degrees(3), 0.5 / degree, 1e-3);
  EXPECT_TRUE(rig.tick([](Inputs& inputs) { inputs.automatic = true; }).automatic);
}

TEST(Flippers, AManualMoveDoesNotGoOnAfterTheOperatorWasLost) {
  Rig rig;
  rig.tick([](Inputs& inputs) { inputs.manual_flippers = four(170, 170); });
  const Decision lost =
      rig.run(1, [](Inputs& inputs) { inputs.speed = inputs.turn = std::nullopt; });
  EXPECT_EQ(rig.run(2).command.flippers, lost.command.flippers);
}

/// Runs for 12 s, and checks that no setpoint ever moves faster than the flipper can.
void take_over(Rig& rig) {
  const float most = rig.runtime.robot().flippers[front].max_rate * Rig::step + 1e-4F;
  for (int tick = 0; tick < 600; ++tick) {
    const FourFlippers before = rig.angles;
    rig.tick();
    for (int i = 0; i < flipper_count; ++i) ASSERT_LE(abs(*rig.angles[i] - *before[i]), most);
  }
}

TEST(Flippers, TakingOverFromStowedUnequalAndWoundUpAnglesIsSmooth) {
  Rig rig;
  rig.angles = {168 * degree, -60 * degree, (720 + 20) * degree, (-360 + 100) * degree};
  take_over(rig);
  const std::array<float, 4> expected = {80, 80, 720 + 80, -360 + 80};
  for (int i = 0; i < flipper_count; ++i) EXPECT_NEAR(rig.degrees(i), expected[i], 0.05);
}

TEST(Flippers, AnEncoderThatWrapsGetsCommandsOnItsOwnTurn) {
  Rig rig;
  rig.angles = four(350, 350);
  rig.run(1, [](Inputs& inputs) {
    for (std::optional<float>& angle : *inputs.flippers) angle = std::fmod(*angle, 2 * pi);
  });
  EXPECT_NEAR(rig.degrees(0), 15, 0.6);
  EXPECT_EQ(rig.last.reason, Reason::none);
}

TEST(Flippers, OneTuckedUnderTheChassisNeverSwingsOutThroughTheGround) {
  Rig with_stops;
  with_stops.angles = four(-165, 10);
  take_over(with_stops);
  EXPECT_EQ(with_stops.last.reason, Reason::flipper_tucked);
  EXPECT_NEAR(with_stops.degrees(0), -165, 0.01);

  Rig endless(load_robot("marv"));
  endless.angles = {-179 * degree, 179 * degree, 0.F, 0.F};
  take_over(endless);
  EXPECT_NEAR(endless.degrees(0), 80 - 360, 0.05);
  EXPECT_NEAR(endless.degrees(1), 80, 0.05);
}

TEST(Flippers, TheReflexGetsTheTruePoseWhateverTurnsAManualFlipperHasMade) {
  for (const auto& [left, right, mean] : {std::tuple{320.F, 320.F, -40.F},
                                          {320.F, -40.F, -40.F},
                                          {-700.F, 400.F, 30.F},
                                          {170.F, -174.F, 178.F}}) {
    FlipperBank bank(load_robot("marv"));
    FourFlippers angles = four(0, 0);
    for (int tick = 0; tick <= 4000; ++tick) {
      const float share = std::min(tick / 3000.F, 1.F) * degree;
      bank.measure(angles, 0.02);
      bank.aim_each({left * share, right * share, 0.F, 0.F});
      bank.move(0.02, false, 0);
      angles = bank.command();
    }
    EXPECT_NEAR(*angles[0] / degree, left, 0.01);
    EXPECT_NEAR(bank.angles()[front] / degree, mean, 0.01);
    EXPECT_NEAR(bank.setpoints()[front] / degree, mean, 0.01);
  }
}

TEST(Flippers, OneWithNoStopsGoesToAManualTargetTheNearWay) {
  for (const auto& [from, told, to] : {std::tuple{-160.F, -160.F, -160.F},
                                       {179.F, -179.F, 181.F},
                                       {200.F, 200.F, 200.F},
                                       {-100.F, 100.F, 100.F}}) {
    Rig rig(load_robot("marv"));
    rig.angles = four(from, 0);
    rig.tick([](Inputs& inputs) { inputs.speed = 0; });
    rig.run(10, [target = four(told, 0)](Inputs& inputs) { inputs.manual_flippers = target; });
    EXPECT_NEAR(rig.degrees(0), to, 0.05) << from;
  }
}

TEST(Flippers, OneMovedByHandDuringAStopDoesNotSnapBack) {
  Rig rig;
  rig.tick([](Inputs& inputs) { inputs.stop = true; });
  rig.run(5, [](Inputs& inputs) { (*inputs.flippers)[0] = 90 * degree; });
  EXPECT_GT(rig.degrees(0), 80);
}

TEST(Flippers, OneDeadEncoderLeavesTheOthersTheirRateLimit) {
  Rig rig;
  rig.run(0.1, [](Inputs& inputs) {
    (*inputs.flippers)[3].reset();
    inputs.manual_flippers = four(140, 140);
  });
  EXPECT_LT(rig.degrees(0), 3);
}

TEST(Flippers, OneFoundFarOutsideItsRangeComesInAtItsOwnRate) {
  Robot robot = load_robot("nubot");
  robot.flippers[front].max_angle = 90 * degree;
  Rig rig(robot);
  rig.angles = four(170, 0);
  take_over(rig);
  EXPECT_NEAR(rig.degrees(0), 80, 0.05);
}

TEST(Flippers, ASingleArmIsBothFrontEntriesAndAMissingEndGetsNoCommand) {
  Robot robot = load_robot("nubot");
  robot.flippers[front].count = 1;
  robot.flippers[rear] = {};
  Rig rig(robot);
  rig.run(2, [](Inputs& inputs) {
    inputs.flippers = {(*inputs.flippers)[0]};
    inputs.manual_flippers = {std::nullopt, 0.3F, 1.F, 1.F};
  });
  EXPECT_EQ(rig.last.reason, Reason::none);
  EXPECT_EQ(rig.last.command.flippers, (FourFlippers{0.3F, 0.3F}));
}

TEST(Flippers, AfterLimpEachSoundOneGoesTheShortWayFromWhereItIs) {
  Rig rig;
  rig.follows = {};
  rig.angles = four(150, 0);
  rig.run(0.1, [](Inputs& inputs) { inputs.automatic = false; });
  rig.angles = four(-40, 0);
  rig.tick([](Inputs& inputs) {
    inputs.limp = true;
    (*inputs.flippers)[3].reset();
  });
  rig.run(2, [](Inputs& inputs) { inputs.manual_flippers = four(-35, 0); });
  EXPECT_NEAR(rig.degrees(0), -35, 0.01);
}

TEST(Flippers, LimpTargetsFollowTheJointsOnlyWhileTheyAreMeasured) {
  Rig rig;
  const auto limp = [](Inputs& inputs) {
    inputs.automatic = false;
    inputs.limp = true;
  };
  rig.follows = {};
  rig.run(0.1, limp);
  rig.angles = four(50, -20);
  rig.tick(limp);
  rig.run(1);
  EXPECT_NEAR(rig.degrees(0), 50, 0.01);
  EXPECT_NEAR(rig.degrees(3), -20, 0.01);

  rig.run(1, [](Inputs& inputs) {
    inputs.flippers.reset();
    inputs.manual_flippers = four(60, -20);
  });
  rig.tick([&](Inputs& inputs) {
    limp(inputs);
    inputs.flippers.reset();
  });
  EXPECT_NEAR(rig.degrees(0), 60, 0.01);
}

TEST(Flippers, OneWithNoStopsGivesWayAllRound) {
  Rig rig(load_robot("marv"));
  rig.angles = four(170, 0);
  rig.run(5, [](Inputs& inputs) { inputs.stop = true; });
  rig.run(5, [](Inputs& inputs) { (*inputs.flippers)[0] = 230 * degree; });
  EXPECT_GT(rig.degrees(0), 210);
}

TEST(Flippers, AJammedOneIsNeverSentATurnAway) {
  for (const char* name : {"nubot", "marv"}) {
    Rig rig(load_robot(name));
    rig.angles = four(165, 0);
    rig.follows[0] = false;
    rig.tick();
    const float most = rig.runtime.robot().flippers[front].max_rate * Rig::step / degree + 0.01F;
    for (int tick = 0; tick < 1000; ++tick) {
      const float before = rig.degrees(0);
      rig.tick([](Inputs& inputs) { inputs.manual_flippers = four(-60, 0); });
      ASSERT_NEAR(rig.degrees(0), before, most) << name;
    }
    EXPECT_NEAR(rig.degrees(0), -60, 0.01);
  }
}

TEST(Flippers, OneWildAngleMovesNoTargetToAnotherTurn) {
  for (const float wild : {4.F, -3.F, 9.F, 500.F}) {
    Rig rig;
    rig.run(0.5);
    const float before = rig.degrees(0);
    rig.tick([&](Inputs& inputs) { (*inputs.flippers)[0] = wild; });
    EXPECT_NEAR(rig.degrees(0), before, 1) << wild;
    EXPECT_EQ(rig.run(5).reason, Reason::none);
    EXPECT_NEAR(rig.degrees(0), 80, 0.05) << wild;
  }
}

TEST(Flippers, OneThatMovedFarUnseenIsFoundOnEitherKindOfEncoder) {
  for (const float turn : {0.F, 360.F}) {
    Rig rig;
    rig.angles = four(165, 0);
    rig.tick();
    rig.run(15, [](Inputs& inputs) {
      inputs.manual_flippers = four(-170, 0);
      inputs.flippers.reset();
    });
    rig.run(0.1, [&](Inputs& inputs) { inputs.flippers = four(turn - 170, 0); });
    EXPECT_NEAR(rig.degrees(0), turn - 170, 0.01);
  }
}

TEST(Flippers, LimpNeedNotComeWithTheAngles) {
  Rig rig;
  rig.tick();
  rig.tick([](Inputs& inputs) { inputs.flippers = four(70, 0); });
  rig.tick([](Inputs& inputs) {
    inputs.flippers.reset();
    inputs.limp = true;
  });
  EXPECT_NEAR(rig.degrees(0), 70, 0.01);
}

}  // namespace
}  // namespace grouser
