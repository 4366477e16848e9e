#include <malloc.h>

#include "perception/rover.hpp"
#include "support/allocations.hpp"

namespace grouser {
namespace {

TEST(Perception, AllocatesNothingAfterConstruction) {
  const long at_start = allocations;
  Rover rover({level_floor(), slab(1, 9, 0, 0.2)});
  rover.limbs = {{{0, 0, 0}, {0.5, 0, 0.3}, 0.05}};
  const Cloud cloud = rover.look();
  const std::vector<float> layer(400);
  const long before = allocations;
  for (const double x : {0.0, 0.05, 30.0, 60.0}) {
    rover.centre.x = x;
    rover.take(cloud);
    EXPECT_TRUE(rover.perception.profile(rover.body()));
  }
  rover.perception.set_elevation_map({layer, 20, 20, 0.1, {{60, 0, 0}}}, rover.body());
  rover.perception.reset();
  EXPECT_EQ(allocations - before, 0);
  EXPECT_GT(before, at_start);
}

std::size_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

TEST(Perception, StaysSmallAndExactOverTenKilometres) {
  const std::size_t at_start = heap_bytes();
  Rover rover({level_floor()});
  rover.beams = {.rings = 24, .columns = 256, .lowest = -35 * degree, .highest = -15 * degree};
  const Cloud cloud = rover.look();
  rover.take(cloud);
  const std::size_t before = heap_bytes();
  const long allocations_before = allocations;
  constexpr double stride = 2.5;  // m; the map overlaps its last place, and the test is short.
  for (int scan = 0; scan < 10'000 / stride; ++scan) {
    rover.yaw += 2e-4;
    rover.centre = rover.world_from_body() * Position{stride, 0, 0};
    rover.time += stride / rover.robot.tracks.max_speed;
    ASSERT_EQ(rover.take(cloud), Intake::taken);
  }
  EXPECT_EQ(allocations, allocations_before);
  EXPECT_EQ(heap_bytes(), before);
  EXPECT_LT(before - at_start, 6 << 20);
  EXPECT_TRUE(all_at(rover.heights(0.8, 1.4), 0, 0.8));
}

}  // namespace
}  // namespace grouser
