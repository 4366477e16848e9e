#include "agents/snapshot.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/error.hpp"

namespace grouser {

std::vector<float> join_snapshot(const std::vector<std::span<const float>>& parts) {
  return {std::from_range, parts | std::views::join};
}

void split_snapshot(std::span<const float> snapshot, const std::vector<std::span<float>>& parts) {
  std::size_t expected = 0;
  for (const auto part : parts) expected += part.size();
  if (snapshot.size() != expected) {
    throw InputError("the checkpoint has {} values; these settings need {}", snapshot.size(),
                     expected);
  }
  if (!std::ranges::all_of(snapshot, [](float value) { return std::isfinite(value); })) {
    throw InputError("the checkpoint has a value that is not finite");
  }
  for (const auto part : parts) {
    std::ranges::copy(snapshot.first(part.size()), part.begin());
    snapshot = snapshot.subspan(part.size());
  }
}

}  // namespace grouser
