#include "eval/trial.hpp"

#include <atomic>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "runtime/runtime.hpp"

namespace grouser {
namespace {

std::vector<Runtime> make_runtimes(const Robot& robot, const Controller& controller,
                                   const Reflex* reflex) {
  std::vector<Runtime> runtimes;
  runtimes.reserve(Arena::width);
  for (int lane = 0; lane < Arena::width; ++lane)
    runtimes.push_back(simulated_runtime(robot, controller, reflex));
  return runtimes;
}

Scenario scenario_of(const Robot& robot, const CourseSource& course, const TrialSettings& settings,
                     Pair<float> start_pose, int episode, int* rejected = nullptr) {
  return draw_scenario(robot, course, settings.conditions, start_pose,
                       stream_of(settings.split, settings.seed).fork(episode), rejected);
}

/// Keeps the lanes of one arena busy with episodes until none are left.
class Worker {
 public:
  Worker(const Robot& robot, const Controller& controller, const CourseSource& course,
         const TrialSettings& settings, std::atomic<int>& next, std::span<Episode> results)
      : robot_(robot),
        course_(course),
        settings_(settings),
        next_(next),
        results_(results),
        start_pose_(controller.start_pose()),
        runtimes_(make_runtimes(robot, controller, settings.reflex)),
        arena_(robot, runtimes_.front().grid()) {}

  /// Returns the number of rejected courses.
  int run() {
    for (int lane = 0; lane < Arena::width; ++lane) start_next(lane);
    while (busy_ != 0) {
      if (settings_.stop != nullptr && *settings_.stop) throw std::runtime_error("stopped");
      arena_.step(tick_all());
      for_each_lane(busy_ & ~bits(arena_.running()), [&](int lane) {
        results_[episode_[lane]] = arena_.episode(lane);
        start_next(lane);
      });
    }
    return rejected_;
  }

 private:
  void start_next(int lane) {
    const int episode = next_++;
    if (episode >= settings_.episodes) {
      busy_ &= ~(1U << lane);
      arena_.park(lane);
      return;
    }
    busy_ |= 1U << lane;
    episode_[lane] = episode;
    ticks_[lane] = 0;
    runtimes_[lane].reset();
    arena_.start(lane, scenario_of(robot_, course_, settings_, start_pose_, episode, &rejected_));
  }

  Drive<Lanes> tick_all() {
    Drive<Lanes> drive = {0, {0, 0}};
    for_each_lane(busy_, [&](int lane) {
      Runtime& runtime = runtimes_[lane];
      const Seconds now = ticks_[lane]++ * Seconds{sample_period};
      set_drive(
          drive, lane,
          runtime.tick(now, arena_.inputs(lane, runtime.wants_terrain(sample_period))).command);
    });
    return drive;
  }

  const Robot& robot_;
  const CourseSource& course_;
  const TrialSettings& settings_;
  std::atomic<int>& next_;
  std::span<Episode> results_;
  Pair<float> start_pose_;
  std::vector<Runtime> runtimes_;
  Arena arena_;
  std::array<int, Arena::width> episode_ = {};
  std::array<std::int64_t, Arena::width> ticks_ = {};
  std::uint32_t busy_ = 0;
  int rejected_ = 0;
};

}  // namespace

Runtime simulated_runtime(Robot robot, const Controller& controller, const Reflex* reflex) {
  robot.watched_joints.clear();
  return {std::move(robot), controller.fresh(), reflex != nullptr ? reflex->fresh() : nullptr};
}

void check_speed(const Robot& robot, const TrialSettings& settings) {
  if (settings.conditions.speed <= robot.tracks.max_speed) return;
  throw InputError("speed is {} m/s, but {} goes at most {}", settings.conditions.speed, robot.name,
                   robot.tracks.max_speed);
}

Trial run_trial(const Robot& robot, const Controller& controller, const CourseSource& course,
                const TrialSettings& settings) {
  check_speed(robot, settings);
  Trial trial;
  trial.episodes.resize(settings.episodes);
  std::atomic<int> next = 0;
  std::atomic<std::int64_t> rejected = 0;
  const int packs = (settings.episodes + Arena::width - 1) / Arena::width;
  parallel_for(
      std::min(packs, thread_count(settings.threads)), settings.threads, [&](int /*worker*/) {
        rejected +=
            std::make_unique<Worker>(robot, controller, course, settings, next, trial.episodes)
                ->run();
      });
  trial.rejected = rejected;
  return trial;
}

Trace trace_episode(const Robot& robot, const Controller& controller, const CourseSource& course,
                    const TrialSettings& settings, int episode) {
  Runtime runtime = simulated_runtime(robot, controller, settings.reflex);
  // A single float rounds differently, so the episode takes a lane of a whole pack.
  const auto arena = std::make_unique<Arena>(robot, runtime.grid());
  arena->start(0, scenario_of(robot, course, settings, controller.start_pose(), episode));
  Trace trace = {arena->scenario(0).course, arena->scenario(0).lines};
  for (std::int64_t tick = 0;; ++tick) {
    Moment moment = moment_of(arena->simulator(), 0, tick * Seconds{sample_period});
    const Inputs inputs = arena->inputs(0, runtime.wants_terrain(sample_period));
    moment.note(inputs, runtime.tick(moment.time, inputs));
    Drive<Lanes> drive = {0, {0, 0}};
    set_drive(drive, 0, moment.decision.command);
    trace.add(std::move(moment));
    if (!any(arena->running())) break;
    arena->step(drive);
  }
  trace.episode = arena->episode(0);
  return trace;
}

}  // namespace grouser
