// A random operator near a drop, for more episodes than the tests run.
// Usage: bench_edge_episodes [EPISODE_COUNT [FIRST_SEED [ROBOT]]]
#include <atomic>
#include <print>

#include "base/parallel.hpp"
#include "runtime/edge_world.hpp"

int main(int argc, char** argv) try {
  using namespace grouser;
  const int episode_count = argc > 1 ? std::stoi(argv[1]) : 100'000;
  const std::uint64_t first_seed = argc > 2 ? std::stoull(argv[2]) : 3'000'000;
  const std::string robot_name = argc > 3 ? argv[3] : "nubot";
  std::atomic<int> shown_count = 0;
  std::atomic<int> stopped_count = 0;
  std::atomic<int> crossed_count = 0;
  std::atomic<int> trapped_count = 0;
  constexpr int job_count = 64;
  parallel_for(job_count, 0, [&](int job) {
    Runtime runtime = make_default_runtime("default", robot_name);
    for (int index = job; index < episode_count; index += job_count) {
      const EdgeEpisode episode = run_edge_episode(runtime, first_seed + index);
      shown_count += episode.has_shown_edge;
      stopped_count += episode.was_stopped;
      crossed_count += episode.crossed_shown_edge;
      trapped_count += episode.was_trapped;
      if (episode.crossed_shown_edge || episode.was_trapped)
        std::println("seed {}: {}", first_seed + index,
                     episode.was_trapped ? "trapped" : "crossed");
    }
  });
  std::println("{} episodes: the edge was in a profile in {}, stopped {}, crossed {}, trapped {}",
               episode_count, shown_count.load(), stopped_count.load(), crossed_count.load(),
               trapped_count.load());
  return crossed_count + trapped_count == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
