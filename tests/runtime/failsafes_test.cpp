#include "rig.hpp"

namespace grouser {
namespace {

void no_operator(Inputs& inputs) { inputs.speed = inputs.turn = std::nullopt; }

struct Fault {
  Reason reason;
  double deadline;
  Rig::Edit inject;
};

const std::vector<Fault> faults = {
    {Reason::no_operator, 0.5, no_operator},
    {Reason::imu_stale, 0.3, [](Inputs& inputs) { inputs.imu = {}; }},
    {Reason::imu_stale, 0.3, [](Inputs& inputs) { inputs.imu = {{}, 0, {}, inputs.imu.accel}; }},
    {Reason::joints_stale, 0.3, [](Inputs& inputs) { inputs.flippers.reset(); }},
    {Reason::imu_frozen, 0.52, [](Inputs& inputs) { inputs.imu.accel = {0.1, 0, 9.8}; }},
    {Reason::imu_invalid, 0, [](Inputs& inputs) { inputs.imu.pitch = NAN; }},
    {Reason::imu_invalid, 0, [](Inputs& inputs) { inputs.imu.gyro = {0, INFINITY, 0}; }},
    {Reason::imu_invalid, 0, [](Inputs& inputs) { inputs.imu = {{}, {}, Vector3{0, 0, 0}, {}}; }},
    {Reason::joints_invalid, 0, [](Inputs& inputs) { (*inputs.flippers)[3] = NAN; }},
    {Reason::joints_invalid, 0, [](Inputs& inputs) { (*inputs.flippers)[0].reset(); }},
    {Reason::bad_request, 0, [](Inputs& inputs) { inputs.speed = NAN; }},
};

TEST(Runtime, WithAllInputsTheFirstTickIsNormal) {
  const Decision decision = Rig(load_robot("nubot"), std::make_unique<PlainReflex>(false)).tick();
  EXPECT_EQ(decision.reason, Reason::none);
  EXPECT_EQ(decision.command.speed, 0.15F);
  EXPECT_TRUE(decision.automatic);
}

TEST(Runtime, BeforeAnyInputItStandsAndCommandsNoFlipper) {
  const Decision decision = Rig().tick([](Inputs& inputs) { inputs = {}; });
  EXPECT_EQ(decision.reason, Reason::no_operator);
  EXPECT_EQ(decision.command, Command{});
}

TEST(Runtime, EachFaultRampsTheTracksDownAndHoldsTheFlippersOnceItsDeadlinePasses) {
  for (const Fault& fault : faults) {
    SCOPED_TRACE(word_of(fault.reason));
    Rig rig;
    rig.run(1);
    const Decision before = rig.run(fault.deadline, fault.inject);
    EXPECT_EQ(before.reason, Reason::none);
    EXPECT_EQ(before.command.speed, 0.15F);

    const Decision first = rig.tick(fault.inject);
    EXPECT_EQ(first.reason, fault.reason);
    EXPECT_NEAR(first.command.speed, 0.15 - 0.3 * Rig::step / Runtime::stop_time, 1e-4);
    const Decision later = rig.run(2, fault.inject);
    EXPECT_EQ(later.command.speed, 0);
    EXPECT_EQ(later.command.flippers, before.command.flippers);
    EXPECT_GT(rig.degrees(0), 20);
  }
}

TEST(Runtime, AfterEachFaultItComesBackGently) {
  for (const Fault& fault : faults) {
    SCOPED_TRACE(word_of(fault.reason));
    Rig rig;
    rig.run(1);
    rig.run(2, fault.inject);
    EXPECT_EQ(rig.tick().reason, Reason::resuming);
    EXPECT_LT(rig.last.command.speed, 0.01);
    EXPECT_EQ(rig.run(1.1).reason, Reason::none);
  }
}

TEST(Runtime, AnImuThatRepeatsItselfAtRestOrGivesOnlyAnglesIsNotFrozen) {
  EXPECT_EQ(
      Rig().run(5, [](Inputs& inputs) { inputs.speed = 0, inputs.imu.accel = {0, 0, 9.8}; }).reason,
      Reason::none);
  EXPECT_EQ(Rig().run(2, [](Inputs& inputs) { inputs.imu = {0, 0, {}, {}}; }).reason, Reason::none);
}

TEST(Runtime, JointAnglesThatStayTheSameToTheBitUnderCommandAreFrozen) {
  const auto frozen = [](Inputs& inputs) { inputs.flippers = four(0, 0); };
  Rig rig;  // The setpoint leads by 4.5 degrees after 0.2 s, and a second's patience follows.
  EXPECT_EQ(rig.run(1.14, frozen).reason, Reason::none);
  EXPECT_EQ(rig.run(0.12, frozen).reason, Reason::joints_frozen);
  EXPECT_EQ(rig.run(1, frozen).command.speed, 0);
}

TEST(Runtime, AStopRequestStopsAtOnceBeatsTheOverrideAndHoldsUntilReleased) {
  Rig rig;
  rig.run(1);
  const Decision stopped = rig.tick([](Inputs& inputs) {
    inputs.stop = inputs.override_reflex = true;
    inputs.manual_flippers = four(-50, -50);
  });
  EXPECT_EQ(stopped.command.speed, 0);
  EXPECT_EQ(rig.run(3).reason, Reason::stop_requested);
  EXPECT_EQ(rig.tick([](Inputs& inputs) { inputs.stop = false; }).reason, Reason::resuming);
  EXPECT_EQ(rig.run(1).command.flippers, stopped.command.flippers);
}

TEST(Runtime, TheOverrideCrawlsWithManualFlippersOnNoSensorsAtAll) {
  Rig rig;
  rig.tick([](Inputs& inputs) { inputs.automatic = false; });
  const auto blind = [](float front_degrees) {
    return [=](Inputs& inputs) {
      inputs = {};
      inputs.speed = -0.3;
      inputs.override_reflex = true;
      inputs.manual_flippers = four(front_degrees, 0);
    };
  };
  EXPECT_EQ(rig.run(1, blind(40)).reason, Reason::crawling);
  EXPECT_NEAR(rig.degrees(0), 25, 0.1);
  EXPECT_FLOAT_EQ(rig.last.command.speed, -0.05);
  rig.run(1, blind(-90));
  EXPECT_NEAR(rig.degrees(0), 25 - 25, 0.1);
}

TEST(Runtime, TheOverrideSuspendsTheReflexAndLapsesAfterHalfASecond) {
  Rig rig(load_robot("nubot"), std::make_unique<PlainReflex>(true));
  EXPECT_EQ(rig.tick().reason, Reason::halting);
  EXPECT_EQ(rig.tick([](Inputs& inputs) { inputs.override_reflex = true; }).command.speed, 0.15F);
  EXPECT_EQ(rig.run(0.5).reason, Reason::none);
  EXPECT_EQ(rig.tick([](Inputs& inputs) { inputs.turn = 0.2; }).reason, Reason::halting);
  EXPECT_EQ(rig.last.command.turn, 0.2F);
}

TEST(Runtime, AManualFlipperCommandCountsAsInputButKeepsNoOldSpeedAlive) {
  Rig rig;
  rig.run(1);
  const Decision decision = rig.run(2, [](Inputs& inputs) {
    no_operator(inputs);
    inputs.manual_flippers = four(0, 0);
  });
  EXPECT_EQ(decision.reason, Reason::none);
  EXPECT_EQ(decision.command.speed, 0);
  EXPECT_NEAR(rig.degrees(0), 0, 1e-3);
}

TEST(Runtime, RequestsBeyondTheRobotAreCut) {
  const Decision decision = Rig().tick([](Inputs& inputs) { inputs.speed = -9, inputs.turn = 99; });
  EXPECT_EQ(decision.reason, Reason::beyond_limit);
  EXPECT_EQ(decision.command.speed, -0.3F);
  EXPECT_NEAR(decision.command.turn, 2 * 0.3 / 0.46, 1e-5);
}

TEST(Runtime, WithTerrainStaleOrWhollyUnknownItSlowsAndOnASlopeHoldsTheFlippers) {
  const std::vector<float> unknown(101, NAN);
  for (const double deadline : {1.0, 0.0}) {
    const auto lost = [&](Inputs& inputs) {
      inputs.imu.pitch = 0.5;
      inputs.terrain->z = unknown;
      if (deadline > 0) inputs.terrain.reset();
    };
    Rig rig;
    rig.run(0.2);
    const Decision before = rig.run(deadline, lost);
    EXPECT_EQ(before.reason, Reason::none);
    EXPECT_EQ(rig.tick(lost).reason, Reason::no_terrain);
    EXPECT_FLOAT_EQ(rig.run(20, lost).command.speed, 0.075);
    EXPECT_EQ(rig.last.command.flippers, before.command.flippers);
  }
}

TEST(Runtime, WithNoTerrainOnALevelFloorStowedFlippersComeDownToBeOfUse) {
  Rig rig;
  rig.angles = four(150, 10);
  rig.run(20, [](Inputs& inputs) { inputs.terrain.reset(); });
  EXPECT_NEAR(rig.degrees(0), 45, 0.1);
  EXPECT_NEAR(rig.degrees(2), 10, 0.1);
}

TEST(Runtime, PartlyUnknownTerrainGoesToTheController) {
  Rig rig;
  std::fill(rig.ground.begin() + 60, rig.ground.end(), NAN);
  EXPECT_EQ(rig.run(1).reason, Reason::none);
  EXPECT_GT(rig.degrees(0), 20);
}

TEST(Runtime, AWatchedJointOutOfPoseOrUnheardOfHoldsTheFlippersAndCapsTheSpeed) {
  Robot robot = load_robot("nubot");
  robot.watched_joints = {{"shoulder", 90 * degree}};
  std::array<std::optional<float>, 1> shoulder = {99 * degree};
  const auto report = [&](Inputs& inputs) { inputs.watched_joints = shoulder; };
  Rig rig(robot);
  EXPECT_EQ(rig.run(0.5, report).reason, Reason::none);
  const Decision before = rig.run(1);
  EXPECT_EQ(before.reason, Reason::none);
  EXPECT_EQ(rig.tick().reason, Reason::out_of_travel_pose);
  shoulder = {101 * degree};
  EXPECT_FLOAT_EQ(rig.run(2, report).command.speed, 0.075);
  EXPECT_EQ(rig.last.command.flippers, before.command.flippers);
}

TEST(Runtime, AClockThatJumpsExpiresEverySampleAndMovesNothingFar) {
  for (const double jump : {3600.0, -3600.0}) {
    Rig rig;
    rig.run(1);
    const float before = rig.degrees(0);
    rig.now += jump;
    EXPECT_EQ(rig.tick().reason, Reason::none);
    EXPECT_NEAR(rig.degrees(0), before, 1e-3);
    rig.now += jump;
    EXPECT_EQ(rig.tick(no_operator).reason, Reason::no_operator);
    EXPECT_EQ(rig.last.command.speed, 0);
  }
}

/// Ticks once, with the sender's clock at `time`.
Decision tick_at(Rig& rig, Seconds time, const Rig::Edit& edit = {}) {
  rig.now = time - Rig::step;
  return rig.tick(edit);
}

TEST(Runtime, AClockThatStandsStillStopsTheRobotAsSoonAtAnyRate) {
  for (const auto& [rate, repeats] : {std::pair{10., 4}, {50., 16}, {1000., 25}}) {
    Rig rig;
    for (int tick = 0; tick <= 20; ++tick) tick_at(rig, tick / rate);
    const Decision before = rig.last;
    for (int repeat = 0; repeat < repeats; ++repeat) {
      ASSERT_EQ(rig.last.reason, Reason::none) << rate;
      ASSERT_EQ(tick_at(rig, 20 / rate).command.flippers, before.command.flippers);
    }
    EXPECT_EQ(rig.last.reason, Reason::bad_clock) << rate;
    EXPECT_EQ(rig.last.command.speed, 0);
  }
}

TEST(Runtime, ASlowOrCoarseClockDoesNotDriveItOverADrop) {
  for (const auto& [period, grain] : {std::pair{0.1, 1.}, {0.05, 0.25}, {0.45, 0.001}}) {
    Rig rig(load_robot("marv"), std::make_unique<PlainReflex>(false));
    float driven = 0;
    for (int tick = 0; tick < 400; ++tick) {
      for (int i = 0; i < 101; ++i)
        rig.ground[i] = driven - 2 + 0.04 * i < 3 ? -rig.runtime.robot().ride_height() : -2;
      const Seconds time = std::floor(tick * period / grain) * grain;
      driven += tick_at(rig, time, [](Inputs& inputs) { inputs.speed = 1; }).command.speed * period;
    }
    EXPECT_GT(driven, 0);
    EXPECT_LT(driven, 3) << period;
  }
}

TEST(Runtime, AnAccelerometerThatReadsOnlyNoiseIsInvalid) {
  Rig rig;
  const auto dead = [&](Inputs& inputs) {
    inputs.imu = {};
    inputs.imu.accel = {0, 0.001F * (rig.ticks % 3), 0.02};
  };
  EXPECT_EQ(rig.run(1.5, dead).reason, Reason::imu_invalid);
  EXPECT_EQ(rig.last.command.speed, 0);
  EXPECT_EQ(rig.run(3).reason, Reason::none);
}

TEST(Runtime, AWallAheadIsSeenAlsoWithTheGroundBehindUnknown) {
  Rig rig(load_robot("nubot"), std::make_unique<PlainReflex>(false));
  std::fill(rig.ground.begin(), rig.ground.begin() + 48, NAN);
  std::fill(rig.ground.begin() + 68, rig.ground.end(), 1.F);
  EXPECT_EQ(rig.run(0.1).reason, Reason::impassable);
}

TEST(Runtime, ItSetsOffWithOnlyWhatANarrowLidarShowsAtStartUp) {
  for (const float error : {0.01F, 0.F, -0.015F, -0.03F}) {
    for (const int centre : {50, 51}) {
      Rig rig(load_robot("nubot"), std::make_unique<PlainReflex>(false));
      for (float& height : rig.ground) height += error;
      std::fill(rig.ground.begin(), rig.ground.begin() + centre, NAN);
      std::fill(rig.ground.begin() + 57, rig.ground.begin() + 69, NAN);  // The blind zone.
      rig.angles = four(30, 30);
      EXPECT_GT(rig.run(0.1).command.speed, 0) << error << " " << centre;
    }
  }
}

TEST(Runtime, ItDoesNotCreepPastTheSteepestPitchButBacksDown) {
  Rig rig(load_robot("nubot"), std::make_unique<PlainReflex>(false));
  float pitch = 50 * degree;
  float speed = 0.15;
  const auto on_slope = [&](Inputs& inputs) {
    inputs.speed = speed;
    inputs.automatic = false;
    inputs.imu.pitch = pitch;
    // The map is too low to show it, as it is under a robot that hangs on one edge.
    for (int i = 0; i <= 100; ++i) rig.ground[i] = (-2 + 0.04F * i) * 1.05F - 0.25F;
  };
  while (pitch < 65 * degree && rig.run(0.2, on_slope).command.speed > 0) pitch += 0.5F * degree;
  EXPECT_GT(pitch, 53 * degree);
  EXPECT_LT(pitch, 57 * degree);
  EXPECT_EQ(rig.run(1, on_slope).command.speed, 0);
  speed = -0.15;
  EXPECT_LT(rig.run(0.2, on_slope).command.speed, 0);
  speed = 0.15;
  EXPECT_EQ(rig.run(0.2, on_slope).command.speed, 0) << "after a tap on reverse";
  rig.run(1.5, [&](Inputs& inputs) { on_slope(inputs), inputs.terrain.reset(), inputs.speed = 0; });
  EXPECT_EQ(rig.run(1, on_slope).command.speed, 0) << "after losing the terrain";
  speed = -0.15;
  for (const float rocking : {55.9F, 56.1F, 55.9F, 56.5F}) {
    pitch = rocking * degree;
    EXPECT_LT(rig.run(0.2, on_slope).command.speed, 0);
  }
}

TEST(Runtime, LosingTheTerrainDoesNotReleaseAStopAtADrop) {
  for (const bool automatic : {true, false}) {
    Rig rig(load_robot("nubot"), std::make_unique<PlainReflex>(false));
    std::fill(rig.ground.begin() + 56, rig.ground.end(), -2.F);
    EXPECT_EQ(rig.run(0.1, [&](Inputs& inputs) { inputs.automatic = automatic; }).reason,
              Reason::impassable);
    EXPECT_EQ(rig.run(3, [](Inputs& inputs) { inputs.terrain.reset(); }).command.speed, 0);
    const Decision backing =
        rig.tick([](Inputs& inputs) { inputs.terrain.reset(), inputs.speed = -0.3; });
    EXPECT_EQ(backing.reason, Reason::no_terrain);
    EXPECT_FLOAT_EQ(backing.command.speed, -0.075);
  }
}

TEST(Runtime, LosingTheTerrainWhileSlowingForADropStopsShortOfIt) {
  for (const float beyond : {-2.F, NAN}) {
    Rig rig(load_robot("nubot"), std::make_unique<PlainReflex>(false));
    std::fill(rig.ground.begin() + 80, rig.ground.end(), beyond);
    float driven = 0;
    bool slowed = false;
    for (int tick = 0; tick < 2000; ++tick) {
      if (slowed) std::ranges::fill(rig.ground, NAN);
      rig.tick([&](Inputs& inputs) { inputs.terrain->x0 -= driven; });
      driven += rig.last.command.speed * Rig::step;
      if (slowed || (rig.last.reason != Reason::easing && rig.last.reason != Reason::edge_ahead))
        continue;
      slowed = true;
      ASSERT_GT(rig.last.command.speed, 0);
    }
    EXPECT_TRUE(slowed);
    EXPECT_EQ(rig.last.reason, Reason::impassable);
    EXPECT_LT(driven, 1.1) << "The drop is at 1.2 m.";
  }
}

TEST(Runtime, NearTheSidewaysLimitItWarnsAndSlowsButStillDrives) {
  Rig rig(load_robot("nubot"), std::make_unique<PlainReflex>(false));
  EXPECT_EQ(rig.run(0.1, [](Inputs& inputs) { inputs.imu.roll = 28 * degree; }).reason,
            Reason::none);
  EXPECT_EQ(rig.run(0.1, [](Inputs& inputs) { inputs.imu.roll = -48 * degree; }).reason,
            Reason::roll);
  EXPECT_FLOAT_EQ(rig.last.command.speed, 0.15 * 0.3);
}

}  // namespace
}  // namespace grouser
