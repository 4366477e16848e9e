// Times the distance classifier's neighbour search on one thread, and prints one JSON object. With
// a file's name, it also writes the weighted states there for neighbours_sklearn.py. A second
// argument shortens the genetic search to that many generations.
#include <fmt/core.h>

#include <chrono>

#include "base/files.hpp"
#include "base/json.hpp"
#include "eval/balance_trial.hpp"
#include "learn/distance_learning.hpp"

namespace grouser {
namespace {

template <class Job>
double best_seconds(int repeats, Job job) {
  double best = INFINITY;
  for (int i = 0; i < repeats; ++i) {
    const auto start = std::chrono::steady_clock::now();
    job();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

Json measure(int scale, int generations, const char* states_path) {
  const Log log =
      collect_log(load_robot("vgtv"), balance_courses().data(), scale * thesis_log_time, 0);
  const RunSplit runs = split_runs(label_log(log), Random(0));
  DistanceModel model;
  const double search = best_seconds(1, [&] {
    model = learn_distance(runs, {.generations = generations, .threads = 1}, Random(0));
  });

  Examples truth = examples_of(runs.tune, true);
  std::vector<FallState> queries = std::move(truth.others);
  queries.insert(queries.end(), truth.falls.begin(), truth.falls.end());
  std::int64_t neighbours = 0;
  const double counting = best_seconds(5, [&] {
    const NeighbourIndex falls(model.examples.falls);
    const NeighbourIndex others(model.examples.others);
    neighbours = 0;
    for (const FallState& query : queries)
      neighbours += falls.count(query, model.weights) + others.count(query, model.weights);
  });
  const DistanceClassifier classifier(model.examples);
  std::int64_t alarms = 0;
  const double classifying = best_seconds(5, [&] {
    alarms = std::ranges::count_if(
        queries, [&](const FallState& query) { return classifier.falling(query, model.weights); });
  });
  int disagreements = 0;
  for (const auto* states : {&model.examples.falls, &model.examples.others}) {
    const NeighbourIndex index(*states);
    for (const FallState& query : queries) {
      if (index.count(query, model.weights) != index.count_by_brute_force(query, model.weights))
        ++disagreements;
    }
  }
  if (states_path != nullptr) {
    write_file(states_path, to_text({{"weights", model.weights},
                                     {"falls", model.examples.falls},
                                     {"others", model.examples.others},
                                     {"queries", queries}}));
  }
  return {{"examples", model.examples.falls.size() + model.examples.others.size()},
          {"queries", queries.size()},
          {"neighbours", neighbours},
          {"alarms", alarms},
          {"disagreements_with_brute_force", disagreements},
          {"build_and_count_seconds", counting},
          {"classify_seconds", classifying},
          {"genetic_search_seconds", search}};
}

}  // namespace
}  // namespace grouser

int main(int count, char** arguments) try {
  using namespace grouser;
  const int generations = count > 2 ? std::stoi(arguments[2]) : GeneticSettings().generations;
  const Json thesis = measure(1, generations, count > 1 ? arguments[1] : nullptr);
  fmt::print(
      "{}\n",
      to_text({{"thesis_data", thesis}, {"ten_times", measure(10, generations, nullptr)}}, 2));
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
