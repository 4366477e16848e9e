// Moss's training: labelled runs in, the weights of the distance classifier out.
#pragma once

#include "eval/labels.hpp"
#include "learn/genetic.hpp"
#include "reflex/thesis_reflex.hpp"

namespace grouser {

/// The thesis's 5 minutes to train on and 2 to tune on, and 2 more to test on, s.
inline constexpr float thesis_log_time = 9 * 60;
/// From a change at the accelerometer to a change at the tracks, s.
inline constexpr float thesis_delay = 0.15;

/// Whole runs, shared 5 : 2 : 2, with falls in each part.
struct RunSplit {
  std::vector<LabelledRun> train;
  std::vector<LabelledRun> tune;
  std::vector<LabelledRun> test;
};

/// Of long logs it keeps a random share of the runs. Throws InputError if there are too few falls.
RunSplit split_runs(std::vector<LabelledRun> runs, Random random);

/// As much driving on the ideal stepfield as the thesis trained and tuned on, and an hour more from
/// the test stream: a score on two minutes' falls is several points off either way. Throws
/// InputError if the robot hardly falls.
RunSplit simulate_runs(const Robot& robot, std::uint64_t seed);

/// The rows to train on. Those of a robot that is already down are left out if `to_score`.
Examples examples_of(std::span<const LabelledRun> runs, bool to_score);

/// The share of rows that were classified rightly.
struct Accuracy {
  float share = 0;
  float margin = 0;  ///< Half its 95% interval, with runs as the samples. NaN with under two.
};

struct ClassifierScore {
  int falls = 0;
  Accuracy falling;          ///< Over the rows of the quarter second before each fall.
  Accuracy falling_or_down;  ///< With the rows of a robot already down, which are easy.
  Accuracy others;           ///< Over the rows with no fall near.
  /// The median over falls of how long before each the alarm began, s. A missed one counts as 0.
  float lead_time = 0;
  float in_time = 0;  ///< The share of falls whose lead was more than the thesis's delay.
};

ClassifierScore score_classifier(const DistanceModel& model, std::span<const LabelledRun> runs);

/// Keeps the training runs as examples, and searches for the weights with the best mean of the two
/// classes' accuracies on the tuning runs. A feature that never varies gets no weight.
DistanceModel learn_distance(const RunSplit& runs, const GeneticSettings& settings, Random random);

}  // namespace grouser
