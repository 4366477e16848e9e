// Inputs in the wrong unit, through the node.
#include <rapidcheck/gtest.h>

#include "base/files.hpp"
#include "bridge/rig.hpp"
#include "support/errors.hpp"

namespace grouser::bridge {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Without terrain, since these tests need no scans.
Lines make_blind_settings(Lines lines = {}) {
  lines.insert({{"lidar.topic", ""}});
  return lines;
}

void expect_stop(Rig& rig, Seconds duration, const std::string& cause) {
  rig.run(duration, [&] { ASSERT_EQ(rig.speed(), 0) << rig.said; });
  EXPECT_THAT(rig.said, HasSubstr(cause));
}

TEST(Units, AccelerationInGStopsRobot) {
  Rig rig({{"imu.accel_unit", "'g'"}}, {{"imu.accel_unit", ""}});
  rig.set_off();
  expect_stop(rig, 0.2, "imu.accel_unit is wrong");
}

TEST(Units, GyroInDegreesStopsRobotAtFirstTiltAndStaysLatched) {
  for (const bool has_orientation : {false, true}) {
    Rig rig(make_blind_settings({{"imu.gyro_unit", "'deg/s'"}}), {{"imu.gyro_unit", ""}});
    rig.robot.has_orientation = has_orientation;
    rig.robot.hold();
    rig.set_off();
    rig.run(1.2, [&] { rig.robot.rover.pitch += 0.1F * degree; });
    expect_stop(rig, 8, "imu.gyro_unit");
  }
}

TEST(Units, QuaternionFromDegreesStopsRobot) {
  Rig rig(make_blind_settings({{"imu.mount.yaw_deg", "0"}}));
  rig.robot.hold();
  rig.robot.rover.pitch = 2 * degree;
  rig.spoil = modify_messages<ros::Imu>(
      Topic::imu, [](ros::Imu& imu) { imu.orientation = Rotation::about(y_axis, -2); });
  rig.set_off();
  expect_stop(rig, 2, "degrees from gravity");
}

RC_GTEST_PROP(ImuUnitCheck, AcceptsVibrationBrakingAndFastRotation, (std::uint64_t seed)) {
  Random random(seed);
  const auto sample_vector = [&](double stddev) {
    return Position{random.normal(), random.normal(), random.normal()} * stddev;
  };
  const Seconds period = random.uniform(0.005, 0.05);
  const Position gyro_bias = sample_vector(0.02);
  ImuUnitCheck check;
  Rotation attitude;
  Position rate = {};
  for (int step = 0; step * period < 10; ++step) {
    if (random.chance(2 * period)) rate = sample_vector(random.chance(0.5) ? 0.7 : 0);
    attitude = attitude * make_rotation(rate * period);
    // The speed alternates between 1 and -1 m/s.
    const Position specific_force = {2 * std::cos(2 * step * period), 0, gravity};
    const Position accel = attitude.inverse() * specific_force + sample_vector(1.5);
    check.check({attitude.inverse() * z_axis, accel, rate + gyro_bias + sample_vector(0.03)},
                period, 1);
  }
}

TEST(ImuUnitCheck, RecoversFromOneCorruptGyroSample) {
  ImuUnitCheck check;
  for (int step = 0; step < 200; ++step) {
    const ImuReading reading = {std::nullopt, z_axis * gravity, y_axis * (step == 50 ? 35 : 0)};
    const std::string error = error_of([&] { check.check(reading, 0.02, 1); });
    if (step > 150) {
      EXPECT_THAT(error, Not(HasSubstr("gyro_unit")));
    }
  }
}

TEST(ImuUnitCheck, AcceptsRealImuInRadiansAndRejectsItInDegrees) {
  const char* data_directory = std::getenv("GROUSER_DATA");
  if (data_directory == nullptr) GTEST_SKIP() << "GROUSER_DATA is not set";
  for (const char* name : {"asphalt_00_imu.csv", "snow_00_imu.csv"}) {
    std::string text =
        read_file(fmt::format("{}/borealtc_imu/{}", data_directory, name), 8 * mebibyte);
    std::ranges::replace(text, ',', ' ');
    const auto check_log = [&](double gyro_scale) {
      std::istringstream rows(text.substr(text.find('\n')));
      ImuUnitCheck check;
      Position gyro = {};
      Position accel = {};
      int refused_count = 0;
      int row_count = 0;
      for (double time = 0;
           rows >> time >> gyro.x >> gyro.y >> gyro.z >> accel.x >> accel.y >> accel.z;
           ++row_count) {
        refused_count += error_of([&] {
                           check.check({std::nullopt, accel, gyro * gyro_scale}, 0.01, 1);
                         }).contains("unit");
      }
      return 1.0 * refused_count / row_count;
    };
    EXPECT_EQ(check_log(1), 0) << name;
    EXPECT_GT(check_log(1 / degree), 0.8) << name;
  }
}

TEST(Units, JointStatesInDegreesStopRobotAndCommandNoFlipper) {
  Rig rig;
  rig.robot.joint_scale = 1 / degree;
  rig.set_off();
  expect_stop(rig, 0.5, "seems to be in degrees");
  EXPECT_EQ(rig.robot.heard[Topic::flippers], 0);
}

TEST(Units, JointStatesInDegreesNearZeroAreDetectedByTheirRate) {
  Rig rig(make_blind_settings({{"joints.multi_turn", "true"}}));
  rig.robot.joint_scale = 1 / degree;
  rig.robot.hold();
  rig.robot.request = 0.1;
  rig.run(1);
  rig.run(0.5, [&] { rig.robot.held_flippers[0] += 0.5F * degree; });
  rig.run(0.8);
  expect_stop(rig, 2, "fl moved a full turn");
}

RC_GTEST_PROP(JointUnitCheck, AcceptsWindingWrappingAndGlitchingEncoders,
              (std::uint64_t seed, bool wraps)) {
  Random random(seed);
  Robot robot = load_robot("nubot");
  robot.flippers[front].min_angle = -pi;
  robot.flippers[front].max_angle = pi;
  static const RosSettings settings = settings_with();
  JointUnitCheck check(settings, robot);
  const Seconds period = random.uniform(0.01, 0.1);
  const double rate = robot.flippers[front].max_rate * random.uniform(-3, 3);
  for (int step = 0; step < 1000; ++step) {
    const double angle = rate * period * step;
    const bool is_glitch = step % 100 == 50;
    const double position = is_glitch ? 1e4 : (wraps ? std::remainder(angle, 2 * pi) : angle);
    const std::string error =
        error_of([&] { check.check({{}, {"fl"}, {position}}, step * period, 1); });
    RC_ASSERT(error.contains("degrees") == is_glitch);
  }
}

TEST(Units, ManualTargetsInDegreesMoveNoFlipper) {
  for (const auto& [mode, cause] : {std::pair{"'position'", "30 for rr seems to be in degrees"},
                                    {"'velocity'", "30 for rr seems to be in deg/s"}}) {
    Rig rig(make_blind_settings({{"operator.flipper_mode", mode}}));
    rig.run(0.2);
    // The small values would pass as radians, but come from the same publisher.
    for (const double value : {0, 30, 2, 1}) {
      rig.run(0.5, [&] {
        rig.deliver(Topic::manual, ros::Float64MultiArray{{}, {value, 0, value, 0}});
      });
    }
    EXPECT_NEAR(rig.robot.angle(rear), 0, 0.005);
    EXPECT_THAT(rig.said, HasSubstr(cause));
  }
}

TEST(Units, StampsInWrongUnitStopRobot) {
  using Modify = std::function<void(ros::Time&)>;
  const std::vector<std::pair<Modify, std::string>> cases = {
      {[](ros::Time& stamp) { stamp = ros::Time::of(stamp.seconds() / 1000); },
       "0.001 times the node's time"},
      {[](ros::Time& stamp) { stamp.sec = static_cast<std::int32_t>(stamp.sec * 1000LL); },
       "not in seconds"},
      {[](ros::Time& stamp) { stamp.nanosec /= 1000; }, "milliseconds or microseconds"},
      {[](ros::Time& stamp) { stamp.nanosec /= 1'000'000; }, "milliseconds or microseconds"}};
  for (const auto& [modify, cause] : cases) {
    Rig rig(make_blind_settings());
    rig.spoil =
        modify_messages<ros::Imu>(Topic::imu, [&](ros::Imu& imu) { modify(imu.header.stamp); });
    rig.set_off();
    expect_stop(rig, 2, cause);
  }
}

TEST(Units, ClockInWrongUnitMovesNothingAndPlausibleRatesDrive) {
  for (const double rate : {1e-6, 1e-3, 0.2, 3.0, 1e3}) {
    SCOPED_TRACE(rate);
    Rig rig(make_blind_settings({{"node.use_sim_time", "true"}, {"node.check_stamps", "false"}}),
            {}, start_up_hold);
    rig.spoil = modify_messages<ros::Clock>(Topic::clock, [&](ros::Clock& clock) {
      clock.clock = ros::Time::of(5 + rig.robot.time * rate);
    });
    rig.robot.request = 0.1;
    rig.enable();
    if (rate > 0.1 && rate < 10) {
      rig.run(3);
      EXPECT_GT(rig.speed(), 0) << rig.said;
      continue;
    }
    expect_stop(rig, 3, "times real time");
    EXPECT_THAT(rig.robot.mode, HasSubstr("bad_clock"));
    EXPECT_NEAR(rig.robot.angle(front), 40 * degree, 0.005);
  }
}

}  // namespace
}  // namespace grouser::bridge
