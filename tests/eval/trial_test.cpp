#include "eval/trial.hpp"

#include <set>

#include "eval/summary.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

const Robot nubot = load_robot("nubot");
const FixedController fixed({45 * degree, 0});

std::vector<float> travels(const std::string& course, const TrialSettings& settings) {
  std::vector<float> found;
  for (const Episode& episode :
       run_trial(nubot, fixed, find_courses(course).front(), settings).episodes) {
    found.push_back(episode.metrics.pitch_travel);
  }
  return found;
}

TEST(Trial, OnFlatGroundTheRobotTakesTheNominalTimeAndDoesNotPitch) {
  const Summary summary = summarise(
      run_trial(nubot, fixed, find_courses("flat").front(), {.conditions = {}, .episodes = 3})
          .episodes);
  EXPECT_EQ(summary.count(Outcome::reached), 3);
  EXPECT_NEAR(summary.metrics->mean.time, 5 / 0.15, 0.1);
  EXPECT_LT(summary.metrics->mean.pitch_travel, 0.005);
  EXPECT_EQ(summary.metrics->mean.lifted_share, 0);
}

TEST(Trial, AnEpisodeIsTheSameWhateverTheThreadsAndTheCount) {
  const Conditions field = {.kind = Conditions::Kind::field, .friction = {}};
  const std::vector<float> many = travels("random", {field, 100, 7, Split::test, 3});
  EXPECT_EQ(travels("random", {field, 100, 7, Split::test, 1}), many);
  EXPECT_EQ(travels("random", {field, 5, 7, Split::test, 1}),
            std::vector(many.begin(), many.begin() + 5));
}

TEST(Trial, SplitsAndSeedsShareNoCourse) {
  std::set<float> lengths;
  for (const Split split : {Split::training, Split::validation, Split::test}) {
    for (int seed = 0; seed < 3; ++seed) {
      for (int episode = 0; episode < 20; ++episode) {
        const Random random = stream_of(split, seed).fork(episode);
        lengths.insert(draw_scenario(nubot, find_courses("random-rubble").front(), {}, {}, random)
                           .course->last()
                           .x);
      }
    }
  }
  EXPECT_EQ(lengths.size(), 3 * 3 * 20);
}

TEST(Trial, ASpeedBeyondTheRobotIsRefused) {
  EXPECT_THAT(error_of([] { travels("flat", {{.speed = 1, .friction = {}}}); }),
              HasSubstr("nubot goes at most 0.3"));
}

TEST(Field, TheOperatorStopsAndReversesAndTheFlippersStartAnywhere) {
  int stops = 0;
  int reversals = 0;
  int stowed = 0;
  for (int i = 0; i < 500; ++i) {
    const Scenario scenario =
        draw_scenario(nubot, find_courses("flat").front(),
                      {.kind = Conditions::Kind::field, .friction = {}}, {}, Random(i));
    const auto legs = std::span(scenario.itinerary.legs).first(scenario.itinerary.count);
    for (const Itinerary::Leg& leg : legs) {
      ASSERT_LE(abs(leg.speed), nubot.tracks.max_speed);
      stops += leg.speed == 0 ? 1 : 0;
      reversals += leg.speed < 0 ? 1 : 0;
    }
    ASSERT_GT(legs.back().speed, 0);
    stowed += scenario.placement.angles[front] > 120 * degree ? 1 : 0;
  }
  EXPECT_GT(stops, 50);
  EXPECT_GT(reversals, 50);
  EXPECT_GT(stowed, 5);
}

/// Drives a sensor along level ground to `x`, and returns its last profile.
std::vector<float> sense_at(float x, const Course& course, const SensorErrors& errors) {
  TerrainSensor sensor;
  Random random(1);
  sensor.start({48, 0.05}, -3);
  Profile profile;
  for (int step = 60; step >= 0; --step) {
    profile = sensor.sense(course, {{x - 0.04F * step, 0.1}, {0.2, 0}, 0, 0}, errors, random);
  }
  return {profile.z.begin(), profile.z.end()};
}

TEST(TerrainSensor, GroundBehindADownwardEdgeIsHiddenAsFarAsItsShadowReaches) {
  // From 0.5 m above the floor and 0.5 m before a drop of 0.3 m, the shadow is 0.3 m long.
  SensorErrors errors;
  errors.lidar = {{0, 0.4}, 80 * degree};
  const std::vector<float> z = sense_at(-0.5, Course(Pen().rise(-0.3).vertices()), errors);
  for (int cell = 0; cell < 48; ++cell) {
    const float x = -0.5F + Grid{48, 0.05}.x(cell);
    if (x < -0.05) {
      EXPECT_NEAR(z[cell], -0.1, 1e-5) << x;
    }
    if (x > 0 && x < 0.25) {
      EXPECT_TRUE(std::isnan(z[cell])) << x;
    }
    if (x > 0.4) {
      EXPECT_NEAR(z[cell], -0.4, 1e-5) << x;
    }
  }
}

TEST(TerrainSensor, NoiseHasItsDeviationInEveryCellThatTheControllerSees) {
  SensorErrors errors;
  errors.height_noise = 0.1;
  double squares = 0;
  for (const float height : sense_at(0, Course(Pen().run(1).vertices()), errors))
    squares += std::pow(height + 0.1, 2);
  EXPECT_NEAR(std::sqrt(squares / 48), 0.1, 0.025);
}

TEST(TerrainSensor, ADelayedProfileIsFromFurtherBack) {
  SensorErrors errors;
  errors.delay = 0.25;  // One cell at 0.2 m/s.
  const Course ramp(Pen().slope(10, 1).vertices());
  EXPECT_NEAR(sense_at(5, ramp, errors)[21], sense_at(5, ramp, {})[20], 1e-5);
}

TEST(Scenario, RisersAreSlickInTheShareOfEpisodesAskedFor) {
  for (const float share : {0.F, 0.4F}) {
    const Conditions conditions = {
        .kind = Conditions::Kind::field, .friction = {}, .slick_share = share};
    int slick = 0;
    for (int episode = 0; episode < 400; ++episode) {
      const Scenario scenario =
          draw_scenario(nubot, find_courses("flat").front(), conditions, {}, Random(episode));
      slick += scenario.placement.friction.wall < 0.7F ? 1 : 0;
    }
    EXPECT_NEAR(slick, 400 * share, 100 * share);
  }
}

}  // namespace
}  // namespace grouser
