#include "learn/distance_learning.hpp"

#include "base/error.hpp"
#include "eval/balance_summary.hpp"
#include "eval/balance_trial.hpp"

namespace grouser {
namespace {

constexpr int least_falls = 3;
constexpr float held_out_time = 3600;  // s
/// Of runs with a fall, and of those without: 45 minutes at 50 Hz. The search grows faster than
/// they.
constexpr std::size_t max_rows = 135'000;
constexpr Seconds alarm_gap = 0.1;  // An alarm that pauses for longer was another alarm.
constexpr float max_gene = 5;  // A weight stays within e^5 of one over its feature's deviation.

/// The thesis's fitness.
float mean_accuracy(const DistanceClassifier& classifier, const FallState& weights,
                    const Examples& truth) {
  const auto share = [&](const std::vector<FallState>& states, bool falling) {
    const auto right = std::ranges::count_if(states, [&](const FallState& state) {
      return classifier.falling(state, weights) == falling;
    });
    return static_cast<float>(right) / std::max<std::size_t>(states.size(), 1);
  };
  return (share(truth.falls, true) + share(truth.others, false)) / 2;
}

/// Of one run's rows of one class.
struct Marks {
  int rows = 0;
  int right = 0;
};

/// Neighbouring rows are nearly the same, so the margin is that of a ratio over whole runs.
Accuracy accuracy_of(std::span<const Marks> runs) {
  Marks all;
  for (const Marks& run : runs) all = {all.rows + run.rows, all.right + run.right};
  if (all.rows == 0) return {0, NAN};
  const float share = static_cast<float>(all.right) / all.rows;
  Mean excess;
  for (const Marks& run : runs) {
    if (run.rows > 0) excess.add(run.right - share * run.rows);
  }
  return {share, excess.margin() * excess.count() / all.rows};
}

float lead_time(const DistanceClassifier& classifier, const FallState& weights,
                const LabelledRun& run) {
  const auto last =
      std::ranges::find(run.rbegin(), run.rend(), Label::falling, &LabelledRow::label);
  const Seconds fall = (last == run.rbegin() ? last : last - 1)->t;
  Seconds onset = fall;
  for (auto row = last; row != run.rend(); ++row) {
    const bool may_begin = onset == fall && row->label == Label::falling;
    if (!may_begin && onset - row->t > alarm_gap + 1e-4) break;
    if (classifier.falling(row->state, weights)) onset = row->t;
  }
  return static_cast<float>(fall - onset);
}

}  // namespace

RunSplit split_runs(std::vector<LabelledRun> runs, Random random) {
  const auto falls = std::ranges::count_if(runs, has_fall);
  if (falls < least_falls) {
    throw InputError(
        "the logs show {} (a tilt that passes 90 degrees and stays there), and the distance "
        "classifier needs at least {}: to train, to tune and to test on. Record more, or run "
        "`grouser reflex train` with no logs to learn the default reflex from simulated falls",
        falls == 0 ? "no falls" : (falls == 1 ? "one fall" : "two falls"), least_falls);
  }
  for (std::size_t i = runs.size(); i > 1; --i) std::swap(runs[i - 1], runs[random.below(i)]);
  RunSplit split;
  const std::array parts = {&split.train, &split.tune, &split.test};
  constexpr std::array turns = {0, 1, 2, 0, 0, 1, 0, 2, 0};
  std::array<std::size_t, 2> dealt = {};
  std::array<std::size_t, 2> rows = {};
  for (LabelledRun& run : runs) {
    const int kind = has_fall(run) ? 1 : 0;
    std::size_t& turn = dealt[kind];
    if (rows[kind] >= max_rows && turn >= least_falls) continue;
    rows[kind] += run.size();
    parts[turns[turn++ % turns.size()]]->push_back(std::move(run));
  }
  return split;
}

RunSplit simulate_runs(const Robot& robot, std::uint64_t seed) {
  const auto drive = [&](float seconds, Split split) {
    return label_log(collect_log(robot, balance_courses().data(), seconds, seed, split));
  };
  RunSplit runs = split_runs(drive(thesis_log_time, Split::training), Random(seed));
  runs.test = drive(held_out_time, Split::test);
  return runs;
}

Examples examples_of(std::span<const LabelledRun> runs, bool to_score) {
  Examples examples;
  for (const LabelledRun& run : runs) {
    for (const LabelledRow& row : run) {
      if (row.label == Label::correcting || (to_score && row.label == Label::fallen)) continue;
      (row.label == Label::not_fallen ? examples.others : examples.falls).push_back(row.state);
    }
  }
  return examples;
}

ClassifierScore score_classifier(const DistanceModel& model, std::span<const LabelledRun> runs) {
  const DistanceClassifier classifier(model.examples);
  std::vector<float> leads;
  std::vector<Marks> falling(runs.size());
  std::vector<Marks> falling_or_down(runs.size());
  std::vector<Marks> others(runs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (has_fall(runs[i])) leads.push_back(lead_time(classifier, model.weights, runs[i]));
    for (const LabelledRow& row : runs[i]) {
      if (row.label == Label::correcting) continue;
      const bool fall = row.label != Label::not_fallen;
      const int right = classifier.falling(row.state, model.weights) == fall ? 1 : 0;
      const auto count = [&](Marks& marks) { marks = {marks.rows + 1, marks.right + right}; };
      count(fall ? falling_or_down[i] : others[i]);
      if (row.label == Label::falling) count(falling[i]);
    }
  }
  ClassifierScore score = {static_cast<int>(leads.size()), accuracy_of(falling),
                           accuracy_of(falling_or_down), accuracy_of(others)};
  if (leads.empty()) return score;
  std::ranges::sort(leads);
  score.lead_time = leads[leads.size() / 2];
  score.in_time = static_cast<float>(leads.end() - std::ranges::upper_bound(leads, thesis_delay)) /
                  leads.size();
  return score;
}

DistanceModel learn_distance(const RunSplit& runs, const GeneticSettings& settings, Random random) {
  DistanceModel model = {{}, examples_of(runs.train, false)};
  std::array<Mean, Feature::count> spreads;
  for (const auto* states : {&model.examples.falls, &model.examples.others}) {
    for (const FallState& state : *states) {
      for (int i = 0; i < Feature::count; ++i) spreads[i].add(state[i]);
    }
  }
  const auto weights_of = [&](std::span<const float> genes) {
    FallState weights = {};
    for (int i = 0; i < Feature::count; ++i) {
      if (spreads[i].deviation() > 1e-4F)
        weights[i] = std::exp(clamp(genes[i], -max_gene, max_gene)) / spreads[i].deviation();
    }
    return weights;
  };
  const DistanceClassifier classifier(model.examples);
  const Examples truth = examples_of(runs.tune, true);
  const auto fitness = [&](std::span<const float> genes) {
    return mean_accuracy(classifier, weights_of(genes), truth);
  };
  model.weights = weights_of(evolve(Feature::count, fitness, settings, random).genes);
  return model;
}

}  // namespace grouser
