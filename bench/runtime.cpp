// The time of single ticks and decisions while NuBot drives random courses and hazards in closed
// loop. Prints JSON, in microseconds. Google Benchmark gives no percentiles of single calls.
#include <chrono>

#include "base/json.hpp"
#include "control/controllers.hpp"
#include "eval/arena.hpp"
#include "reflex/reflexes.hpp"
#include "runtime/runtime.hpp"

namespace grouser {
namespace {

template <class Work>
auto timed(std::vector<float>& microseconds, Work work) {
  const auto start = std::chrono::steady_clock::now();
  const auto result = work();
  microseconds.push_back(
      std::chrono::duration<float, std::micro>(std::chrono::steady_clock::now() - start).count());
  return result;
}

Json percentiles(std::vector<float> times) {
  std::ranges::sort(times);
  return {{"median", times[times.size() / 2]}, {"p999", times[times.size() * 999 / 1000]}};
}

Json time_calls() {
  const Robot robot = load_robot("nubot");
  const std::unique_ptr<Controller> policy = make_controller("default", robot);
  Runtime runtime(robot, policy->fresh(), make_reflex("default", robot));
  const auto arena = std::make_unique<Arena>(robot, runtime.grid());
  std::vector<float> ticks;
  std::vector<float> decisions;
  for (int episode = 0; episode < 200; ++episode) {
    const CourseSource courses = find_courses(episode % 4 == 0 ? "hazard" : "random").front();
    arena->start(0, draw_scenario(robot, courses, {.kind = Conditions::Kind::lidar, .friction = {}},
                                  policy->start_pose(), stream_of(Split::test, 0).fork(episode)));
    runtime.reset();
    for (int tick = 0; (bits(arena->running()) & 1) != 0; ++tick) {
      const Inputs inputs = arena->inputs(0, tick % 5 == 0);
      const Command command =
          timed(ticks, [&] { return runtime.tick(tick * sample_period, inputs).command; });
      if (inputs.terrain) {
        const Situation situation = {
            command.speed,  0.1F * command.speed, inputs.imu.pitch.value_or(0), {}, {},
            *inputs.terrain};
        timed(decisions, [&] { return policy->decide(situation); });
      }
      Drive<Lanes> drive = {0, {0, 0}};
      set_drive(drive, 0, command);
      arena->step(drive);
    }
  }
  return {{"`tick()` with the default policy, reflex and look-ahead", percentiles(ticks)},
          {"A decision of the default policy", percentiles(decisions)}};
}

}  // namespace
}  // namespace grouser

int main() {
  try {
    std::puts(grouser::to_text(grouser::time_calls(), 2).c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
