// A snapshot is the arrays of an agent's state, end to end.
#pragma once

#include <span>
#include <vector>

namespace grouser {

std::vector<float> join_snapshot(const std::vector<std::span<const float>>& parts);

/// Throws InputError, and changes nothing, if `snapshot` has the wrong size or is not finite.
void split_snapshot(std::span<const float> snapshot, const std::vector<std::span<float>>& parts);

}  // namespace grouser
