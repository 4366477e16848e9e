#include "reflex/neighbours.hpp"

#include <bit>

namespace grouser {
namespace {

constexpr int fan = register_width;

struct Box {
  FallState low;
  FallState high;
};

Box box_around(std::span<const FallState> states) {
  Box box = {states.front(), states.front()};
  for (const FallState& state : states) {
    for (int i = 0; i < Feature::count; ++i) {
      box.low[i] = min(box.low[i], state[i]);
      box.high[i] = max(box.high[i], state[i]);
    }
  }
  return box;
}

/// Orders the states so that each aligned stretch of fan^k of them is compact, in units of `whole`.
void partition(std::span<FallState> states, const Box& whole) {
  if (states.size() <= fan) return;
  const Box box = box_around(states);
  FallState widths;
  for (int i = 0; i < Feature::count; ++i)
    widths[i] = (box.high[i] - box.low[i]) / max(whole.high[i] - whole.low[i], 1e-20F);
  const auto axis = std::ranges::max_element(widths) - widths.begin();
  const std::size_t half = std::bit_floor(states.size() - 1);
  std::ranges::nth_element(states, states.begin() + half, {},
                           [&](const FallState& state) { return state[axis]; });
  partition(states.first(half), whole);
  partition(states.subspan(half), whole);
}

}  // namespace

struct NeighbourIndex::Probe {
  const FallState& query;
  const FallState& weights;

  /// The lanes within distance 1, where `gap(i, query[i])` is how far apart feature i is.
  template <class Gap>
  [[nodiscard]] GROUSER_INLINE std::uint32_t within(Gap gap) const {
    Register distance = 0;
    for (int i = 0; i < Feature::count; ++i) {
      // Spelt out, so that the compiler cannot fuse it in one place and not in another.
      distance.parts[0] = hn::MulAdd(gap(i, Register(query[i])).parts[0],
                                     Register(weights[i]).parts[0], distance.parts[0]);
    }
    return bits(distance <= 1.F);
  }
};

NeighbourIndex::NeighbourIndex(std::vector<FallState> states)
    : size_(static_cast<int>(states.size())), leaves_((size_ + fan - 1) / fan) {
  if (states.empty()) return;
  partition(states, box_around(states));
  for (int state = 0; state < size_; ++state) {
    for (int i = 0; i < Feature::count; ++i)
      leaves_[state / fan][i][state % fan] = states[state][i];
  }
  for (int child_size = fan; child_size < size_; child_size *= fan) {
    const int children = (size_ + child_size - 1) / child_size;
    Level level = {std::vector<Node>((children + fan - 1) / fan), child_size};
    for (int child = 0; child < children; ++child) {
      const int first = child * child_size;
      const Box box =
          box_around(std::span(states).subspan(first, std::min(child_size, size_ - first)));
      for (int i = 0; i < Feature::count; ++i) {
        level.nodes[child / fan].low[i][child % fan] = box.low[i];
        level.nodes[child / fan].high[i][child % fan] = box.high[i];
      }
    }
    levels_.push_back(std::move(level));
  }
}

std::uint32_t NeighbourIndex::lanes_in_use(int block, int child_size) const noexcept {
  const int left = size_ - block * fan * child_size;
  return (1U << (left / fan >= child_size ? fan : (left + child_size - 1) / child_size)) - 1;
}

int NeighbourIndex::count_leaf(const Probe& probe, int leaf) const noexcept {
  const Block& states = leaves_[leaf];
  return std::popcount(lanes_in_use(leaf, 1) &
                       probe.within([&](int i, Register query) { return abs(states[i] - query); }));
}

int NeighbourIndex::count_node(const Probe& probe, int level, int node, int enough) const noexcept {
  const Node& boxes = levels_[level].nodes[node];
  const int child_size = levels_[level].child_size;
  const std::uint32_t touched =
      lanes_in_use(node, child_size) & probe.within([&](int i, Register query) {
        return max(max(boxes.low[i] - query, query - boxes.high[i]), Register(0));
      });
  if (touched == 0) return 0;
  const std::uint32_t enclosed = touched & probe.within([&](int i, Register query) {
    return max(boxes.high[i] - query, query - boxes.low[i]);
  });

  int found = 0;
  for_each_lane(enclosed, [&](int lane) {
    found += std::min(child_size, size_ - (node * fan + lane) * child_size);
  });
  for (std::uint32_t open = touched & ~enclosed; open != 0 && found < enough; open &= open - 1) {
    const int child = node * fan + std::countr_zero(open);
    found +=
        level == 0 ? count_leaf(probe, child) : count_node(probe, level - 1, child, enough - found);
  }
  return found;
}

int NeighbourIndex::count(const FallState& query, const FallState& weights,
                          int enough) const noexcept {
  if (levels_.empty()) return count_by_brute_force(query, weights);
  return count_node({query, weights}, static_cast<int>(levels_.size()) - 1, 0, enough);
}

int NeighbourIndex::count_by_brute_force(const FallState& query,
                                         const FallState& weights) const noexcept {
  int found = 0;
  for (int leaf = 0; leaf < std::ssize(leaves_); ++leaf)
    found += count_leaf({query, weights}, leaf);
  return found;
}

}  // namespace grouser
