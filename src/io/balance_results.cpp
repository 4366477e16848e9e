#include <fmt/format.h>

#include "base/json.hpp"
#include "eval/balance_summary.hpp"
#include "io/reflex_results.hpp"
#include "io/text_table.hpp"

namespace grouser {
namespace {

using Rows = std::vector<std::vector<std::string>>;
using Entrant = CourseTrials::Entrant;

/// One of the thesis's tables: the runs that it is about, among those that could have been.
struct ThesisTable {
  std::string_view course;
  const char* title;
  bool (*counts)(const BalanceResult&);
  int least_passed = 0;
};

constexpr auto thesis_tables = std::to_array<ThesisTable>({
    {"ideal-stepfield", "Table 2. Ideal stepfield: completions",
     [](const BalanceResult& run) { return run.completed(); }},
    {"ideal-stepfield", "Table 3. Ideal stepfield: falls at the first climb",
     [](const BalanceResult& run) { return run.fell() && run.passed == 0; }},
    {"ideal-stepfield",
     "Table 4. Ideal stepfield: falls at the last climb, of those that reached it",
     [](const BalanceResult& run) { return run.fell(); }, 2},
    {"hill-stepfield", "Table 5. Hill stepfield: runs that reached the second hill",
     [](const BalanceResult& run) { return run.passed >= 2; }},
    {"carpet", "Table 6. Carpet: completions",
     [](const BalanceResult& run) { return run.completed(); }},
});

std::string mean_text(const Mean& mean) {
  if (mean.count() == 0) return "-";
  if (mean.count() == 1) return fmt::format("{:.1f}", mean.value());
  return fmt::format("{:.1f} ± {:.1f}", mean.value(), mean.margin());
}

std::string share_text(int count, int trials) {
  const Interval interval = wilson_interval(count, trials);
  return fmt::format("{}/{} ({:.0f}-{:.0f}%)", count, trials, 100 * interval.low,
                     100 * interval.high);
}

std::string thesis_table(const ThesisTable& table, const CourseTrials& trials) {
  Rows rows = {{"reflex", "time, full throttle", "time, half", "corrections", "count"}};
  const std::vector<Start>& starts = trials.course->starts;
  for (const Entrant& entrant : trials.entrants) {
    std::array<Mean, 2> times;
    Mean corrections;
    int active = 0;
    for (std::size_t i = 0; i < entrant.results.size(); ++i) {
      const BalanceResult& run = entrant.results[i];
      if (run.passed < table.least_passed) continue;
      ++active;
      if (!table.counts(run)) continue;
      times[starts[i % starts.size()].throttle == 1 ? 0 : 1].add(run.time);
      corrections.add(run.corrections);
    }
    rows.push_back({entrant.reflex, mean_text(times[0]), mean_text(times[1]),
                    mean_text(corrections), share_text(corrections.count(), active)});
  }
  return fmt::format("{}\n{}\n", table.title, format_table(rows, 1));
}

BalanceSummary summarise(const Entrant& entrant, std::size_t first = 0, std::size_t stride = 1) {
  BalanceSummary summary;
  for (std::size_t i = first; i < entrant.results.size(); i += stride)
    summary.add(entrant.results[i]);
  return summary;
}

SafeRunCost cost_of(const Entrant& entrant, const CourseTrials& trials) {
  const Entrant& first = trials.entrants.front();
  return first.reflex == "none" ? safe_run_cost(entrant.results, first.results) : SafeRunCost{};
}

}  // namespace

std::string balance_tables(std::span<const CourseTrials> trials) {
  std::string text;
  Rows rows = {{"course", "reflex", "falls", "forward", "completions", "safe runs lost", "slowed"}};
  for (const CourseTrials& course : trials) {
    for (const ThesisTable& table : thesis_tables) {
      if (table.course == course.course->name) text += thesis_table(table, course);
    }
    for (const Entrant& entrant : course.entrants) {
      const BalanceSummary all = summarise(entrant);
      const SafeRunCost cost = cost_of(entrant, course);
      rows.push_back(
          {std::string(course.course->name), entrant.reflex, share_text(all.falls, all.trials),
           fmt::to_string(all.forward_falls), share_text(all.completions, all.trials),
           cost.runs > 0 ? fmt::format("{}/{}", cost.lost, cost.runs) : "-",
           cost.runs > cost.lost ? fmt::format("{:+.1f}%", 100 * cost.added_time) : "-"});
    }
  }
  return text + "Times are in seconds, and intervals are at 95%.\n" + format_table(rows, 2);
}

std::string balance_json(std::span<const CourseTrials> trials) {
  const auto interval = [](int count, int of) {
    const Interval range = wilson_interval(count, of);
    return Json::array({range.low, range.high});
  };
  Json results = Json::array();
  for (const CourseTrials& course : trials) {
    const std::vector<Start>& starts = course.course->starts;
    for (const Entrant& entrant : course.entrants) {
      Json by_start = Json::array();
      for (std::size_t i = 0; i < starts.size(); ++i) {
        const BalanceSummary part = summarise(entrant, i, starts.size());
        by_start.push_back({{"throttle", starts[i].throttle},
                            {"raise_deg", rint(starts[i].raise / degree)},
                            {"falls", part.falls},
                            {"completions", part.completions},
                            {"obstacles_passed", part.passed.value()},
                            {"furthest_m", part.furthest.value()}});
      }
      const BalanceSummary all = summarise(entrant);
      const SafeRunCost cost = cost_of(entrant, course);
      results.push_back(
          {{"reflex", entrant.reflex},
           {"course", course.course->name},
           {"trials", all.trials},
           {"falls", all.falls},
           {"completions", all.completions},
           {"corrections", all.corrections.value()},
           {"time", all.time.value()},
           {"forward_falls", all.forward_falls},
           {"falls_interval", interval(all.falls, all.trials)},
           {"completions_interval", interval(all.completions, all.trials)},
           {"safe_runs",
            {{"count", cost.runs}, {"lost", cost.lost}, {"added_time", cost.added_time}}},
           {"starts", by_start}});
    }
  }
  return to_text({{"results", results}}, 2) + "\n";
}

}  // namespace grouser
