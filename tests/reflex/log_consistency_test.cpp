#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/files.hpp"
#include "eval/balance_arena.hpp"
#include "eval/balance_trial.hpp"
#include "io/log_consistency.hpp"
#include "reflex/synthetic_log.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

enum SensorSet { attitude_sensor = 1, accel_sensor = 2, gyro_sensor = 4, all_sensors = 7 };

/// Those with two sensors or more.
constexpr std::array<int, 4> comparable_sensor_sets = {attitude_sensor | accel_sensor,
                                                       accel_sensor | gyro_sensor,
                                                       attitude_sensor | gyro_sensor, all_sensors};

Log keep_sensors(Log log, int sensors) {
  for (LogRow& row : log) {
    if ((sensors & attitude_sensor) == 0) row.imu.pitch = row.imu.roll = std::nullopt;
    if ((sensors & accel_sensor) == 0) row.imu.accel.reset();
    if ((sensors & gyro_sensor) == 0) row.imu.gyro.reset();
  }
  return log;
}

Log modify_rows(Log log, const std::function<void(LogRow&)>& modify) {
  std::ranges::for_each(log, modify);
  return log;
}

std::string get_log_error(const Log& log, const std::string& mapping = "") {
  return error_of([&] { parse_mapped_log(format_foreign_csv(log), mapping); });
}

void scale_gyro(LogRow& row, float factor) {
  for (float& rate : *row.imu.gyro) rate *= factor;
}

/// A fault, the sensors that show it, and the mapping line that corrects it.
struct ColumnFault {
  int sensors;
  std::function<void(LogRow&)> modify;
  std::string mapping;
  std::string correction;
};

std::vector<ColumnFault> list_column_faults() {
  const auto negate_pitch = [](LogRow& row) { *row.imu.pitch *= -1; };
  const auto negate_gyro_y = [](LogRow& row) { (*row.imu.gyro)[1] *= -1; };
  const auto keep_row = [](LogRow&) {};
  return {
      {attitude_sensor | accel_sensor, negate_pitch, "", R"(columns.pitch = "-pitch")"},
      {attitude_sensor | gyro_sensor, negate_pitch, "", R"(columns.pitch = "-pitch")"},
      {accel_sensor | gyro_sensor, negate_gyro_y, "", R"(columns.gyro_y = "-gyro_y")"},
      {accel_sensor | gyro_sensor, [](LogRow& row) { (*row.imu.accel)[0] *= -1; }, "",
       R"(columns.accel_x = "-accel_x")"},
      {all_sensors, negate_gyro_y, "", R"(columns.gyro_y = "-gyro_y")"},
      {attitude_sensor | accel_sensor, keep_row, "units.angle = 'deg'", R"(units.angle = "rad")"},
      {attitude_sensor | gyro_sensor, keep_row, "units.angle = 'deg'", R"(units.angle = "rad")"},
      {accel_sensor | gyro_sensor, keep_row, "units.gyro = 'deg/s'", R"(units.gyro = "rad/s")"},
      {accel_sensor | gyro_sensor, [](LogRow& row) { scale_gyro(row, 1 / degree); },
       "units.gyro = 'rad/s'", R"(units.gyro = "deg/s")"},
      {accel_sensor | gyro_sensor, [](LogRow& row) { row.t *= 100; }, "units.time = 'ms'",
       R"(units.time = "100 Hz")"},
      {attitude_sensor | gyro_sensor, [](LogRow& row) { row.t *= 1e4; }, "units.time = 'us'",
       R"(units.time = "10000 Hz")"}};
}

TEST(LogConsistency, ErrorNamesMappingLineThatCorrectsFault) {
  for (const ColumnFault& fault : list_column_faults()) {
    const Log log = keep_sensors(
        modify_rows(make_synthetic_log(make_nose_up_motion()), fault.modify), fault.sensors);
    EXPECT_THAT(get_log_error(log, fault.mapping), HasSubstr(fault.correction));
    EXPECT_EQ(get_log_error(log, fault.correction), "no error") << fault.correction;
  }
}

RC_GTEST_PROP(LogConsistency, RejectsFaultUnderVibrationAndBias, (std::uint64_t seed)) {
  Random random(seed);
  const std::vector<ColumnFault> faults = list_column_faults();
  const ColumnFault& fault = faults[random.below(faults.size())];
  const Log log = make_synthetic_log(
      {.pitch = make_sine(random.uniform(30, 50) * degree, random.uniform(0.08, 0.2)),
       .roll = make_sine(random.uniform(0, 10) * degree, 0.13),
       .yaw = make_sine(random.uniform(0, 0.3), 0.03)},
      {.sample_rate = random.chance(0.5) ? 50.0 : 100.0,
       .duration = 30,
       .accel_noise = random.uniform(0, 2),
       .gyro_noise = random.uniform(0, 0.05),
       .gyro_bias = random.uniform(-0.02, 0.02),
       .attitude_delay = random.uniform(0, 0.1)},
      random.fork(1));
  const Log faulty = keep_sensors(modify_rows(log, fault.modify), fault.sensors);
  RC_LOG() << fault.sensors << fault.correction;
  RC_ASSERT(get_log_error(faulty, fault.mapping) != "no error");
}

RC_GTEST_PROP(LogConsistency, AcceptsSoundLog, (std::uint64_t seed)) {
  Random random(seed);
  const auto sample_scale = [&](double max) { return max * std::pow(0.01, random.uniform()); };
  const auto sample_tilt = [&](double max_slope) -> SyntheticMotion::Signal {
    const auto slope = make_sine(sample_scale(max_slope), random.uniform(0.01, 0.25));
    const auto rocking = make_sine(sample_scale(3 * degree), random.uniform(0.5, 3));
    return [=](double t) { return slope(t) + rocking(t); };
  };
  const Log log = make_synthetic_log({sample_tilt(55 * degree), sample_tilt(30 * degree),
                                      make_sine(sample_scale(10), random.uniform(0.005, 0.03)),
                                      make_sine(sample_scale(1.5), random.uniform(0.02, 0.4))},
                                     {.sample_rate = std::array{20.0, 50.0, 200.0}[random.below(3)],
                                      .duration = random.uniform(1, 30),
                                      .accel_noise = sample_scale(0.4 * gravity),
                                      .gyro_noise = sample_scale(0.15),
                                      .gyro_bias = sample_scale(0.08),
                                      .attitude_delay = random.uniform(0, 0.1),
                                      .height = random.uniform(0, 0.4)},
                                     random.fork(1));
  for (const int sensors : comparable_sensor_sets)
    RC_ASSERT(get_log_error(keep_sensors(log, sensors), "units.angle = 'rad'") == "no error");
}

TEST(LogConsistency, AcceptsTurningOnSlopeAndDrivingInCircles) {
  // Yaw about the normal of a plane inclined by 30°.
  const auto get_heading = [](double t) { return 0.8 * t; };
  const double slope = 30 * degree;
  const SyntheticMotion on_slope = {
      .pitch = [=](double t) { return std::asin(std::sin(slope) * std::cos(get_heading(t))); },
      .roll = [=](double t) { return std::atan(-std::tan(slope) * std::sin(get_heading(t))); },
      .yaw =
          [=](double t) {
            const double h = get_heading(t);
            return h + wrap_angle(static_cast<float>(
                           std::atan2(std::sin(h), std::cos(slope) * std::cos(h)) - h));
          }};
  const SyntheticMotion circles = {.yaw = [](double t) { return 1.5 * t; },
                                   .speed = [](double) { return 1.2; }};
  for (const SyntheticMotion& motion : {on_slope, circles}) {
    for (const int sensors : comparable_sensor_sets)
      EXPECT_EQ(get_log_error(keep_sensors(make_synthetic_log(motion, {.duration = 60}), sensors)),
                "no error");
  }
}

TEST(LogConsistency, AcceptsParkedRobotWithDriftingGyro) {
  const Log log = make_synthetic_log({.pitch = [](double t) { return 1e-5 * t; }},
                                     {.sample_rate = 10, .duration = 1800});
  const Log drifting = modify_rows(log, [](LogRow& row) { (*row.imu.gyro)[1] += 2e-5 * row.t; });
  for (const int sensors : comparable_sensor_sets)
    EXPECT_EQ(get_log_error(keep_sensors(drifting, sensors)), "no error");
}

/// As `collect_log`, with a gyro and for one run.
Log simulate_run_with_gyro(const Robot& robot, Random random) {
  const auto arena = std::make_unique<BalanceArena>(robot, [](int) { return nullptr; });
  BalanceRun run;
  auto course = draw_rough_ground(robot, random);
  run.field = std::make_shared<decltype(course)>(std::move(course));
  run.placement =
      place_before(*run.field, robot, raised_pose(robot, random.uniform(10, 80) * degree), random);
  run.itinerary = {{{{random.uniform(0.3, 1) * robot.tracks.max_speed, 0}}}, 1};
  run.noise = random.fork(0);
  run.kit.kind = SensorKit::Kind::with_gyro;
  run.linger = 2;
  Log log;
  arena->start(0, std::move(run), &log);
  while (arena->world().busy() != 0) arena->step();
  return log;
}

RC_GTEST_PROP(LogConsistency, AcceptsSimulatedVibrationAndFalls, (std::uint64_t seed)) {
  Random random(seed);
  const Robot robot = load_robot(std::array{"vgtv", "nubot", "marv", "absolem"}[random.below(4)]);
  RC_ASSERT(find_tilt_mismatches(simulate_run_with_gyro(robot, random)).empty());
}

TEST(LogConsistency, AcceptsCollectedLogThatStartsOnItsNose) {
  const Robot robot = load_robot("vgtv");
  int leaning_count = 0;
  for (int seed = 0; seed < 30; ++seed) {
    const Log log = collect_log(robot, nullptr, 30, seed);
    leaning_count += static_cast<int>((*log[0].imu.accel)[2] < gravity / 2);
    EXPECT_EQ(error_of([&] { parse_mapped_log(log_to_csv(log)); }), "no error") << seed;
  }
  EXPECT_GT(leaning_count, 0);
}

TEST(LogConsistency, ChecksRealLogs) {
  const char* data_directory = std::getenv("GROUSER_DATA");
  if (data_directory == nullptr) GTEST_SKIP() << "GROUSER_DATA is not set";
  for (const char* name : {"snow_00_imu.csv", "asphalt_00_imu.csv"}) {
    const Log log = parse_mapped_log(
        read_file(std::filesystem::path(data_directory) / "borealtc_imu" / name, mebibyte),
        "columns = {accel_x = 'ax', accel_y = 'ay', accel_z = 'az', gyro_x = 'wx', gyro_y = 'wy', "
        "gyro_z = 'wz'}");
    AttitudeFilter filter;
    const Log with_attitude = modify_rows(log, [&](LogRow& row) {
      filter.update({.pitch = {}, .roll = {}, .accel = row.imu.accel, .gyro = {}}, 0.01);
      row.imu.pitch = filter.attitude().pitch;
      row.imu.roll = filter.attitude().roll;
    });
    for (const int sensors : comparable_sensor_sets)
      EXPECT_EQ(get_log_error(keep_sensors(with_attitude, sensors)), "no error") << name;
    EXPECT_THAT(get_log_error(modify_rows(log, [](LogRow& row) { scale_gyro(row, 1 / degree); }),
                              "units.gyro = 'rad/s'"),
                HasSubstr("units.gyro"))
        << name;
  }
}

TEST(LogConsistency, RejectsSwappedAxesAndDeadColumns) {
  const Log log = make_synthetic_log(make_nose_up_motion(), {.duration = 8});
  const auto get_error = [&](const std::function<void(LogRow&)>& modify) {
    return get_log_error(modify_rows(log, modify));
  };
  for (const int axis : {0, 2}) {
    EXPECT_THAT(
        get_error([&](LogRow& row) { std::swap((*row.imu.gyro)[1], (*row.imu.gyro)[axis]); }),
        HasSubstr("order and signs of columns.gyro_x"));
  }
  EXPECT_THAT(get_error([](LogRow& row) { std::swap(row.imu.pitch, row.imu.roll); }),
              HasSubstr("column \"pitch\" contradicts the accelerometer"));
  EXPECT_THAT(get_error([](LogRow& row) { row.imu.pitch = 0; }),
              HasSubstr(R"(columns.pitch = "none")"));
  EXPECT_THAT(get_error([](LogRow& row) { *row.imu.roll += pi; }),
              HasSubstr("column \"roll\" contradicts"));
}

TEST(LogConsistency, RejectsWrongSignOnConstantSlope) {
  const Log log = make_synthetic_log({.pitch = [](double) { return 20 * degree; }});
  EXPECT_THAT(get_log_error(modify_rows(log, [](LogRow& row) { *row.imu.pitch *= -1; })),
              HasSubstr(R"(columns.pitch = "-pitch")"));
}

TEST(LogConsistency, RejectsSmallAnglesAndRatesInDegrees) {
  for (const double amplitude : {1.0, 2.0, 3.0, 5.5}) {
    const Log log =
        make_synthetic_log({.pitch = make_sine(amplitude * degree, 0.16)}, {.duration = 10});
    const Log in_degrees = modify_rows(log, [](LogRow& row) { *row.imu.pitch /= degree; });
    for (int sensors = attitude_sensor; sensors <= all_sensors; sensors += 2) {
      EXPECT_THAT(get_log_error(keep_sensors(in_degrees, sensors)), HasSubstr("units.angle"))
          << amplitude << " with sensors " << sensors;
    }
    const Log in_degrees_per_second =
        modify_rows(log, [](LogRow& row) { scale_gyro(row, 1 / degree); });
    EXPECT_THAT(get_log_error(keep_sensors(in_degrees_per_second, accel_sensor | gyro_sensor)),
                HasSubstr(R"(units.gyro = "deg/s")"))
        << amplitude;
  }
}

TEST(LogConsistency, AcceptsFallInRadiansAndReportsAssumedUnit) {
  const Log log = make_synthetic_log(
      {.pitch = [](double t) { return std::clamp(t - 1, 0.0, double{pi}); }}, {.duration = 6});
  std::vector<std::string> notes;
  parse_mapped_log(format_foreign_csv(keep_sensors(log, attitude_sensor)), "", &notes);
  EXPECT_THAT(notes, testing::ElementsAre(HasSubstr("pitch was read as radians")));
}

TEST(LogConsistency, RecordWithContradictionOpensWithNote) {
  const Log log = modify_rows(make_synthetic_log(make_nose_up_motion()),
                              [](LogRow& row) { *row.imu.pitch *= -1; });
  std::vector<std::string> notes;
  EXPECT_EQ(parse_mapped_log(log_to_csv(log), "", &notes).size(), log.size());
  EXPECT_THAT(notes, testing::ElementsAre(HasSubstr("contradicts the accelerometer")));
}

}  // namespace
}  // namespace grouser
