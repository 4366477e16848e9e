#include <gtest/gtest.h>

#include "eval/referee.hpp"
#include "eval/summary.hpp"

namespace grouser {
namespace {

const Robot robot = load_robot("nubot");

TEST(Meter, MatchesClosedFormsOfASineWave) {
  Meter<float> meter(robot);
  meter.start(0, {});
  for (int i = 1; i <= 500; ++i) {  // Five periods of 2 s.
    const float wave = std::sin(pi * i * sample_period);
    meter.add({{0, 0.1F * wave}, 0.3F * wave, 0, {0.2F * wave, 0}, {wave, 0}, i <= 125, false},
              true);
  }
  meter.add({{0, 9}, 9, 0, {9, 9}, {9, 9}, true, false}, false);
  const Metrics metrics = metrics_of(meter.totals(), 0);
  EXPECT_NEAR(metrics.time, 10, 1e-4);
  EXPECT_NEAR(metrics.pitch_travel, 5 * 4 * 0.3, 1e-3);
  EXPECT_NEAR(metrics.peak_pitch_rate, 0.3 * 2 * std::sin(pi * 0.05) / 0.1, 2e-3);
  EXPECT_NEAR(metrics.height_rate, 4 * 0.1 / 2, 1e-4);
  EXPECT_NEAR(metrics.flipper_travel, 5 * 4 * 0.2, 1e-3);
  EXPECT_NEAR(metrics.flipper_torque, 0.5, 1e-4);
  EXPECT_NEAR(metrics.stalled_share, 2 * std::acos(0.98) / pi, 0.015);
  EXPECT_NEAR(metrics.lifted_share, 0.25, 1e-6);
}

struct Verdict {
  Outcome outcome;
  float seconds;
  float counted_seconds;
};

/// Judges a robot that does `motion(t)` on a flat course from x = 0 to 1, starting at -1.3.
template <class Motion>
Verdict judge(Motion motion) {
  const Course course(Pen().run(1).vertices());
  Referee<float> referee;
  referee.start(0, robot, course, Lines::of(course, robot), {-1.3, 0.091});
  int samples = 0;
  int counted = 0;
  while (referee.running() && samples < 5000) {
    Sample<float> sample = {{-1.3, 0.091}, 0, 0.1, {}, {}, false, false};
    motion(++samples * sample_period, sample);
    counted += referee.judge(sample) ? 1 : 0;
  }
  return {referee.outcome(0), samples * sample_period, counted * sample_period};
}

TEST(Referee, TimesFromAMetreBeforeTheCourseToAMetreAfterIt) {
  const Verdict verdict =
      judge([](float t, Sample<float>& sample) { sample.centre.x += 0.1F * t; });
  EXPECT_EQ(verdict.outcome, Outcome::reached);
  EXPECT_NEAR(verdict.seconds, 33, 0.03);
  EXPECT_NEAR(verdict.counted_seconds, 30, 0.05);
}

TEST(Referee, OnTiptoeTheFinishDoesNotCountAndTimeRunsOutAtTwiceTheNominal) {
  const Verdict verdict =
      judge([](float t, Sample<float>& sample) { sample.centre = {-1.3F + 0.1F * t, 0.2}; });
  EXPECT_EQ(verdict.outcome, Outcome::timed_out);
  EXPECT_NEAR(verdict.seconds, 66, 0.05);
}

TEST(Referee, StuckIsUnderFiveCentimetresInSixSecondsOfCommandedMotion) {
  const Verdict creeping =
      judge([](float t, Sample<float>& sample) { sample.centre.x += 0.008F * t; });
  EXPECT_EQ(creeping.outcome, Outcome::stuck);
  EXPECT_NEAR(creeping.seconds, 6, 0.03);
  EXPECT_EQ(judge([](float t, Sample<float>& sample) { sample.centre.x += 0.009F * t; }).outcome,
            Outcome::timed_out);
  EXPECT_EQ(judge([](float, Sample<float>& sample) { sample.speed = 0; }).outcome,
            Outcome::running);
}

TEST(Referee, SixtyDegreesEitherWayIsTipped) {
  for (const float way : {1.F, -1.F}) {
    const Verdict verdict =
        judge([&](float t, Sample<float>& sample) { sample.pitch = way * 20 * degree * t; });
    EXPECT_EQ(verdict.outcome, Outcome::tipped);
    EXPECT_NEAR(verdict.seconds, 3, 0.03);
  }
}

TEST(Referee, ADivergedStatePastTheFinishNeverScores) {
  const Verdict verdict = judge([](float, Sample<float>& sample) {
    sample.centre.x = 50;
    sample.diverged = true;
  });
  EXPECT_EQ(verdict.outcome, Outcome::diverged);
}

TEST(Summary, AveragesOnlyTheEpisodesThatReached) {
  const std::vector<Episode> episodes = {{Outcome::reached, {.pitch_travel = 1}, 10},
                                         {Outcome::reached, {.pitch_travel = 3}, 10},
                                         {Outcome::diverged, {.pitch_travel = NAN}, 5}};
  const Summary summary = summarise(episodes);
  EXPECT_EQ(summary.count(Outcome::diverged), 1);
  EXPECT_EQ(summary.simulated_seconds, 25);
  EXPECT_FLOAT_EQ(summary.metrics->mean.pitch_travel, 2);
  EXPECT_FLOAT_EQ(summary.metrics->deviation.pitch_travel, std::sqrt(2.F));
  EXPECT_FALSE(summarise(std::span(episodes).last(1)).metrics);
}

}  // namespace
}  // namespace grouser
