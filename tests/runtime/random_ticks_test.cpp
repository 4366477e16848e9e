#include "base/random.hpp"
#include "control/controllers.hpp"
#include "reflex/reflexes.hpp"
#include "rig.hpp"
#include "support/allocations.hpp"

namespace grouser {
namespace {

/// Inputs that are sound for long stretches, with NaN, infinities, absurd values and gaps.
class Gremlin {
 public:
  explicit Gremlin(std::uint64_t seed) : random_(seed) {}

  Inputs next(Seconds& now) {
    if (random_.chance(0.004))
      trouble_ = std::array{0.F, 0.F, 0.002F, 0.03F, 0.5F}[random_.below(5)];
    if (random_.chance(0.02)) speed_ = random_.chance(0.2) ? 0 : random_.uniform(-1.2, 1.2);
    now = std::isfinite(now) ? now : 0;
    now += random_.chance(trouble_ / 4) ? spoil(random_.uniform(-2, 2), 0.3) : 0.02;
    pitch_ = clamp(pitch_ + random_.uniform(-0.05, 0.05), -1.3, 1.3);

    Inputs inputs;
    if (arrives()) inputs.speed = value(speed_);
    if (arrives()) inputs.turn = value(random_.uniform(-3, 3));
    if (arrives()) inputs.imu.pitch = value(pitch_);
    if (arrives()) inputs.imu.roll = value(pitch_ / 2);
    if (arrives()) inputs.imu.accel = {value(random_.uniform(-9, 9)), value(0), value(gravity)};
    if (arrives()) inputs.imu.gyro = {value(0), value(random_.uniform(-3, 3)), value(0)};
    if (arrives()) inputs.currents = {value(1), value(2)};
    if (arrives()) inputs.flippers = flippers(0.05);
    if (random_.chance(0.002)) inputs.manual_flippers = flippers(7);
    if (random_.chance(0.01)) inputs.automatic = true;
    if (random_.chance(0.01)) inputs.override_reflex = random_.chance(0.3);
    if (random_.chance(0.02)) inputs.stop = random_.chance(0.05);
    inputs.unreadable = random_.chance(trouble_ / 20);
    if (random_.chance(0.05)) {
      float height = -0.1;
      for (float& z : ground_)
        z = value(height += random_.chance(0.05) ? random_.uniform(-0.6, 0.6) : 0);
      inputs.terrain = {value(-1.5), value(0.05),
                        std::span(ground_).first(arrives() ? ground_.size() : random_.below(4))};
    }
    return inputs;
  }

  FourFlippers angles = four(0, 0);

 private:
  bool arrives() { return !random_.chance(trouble_); }
  float value(float sound) { return spoil(sound, trouble_ / 2); }
  float spoil(float sound, float chance) {
    constexpr std::array<float, 8> bad = {NAN, INFINITY, -INFINITY, 3e38, -1e20, 1e-42, 0, 99};
    return random_.chance(chance) ? bad[random_.below(bad.size())] : sound;
  }
  FourFlippers flippers(float scatter) {
    FourFlippers drawn;
    for (int i = 0; i < flipper_count; ++i) {
      if (arrives()) drawn[i] = value(wrap_angle(*angles[i]) + random_.uniform(-scatter, scatter));
    }
    return drawn;
  }

  Random random_;
  float trouble_ = 0;
  float speed_ = 0;
  float pitch_ = 0;
  std::array<float, 60> ground_;
};

void check_ticks(const std::string& name, const std::string& controller, const std::string& reflex,
                 int ticks) {
  const Robot robot = load_robot(name);
  Runtime runtime(robot, make_controller(controller, robot), make_reflex(reflex, robot));
  Gremlin gremlin(ticks);
  Seconds now = 0;
  std::array<int, reason_table.size()> seen = {};
  const long allocations_before = allocations;
  for (int tick = 0; tick < ticks; ++tick) {
    const Inputs inputs = gremlin.next(now);
    const Decision decision = runtime.tick(now, inputs);
    const Command& command = decision.command;
    ++seen[static_cast<int>(decision.reason)];
    bool sound = abs(command.speed) <= robot.tracks.max_speed &&
                 abs(command.turn) <= robot.tracks.max_turn_rate;
    for (int i = 0; i < flipper_count; ++i) {
      const Flipper& flipper = robot.flippers[end_of(i)];
      if (!command.flippers[i]) continue;
      // Commands are on the encoder's turn, whichever that is.
      const float angle = wrap_angle(*command.flippers[i]);
      const float moved = abs(wrap_angle(angle - *gremlin.angles[i]));
      sound = sound && angle >= flipper.min_angle - 1e-3F && angle <= flipper.max_angle + 1e-3F &&
              (tick == 0 || moved <= flipper.max_rate * Clock::max_step + 1e-3F);
      gremlin.angles[i] = angle;
    }
    if (!sound) FAIL() << name << " at tick " << tick;
  }
  EXPECT_EQ(allocations, allocations_before);
  EXPECT_GT(seen[static_cast<int>(Reason::none)], ticks / 100);
  EXPECT_GE(std::ranges::count_if(seen, [](int count) { return count > 0; }), 12);
}

// Ten million ticks in all.
TEST(RandomTicks, NeverGiveABadCommandOrAllocate) {
  check_ticks("nubot", "default", "none", 5'000'000);
  check_ticks("absolem", "geometric", "none", 2'000'000);
  check_ticks("marv", "default", "none", 2'000'000);
}

TEST(RandomTicks, NeverGiveABadCommandOrAllocateWithTheReflex) {
  check_ticks("nubot", "default", "default", 600'000);
  check_ticks("marv", "fixed", "default", 350'000);
  check_ticks("absolem", "planner", "default", 50'000);
}

}  // namespace
}  // namespace grouser
