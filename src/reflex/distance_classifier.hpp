#pragma once

#include "reflex/neighbours.hpp"

namespace grouser {

/// Labelled states.
struct Examples {
  std::vector<FallState> falls;
  std::vector<FallState> others;
};

/// The thesis's learned classifier: a state is a fall if at least a tenth of the examples within
/// distance 1 are. With no example that near, the velocity classifier decides.
class DistanceClassifier {
 public:
  static constexpr int others_per_fall = 9;

  explicit DistanceClassifier(const Examples& examples)
      : falls_(examples.falls), others_(examples.others) {}

  /// Real-time safe.
  [[nodiscard]] bool falling(const FallState& state, const FallState& weights) const noexcept {
    // Falls are few, and their count says how far the others need counting at all.
    const int falls = falls_.count(state, weights);
    if (falls == 0 && !falling_by_velocity(state)) return false;
    const int outweighing = others_per_fall * falls + 1;
    return others_.count(state, weights, outweighing) < outweighing;
  }

 private:
  NeighbourIndex falls_;
  NeighbourIndex others_;
};

}  // namespace grouser
