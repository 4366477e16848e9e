#include "control/planner_search.hpp"

#include <limits>

namespace grouser {

void add_cheapest_future(Station& here, const Station& next, Pair<bool> may_turn,
                         const StepCosts& costs) noexcept {
  constexpr int last = AngleGrid::count - 1;
  const Pair<int> most = {may_turn[front] ? 1 : 0, may_turn[rear] ? 1 : 0};
  for (int row = 0; row <= last; ++row) {
    for (int column = 0; column <= last; column += register_width) {
      const Register pitch = Register::load(here.poses.pitch.row(row) + column);
      const Register height = Register::load(here.poses.height.row(row) + column);
      Register cheapest = std::numeric_limits<float>::infinity();
      for (int to = std::max(row - most[front], 0); to <= std::min(row + most[front], last); ++to) {
        for (int shift = -most[rear]; shift <= most[rear]; ++shift) {
          const auto there = [&](const AngleTable& table) {
            return Register::load(table.row(to) + column + shift);
          };
          const Register total =
              costs.of(there(next.poses.pitch) - pitch, there(next.poses.height) - height,
                       {static_cast<float>(to - row), static_cast<float>(shift)}) +
              there(here.passage) + costs.discount * there(next.cost);
          const Register target = Register::indices() + (column + shift);
          cheapest = select(target >= 0.F && target <= last, min(cheapest, total), cheapest);
        }
      }
      float* cost = here.cost.row(row) + column;
      (Register::load(cost) + Register::load(here.passage.row(row) + column) + cheapest)
          .store(cost);
    }
  }
}

}  // namespace grouser
