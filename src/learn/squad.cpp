#include "learn/squad.hpp"

#include <utility>

namespace grouser {

Squad::Squad(const Task& task, Random random)
    : task_(&task),
      steps_(static_cast<int>(std::ceil(task.layout.period / sample_period - 0.05F))),
      random_(random),
      arena_(task.robot, task.layout.grid),
      observers_(width, Observer(task.robot, task.layout)) {
  for (int lane = 0; lane < width; ++lane) restart(lane);
}

void Squad::restart(int lane) {
  retrying_[lane] = random_.chance(task_->retry_share * setbacks_.size() / max_setbacks);
  if (retrying_[lane]) {
    Scenario again = setbacks_[random_.below(setbacks_.size())];
    again.noise = Random(random_.next());
    again.lines.start = again.placement.x -= random_.uniform(0, task_->layout.grid.dx);
    start(lane, std::move(again));
  } else {
    start(lane, task_->draw(random_));
  }
}

void Squad::start(int lane, Scenario scenario) {
  arena_.start(lane, std::move(scenario));
  observers_[lane] = Observer(task_->robot, task_->layout);
  for (const End end : ends) ramps_[end].setpoint[lane] = arena_.measured_angle(end)[lane];
  advance_[lane] = 0;
  episode_reward_[lane] = 0;
}

void Squad::observe(int lane, std::span<float> inputs) {
  observers_[lane].observe(
      {.speed = arena_.speed()[lane],
       .advance = std::exchange(advance_[lane], 0.F),
       .pitch = arena_.measured_pitch()[lane],
       .angles = {arena_.measured_angle(front)[lane], arena_.measured_angle(rear)[lane]},
       .setpoints = {ramps_[front].setpoint[lane], ramps_[rear].setpoint[lane]},
       .terrain = arena_.sense(lane)},
      inputs);
}

bool Squad::settle(int lane, float reward, Tally& tally) {
  episode_reward_[lane] += reward;
  if (outcome(lane) == Outcome::running) return false;
  // A failed retry is not listed again, or hopeless episodes would crowd out the rest.
  if (!retrying_[lane]) {
    tally += {1, outcome(lane) == Outcome::reached ? 1 : 0, episode_reward_[lane]};
    if (outcome(lane) == Outcome::tipped || outcome(lane) == Outcome::stuck) {
      if (setbacks_.size() == max_setbacks) setbacks_.erase(setbacks_.begin());
      setbacks_.push_back(arena_.scenario(lane));
    }
  }
  restart(lane);
  return true;
}

}  // namespace grouser
