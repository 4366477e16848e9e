#pragma once

#include "eval/balance_world.hpp"

namespace grouser {

struct Interval {
  float low;
  float high;
};

/// Wilson's 95% interval for a share. With no trials it is 0 to 1.
Interval wilson_interval(int count, int trials);

/// A mean and its 95% confidence interval, by Student's t.
class Mean {
 public:
  void add(double value);
  [[nodiscard]] int count() const { return count_; }
  /// NaN with no values.
  [[nodiscard]] float value() const;
  [[nodiscard]] float deviation() const;
  /// Half the interval's width. NaN with fewer than two values.
  [[nodiscard]] float margin() const;

 private:
  int count_ = 0;
  double mean_ = 0;
  double squares_ = 0;  ///< About the mean.
};

struct BalanceSummary {
  int trials = 0;
  int falls = 0;
  int forward_falls = 0;
  int completions = 0;
  Mean corrections;
  Mean time;  ///< Of the runs that completed.
  Mean passed;
  Mean furthest;

  void add(const BalanceResult& result);
};

/// What a reflex costs the runs that completed without it.
struct SafeRunCost {
  int runs = 0;
  int lost = 0;          ///< Those of them that no longer complete.
  float added_time = 0;  ///< To the others, as a share of their time without it.
};

SafeRunCost safe_run_cost(std::span<const BalanceResult> with,
                          std::span<const BalanceResult> without);

}  // namespace grouser
