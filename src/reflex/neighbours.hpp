#pragma once

#include <climits>
#include <span>
#include <vector>

#include "reflex/fall_state.hpp"

namespace grouser {

/// Counts the states within a weighted L1 distance of 1 (the thesis's Equation 1).
///
/// It is a k-d tree with as many children to a node as a register has lanes, so one pass of vector
/// arithmetic tests them all. Its boxes do not depend on the weights, so a search for weights
/// builds it once. Boxes and states are measured by the same monotone arithmetic, so the count is
/// exactly that of brute force.
class NeighbourIndex {
 public:
  /// The states must be finite.
  explicit NeighbourIndex(std::vector<FallState> states);

  /// Weights must not be negative. It may stop at any count from `enough` up. Real-time safe.
  [[nodiscard]] int count(const FallState& query, const FallState& weights,
                          int enough = INT_MAX) const noexcept;
  /// The same, measuring every state.
  [[nodiscard]] int count_by_brute_force(const FallState& query,
                                         const FallState& weights) const noexcept;

 private:
  using Block = std::array<Register, Feature::count>;  ///< A state in each lane.
  struct Node {
    Block low;
    Block high;
  };
  struct Level {
    std::vector<Node> nodes;
    int child_size;  ///< The states under each child of a node.
  };
  struct Probe;

  [[nodiscard]] std::uint32_t lanes_in_use(int block, int child_size) const noexcept;
  [[nodiscard]] int count_leaf(const Probe& probe, int leaf) const noexcept;
  [[nodiscard]] int count_node(const Probe& probe, int level, int node, int enough) const noexcept;

  int size_;
  std::vector<Block> leaves_;
  std::vector<Level> levels_;  ///< From just above the leaves to the root.
};

}  // namespace grouser
