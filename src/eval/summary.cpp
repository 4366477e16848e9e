#include "eval/summary.hpp"

namespace grouser {

Summary summarise(std::span<const Episode> episodes) {
  Summary summary;
  summary.episodes = static_cast<int>(episodes.size());
  for (const Episode& episode : episodes) {
    ++summary.outcomes[static_cast<int>(episode.outcome)];
    summary.simulated_seconds += episode.simulated_seconds;
  }
  const int reached = summary.count(Outcome::reached);
  if (reached == 0) return summary;

  Spread spread;
  for (const MetricName& metric : metric_names) {
    const auto total = [&](auto term) {
      double sum = 0;
      for (const Episode& episode : episodes) {
        if (episode.outcome == Outcome::reached) sum += term(episode.metrics.*metric.member);
      }
      return sum;
    };
    const double mean = total([](double value) { return value; }) / reached;
    const double squares = total([&](double value) { return (value - mean) * (value - mean); });
    spread.mean.*metric.member = static_cast<float>(mean);
    spread.deviation.*metric.member =
        static_cast<float>(std::sqrt(squares / std::max(reached - 1, 1)));
  }
  summary.metrics = spread;
  return summary;
}

}  // namespace grouser
