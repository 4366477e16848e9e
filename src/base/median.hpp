#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace grouser {

/// The upper median, or 0 if `values` is empty. Reorders `values`, and does not allocate.
template <class Number>
Number compute_median_in_place(std::span<Number> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + values.size() / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

template <class Number>
Number compute_median(std::vector<Number> values) {
  return compute_median_in_place(std::span(values));
}

}  // namespace grouser
