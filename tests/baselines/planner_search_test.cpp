#include "control/planner_search.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"

namespace grouser {
namespace {

constexpr int count = AngleGrid::count;
constexpr StepCosts costs = {
    .pitch_squared = 3, .height = 0.5, .height_squared = 2, .turn = {0.02, 0.05}, .discount = 0.9};
constexpr std::array<Pair<bool>, 4> may_turn = {
    {{true, true}, {false, true}, {true, false}, {true, true}}};

Station random_station(Random& random) {
  Station station;
  for (AngleTable* table :
       {&station.poses.pitch, &station.poses.height, &station.cost, &station.passage}) {
    for (int row = 0; row < count; ++row) {
      for (int column = 0; column < count; ++column) table->row(row)[column] = random.uniform();
    }
  }
  return station;
}

/// Tries every sequence.
double cheapest(const std::vector<Station>& stations, std::size_t index, int row, int column) {
  const Station& here = stations[index];
  if (index + 1 == stations.size()) return here.cost.row(row)[column];
  const RestingPoses& next = stations[index + 1].poses;
  double best = INFINITY;
  for (int to_row = 0; to_row < count; ++to_row) {
    const int front_steps = std::abs(to_row - row);
    if (front_steps > (may_turn[index][front] ? 1 : 0)) continue;
    for (int to_column = 0; to_column < count; ++to_column) {
      const int rear_steps = std::abs(to_column - column);
      if (rear_steps > (may_turn[index][rear] ? 1 : 0)) continue;
      const double tilt = next.pitch.row(to_row)[to_column] - here.poses.pitch.row(row)[column];
      const double lift = next.height.row(to_row)[to_column] - here.poses.height.row(row)[column];
      const double step = std::abs(tilt) + 3 * tilt * tilt + 0.5 * std::abs(lift) +
                          2 * lift * lift + 0.02 * front_steps + 0.05 * rear_steps +
                          here.passage.row(row)[column] + here.passage.row(to_row)[to_column];
      best = std::min(best, step + 0.9 * cheapest(stations, index + 1, to_row, to_column));
    }
  }
  return here.cost.row(row)[column] + best;
}

TEST(PlannerSearch, FindsWhatBruteForceFindsFromEveryStart) {
  Random random(1);
  std::vector<Station> stations(may_turn.size() + 1);
  for (Station& station : stations) station = random_station(random);

  std::vector<Station> solved = stations;
  for (int index = static_cast<int>(may_turn.size()) - 1; index >= 0; --index)
    add_cheapest_future(solved[index], solved[index + 1], may_turn[index], costs);

  for (int row = 0; row < count; ++row) {
    for (int column = 0; column < count; ++column)
      ASSERT_NEAR(solved[0].cost.row(row)[column], cheapest(stations, 0, row, column), 1e-4);
  }
}

}  // namespace
}  // namespace grouser
