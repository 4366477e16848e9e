#include "eval/balance_arena.hpp"

namespace grouser {

BalanceArena::BalanceArena(Robot robot,
                           const std::function<std::unique_ptr<Reflex>(int)>& make_reflex)
    : world_(robot) {
  robot.watched_joints.clear();  // A simulated robot is always in its travel pose.
  runtimes_.reserve(width);
  for (int lane = 0; lane < width; ++lane)
    runtimes_.emplace_back(robot, nullptr, make_reflex(lane));
}

void BalanceArena::start(int lane, BalanceRun run, Log* log) {
  world_.start(lane, std::move(run));
  runtimes_[lane].reset();
  logs_[lane] = log;
}

std::uint32_t BalanceArena::step() {
  ticked_ = 0;
  for_each_lane(world_.busy(), [&](int lane) {
    const std::optional<Inputs> inputs = world_.sense(lane);
    if (!inputs) return;
    const Decision decision = runtimes_[lane].tick(world_.now(lane), *inputs);
    world_.send(lane, decision.command, decision.reason);
    ticked_ |= 1U << lane;
    if (logs_[lane] == nullptr) return;
    LogRow row = {world_.now(lane),
                  inputs->speed,
                  decision.command.speed,
                  inputs->imu,
                  inputs->flippers.value_or(FourFlippers()),
                  {}};
    if (const auto& currents = inputs->currents) row.currents = {(*currents)[0], (*currents)[1]};
    logs_[lane]->push_back(row);
  });
  return world_.step();
}

}  // namespace grouser
