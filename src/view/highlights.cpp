#include "view/highlights.hpp"

#include <numeric>

namespace grouser {
namespace {

/// Orders episodes by their numbers, the worst first.
auto worse(std::span<const Episode> episodes, bool hazard) {
  return [=](int one, int other) {
    return std::pair(badness(episodes[one], hazard), other) >
           std::pair(badness(episodes[other], hazard), one);
  };
}

std::vector<int> numbers_of(std::span<const Episode> episodes) {
  std::vector<int> numbers(episodes.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// In the order in which they are given room.
enum class Claim { subjects_worst, rivals_failure, further_failure, rivals_worst, typical, rough };

struct Nominee {
  Claim claim;
  int place;  ///< Among the worst of its row.
  float badness;
  int course;
  int controller;
  int episode;
};

std::vector<Nominee> nominees_of(const Evaluation& evaluation, std::span<const ResultRow> rows) {
  constexpr int most_of_a_row = 6;
  const std::vector<std::string>& controllers = evaluation.settings().controllers;
  const int count = static_cast<int>(controllers.size());
  std::vector<Nominee> nominees;
  for (int row = 0; row < std::ssize(rows); ++row) {
    const CourseSource& course = evaluation.course(row / count);
    const bool hazard = is_hazard(course);
    const std::vector<Episode>& episodes = rows[row].trial.episodes;
    const auto add = [&](Claim claim, int place, int episode) {
      nominees.push_back(
          {claim, place, badness(episodes[episode], hazard), row / count, row % count, episode});
    };
    const std::vector<int> worst = worst_episodes(episodes, hazard, most_of_a_row);
    const auto failed = [&](int place) { return badness(episodes[worst[place]], hazard) >= 1; };
    if (row % count != subject_of(controllers)) {
      add(failed(0) ? Claim::rivals_failure : Claim::rivals_worst, 0, worst[0]);
      continue;
    }
    add(Claim::subjects_worst, 0, worst[0]);
    add(Claim::typical, 0, typical_episode(episodes, hazard));
    // On one fixed course, further episodes look much the same.
    for (int place = 1; place < std::min<int>(worst.size(), course.fixed ? 2 : most_of_a_row);
         ++place) {
      if (failed(place) || !course.fixed)
        add(failed(place) ? Claim::further_failure : Claim::rough, place, worst[place]);
    }
  }
  std::ranges::stable_sort(nominees, {}, [](const Nominee& nominee) {
    return std::tuple(nominee.claim, nominee.place, -nominee.badness);
  });
  return nominees;
}

}  // namespace

bool is_hazard(const CourseSource& course) {
  return std::ranges::any_of(
      hazard_families(), [&](const Family& family) { return &family == course.families.data(); });
}

float badness(const Episode& episode, bool hazard) {
  const float rate = episode.metrics.peak_pitch_rate;
  const float roughness = rate >= 0 ? min(rate / (1 + rate), 0.99F) : 0;
  if (episode.outcome == Outcome::tipped) return 3 + roughness;
  if (episode.outcome == Outcome::diverged) return 2 + roughness;
  return episode.outcome == Outcome::reached || hazard ? roughness : 1 + roughness;
}

int typical_episode(std::span<const Episode> episodes, bool hazard) {
  std::vector<int> numbers = numbers_of(episodes);
  const auto middle = numbers.begin() + std::ssize(numbers) / 2;
  std::ranges::nth_element(numbers, middle, worse(episodes, hazard));
  return *middle;
}

std::vector<int> worst_episodes(std::span<const Episode> episodes, bool hazard, int count) {
  std::vector<int> worst(std::min<std::size_t>(count, episodes.size()));
  const std::vector<int> numbers = numbers_of(episodes);
  std::partial_sort_copy(numbers.begin(), numbers.end(), worst.begin(), worst.end(),
                         worse(episodes, hazard));
  return worst;
}

bool is_fixed(const std::string& controller) {
  return controller == "fixed" || controller.starts_with("fixed:");
}

int subject_of(std::span<const std::string> controllers) {
  const auto subject = std::ranges::find_if_not(controllers, is_fixed);
  return subject == controllers.end() ? 0 : static_cast<int>(subject - controllers.begin());
}

int colour_of(std::span<const std::string> controllers, int controller) {
  constexpr int further_colours = 5;
  const int subject = subject_of(controllers);
  const auto baseline = std::ranges::find_if(controllers, is_fixed) - controllers.begin();
  if (controller == subject) return 0;
  if (controller == baseline) return 1;
  const int taken = (subject < controller) + (baseline < controller && baseline != subject);
  return 2 + (controller - taken) % further_colours;
}

std::vector<Highlight> pick_highlights(const Evaluation& evaluation,
                                       std::span<const ResultRow> rows, double seconds) {
  const std::size_t count = evaluation.settings().controllers.size();
  std::vector<Highlight> highlights;
  for (const Nominee& nominee : nominees_of(evaluation, rows)) {
    auto highlight = std::ranges::find_if(highlights, [&](const Highlight& picked) {
      return picked.course == nominee.course && picked.episode == nominee.episode;
    });
    if (highlight == highlights.end()) {
      double length = 0;
      for (const ResultRow& row : rows.subspan(nominee.course * count, count)) {
        length += std::min<Seconds>(row.trial.episodes[nominee.episode].simulated_seconds,
                                    Trace::longest);
      }
      if (length > seconds && !highlights.empty()) continue;
      seconds -= length;
      highlight = highlights.insert(highlight, {nominee.course, nominee.episode, false, {}});
    }
    if (nominee.claim == Claim::typical) {
      highlight->typical = true;
    } else if (nominee.place == 0) {
      highlight->worst_for.push_back(nominee.controller);
    }
  }
  return highlights;
}

std::vector<float> pitch_rates(const Robot& robot, const Trace& trace) {
  Meter<float> meter(robot);
  std::vector<float> rates;
  for (const Moment& moment : trace.moments) {
    Sample<float> sample = {};
    sample.pitch = moment.pitch;
    if (rates.empty()) meter.start(0, sample);
    meter.add(sample, false);
    rates.push_back(meter.pitch_rate());
  }
  return rates;
}

}  // namespace grouser
