// Inputs in the wrong unit get a safe command, and an error that names the cause.
#include <gmock/gmock.h>

#include "rig.hpp"

namespace grouser {
namespace {

TEST(WrongUnits, InvalidSampleStopsTracksAndIsNamed) {
  const std::vector<std::tuple<Reason, const char*, Rig::Edit>> cases = {
      {Reason::imu_invalid, "pitch", [](Inputs& inputs) { inputs.imu.pitch = 25; }},
      {Reason::imu_invalid, "roll", [](Inputs& inputs) { inputs.imu.roll = -7; }},
      {Reason::imu_invalid, "gyro", [](Inputs& inputs) { inputs.imu.gyro = {0, 90, 0}; }},
      {Reason::terrain_invalid, "terrain.dx", [](Inputs& inputs) { inputs.terrain->dx = -0.04; }}};
  for (const auto& [reason, key, inject] : cases) {
    Rig rig;
    rig.run(1);
    EXPECT_EQ(rig.runtime.get_error(), "");
    EXPECT_EQ(rig.tick(inject).reason, reason);
    EXPECT_EQ(rig.run(0.4, inject).command.speed, 0);
    EXPECT_THAT(rig.runtime.get_error(), testing::StartsWith(key));
    EXPECT_EQ(rig.run(2).reason, Reason::none);
    EXPECT_EQ(rig.runtime.get_error(), "");
  }
}

TEST(WrongUnits, PitchFromZeroToWholeTurnIsRadians) {
  EXPECT_EQ(Rig().run(1, [](Inputs& inputs) { inputs.imu.pitch = 6.2; }).reason, Reason::none);
}

TEST(WrongUnits, ClockInSmallerUnitMovesNoFlipperAndStopsTracks) {
  for (const double step : {1.0, 20.0, 100.0, 2e4, 2e7}) {
    Rig rig;
    for (int tick = 0; tick < 20; ++tick) {
      rig.now += step - Rig::step;
      rig.tick([](Inputs& inputs) { inputs.manual_flippers = four(90, 90); });
      ASSERT_NEAR(rig.degrees(0), 0, 1e-3) << step;
      if (tick < Clock::max_jump_count) continue;
      ASSERT_EQ(rig.last.reason, Reason::bad_clock) << step;
      ASSERT_EQ(rig.last.command.speed, 0);
    }
    EXPECT_THAT(rig.runtime.get_error(), testing::HasSubstr("expected seconds"));
    EXPECT_EQ(rig.run(2).reason, Reason::none);
  }
}

TEST(WrongUnits, ManualTargetsInDegreesMoveNoFlipper) {
  Rig rig;
  rig.run(1, [](Inputs& inputs) { inputs.manual_flippers = FourFlippers{45, 45, 2, 2}; });
  for (const int flipper : {0, 2}) EXPECT_NEAR(rig.degrees(flipper), 0, 1e-3);
  EXPECT_THAT(rig.runtime.get_error(), testing::HasSubstr("not degrees"));
}

TEST(ManualFlippers, TargetIsWithheldUntilAngleIsKnown) {
  Rig rig;
  const auto request = [](Inputs& inputs) { inputs.manual_flippers = four(90, 90); };
  rig.run(1, [&](Inputs& inputs) { request(inputs), inputs.flippers.reset(); });
  EXPECT_EQ(rig.last.command.flippers, FourFlippers());
  EXPECT_THAT(rig.runtime.get_error(), testing::HasSubstr("withheld"));
  rig.run(1, request);
  EXPECT_NEAR(rig.degrees(0), 25, 0.1);
}

}  // namespace
}  // namespace grouser
