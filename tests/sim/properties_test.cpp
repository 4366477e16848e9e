// Seeded properties over random robots, courses and actions.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "model/families.hpp"
#include "sim/ground_depth.hpp"
#include "sim/simulator.hpp"
#include "support/random_robot.hpp"

namespace grouser {
namespace {

constexpr float hold = 0.8;  // s that an action lasts.

/// A robot, half the time a built-in one, driven blindly at up to its top speed.
struct Trial {
  explicit Trial(std::uint64_t seed)
      : random(seed),
        robot(random.chance(0.5) ? random_robot(random) : built_in(random)),
        course(draw_course(all_families(), abilities_of(robot, {}), random)),
        placement{.x = -robot.reach() - 0.1F,
                  .friction = {random.uniform(0.7, 1.8), random.uniform(1.3, 1.8)}} {}

  static Robot built_in(Random& random) {
    static const std::array robots = {load_robot("nubot"), load_robot("absolem"),
                                      load_robot("marv")};
    return robots[random.below(robots.size())];
  }

  [[nodiscard]] Simulator<float> start(float step = physics_step) const {
    Simulator<float> simulator(robot, step);
    simulator.place(0, course, placement);
    return simulator;
  }

  /// The same actions on every call. `watch()` is called once per `physics_step`.
  template <class Watcher>
  void drive(Simulator<float>& simulator, int actions, Watcher watch, int substeps = 1) const {
    Random script = random;
    for (int action = 0; action < actions; ++action) {
      const float throttle = script.chance(0.6) ? 1 : script.uniform(-0.5, 1);
      const Drive<float> command = {throttle * robot.tracks.max_speed,
                                    {script.uniform(-1.4, 1.4), script.uniform(-1.4, 1.4)}};
      for (long left = std::lround(hold / physics_step); left > 0; --left) {
        for (int i = 0; i < substeps; ++i) simulator.step(command);
        watch();
      }
    }
  }

  Random random;
  Robot robot;
  Course course;
  Placement placement;
};

Trial any_trial() {
  return Trial(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>())));
}

RC_GTEST_PROP(Properties, StaysFiniteAndOutOfTheGround, ()) {
  const Trial trial = any_trial();
  Simulator<float> simulator = trial.start();
  trial.drive(simulator, 10, [&] {
    const State<float>& state = simulator.state();
    RC_ASSERT(std::isfinite(simulator.energy() + state.pitch + simulator.centre().x +
                            simulator.torque(front) + simulator.torque(rear)));
    RC_ASSERT(!simulator.diverged());
    RC_ASSERT(ground_depth(trial.robot, trial.course, simulator.centre(), state.pitch,
                           state.angle) < 0.01);
  });
}

RC_GTEST_PROP(Properties, GainsNoEnergyWhileTheMotorsOnlyBrake, ()) {
  const Trial trial = any_trial();
  Simulator<float> simulator = trial.start();
  trial.drive(simulator, trial.random.fork(0).between(2, 10), [] {});
  // Being pushed out of an overlap is the one source: at most as far as the robot was in.
  const float weight = trial.robot.mass() * gravity;
  float lowest = simulator.energy();
  float deepest = 0;
  for (int step = 0; step < 300; ++step) {
    simulator.step({0, simulator.state().angle});
    deepest = max(deepest, simulator.overlap());
    RC_ASSERT(simulator.energy() < lowest + weight * (deepest + 2e-4F));
    lowest = min(lowest, simulator.energy());
  }
}

// A fall can go either way from a hair's difference, so this holds for most trials, not for each.
TEST(Properties, HalvingTheStepChangesLittle) {
  constexpr int trials = 200;
  std::vector<float> pitch_errors;
  std::vector<float> end_errors;
  for (int seed = 0; seed < trials; ++seed) {
    const Trial trial(seed);
    Simulator<float> whole = trial.start();
    Simulator<float> half = trial.start(physics_step / 2);
    std::vector<float> pitches;
    trial.drive(whole, 5, [&] { pitches.push_back(whole.state().pitch); });
    float squares = 0;
    auto pitch = pitches.begin();
    trial.drive(half, 5, [&] { squares += std::pow(half.state().pitch - *pitch++, 2.F); }, 2);
    pitch_errors.push_back(sqrt(squares / pitches.size()) / degree);
    end_errors.push_back(length(whole.centre() - half.centre()));
  }
  std::ranges::sort(pitch_errors);
  std::ranges::sort(end_errors);
  std::cout << "median and 90th percentile: pitch " << pitch_errors[trials / 2] << " and "
            << pitch_errors[trials * 9 / 10] << " degrees RMS, position " << end_errors[trials / 2]
            << " and " << end_errors[trials * 9 / 10] << " m\n";
  EXPECT_LT(pitch_errors[trials / 2], 0.5);
  EXPECT_LT(pitch_errors[trials * 9 / 10], 3);
  EXPECT_LT(end_errors[trials / 2], 0.01);
  EXPECT_LT(end_errors[trials * 9 / 10], 0.1);
}

}  // namespace
}  // namespace grouser
