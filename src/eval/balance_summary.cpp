#include "eval/balance_summary.hpp"

#include <cassert>

namespace grouser {
namespace {

constexpr float normal_quantile = 1.96;

float student_quantile(int freedom) {
  constexpr std::array first = {12.706F, 4.303F, 3.182F, 2.776F};
  if (freedom <= std::ssize(first)) return first[freedom - 1];
  // The Cornish-Fisher series, within 0.01 from here on.
  return normal_quantile + 2.372F / freedom + 3.3F / freedom / freedom;
}

}  // namespace

Interval wilson_interval(int count, int trials) {
  if (trials == 0) return {0, 1};
  constexpr float squared = normal_quantile * normal_quantile;
  const float centre = count + squared / 2;
  const float half =
      normal_quantile * sqrt(static_cast<float>(count) * (trials - count) / trials + squared / 4);
  return {max((centre - half) / (trials + squared), 0.F),
          min((centre + half) / (trials + squared), 1.F)};
}

void Mean::add(double value) {
  const double before = value - mean_;
  mean_ += before / ++count_;
  squares_ += before * (value - mean_);
}

float Mean::value() const { return count_ > 0 ? mean_ : NAN; }

float Mean::deviation() const { return count_ > 1 ? std::sqrt(squares_ / (count_ - 1)) : 0; }

float Mean::margin() const {
  return count_ > 1 ? student_quantile(count_ - 1) * deviation() / std::sqrt(count_) : NAN;
}

void BalanceSummary::add(const BalanceResult& result) {
  ++trials;
  falls += result.fell() ? 1 : 0;
  forward_falls += result.outcome == BalanceResult::Outcome::fell_forward ? 1 : 0;
  completions += result.completed() ? 1 : 0;
  corrections.add(result.corrections);
  if (result.completed()) time.add(result.time);
  passed.add(result.passed);
  furthest.add(result.furthest);
}

SafeRunCost safe_run_cost(std::span<const BalanceResult> with,
                          std::span<const BalanceResult> without) {
  assert(with.size() == without.size());
  SafeRunCost cost;
  double before = 0;
  double after = 0;
  for (std::size_t i = 0; i < with.size(); ++i) {
    if (!without[i].completed()) continue;
    ++cost.runs;
    if (with[i].completed()) {
      before += without[i].time;
      after += with[i].time;
    } else {
      ++cost.lost;
    }
  }
  if (before > 0) cost.added_time = after / before - 1;
  return cost;
}

}  // namespace grouser
