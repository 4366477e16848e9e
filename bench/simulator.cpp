// Simulated seconds per second on one core: NuBot climbs the paper's 33 degree stairs again and
// again, in each engine at the settings that pass the agreement test.
#include <benchmark/benchmark.h>

#include <memory>

#include "chipmunk/chipmunk_robot.hpp"
#include "model/families.hpp"

namespace grouser {
namespace {

constexpr Placement start = {.x = -1, .angles = {45 * degree, 0}};
constexpr int seconds_per_crossing = 24;
constexpr float landing_height = 1;

Course stairs() { return Course(Pen().stairs(5, 0.3, 0.2).vertices()); }

void grouser_stairs(benchmark::State& state) {
  const Course course = stairs();
  const auto simulator = std::make_unique<Simulator<Lanes>>(load_robot("nubot"));
  const Drive<Lanes> drive = {simulator->robot().tracks.cruise_speed,
                              {start.angles[front], start.angles[rear]}};
  const int steps = static_cast<int>(std::lround(seconds_per_crossing / physics_step));
  // The lanes start in turn, so that they are spread over the course. Returns whether each of them
  // was at the top when its turn came.
  const auto cross = [&] {
    bool arrived = true;
    for (int lane = 0; lane < Lanes::width; ++lane) {
      arrived = arrived && simulator->centre().z[lane] > landing_height;
      simulator->place(lane, course, start);
      for (int i = lane * steps / Lanes::width; i < (lane + 1) * steps / Lanes::width; ++i) {
        simulator->step(drive);
      }
    }
    return arrived;
  };
  cross();
  while (state.KeepRunning()) {
    if (!cross()) state.SkipWithError("a robot did not climb the stairs");
  }
  state.SetItemsProcessed(state.iterations() * seconds_per_crossing * Lanes::width);
}
BENCHMARK(grouser_stairs)->Unit(benchmark::kMillisecond);

void chipmunk_stairs(benchmark::State& state) {
  const Course course = stairs();
  const Robot nubot = load_robot("nubot");
  ChipmunkRobot robot(nubot, course, start.friction, cheapest_chipmunk);
  const long steps = std::lround(seconds_per_crossing / cheapest_chipmunk.step);
  while (state.KeepRunning()) {
    robot.place(start.x, start.angles);
    for (long i = 0; i < steps; ++i) robot.step({nubot.tracks.cruise_speed, start.angles});
    if (robot.centre().z < landing_height) state.SkipWithError("it did not climb the stairs");
  }
  state.SetItemsProcessed(state.iterations() * seconds_per_crossing);
}
BENCHMARK(chipmunk_stairs)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace grouser
