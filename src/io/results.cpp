#include "io/results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/json.hpp"
#include "io/text_table.hpp"

namespace grouser {
namespace {

constexpr auto outcome_names = std::to_array<std::pair<Outcome, const char*>>({
    {Outcome::reached, "reached"},
    {Outcome::tipped, "tipped"},
    {Outcome::stuck, "stuck"},
    {Outcome::timed_out, "timed_out"},
    {Outcome::diverged, "diverged"},
});

bool in_3d(const ResultRow& row) {
  return std::ranges::any_of(row.trial.episodes,
                             [](const Episode& episode) { return episode.metrics.yaw_travel > 0; });
}

bool has_cross_slope(const ResultRow& row) {
  return row.cross_slope && row.cross_slope->is_significant();
}

std::vector<std::string> cells_of(const ResultRow& row, std::size_t columns,
                                  bool with_cross_slope) {
  const Summary summary = summarise(row.trial.episodes);
  std::vector<std::string> cells = {
      row.course, row.controller,
      fmt::format("{}/{}", summary.count(Outcome::reached), summary.episodes)};
  if (summary.metrics) {
    const auto& [mean, deviation] = *summary.metrics;
    cells.insert(cells.end(),
                 {fmt::format("{:.2f} ± {:.2f}", mean.pitch_travel, deviation.pitch_travel),
                  fmt::format("{:.2f} ± {:.2f}", mean.peak_pitch_rate, deviation.peak_pitch_rate),
                  fmt::format("{:.3f}", mean.height_rate), fmt::format("{:.1f}", mean.time),
                  fmt::format("{:.1f}", mean.flipper_travel),
                  fmt::format("{:.0f}", 100 * mean.flipper_torque),
                  fmt::format("{:.0f}", 100 * mean.lifted_share),
                  fmt::format("{:.2f}", mean.roll_travel), fmt::format("{:.2f}", mean.yaw_travel)});
  }
  cells.resize(columns, "-");
  if (row.cross_slope && with_cross_slope) {
    cells.insert(cells.end(), {fmt::format("{:.0f}", row.cross_slope->angle / degree),
                               fmt::format("{:.2f}", row.cross_slope->height_difference)});
  } else if (with_cross_slope) {
    cells.insert(cells.end(), {"-", "-"});
  }
  std::vector<std::string> failures;
  for (const auto& [outcome, name] : outcome_names) {
    if (outcome == Outcome::reached || summary.count(outcome) == 0) continue;
    failures.push_back(fmt::format("{} {}", summary.count(outcome), name));
  }
  cells.push_back(fmt::to_string(fmt::join(failures, ", ")));
  return cells;
}

Json episodes_of(const Trial& trial) {
  Json columns;
  Json& outcomes = columns["outcome"];
  for (const Episode& episode : trial.episodes) outcomes.push_back(word_of(episode.outcome));
  for (const MetricName& metric : metric_names) {
    Json& values = columns[metric.key];
    for (const Episode& episode : trial.episodes) values.push_back(episode.metrics.*metric.member);
  }
  for (const auto& [key, member] : {std::pair{"end_x", &Ending::x},
                                    {"end_y", &Ending::y},
                                    {"end_pitch", &Ending::pitch},
                                    {"end_roll", &Ending::roll}}) {
    Json& values = columns[key];
    for (const Episode& episode : trial.episodes) values.push_back(episode.ending.*member);
  }
  return columns;
}

}  // namespace

const char* word_of(Outcome outcome) {
  return std::ranges::find(outcome_names, outcome, &std::pair<Outcome, const char*>::first)->second;
}

std::string results_table(std::span<const ResultRow> rows) {
  std::vector<std::vector<std::string>> cells = {
      {"", "", "", "pitch travel", "peak rate", "height", "time", "flippers", "torque", "lifted"},
      {"course", "controller", "reached", "rad", "rad/s", "m/s", "s", "rad", "%", "%"}};
  if (std::ranges::any_of(rows, in_3d)) {
    cells[0].insert(cells[0].end(), {"roll", "yaw"});
    cells[1].insert(cells[1].end(), {"rad", "rad"});
  }
  const std::size_t column_count = cells[0].size();
  const bool with_cross_slope = std::ranges::any_of(rows, has_cross_slope);
  if (with_cross_slope) {
    cells[0].insert(cells[0].end(), {"cross slope", "left-right"});
    cells[1].insert(cells[1].end(), {"deg", "m"});
  }
  for (const ResultRow& row : rows) cells.push_back(cells_of(row, column_count, with_cross_slope));
  return format_table(cells, 2) + (with_cross_slope ? "The cross slope is not simulated, so these "
                                                      "results omit the risk of rolling over.\n"
                                                    : "");
}

std::string results_json(std::span<const ResultRow> rows, bool each_episode) {
  Json results = Json::array();
  for (const ResultRow& row : rows) {
    const Summary summary = summarise(row.trial.episodes);
    Json result = {
        {"controller", row.controller}, {"course", row.course}, {"episodes", summary.episodes}};
    for (const auto& [outcome, name] : outcome_names) result[name] = summary.count(outcome);
    result["simulated_seconds"] = summary.simulated_seconds;
    result["rejected_courses"] = row.trial.rejected;
    result["pitch_floor"] = row.pitch_floor;
    const std::optional<CrossSlope>& slope = row.cross_slope;
    constexpr float tenth_degree = degree / 10;  // The precision of a course file.
    result["cross_slope_deg"] = slope ? Json(std::round(slope->angle / tenth_degree) / 10) : Json();
    result["left_right_difference_m"] = slope ? Json(slope->height_difference) : Json();
    for (const MetricName& metric : metric_names) {
      result[metric.key] = nullptr;
      if (!summary.metrics) continue;
      result[metric.key] = {{"mean", summary.metrics->mean.*metric.member},
                            {"sd", summary.metrics->deviation.*metric.member}};
    }
    if (each_episode) result["each_episode"] = episodes_of(row.trial);
    results.push_back(std::move(result));
  }
  return to_text({{"results", results}}, each_episode ? -1 : 2) + "\n";
}

}  // namespace grouser
