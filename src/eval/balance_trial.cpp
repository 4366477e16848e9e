#include "eval/balance_trial.hpp"

#include <atomic>

#include "base/parallel.hpp"

namespace grouser {
namespace {

constexpr float raise_error = 10 * degree;

BalanceRun draw_run(const Robot& robot, ObstacleCourse field, Start start, Random random) {
  BalanceRun run;
  run.field = std::make_shared<ObstacleCourse>(std::move(field));
  const float raise = start.raise + random.uniform(-raise_error, raise_error);
  run.placement = place_before(*run.field, robot, raised_pose(robot, raise), random);
  run.itinerary = {{{{start.throttle * robot.tracks.max_speed, 0}}}, 1};
  run.noise = random.fork(0);
  return run;
}

}  // namespace

Placement place_before(const ObstacleCourse& field, const Robot& robot, Pair<float> angles,
                       Random& random) {
  return {
      .x = -robot.reach() - random.uniform(0.1, 0.2), .angles = angles, .friction = field.friction};
}

std::vector<BalanceResult> run_balance_trial(const Robot& robot, const Reflex* reflex,
                                             const BalanceCourse& course,
                                             const BalanceSettings& settings) {
  const int count = settings.repeats * static_cast<int>(course.starts.size());
  std::vector<BalanceResult> results(count);
  std::atomic<int> next = 0;
  const int packs = (count + BalanceArena::width - 1) / BalanceArena::width;
  parallel_for(std::min(packs, thread_count(settings.threads)), settings.threads, [&](int) {
    const auto arena = std::make_unique<BalanceArena>(
        robot, [&](int) { return reflex != nullptr ? reflex->fresh() : nullptr; });
    std::array<int, BalanceArena::width> indices = {};
    const auto start_next = [&](int lane) {
      const int index = indices[lane] = next++;
      if (index >= count) return;
      Random random = stream_of(settings.split, settings.seed).fork(index);
      ObstacleCourse field = course.draw(random);
      BalanceRun run =
          draw_run(robot, std::move(field), course.starts[index % course.starts.size()], random);
      run.kit = settings.kit;
      // A slow robot needs longer than the thesis's did.
      const float distance = run.field->obstacles.back() + 3 * robot.reach();
      run.time_limit = max(run.time_limit, 2 * distance / run.itinerary.legs[0].speed);
      arena->start(lane, std::move(run));
    };
    for (int lane = 0; lane < BalanceArena::width; ++lane) start_next(lane);
    while (arena->world().busy() != 0) {
      for_each_lane(arena->step(), [&](int lane) {
        results[indices[lane]] = arena->world().result(lane);
        start_next(lane);
      });
    }
  });
  return results;
}

Log collect_log(const Robot& robot, const BalanceCourse* course, float seconds, std::uint64_t seed,
                Split split) {
  constexpr float linger = 0.6;  // s; long enough for the labelling to confirm a fall.
  const auto arena = std::make_unique<BalanceArena>(robot, [](int) { return nullptr; });
  const auto full = [&](const Log& log) { return log.size() * physics_step >= seconds; };
  Log log;
  for (int index = 0; !full(log);) {
    std::array<Log, BalanceArena::width> runs;
    for (int lane = 0; lane < BalanceArena::width; ++lane) {
      Random random = stream_of(split, seed).fork(index++);
      ObstacleCourse field =
          course != nullptr ? course->draw(random) : draw_rough_ground(robot, random);
      const Start start = {random.chance(0.4) ? 1 : random.uniform(0.3, 1),
                           random.uniform(10, 80) * degree};
      BalanceRun run = draw_run(robot, std::move(field), start, random);
      run.linger = linger;
      if (course == nullptr) run.time_limit = 8 * robot.reach() / run.itinerary.legs[0].speed;
      arena->start(lane, std::move(run), &runs[lane]);
    }
    while (arena->world().busy() != 0) arena->step();
    for (const Log& run : runs) {
      if (full(log)) break;
      const Seconds begins = log.empty() ? 0 : std::ceil(log.back().t + 2 * run_gap);
      for (const LogRow& row : run) log.emplace_back(row).t += begins;
    }
  }
  return log;
}

}  // namespace grouser
