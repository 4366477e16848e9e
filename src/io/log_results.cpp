#include <fmt/format.h>

#include "base/json.hpp"
#include "io/reflex_results.hpp"
#include "io/text_table.hpp"

namespace grouser {

std::string classifier_tables(const DistanceModel& model, const RunSplit& runs) {
  std::vector<std::vector<std::string>> rows = {{"parameter", "weight", "range", "relative"}};
  for (int i = 0; i < Feature::count; ++i) {
    float low = INFINITY;
    float high = -INFINITY;
    for (const auto* states : {&model.examples.falls, &model.examples.others}) {
      for (const FallState& state : *states) {
        low = min(low, state[i]);
        high = max(high, state[i]);
      }
    }
    rows.push_back({Feature::names[i], fmt::format("{:.3f}", model.weights[i]),
                    fmt::format("{:.2f} to {:.2f}", low, high),
                    fmt::format("{:.1f}", model.weights[i] * (high - low))});
  }
  const std::string weights = format_table(rows, 1);

  rows = {{"classifier", "falls", "with rows down", "non-falls", "median lead",
           fmt::format("lead over {} s", thesis_delay)}};
  const auto text_of = [](const Accuracy& accuracy) {
    if (std::isnan(accuracy.margin)) return fmt::format("{:.1f}%", 100 * accuracy.share);
    return fmt::format("{:.1f} ± {:.1f}%", 100 * accuracy.share, 100 * accuracy.margin);
  };
  const auto add = [&](const char* name, const ClassifierScore& score) {
    rows.push_back({name, text_of(score.falling), text_of(score.falling_or_down),
                    text_of(score.others), fmt::format("{:.2f} s", score.lead_time),
                    fmt::format("{:.0f}%", 100 * score.in_time)});
  };
  const ClassifierScore score = score_classifier(model, runs.test);
  add("distance", score);
  add("velocity", score_classifier({}, runs.test));
  rows.push_back({"distance, as published", "-", "85%", "95%", "-", "-"});
  return fmt::format(
      "Table 1. Weights of the distance function, for SI units\n{}\n"
      "Right on {} held-out runs with {} falls\n{}",
      weights, runs.test.size(), score.falls, format_table(rows, 1));
}

std::string classifier_json(const DistanceModel& model, const RunSplit& runs, float seconds) {
  const auto json_of = [](const ClassifierScore& score) {
    return Json{{"falls", score.falls},
                {"fall_accuracy", score.falling.share},
                {"fall_margin", score.falling.margin},
                {"fall_or_down_accuracy", score.falling_or_down.share},
                {"non_fall_accuracy", score.others.share},
                {"non_fall_margin", score.others.margin},
                {"lead_time", score.lead_time},
                {"in_time", score.in_time}};
  };
  Json weights;
  for (int i = 0; i < Feature::count; ++i) weights[Feature::names[i]] = model.weights[i];
  return to_text({{"method", "distance"},
                  {"seconds", seconds},
                  {"weights", weights},
                  {"tune", json_of(score_classifier(model, runs.tune))},
                  {"test", json_of(score_classifier(model, runs.test))},
                  {"velocity_test", json_of(score_classifier({}, runs.test))}},
                 2) +
         "\n";
}

std::string firings_table(std::span<const ReplayedLog> replays) {
  std::string text;
  for (const ReplayedLog& replay : replays) {
    text += format_table(
        {{replay.log, replay.reflex, fmt::format("firings: {}", replay.firings.size())}}, 3);
    if (replay.fault_time > 0) {
      text += fmt::format(
          "For {:.2f} s the sensors were missing or at fault, and the reflex was not asked.\n",
          replay.fault_time);
    }
    for (const std::string& note : replay.notes) text += fmt::format("Note: {}.\n", note);
    if (replay.firings.empty()) continue;
    std::vector<std::vector<std::string>> rows = {{"reason", "from s", "to s", "pitch deg",
                                                   "rate deg/s", "roll deg", "asked m/s",
                                                   "given m/s"}};
    for (const Firing& firing : replay.firings) {
      const auto degrees = [](float angle) { return fmt::format("{:.0f}", angle / degree); };
      const auto hundredths = [](double value) { return fmt::format("{:.2f}", value); };
      rows.push_back({std::string(word_of(firing.reason)), hundredths(firing.start - replay.start),
                      hundredths(firing.end - replay.start), degrees(firing.attitude.pitch),
                      degrees(firing.attitude.pitch_rate), degrees(firing.attitude.roll),
                      hundredths(firing.request), hundredths(firing.speed)});
    }
    text += format_table(rows, 1);
  }
  return text;
}

std::string firings_json(std::span<const ReplayedLog> replays) {
  Json results = Json::array();
  for (const ReplayedLog& replay : replays) {
    Json firings = Json::array();
    for (const Firing& firing : replay.firings) {
      firings.push_back({{"start", firing.start - replay.start},
                         {"end", firing.end - replay.start},
                         {"reason", word_of(firing.reason)},
                         {"pitch", firing.attitude.pitch},
                         {"pitch_rate", firing.attitude.pitch_rate},
                         {"roll", firing.attitude.roll},
                         {"request", firing.request},
                         {"speed", firing.speed}});
    }
    results.push_back({{"log", replay.log},
                       {"reflex", replay.reflex},
                       {"fault_seconds", replay.fault_time},
                       {"notes", replay.notes},
                       {"firings", firings}});
  }
  return to_text({{"results", results}}, 2) + "\n";
}

}  // namespace grouser
