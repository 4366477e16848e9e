#include "control/planner_stall.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"

namespace grouser {
namespace {

/// Whether a stall is ever seen near a step, when the robot goes `share` of what it is told to.
bool sees_stall(float step_height, float share) {
  constexpr Grid grid = {61, 0.04};
  constexpr float advance = 0.05;
  Random random(1);
  StallWatch watch;
  View view{};
  bool stalled = false;
  for (int decision = 0; decision < 20; ++decision) {
    const float travelled = decision * advance * share;
    for (int cell = 0; cell < grid.count; ++cell)
      view.heights[cell] = (travelled + grid.x(cell) > 0.7F ? step_height : 0);
    random.add_normal(std::span(view.heights).first(grid.count), 0.01);
    stalled = watch.update(grid, view, advance, 0.12) || stalled;
  }
  return stalled;
}

TEST(StallWatch, SeesAStepThatDoesNotComeNearer) { EXPECT_TRUE(sees_stall(0.2, 0)); }
TEST(StallWatch, IsQuietWhileTheRobotMoves) { EXPECT_FALSE(sees_stall(0.2, 1)); }
TEST(StallWatch, IsQuietOnNoisyLevelGround) { EXPECT_FALSE(sees_stall(0, 0)); }

}  // namespace
}  // namespace grouser
