#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "support/scratch.hpp"
#include "view/highlights.hpp"
#include "view/report.hpp"

namespace grouser {
namespace {

EvaluationSettings comparison(std::vector<std::string> controllers,
                              std::vector<std::string> courses, int episodes) {
  EvaluationSettings settings;
  settings.controllers = std::move(controllers);
  settings.courses = std::move(courses);
  settings.trial.episodes = episodes;
  settings.trial.threads = 1;
  return settings;
}

float distance_to_ground(const Course& course, Point point) {
  float least = INFINITY;
  for (int face = 0; face < course.faces(); ++face) {
    const Point start = {max(course.vertex(face).x, -100.F), course.vertex(face).z};
    const Point span = course.vertex(face + 1) - start;
    const float share = clamp(dot(point - start, span) / dot(span, span), 0.F, 1.F);
    least = min(least, length(point - start - span * share));
  }
  return least;
}

TEST(Trace, IsTheTrialsEpisodeToTheBit) {
  // The last of the lab's episodes takes over a lane that another has used.
  for (const auto& [conditions, count] : {std::pair("lab", Arena::width + 3), {"field", 2}}) {
    EvaluationSettings settings = comparison({"default", "fixed", "geometric"}, {"random"}, count);
    settings.conditions = conditions;
    settings.reflex = settings.conditions == "field" ? "default" : "none";
    const Evaluation evaluation(settings);
    const std::vector<ResultRow> rows = evaluation.run();
    for (int controller = 0; controller < 3; ++controller) {
      for (const int number : {0, count - 1}) {
        const Episode& tried = rows[controller].trial.episodes[number];
        const Trace trace = evaluation.trace(0, controller, number);
        EXPECT_EQ(trace.episode.outcome, tried.outcome);
        EXPECT_EQ(trace.moments.back().centre.x, tried.ending.x);
        EXPECT_NEAR(trace.moments.back().time, tried.simulated_seconds, 1e-3);
        for (const MetricName& metric : metric_names)
          EXPECT_EQ(trace.episode.metrics.*metric.member, tried.metrics.*metric.member)
              << metric.key;
      }
    }
  }
}

TEST(Trace, ContactsAndPerceptionLieOnTheGround) {
  EvaluationSettings settings = comparison({"default"}, {"up33-down45"}, 1);
  settings.trial.conditions.noise = 0;
  const Evaluation evaluation(settings);
  const Trace trace = evaluation.trace(0, 0, 0);
  std::size_t borne = 0;
  int scans = 0;
  for (const Moment& moment : trace.moments) {
    borne += moment.contacts.empty() ? 0 : 1;
    scans += moment.perceived.empty() ? 0 : 1;
    for (const Point contact : moment.contacts) {
      ASSERT_LT(distance_to_ground(*trace.course, contact), 1e-3) << moment.time;
      ASSERT_LT(length(contact - moment.centre), evaluation.robot().reach() + 0.01);
    }
    // A cell across a riser holds the mean of two treads.
    for (const Point cell : moment.perceived)
      ASSERT_LT(distance_to_ground(*trace.course, cell), 0.04) << moment.time;
  }
  EXPECT_GT(borne, 0.95 * trace.moments.size());
  EXPECT_GT(scans, 2 * trace.moments.back().time);
}

TEST(Trace, ThePlottedPitchRatePeaksAtTheMetric) {
  const Evaluation evaluation(comparison({"fixed"}, {"stairs45-up"}, 1));
  const Trace trace = evaluation.trace(0, 0, 0);
  EXPECT_EQ(std::ranges::max(pitch_rates(evaluation.robot(), trace)),
            trace.episode.metrics.peak_pitch_rate);
}

TEST(Trace, OfALongEpisodeKeepsTheEnd) {
  const Scratch folder;
  const std::string far_wall = folder.write("far.csv", "0,0\n0,0.01\n60,0.01\n60,3\n");
  const Trace trace = Evaluation(comparison({"fixed:45,0"}, {far_wall}, 1)).trace(0, 0, 0);
  EXPECT_EQ(trace.episode.outcome, Outcome::tipped);
  EXPECT_GT(trace.moments.back().pitch, 59 * degree);
  EXPECT_NEAR(trace.moments.back().time - trace.moments.front().time, Trace::longest, 0.03);
}

RC_GTEST_PROP(Highlights, TheWorstAreThoseThatASortPutsFirst, (bool hazard)) {
  std::vector<Episode> episodes(*rc::gen::inRange(1, 40));
  for (Episode& episode : episodes) {
    episode.outcome = static_cast<Outcome>(*rc::gen::inRange(1, 6));
    episode.metrics.peak_pitch_rate = *rc::gen::inRange(0, 30) / 10.F;
  }
  std::vector<std::tuple<bool, bool, bool, float, int>> order;
  for (int i = 0; i < std::ssize(episodes); ++i) {
    const Outcome outcome = episodes[i].outcome;
    order.emplace_back(outcome == Outcome::tipped, outcome == Outcome::diverged,
                       outcome != Outcome::reached && !hazard, episodes[i].metrics.peak_pitch_rate,
                       -i);
  }
  std::ranges::sort(order, std::greater());
  const std::vector<int> worst = worst_episodes(episodes, hazard, 5);
  RC_ASSERT(worst.size() == std::min<std::size_t>(5, episodes.size()));
  for (std::size_t i = 0; i < worst.size(); ++i) RC_ASSERT(worst[i] == -std::get<4>(order[i]));
  RC_ASSERT(typical_episode(episodes, hazard) == -std::get<4>(order[order.size() / 2]));
}

TEST(Highlights, ShortOfRoomTheSubjectsWorstFailureStays) {
  const Evaluation evaluation(comparison({"fixed", "geometric"}, {"flat", "hazard-wall"}, 8));
  std::vector<ResultRow> rows = evaluation.run();
  EXPECT_FALSE(is_hazard(evaluation.course(0)));
  EXPECT_TRUE(is_hazard(evaluation.course(1)));
  for (Episode& episode : rows[3].trial.episodes) episode.outcome = Outcome::stuck;
  rows[1].trial.episodes[5].outcome = Outcome::stuck;
  const std::vector<Highlight> highlights = pick_highlights(evaluation, rows, 0);
  ASSERT_EQ(highlights.size(), 1);
  EXPECT_EQ(highlights[0].course, 0);
  EXPECT_EQ(highlights[0].episode, 5);
  EXPECT_THAT(highlights[0].worst_for, testing::Contains(1));
}

TEST(Highlights, SevenControllersGetSevenColours) {
  const std::vector<std::string> names = {"fixed", "a", "fixed:0,0", "b", "c", "d", "e"};
  std::vector<int> colours(names.size());
  for (int i = 0; i < std::ssize(names); ++i) colours[i] = colour_of(names, i);
  EXPECT_THAT(colours, testing::ElementsAre(1, 0, 2, 3, 4, 5, 6));
}

TEST(Report, DoesNotGrowWithTheEpisodes) {
  const Evaluation evaluation(comparison({"fixed:45,0"}, {"hazard-wall"}, 200));
  std::vector<ResultRow> rows = evaluation.run();
  const std::size_t size = report_html(evaluation, rows).size();
  rows[0].trial.episodes.resize(1'000'000, {Outcome::stuck, {}, 20});
  EXPECT_LT(report_html(evaluation, rows).size(), 1.2 * size);
}

TEST(Animation, OfTheReadmeIsSmall) {
  const Evaluation evaluation(comparison({"fixed", "default"}, {"up33-down45"}, 3));
  EXPECT_LT(animation_svg(evaluation, evaluation.run()).size(), 30'000);
}

}  // namespace
}  // namespace grouser
