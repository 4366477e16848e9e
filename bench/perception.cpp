// The time to take in a scan and to cut a profile, on one core. NuBot creeps to and fro in a room,
// so that the map rolls with every scan.
#include "perception/perception.hpp"

#include <benchmark/benchmark.h>

#include "perception/scene.hpp"

namespace grouser {
namespace {

constexpr Beams dense = {.rings = 128, .columns = 1024, .lowest = -45 * degree};
constexpr Beams sparse = {.rings = 32, .columns = 512, .lowest = -45 * degree};
constexpr double hall = 8;      // m to the walls; the floor fills the map.
constexpr double closet = 1.6;  // m; every point falls inside the map.

class Room {
 public:
  /// `shuffled` takes away the order of a spinning lidar, which is kind to the caches.
  Room(const Beams& beams, double half_width, bool shuffled) {
    const Scene scene = {level_floor(),
                         slab(1, 9, 0, 0.2),
                         slab(-20, 20, 1.8, 2),
                         slab(half_width, 20, 0, 2),
                         slab(-20, -half_width, 0, 2),
                         {{-20, half_width, 0}, {20, 20, 2}},
                         {{-20, -20, 0}, {20, -half_width, 2}}};
    Random random(1);
    for (std::size_t place = 0; place < clouds_.size(); ++place) {
      Cloud& cloud = clouds_[place];
      cloud = cast_rays(scene, odometry_from_body(place) * body_from_sensor, beams, random);
      for (std::size_t i = 1; shuffled && i < cloud.size(); ++i) {
        std::swap(cloud[i], cloud[random.below(i + 1)]);
      }
    }
    scan();
  }

  Intake scan() {
    place_ = 1 - place_;
    body.time += 0.1;
    body.odometry_from_body = odometry_from_body(place_);
    return perception.add_scan(
        {view_of(clouds_[place_]), body.odometry_from_body * body_from_sensor}, body);
  }

  Robot robot = load_robot("nubot");
  Perception perception{robot};
  BodyState body = {.flippers = {0.5, 0.5, 0, 0}};

 private:
  static constexpr Transform body_from_sensor = {{0, 0, 0.35}};

  [[nodiscard]] Transform odometry_from_body(std::size_t place) const {
    return {{0.03 * place, 0, robot.ride_height()}};
  }

  std::array<Cloud, 2> clouds_;
  std::size_t place_ = 0;
};

void take_scans(benchmark::State& state, const Beams& beams, double half_width, bool shuffled) {
  Room room(beams, half_width, shuffled);
  while (state.KeepRunning()) {
    if (room.scan() != Intake::taken) state.SkipWithError("a scan was not taken");
  }
  state.SetItemsProcessed(state.iterations() * beams.rings * beams.columns);
}

void scan_131072(benchmark::State& state) { take_scans(state, dense, hall, false); }
void scan_131072_inside(benchmark::State& state) { take_scans(state, dense, closet, false); }
void scan_131072_inside_shuffled(benchmark::State& state) {
  take_scans(state, dense, closet, true);
}
void scan_16384(benchmark::State& state) { take_scans(state, sparse, hall, false); }
BENCHMARK(scan_131072)->Unit(benchmark::kMillisecond);
BENCHMARK(scan_131072_inside)->Unit(benchmark::kMillisecond);
BENCHMARK(scan_131072_inside_shuffled)->Unit(benchmark::kMillisecond);
BENCHMARK(scan_16384)->Unit(benchmark::kMillisecond);

void profile(benchmark::State& state) {
  Room room(dense, hall, false);
  while (state.KeepRunning()) benchmark::DoNotOptimize(room.perception.profile(room.body));
}
BENCHMARK(profile)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace grouser
