#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "runtime/runtime.hpp"

namespace grouser {

/// Looks at the ground like a policy, and always wants one pose.
class Wanting final : public Controller {
 public:
  explicit Wanting(Pair<float> goal) : goal_(goal) {}
  [[nodiscard]] std::unique_ptr<Controller> fresh() const override {
    return std::make_unique<Wanting>(goal_);
  }
  [[nodiscard]] float period() const override { return 0.3; }
  [[nodiscard]] Grid grid() const override { return {48, 0.06}; }
  Pair<float> decide(const Situation& /*situation*/) noexcept override { return goal_; }

 private:
  Pair<float> goal_;
};

/// Passes every request, or halts at every one. With it the runtime looks ahead.
class PlainReflex final : public Reflex {
 public:
  explicit PlainReflex(bool halts) : halts_(halts) {}
  [[nodiscard]] std::unique_ptr<Reflex> fresh() const override {
    return std::make_unique<PlainReflex>(halts_);
  }
  void reset() noexcept override {}
  [[nodiscard]] bool looks_ahead() const override { return true; }
  Guard guard(const Senses& senses) noexcept override {
    return halts_ ? Guard{0, Reason::halting} : Guard{senses.request};
  }

 private:
  bool halts_;
};

inline FourFlippers four(float front_degrees, float rear_degrees) {
  return {front_degrees * degree, front_degrees * degree, rear_degrees * degree,
          rear_degrees * degree};
}

/// A runtime with a fake clock, on level ground, with flippers that follow their commands.
struct Rig {
  static constexpr double step = 0.02;
  using Edit = std::function<void(Inputs&)>;

  explicit Rig(const Robot& robot = load_robot("nubot"), std::unique_ptr<Reflex> reflex = nullptr)
      : runtime(robot, std::make_unique<Wanting>(Pair<float>{80 * degree, 80 * degree}),
                std::move(reflex)),
        ground(101, -robot.ride_height()) {}

  /// Ticks for that long with healthy inputs, which `edit` may spoil. Returns the last decision.
  Decision run(double seconds, const Edit& edit = {}) {
    for (long left = std::lround(seconds / step); left > 0; --left) {
      now += step;
      const float jitter = ++ticks % 2 == 0 ? 1e-5F : 0;
      Inputs inputs;
      inputs.speed = 0.15;
      inputs.turn = 0;
      inputs.imu = {0, 0, Vector3{0, jitter, gravity}, Vector3{0, 0, 0}};
      inputs.flippers = angles;
      for (std::optional<float>& angle : *inputs.flippers) *angle += jitter;
      inputs.terrain = Profile{-2, 0.04, ground};
      if (edit) edit(inputs);
      last = runtime.tick(now, inputs);
      for (int i = 0; i < flipper_count; ++i) {
        if (last.command.flippers[i] && follows[i]) angles[i] = last.command.flippers[i];
      }
    }
    return last;
  }
  Decision tick(const Edit& edit = {}) { return run(step, edit); }
  [[nodiscard]] float degrees(int flipper) const {
    return last.command.flippers[flipper].value_or(NAN) / degree;
  }

  Runtime runtime;
  std::vector<float> ground;
  FourFlippers angles = four(0, 0);
  std::array<bool, flipper_count> follows = {true, true, true, true};
  Seconds now = 1.7e9;
  int ticks = 0;
  Decision last;
};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for this name.
inline void PrintTo(Reason reason, std::ostream* out) { *out << word_of(reason); }

}  // namespace grouser
