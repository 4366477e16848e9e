#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "io/timestamp.hpp"
#include "reflex/synthetic_log.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

using TimeFormatter = std::function<std::string(int)>;

std::string format_nose_up(const std::string& time_header, const TimeFormatter& format_time) {
  return format_with_clock(make_synthetic_log(make_nose_up_motion()), time_header, format_time);
}

/// The largest difference from 50 Hz, in seconds from the first row.
double compute_time_error(const std::string& time_header, const TimeFormatter& format_time,
                          const std::string& mapping = "") {
  const Log log = parse_mapped_log(format_nose_up(time_header, format_time), mapping);
  double error = 0;
  for (std::size_t i = 0; i < log.size(); ++i)
    error = std::max(error, std::abs(log[i].t - log[0].t - 0.02 * i));
  return error;
}

TimeFormatter make_counter(double start, double step, double period = INFINITY) {
  return [=](int i) { return fmt::to_string(std::fmod(start + step * i, period)); };
}

TEST(LogClock, TickLengthAndRateCanBeStated) {
  for (const char* unit : {"'0.1 ms'", "'100us'", "0.0001", "1e-4", "'10 kHz'", "'10000 HZ'"})
    EXPECT_LT(compute_time_error("t", make_counter(5, 200), fmt::format("units.time = {}", unit)),
              1e-9);
  EXPECT_LT(compute_time_error("t", make_counter(100, 1), "units.time = '50 Hz'"), 1e-9);
  EXPECT_LT(compute_time_error("Time (ms)", make_counter(0, 20)), 1e-9);
  EXPECT_LT(compute_time_error("timestamp_us", make_counter(0, 2e4)), 1e-9);
  EXPECT_LT(compute_time_error(
                "label", [](int) { return "a"; }, "columns.t = 'none'\nunits.time = '50 Hz'"),
            1e-9);
  for (const char* unit : {"'hz'", "'0 ms'", "-1", "'fortnight'", "'1e400'"}) {
    EXPECT_THAT(error_of([&] { parse_mapping(fmt::format("units.time = {}", unit), "map"); }),
                HasSubstr("map:1: units.time is"));
  }
}

TEST(LogClock, WrongTickLengthIsRejectedWithoutGyro) {
  const std::string csv = format_nose_up("t", make_counter(0, 1));
  const std::string no_gyro = "columns = {gyro_x = 'none', gyro_y = 'none', gyro_z = 'none'}\n";
  for (const char* unit : {"", "units.time = 'ms'", "units.time = 'us'"})
    EXPECT_THAT(error_of([&] { parse_mapped_log(csv, no_gyro + unit); }), HasSubstr("50 Hz"));
}

RC_GTEST_PROP(LogClock, UnwrapsCounterOfAnyUsualWidth, (std::uint64_t seed)) {
  Random random(seed);
  const int bit_count = std::array{8, 16, 24, 31, 32}[random.below(5)];
  const double period = std::ldexp(1, bit_count);
  const double step = bit_count == 8 ? 1 : random.between(1, 2000);
  const double minimum = random.chance(0.5) ? 0 : -period / 2;
  const double start = std::fmod(250 * period - step * random.between(1, 249), period);
  const auto format_time = [&](int i) {
    return fmt::to_string(std::fmod(start + step * i, period) + minimum);
  };
  RC_ASSERT(compute_time_error("t", format_time, fmt::format("units.time = '{} Hz'", 50 * step)) <
            1e-6);
}

TEST(LogClock, UnwrapsSecondsAndStatedPeriod) {
  for (const double period : {4294.967296, 86'400.0, 604'800.0})
    EXPECT_LT(compute_time_error("t", make_counter(period - 2.01, 0.02, period)), 1e-6);
  EXPECT_LT(
      compute_time_error("t", make_counter(0, 20, 1000), "units = {time = 'ms', time_wrap = 1000}"),
      1e-9);
}

TEST(LogClock, SecondDriveIsNotTakenForWrap) {
  for (const double period : {2000, 3000, 4000}) {
    EXPECT_THAT(error_of([&] { compute_time_error("t (ms)", make_counter(0, 20, period)); }),
                HasSubstr("time runs back"));
  }
}

TEST(LogClock, ReadsTimeOfDayAcrossMidnight) {
  for (const auto& [day_before, day_after] :
       {std::pair{"", ""}, {"2027-02-28T", "2027-03-01T"}, {"01/02/2027 ", "02/02/2027 "}}) {
    const auto format_time = [&](int i) {
      return i < 100 ? fmt::format("{}23:59:{:06.3f}", day_before, 58 + 0.02 * i)
                     : fmt::format("{}00:00:{:06.3f}", day_after, 0.02 * (i - 100));
    };
    EXPECT_LT(compute_time_error("time", format_time), 1e-6) << day_before;
  }
}

TEST(Timestamp, ParsesUsualFormats) {
  for (const auto& [text, expected] : std::initializer_list<std::pair<const char*, double>>{
           {"10:15:00.020", 36'900.02},
           {"10:15:00,020", 36'900.02},
           {"10:15:0:20", 36'900.02},
           {"15:00.5", 900.5},
           {"12:00:01 AM", 1},
           {"1:00:00 pm", 46'800},
           {"1970-01-02T00:00:01Z", 86'401},
           {"1970/01/02 01:30:01+01:30", 86'401},
           {"1970-01-01 23:00:01 -0100", 86'401}}) {
    EXPECT_NEAR(parse_timestamp(text).value_or(Timestamp{-1, 0}).seconds, expected, 1e-9) << text;
  }
  for (const char* text : {"10:15", "10:61:00", "10:15:00 lunch", ":", "a:b:c", "1:2:3:4:5"})
    EXPECT_FALSE(parse_timestamp(text)) << text;
}

TEST(LogClock, AddsSecondsAndFraction) {
  const auto make_stamp = [](int fraction_step) {
    return
        [=](int i) { return fmt::format("{},{}", 1'700'000'000 + i / 50, i % 50 * fraction_step); };
  };
  EXPECT_LT(compute_time_error("sec,nanosec", make_stamp(20'000'000)), 1e-9);
  EXPECT_LT(compute_time_error("a,b", make_stamp(20'000),
                               "columns = {t = 'a', t_fraction = 'b'}\nunits.time_fraction = 'us'"),
            1e-9);
  // Here the nanoseconds are part of `time` already.
  const auto format_both = [](int i) {
    return fmt::format("{},{}", 0.02 * i, i % 50 * 20'000'000);
  };
  EXPECT_LT(compute_time_error("time,nanosec", format_both), 1e-9);
}

RC_GTEST_PROP(LogClock, SpreadsBurstsOfEqualSize, (std::uint64_t seed)) {
  Random random(seed);
  const int burst_size = random.between(2, 50);
  const int phase = random.below(burst_size);
  const double spacing = random.chance(0.5) ? 0 : 1e-5;
  const auto format_time = [&](int i) {
    const int position = (i + phase) % burst_size;
    return fmt::to_string(0.02 * (i + phase - position) + spacing * (i < position ? i : position));
  };
  RC_ASSERT(compute_time_error("t", format_time) < 1e-6);
}

RC_GTEST_PROP(LogClock, SpreadsBurstsStampedOnArrival, (std::uint64_t seed)) {
  Random random(seed);
  std::vector<int> last_indices;
  while (last_indices.size() < 250) {
    const int end = std::min<int>(last_indices.size() + random.between(1, 12), 250);
    last_indices.resize(end, end - 1);
  }
  RC_ASSERT(compute_time_error("t", [&](int i) { return fmt::to_string(0.02 * last_indices[i]); }) <
            1e-6);
}

TEST(LogClock, SpreadingKeepsGapBetweenRuns) {
  const auto format_time = [](int i) {
    return fmt::to_string((i - i % 10) * 0.02 + (i < 220 ? 0 : 30));
  };
  const Log log = parse_mapped_log(format_nose_up("t", format_time));
  EXPECT_NEAR(log[219].t - log[218].t, 0.02, 1e-9);
  EXPECT_NEAR(log[220].t - log[219].t, 30.02, 1e-9);
}

TEST(LogClock, RowsOfDifferentSensorsAreNotBurst) {
  std::string csv = "t,speed,pitch\n";
  for (int i = 0; i < 50; ++i) csv += fmt::format("{0},,0\n{0},0.1,\n", 0.02 * i);
  const Log log = parse_mapped_log(csv);
  EXPECT_EQ(log[20].t, 0.2);
  EXPECT_EQ(log[21].t, 0.2);
}

}  // namespace
}  // namespace grouser
