// The results of `grouser eval`, as a table and as JSON.
#pragma once

#include <string>

#include "eval/summary.hpp"
#include "eval/trial.hpp"

namespace grouser {

struct ResultRow {
  std::string controller;
  std::string course;
  float pitch_floor;
  Trial trial;
  std::optional<CrossSlope> cross_slope = std::nullopt;  ///< Of the course; it is not simulated.
};

/// As the JSON spells it. The episode must have ended.
const char* word_of(Outcome outcome);

std::string results_table(std::span<const ResultRow> rows);

/// With `each_episode`, a row also lists the outcome and metrics of every episode.
std::string results_json(std::span<const ResultRow> rows, bool each_episode);

}  // namespace grouser
