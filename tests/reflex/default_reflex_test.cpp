#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/files.hpp"
#include "eval/balance_summary.hpp"
#include "eval/log_replay.hpp"
#include "io/log_file.hpp"
#include "learn/default_reflex.hpp"
#include "reflex/reflex_file.hpp"
#include "reflex/reflexes.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

TEST(DefaultReflex, PassesTheFirstRequestOfAFlipperRobotOnLevelGround) {
  for (const char* name : {"nubot", "absolem", "marv"}) {
    const Robot robot = load_robot(name);
    for (const float speed :
         {robot.tracks.cruise_speed, robot.tracks.max_speed, -robot.tracks.max_speed}) {
      for (const float angle : {0.F, 0.5F, 1.F}) {
        Senses senses;
        senses.request = speed;
        senses.accel = {0, 0, gravity};
        senses.angles = {angle, angle};
        EXPECT_EQ(make_reflex("default", robot)->guard(senses).reason, Reason::none) << name;
      }
    }
  }
}

RC_GTEST_PROP(DefaultReflex, NeverOutrunsTheRequestNorBacksAFlipperRobotUp, (std::uint64_t seed)) {
  static const auto shipped = make_reflex("default", load_robot("nubot"));
  const auto reflex = shipped->fresh();
  Random random(seed);
  Senses senses;
  for (int tick = 0; tick < 100; ++tick) {
    senses.elapsed = random.uniform(0, 0.1);
    if (random.chance(0.1)) senses.request = random.between(-3, 3) / 10.F;
    senses.attitude = {random.uniform(-pi / 2, pi / 2), 0, random.uniform(-2, 2)};
    const Guard guard = reflex->guard(senses);
    RC_ASSERT(guard.speed >= min(senses.request, 0.F) && guard.speed <= max(senses.request, 0.F));
    RC_ASSERT((guard.reason == Reason::none) == (guard.speed == senses.request));
    senses.last_speed = guard.speed;
  }
}

TEST(DefaultReflex, NeverHaltsOnRealLogs) {
  const char* folder = std::getenv("GROUSER_DATA");
  if (folder == nullptr) GTEST_SKIP() << "GROUSER_DATA is not set";
  const Robot robot = load_robot("nubot");
  const LogMapping mapping = parse_mapping(
      "columns = {accel_x = 'ax', accel_y = 'ay', accel_z = 'az', gyro_x = 'wx', gyro_y = 'wy', "
      "gyro_z = 'wz'}",
      "map");
  for (const char* name : {"snow_00_imu.csv", "asphalt_00_imu.csv"}) {
    Log log = parse_log(read_file(std::filesystem::path(folder) / "borealtc_imu" / name, mebibyte),
                        name, mapping);
    for (const bool gyro : {true, false}) {
      for (LogRow& row : log) {
        row.speed = robot.tracks.max_speed;
        if (!gyro) row.imu.gyro.reset();
      }
      for (const Firing& firing : replay_log(log, robot, *make_reflex("default", robot)).firings)
        EXPECT_LT(firing.reason, Reason::halting) << name << " at " << firing.start;
    }
  }
}

TEST(ReflexFile, IsRefusedForAnotherRobotOrWhenDamaged) {
  for (const char* own : {"vgtv", "nubot"}) {
    const Robot robot = load_robot(own);
    const std::string text = learn_default_reflex(robot, {2000, 0, 1});
    EXPECT_EQ(text, learn_default_reflex(robot, {2000, 0, 2})) << "threads must not matter";
    const auto error = [](const std::string& json, const char* name) {
      return error_of([&] { parse_reflex(json, "file", load_robot(name)); });
    };
    EXPECT_EQ(error(text, own), "no error");
    EXPECT_THAT(error(text, "marv"), HasSubstr("another robot"));
    EXPECT_THAT(error(text.substr(0, 900), own), HasSubstr("cut short"));
    EXPECT_THAT(error(replaced(text, "\"version\": 1", "\"version\": 2"), own),
                HasSubstr("version is 2"));
    const std::string shifted = text.substr(0, text.rfind(',')) + ",7]}";
    EXPECT_THAT(error(shifted, own), HasSubstr("self-check"));
  }
}

TEST(SimulatedImu, IsLateAndQuantised) {
  SimulatedImu imu;
  imu.start({}, 0, Random(1));
  for (int step = 0; step < 4; ++step) {
    const float forward = imu.sense({{0, 0}, pi / 2, 0, 0}).accel.value_or(Vector3{})[0];
    EXPECT_NEAR(forward, step < 2 ? 0 : gravity, 1);
    EXPECT_NEAR(std::remainder(forward, SimulatedImu::resolution), 0, 1e-5);
  }
}

TEST(Intervals, MatchTextbookValues) {
  EXPECT_NEAR(wilson_interval(7, 30).low, 0.118, 1e-3);
  EXPECT_NEAR(wilson_interval(7, 30).high, 0.409, 1e-3);
  Mean mean;
  for (int value = 1; value <= 10; ++value) mean.add(value);
  EXPECT_NEAR(mean.margin(), 2.166, 5e-3);
}

}  // namespace
}  // namespace grouser
