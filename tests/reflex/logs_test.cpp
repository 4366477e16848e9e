#include <gtest/gtest.h>

#include "eval/balance_trial.hpp"
#include "eval/log_replay.hpp"
#include "io/log_file.hpp"
#include "io/record.hpp"
#include "learn/distance_learning.hpp"
#include "reflex/reflexes.hpp"
#include "reflex/synthetic_log.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

/// A knock at 1 s; down from 2 s to 4 s; the operator lets go at 3 s and drives again at 5 s.
Log fall_and_recovery() {
  Log log(350);
  for (int i = 0; i < 350; ++i) {
    log[i].t = i / 50.;
    log[i].speed = i >= 150 && i < 250 ? 0 : 0.3;
    log[i].imu.pitch = (i >= 50 && i < 53) || (i >= 100 && i < 200) ? 2 : 0;
  }
  return log;
}

TEST(Labels, MarkTheFallItsApproachAndTheCorrectionButNotAKnock) {
  const std::vector<LabelledRun> runs = label_log(fall_and_recovery());
  ASSERT_EQ(runs.size(), 2U);
  ASSERT_EQ(runs[0].size(), 250U);
  for (int i = 0; i < 250; ++i) {
    using enum Label;
    EXPECT_EQ(runs[0][i].label,
              i < 88 ? not_fallen : (i < 100 ? falling : (i < 150 ? fallen : correcting)))
        << i;
  }
  EXPECT_FALSE(has_fall(runs[1]));
  EXPECT_EQ(examples_of(runs, true).falls.size(), 12U);
  EXPECT_EQ(examples_of(runs, false).falls.size(), 62U);
  EXPECT_EQ(examples_of(runs, false).others.size(), 188U);
}

TEST(DistanceLearning, RecognisesFallsInRunsThatItNeverSaw) {
  const RunSplit runs = simulate_runs(load_robot("vgtv"), 7);
  const ClassifierScore score = score_classifier(
      learn_distance(runs, {.generations = 25, .threads = 1}, Random(7)), runs.test);
  EXPECT_GT(score.falls, 400);
  EXPECT_GT(score.falling.share, 0.75);
  EXPECT_GT(score.falling_or_down.share, 0.85);
  EXPECT_GT(score.others.share, 0.9);
  EXPECT_GT(score.lead_time, thesis_delay);
}

TEST(DistanceLearning, TakesItsMarginsOverRunsAndNotOverRows) {
  // The velocity classifier is right on all rows of ten runs, and on none of ten more.
  LabelledRow row = {0, {}, Label::not_fallen};
  std::vector<LabelledRun> runs(10, LabelledRun(100, row));
  row.state[Feature::phi] = 2;
  runs.resize(20, LabelledRun(100, row));
  const Accuracy others = score_classifier({}, runs).others;
  EXPECT_FLOAT_EQ(others.share, 0.5);
  EXPECT_NEAR(others.margin, 2.093 * std::sqrt(0.25 / 19), 1e-3);
}

TEST(LogFile, ReadsBackWhatItWrote) {
  const std::string csv = log_to_csv(collect_log(load_robot("vgtv"), nullptr, 5, 1));
  EXPECT_EQ(log_to_csv(parse_log(csv, "log")), csv);
  EXPECT_THAT(error_of([&] { parse_log(replaced(csv, "record 1", "record 2"), "log"); }),
              HasSubstr("version is 2"));
}

const std::string foreign = "Stamp;X;Y;Z;Arm\n0;0,5;-1;0,25;90\n23;;;;\n31;0,5;-1;0,25;\n";
const std::string mapping = R"(
columns = {t = "Stamp", accel_x = "X", accel_y = "Y", accel_z = "Z", flipper_fl = "Arm"}
units = {time = "ms", accel = "g", angle = "deg"}
mounting = {forward = "z", up = "-y"})";

TEST(LogFile, MapsNamesUnitsAndAxes) {
  const Log log = parse_log(foreign, "log", parse_mapping(mapping, "map"));
  EXPECT_DOUBLE_EQ(log[1].t, 0.023);
  EXPECT_EQ(log[0].imu.accel, (Vector3{gravity / 4, -gravity / 2, gravity}));
  EXPECT_FALSE(log[1].imu.accel);
  EXPECT_FLOAT_EQ(log[0].flippers[0].value_or(0), pi / 2);
}

TEST(LogFile, NamesWhatIsWrongWithAMapping) {
  const auto error = [](const char* old_part, const char* new_part) {
    return error_of([&] {
      parse_log(foreign, "log", parse_mapping(replaced(mapping, old_part, new_part), "map"));
    });
  };
  EXPECT_THAT(error("\"g\"", "\"m/s2\""), HasSubstr("units.accel"));
  EXPECT_THAT(error("-y", "y"), HasSubstr("mounting.up"));
  EXPECT_THAT(error("\"ms\"", "\"s\""), HasSubstr("units.time"));
  EXPECT_THAT(error("Arm", "Leg"), HasSubstr("no column Leg"));
  EXPECT_THAT(error("-y", "-z"), HasSubstr("same axis"));
}

TEST(LogFile, TellsColumnsApartInAnyScript) {
  const std::string csv = ",время,тангаж,крен\n7,0,0.25,0.5\n";
  const std::string names = R"(columns = {t = "время", pitch = "тангаж", roll = "крен"})";
  const Log log = parse_log(csv, "log", parse_mapping(names, "map"));
  EXPECT_EQ(log[0].imu.pitch, 0.25F);
  EXPECT_EQ(log[0].imu.roll, 0.5F);
  for (const std::string absent : {"φ", "%"}) {
    const LogMapping wrong = parse_mapping(replaced(names, "крен", absent), "map");
    EXPECT_THAT(error_of([&] { parse_log(csv, "log", wrong); }), HasSubstr("no column " + absent));
  }
}

TEST(LogFile, WhatLooksLikeDegreesNeedsItsUnitStated) {
  for (const auto& [csv, unit, said] :
       {std::tuple{"t,pitch\n0,10\n", "units.angle", "'rad'"},
        {"t,pitch,flipper_fl\n0,0,45\n", "units.angle", "'deg'"},
        {"t,pitch,gyro_x,gyro_y,gyro_z\n0,0,0,0,30\n", "units.gyro", "'deg/s'"}}) {
    EXPECT_THAT(error_of([&] { parse_log(csv, "log"); }),
                AllOf(HasSubstr("log:2"), HasSubstr(unit)));
    EXPECT_EQ(
        parse_log(csv, "log", parse_mapping(fmt::format("{} = {}", unit, said), "map")).size(), 1);
  }
}

TEST(LogFile, MappingNegatesAndIgnoresColumns) {
  const Log log = parse_mapped_log("t,Nick,roll,speed,flipper_fl\n0,10,1,0.5,1\n", R"(
columns = {pitch = "-Nick", roll = "none", speed = "-speed"}
units = {angle = "DEG", flipper = "rad"})");
  EXPECT_FLOAT_EQ(log[0].imu.pitch.value_or(0), -10 * degree);
  EXPECT_FALSE(log[0].imu.roll);
  EXPECT_EQ(log[0].speed, -0.5F);
  EXPECT_EQ(log[0].flippers[0], 1.F);
}

TEST(LogFile, HeaderStatesUnitUnlessMappingDoes) {
  const std::string csv = "Time [ms];Pitch (°);speed_mm_s;flipper_fl_deg\n20;3;150;90\n";
  const Log log = parse_mapped_log(csv);
  EXPECT_EQ(log[0].t, 0.02);
  EXPECT_FLOAT_EQ(log[0].imu.pitch.value_or(0), 3 * degree);
  EXPECT_EQ(log[0].speed, 0.15F);
  EXPECT_FLOAT_EQ(log[0].flippers[0].value_or(0), pi / 2);
  EXPECT_EQ(parse_mapped_log(csv, "units.angle = 'rad'")[0].imu.pitch, 3.F);
  EXPECT_EQ(parse_mapped_log("t,pitch_deg,pitch\n0,30,0.5\n")[0].imu.pitch, 0.5F);
}

TEST(LogFile, SpeedTooFastForMetresPerSecondNeedsScale) {
  const std::string csv = "t,pitch,speed\n0,0,100\n";
  EXPECT_THAT(error_of([&] { parse_mapped_log(csv); }), HasSubstr("units.speed_m_s"));
  EXPECT_FLOAT_EQ(parse_mapped_log(csv, "units.speed_m_s = 0.003")[0].speed.value_or(0), 0.3);
}

/// What `ros2 topic echo --csv` prints for `log`, with the acceleration times `accel_scale`.
std::string format_ros2_echo(
    const Log& log, float accel_scale,
    const std::string& covariance = "0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0") {
  std::string csv;
  for (int i = 0; i < std::ssize(log); ++i) {
    const float half_pitch = *log[i].imu.pitch / 2;
    const auto [ax, ay, az] = *log[i].imu.accel;
    const auto [gx, gy, gz] = *log[i].imu.gyro;
    csv += fmt::format("{1},{2},imu,0.0,{3},0.0,{4},{0},{5},{6},{7},{0},{8},{9},{10},{0}\n",
                       covariance, 1'700'000'000 + i / 50, i % 50 * 20'000'000,
                       -std::sin(half_pitch), std::cos(half_pitch), gx, gy, gz, ax * accel_scale,
                       ay * accel_scale, az * accel_scale);
  }
  return csv;
}

TEST(LogFile, ReadsRos2TopicEcho) {
  const Log expected = make_synthetic_log(make_nose_up_motion());
  const std::string csv = format_ros2_echo(expected, 1);
  const std::string lost_message =
      "A message was lost!!!\n\ttotal count change:1\n\ttotal count: 1---\n";
  for (const std::string& text :
       {csv, format_ros2_echo(expected, 1, "<array type: double[9]>"),
        format_ros2_echo(expected, 1 / gravity),
        "WARNING: topic [/imu] does not appear to be published yet\n" + csv,
        replaced(csv, "\n", "\n" + lost_message), csv + "17000"}) {
    const Log log = parse_mapped_log(text);
    ASSERT_EQ(log.size(), expected.size());
    EXPECT_NEAR(log[151].t - log[0].t, 3.02, 1e-9);
    EXPECT_FLOAT_EQ(log[151].imu.accel.value_or(Vector3{})[0], (*expected[151].imu.accel)[0]);
    EXPECT_EQ(log[151].imu.gyro, expected[151].imu.gyro);
  }
}

TEST(LogFile, UsesOrientationWhenAccelerometerShowsNoGravity) {
  const Log expected = make_synthetic_log(make_nose_up_motion());
  const Log log = parse_mapped_log(format_ros2_echo(expected, 0));
  EXPECT_FALSE(log[151].imu.accel);
  EXPECT_NEAR(log[151].imu.pitch.value_or(0), *expected[151].imu.pitch, 1e-5);
  EXPECT_THAT(error_of([] { parse_mapped_log(format_ros2_echo(make_synthetic_log({}), 0)); }),
              HasSubstr("leaves gravity in"));
}

TEST(LogFile, SensorWithEmptyAxisIsRejected) {
  EXPECT_THAT(error_of([] { parse_mapped_log("t,pitch,gyro_x,gyro_y,gyro_z\n0,0,1,,1\n"); }),
              HasSubstr("no values in column gyro_y"));
}

TEST(Record, KeepsCompleteLastRowAndSkipsBlankRows) {
  const std::string row = record_row(0.5, {}, {});
  const auto count_ticks = [&](const std::string& rows) {
    int tick_count = 0;
    read_record(record_header() + rows, "record", [&](auto&&...) { ++tick_count; });
    return tick_count;
  };
  EXPECT_EQ(count_ticks(row + " \n,,,\n" + row.substr(0, row.size() - 1)), 2);
  EXPECT_EQ(count_ticks(row + row.substr(0, row.size() - 2)), 1);
  EXPECT_THAT(error_of([&] { count_ticks(replaced(row, "0.5", "#DIV/0!")); }),
              HasSubstr("record:3"));
}

TEST(LogFile, IgnoresGyroThatIsAlwaysZero) {
  Log log = make_synthetic_log(make_nose_up_motion());
  for (LogRow& row : log) row.imu.gyro = Vector3{};
  EXPECT_FALSE(parse_mapped_log(format_foreign_csv(log))[0].imu.gyro);
}

TEST(LogReplay, FlippersThatMoveAndThenHoldAreNoFault) {
  Log log = make_synthetic_log({}, {.duration = 8});
  for (LogRow& row : log) row.flippers.fill(std::min<float>(0.4 * row.t, 0.8));
  const Robot robot = load_robot("nubot");
  EXPECT_EQ(replay_log(log, robot, *make_reflex("default", robot)).fault_time, 0);
}

}  // namespace
}  // namespace grouser
