#include "learn/method.hpp"

#include "base/error.hpp"

namespace grouser {

std::unique_ptr<Method> make_method(const Robot& robot, const TrainSettings& settings,
                                    const Checkpoint& from) {
  if (!robot.flippers[front].present() && !robot.flippers[rear].present()) {
    throw InputError("{} has no flippers, so there is nothing to train", robot.name);
  }
  // A resumed run draws new episodes, not again those that it began with.
  const Random random = stream_of(Split::training, settings.seed).fork(from.decisions);
  auto method =
      (settings.method == "ppo" ? make_ppo_method : make_d3qn_method)(robot, settings, random);
  if (!from.snapshot.empty()) method->restore(from.snapshot);
  return method;
}

}  // namespace grouser
