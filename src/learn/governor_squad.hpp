#pragma once

#include "eval/balance_world.hpp"
#include "reflex/governor.hpp"

namespace grouser {

/// A pack of robots on practice runs, each under a governor whose decisions come from outside.
class GovernorSquad {
 public:
  static constexpr int width = BalanceWorld::width;
  /// What only the critic knows: the true motion, and the ground.
  static constexpr int ground_cells = 16;
  static constexpr int privileged_inputs = 10 + ground_cells;
  using Row = std::array<float, Governor::input_count + privileged_inputs>;

  /// What followed from one decision.
  struct Outcome {
    float reward = 0;    ///< In seconds of driving as asked. A fall's cost is not in it.
    float meddling = 0;  ///< What the operator would pay to be left alone, likewise.
    std::optional<BalanceResult::Outcome> end = std::nullopt;  ///< If the run is over.
  };

  /// All of its robots tick once in `steps_per_tick` physics steps. `robot` must outlive it.
  GovernorSquad(const Robot& robot, int steps_per_tick, Random random);

  /// Seconds from one decision to the next.
  [[nodiscard]] float period() const { return steps_per_decision_ * physics_step; }
  void observe(int lane, Row& row) const;
  /// Drives on to the next decision. A run that ends is followed by another.
  std::array<Outcome, width> act(std::span<const float, width> actions);

 private:
  struct Pilot {
    Governor governor;
    AttitudeFilter attitude = {};
    Senses senses = {};
    FourFlippers joints = {};
  };

  void start(int lane);
  /// The part of a runtime's tick that comes before a decision, and the part after it.
  bool sense(int lane, bool deciding);
  void send(int lane);
  [[nodiscard]] Outcome judge(int lane, float moved, float speed_before, float action) const;

  const Robot& robot_;
  int steps_per_tick_;
  int steps_per_decision_;
  Random random_;
  BalanceWorld world_;
  std::vector<Pilot> pilots_;
};

}  // namespace grouser
