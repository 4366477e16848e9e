#pragma once

#include <functional>

#include "eval/balance_world.hpp"
#include "eval/log.hpp"
#include "runtime/runtime.hpp"

namespace grouser {

/// A pack of balance runs, each closed through a runtime of its own. The joints are the operator's.
class BalanceArena {
 public:
  static constexpr int width = BalanceWorld::width;

  /// `make_reflex(lane)` may return null. All lanes start idle.
  BalanceArena(Robot robot, const std::function<std::unique_ptr<Reflex>(int)>& make_reflex);

  /// `log`, if given, receives every tick, and must outlive the run.
  void start(int lane, BalanceRun run, Log* log = nullptr);
  /// One physics step. Returns the lanes whose run has just ended, which are idle again.
  std::uint32_t step();

  [[nodiscard]] const BalanceWorld& world() const { return world_; }
  /// The lanes whose runtime ticked before the last step.
  [[nodiscard]] std::uint32_t ticked() const { return ticked_; }

 private:
  BalanceWorld world_;
  std::vector<Runtime> runtimes_;
  std::array<Log*, width> logs_ = {};
  std::uint32_t ticked_ = 0;
};

}  // namespace grouser
