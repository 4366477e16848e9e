#include "gym/environments.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace grouser {
namespace {

Task task_of(const EnvironmentSettings& settings) {
  const Evaluation world(settings.world);
  const Robot& robot = world.robot();
  const Conditions conditions = world.settings().trial.conditions;
  if (!robot.flippers[front].present() && !robot.flippers[rear].present())
    throw InputError("{} has no flippers, so there is nothing to learn", robot.name);
  const auto draw = [=, courses = find_courses(settings.course)](Random& random) {
    const CourseSource& course = courses[random.below(courses.size())];
    return draw_scenario(robot, course, conditions, {30 * degree, 30 * degree},
                         Random(random.next()));
  };
  return {robot, Layout::smooth(robot, settings.training.ppo.period), draw};
}

}  // namespace

Environments::Environments(const EnvironmentSettings& settings, int count, Autoreset autoreset)
    : settings_(settings), autoreset_(autoreset), task_(task_of(settings)) {
  if (count < 1 || count > max_count)
    throw InputError("num_envs is {}; expected 1 to {}", count, max_count);
  Group idle = {{task_, settings.training.ppo.costs, Random()}, {}};
  for (int lane = 0; lane < Squad::width; ++lane) idle.squad.squad().park(lane);
  groups_.assign((count + Squad::width - 1) / Squad::width, idle);
  for (int index = 0; index < count; ++index) slots_.push_back({stream_of(Split::training, index)});

  results_.observations.resize(count * layout().inputs());
  results_.final_observations.resize(count * layout().inputs());
  results_.rewards.resize(count);
  results_.terminated.resize(count);
  results_.truncated.resize(count);
  results_.outcomes.resize(count);
  results_.metrics.resize(count * metric_names.size());
}

/// Calls `visit(first, end)` with the environments of each group, on all threads.
template <class Visitor>
void Environments::for_each_group(const Visitor& visit) {
  parallel_for(static_cast<int>(groups_.size()), settings_.world.trial.threads, [&](int group) {
    visit(group * Squad::width, std::min((group + 1) * Squad::width, count()));
  });
}

void Environments::reset(std::span<const bool> chosen,
                         std::span<const std::optional<std::uint64_t>> seeds) {
  if (std::ssize(seeds) != count())
    throw InputError("there are {} seeds for {} environments", seeds.size(), count());
  if (std::ssize(chosen) != count())
    throw InputError("the reset mask has {} entries for {} environments", chosen.size(), count());
  for_each_group([&](int first, int end) {
    for (int index = first; index < end; ++index) {
      if (!chosen[index]) continue;
      if (seeds[index]) slots_[index].random = stream_of(Split::training, *seeds[index]);
      begin(index);
    }
  });
}

int Environments::step(std::span<const float> actions) {
  check(actions);
  const bool by_stability = settings_.reward == "stability";
  for_each_group([&](int first, int end) {
    Group& group = group_of(first);
    for (int index = first; index < end; ++index)
      group.squad.aim(index - first, {actions[2 * index], actions[2 * index + 1]});
    const Lanes rewards = by_stability
                              ? group.stability.run(group.squad.squad(), settings_.stability)
                              : group.squad.run(1);
    for (int index = first; index < end; ++index) settle(index, rewards[index - first]);
  });
  return static_cast<int>(std::ranges::count(results_.terminated, 1) +
                          std::ranges::count(results_.truncated, 1));
}

void Environments::check(std::span<const float> actions) const {
  if (std::ssize(actions) != count() * layout().outputs()) {
    throw InputError("there are {} action values; expected {} for each of {} environments",
                     actions.size(), layout().outputs(), count());
  }
  for (int index = 0; index < count(); ++index) {
    if (std::isnan(actions[2 * index]) || std::isnan(actions[2 * index + 1]))
      throw InputError("the action of environment {} is not a number", index);
    const Phase phase = slots_[index].phase;
    if (phase == Phase::unstarted || (phase == Phase::ended && autoreset_ == Autoreset::disabled))
      throw InputError("environment {} has no episode under way: reset it first", index);
  }
}

void Environments::begin(int index) {
  Group& group = group_of(index);
  const int lane = index % Squad::width;
  group.squad.start(lane, task_.draw(slots_[index].random));
  group.stability.start(lane, group.squad.squad());
  slots_[index].phase = Phase::running;
  observe(index);
}

void Environments::observe(int index) {
  SmoothSquad::Row row;
  group_of(index).squad.observe(index % Squad::width, row);
  const int inputs = layout().inputs();
  // Only a robot that tumbles, after its episode has ended, comes near the bound.
  std::transform(row.begin(), row.begin() + inputs, &results_.observations[index * inputs],
                 [](float value) { return clamp(value, -observation_bound, observation_bound); });
}

void Environments::settle(int index, float reward) {
  Squad& squad = group_of(index).squad.squad();
  const int lane = index % Squad::width;
  const bool waited = slots_[index].phase == Phase::ended;
  const Outcome outcome = waited ? Outcome::running : squad.outcome(lane);
  results_.rewards[index] = waited ? 0 : reward;
  results_.truncated[index] = outcome == Outcome::timed_out;
  results_.terminated[index] = outcome != Outcome::timed_out && outcome != Outcome::running;
  results_.outcomes[index] = static_cast<std::uint8_t>(outcome);
  if (waited) return begin(index);
  // A robot that has diverged keeps its last sound observation.
  if (outcome != Outcome::diverged) observe(index);
  if (outcome == Outcome::running) return;

  const int inputs = layout().inputs();
  std::copy_n(&results_.observations[index * inputs], inputs,
              &results_.final_observations[index * inputs]);
  const Metrics metrics = squad.arena().episode(lane).metrics;
  std::ranges::transform(metric_names, &results_.metrics[index * metric_names.size()],
                         [&](const MetricName& metric) { return metrics.*metric.member; });
  slots_[index].phase = Phase::ended;
  squad.park(lane);
  if (autoreset_ == Autoreset::same_step) begin(index);
}

}  // namespace grouser
