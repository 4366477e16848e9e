#include "reflex/governor.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "eval/balance_summary.hpp"
#include "eval/balance_trial.hpp"
#include "learn/default_reflex.hpp"
#include "reflex/reflex_file.hpp"
#include "reflex/reflexes.hpp"
#include "runtime/runtime.hpp"

namespace grouser {
namespace {

const Robot& vgtv() {
  static const Robot robot = load_robot("vgtv");
  return robot;
}

/// A governor whose decisions are the test's, or else whims.
class Puppet final : public Reflex {
 public:
  explicit Puppet(const float* action = nullptr) : action_(action) {}
  [[nodiscard]] std::unique_ptr<Reflex> fresh() const override {
    return std::make_unique<Puppet>(action_);
  }
  void reset() noexcept override { governor_ = Governor(vgtv()); }
  [[nodiscard]] bool looks_ahead() const override { return true; }
  Guard guard(const Senses& senses) noexcept override {
    if (random_.chance(0.03)) whim_ = 3.F * random_.between(-1, 1);
    if (governor_.sense(senses)) governor_.decide(action_ != nullptr ? *action_ : whim_);
    return governor_.verdict();
  }

 private:
  const float* action_;
  Governor governor_{vgtv()};
  Random random_;
  float whim_ = 3;
};

/// A runtime on a level floor, with tracks that do as they are told.
struct Floor {
  explicit Floor(float raise_degrees, const Reflex* reflex = nullptr)
      : runtime(vgtv(), nullptr, reflex != nullptr ? reflex->fresh() : Puppet(&action).fresh()),
        arm(raised_pose(vgtv(), raise_degrees * degree)[front]),
        rest(rest_on_floor(vgtv(), {arm, 0})) {}

  Decision tick(float request, const std::function<void(Inputs&)>& edit = {}) {
    position += last.command.speed * elapsed;
    now += elapsed;
    Inputs inputs;
    inputs.speed = request;
    inputs.turn = 0;
    inputs.imu.pitch = rest.pitch;
    inputs.flippers = FourFlippers{arm, arm};
    if (edit) edit(inputs);
    return last = runtime.tick(now, inputs);
  }
  Decision run(float seconds, float request, const std::function<void(Inputs&)>& edit = {}) {
    for (long left = std::lround(seconds / elapsed); left > 0; --left) tick(request, edit);
    return last;
  }

  float action = 3;
  Runtime runtime;
  float arm;
  Rest rest;
  float elapsed = 0.02;
  Seconds now = 0;
  float position = 0;
  Decision last;
};

RC_GTEST_PROP(Governor, NeverOutrunsTheRequestWhateverItDecides, (std::uint64_t seed)) {
  Random random(seed);
  Floor floor(random.uniform(0, 90));
  float request = 0;
  for (int tick = 0; tick < 300; ++tick) {
    if (random.chance(0.05)) request = random.between(-3, 3) * 0.15F;
    floor.action = 2 * random.normal();
    floor.elapsed = random.uniform(0.002, 0.1);
    const Decision decision = floor.tick(request);
    const float speed = decision.command.speed;
    RC_ASSERT((decision.reason == Reason::none) == (speed == request));
    RC_ASSERT((decision.reason == Reason::reversing) == (speed * request < 0));
    RC_ASSERT(abs(speed) <= abs(request));
  }
}

RC_GTEST_PROP(Governor, BacksOffOnlyOverGroundJustDriven, (std::uint64_t seed)) {
  Random random(seed);
  Floor floor(random.uniform(0, 90));
  floor.elapsed = random.uniform(0.002, 0.1);
  float furthest = 0;
  for (int tick = 0; tick < 1000; ++tick) {
    if (random.chance(0.05)) floor.action = 2 * random.normal();
    floor.tick(0.45);
    furthest = max(furthest, floor.position);
    RC_ASSERT(floor.position >= max(furthest - Governor::retreat * vgtv().reach(), 0.F) - 1e-4F);
  }
}

TEST(Governor, DoesNotBackOffAfterAPivot) {
  for (const float turn : {0.F, 1.F}) {
    Floor floor(20);
    floor.run(1, 0.45);
    floor.run(1, 0, [&](Inputs& inputs) { inputs.turn = turn; });
    const float pivoted_at = floor.position;
    floor.action = -3;
    floor.run(1, 0.45);
    EXPECT_EQ(floor.position < pivoted_at, turn == 0);
  }
}

TEST(Governor, LetsTheOperatorDriveAwayFromAHoldWhateverItDecides) {
  for (const float raise : {20, 90}) {
    for (const float towards : {0.45F, -0.45F}) {
      Floor floor(raise);
      floor.run(8, towards);
      floor.action = -3;
      ASSERT_EQ(floor.run(3, towards).reason, Reason::halting);
      const float held_at = floor.position;
      floor.run(8, -towards);
      EXPECT_GT((held_at - floor.position) * std::copysign(1.F, towards), 0.65F * vgtv().reach());
    }
  }
}

TEST(Governor, TakesNoHesitationForAHold) {
  Floor floor(20);
  floor.action = -3;
  floor.run(0.2, -0.45);
  floor.action = 3;
  floor.run(0.4, -0.45);
  floor.action = -3;
  EXPECT_EQ(floor.run(0.5, 0.45).command.speed, 0);
}

TEST(Governor, BackingOffKeepsAStopThatIsOutOfSight) {
  Floor floor(20);
  std::vector<float> ground(101, -floor.rest.height);
  const auto look = [&](Inputs& inputs) { inputs.terrain = Profile{-1, 0.02, ground}; };
  floor.run(2, 0.2, look);
  std::fill(ground.begin() + 54, ground.end(), -2);
  ASSERT_EQ(floor.run(0.5, 0.2, look).command.speed, 0);
  floor.run(1.5, 0.2);
  floor.action = -3;
  ASSERT_EQ(floor.run(0.1, 0.2).reason, Reason::reversing);
  floor.action = 3;
  EXPECT_EQ(floor.run(1, 0.2).reason, Reason::impassable);
  const float brink = floor.position;
  floor.run(1, -0.1);
  EXPECT_EQ(floor.run(5, 0.2).command.speed, 0) << "after the operator has backed off";
  EXPECT_LT(floor.position, brink + 0.01);
  const auto turn = [](Inputs& inputs) { inputs.turn = pi / 6; };
  floor.run(2, 0, turn);
  EXPECT_EQ(floor.run(1, 0.2).command.speed, 0) << "after a turn by 60 degrees";
  floor.run(4, 0, turn);
  EXPECT_GT(floor.run(1, 0.2).command.speed, 0) << "after a half turn";
}

TEST(Envelope, LetsATallRobotPullAwayAgainAfterASuddenStop) {
  for (const float raise : {82, 86, 90}) {
    Floor floor(raise);
    const float cruising = floor.run(3, 0.45).command.speed;
    floor.run(0.1, 0);
    EXPECT_EQ(floor.run(4, 0.45).command.speed, cruising) << raise;
  }
}

TEST(Envelope, EasesAReverseThatTheOverrideHasLeftTooFast) {
  Floor floor(90);
  floor.run(3, -0.45, [](Inputs& inputs) { inputs.override_reflex = true; });
  for (int tick = 0; tick < 200; ++tick) {
    const float before = floor.last.command.speed;
    ASSERT_LT(floor.tick(-0.45).command.speed - before, 0.1);
  }
  EXPECT_GT(floor.last.command.speed, -0.1);
}

TEST(RollGuard, KnowsThatARaisedRobotTipsSooner) {
  const auto reason_at = [](float raise) {
    return Floor(raise).run(3, 0.05, [](Inputs& inputs) { inputs.imu.roll = 25 * degree; }).reason;
  };
  EXPECT_EQ(reason_at(0), Reason::none);
  EXPECT_EQ(reason_at(90), Reason::roll);
}

/// The same runs without a reflex and with one.
struct Comparison {
  Comparison(const Reflex& reflex, const char* name, int repeats, const SensorKit& kit = {})
      : starts(find_balance_course(name).starts.size()) {
    const BalanceSettings settings = {repeats, 0, Split::validation, 1, kit};
    before = run_balance_trial(vgtv(), nullptr, find_balance_course(name), settings);
    after = run_balance_trial(vgtv(), &reflex, find_balance_course(name), settings);
    for (std::size_t i = 0; i < before.size(); ++i) {
      without.add(before[i]);
      with.add(after[i]);
    }
  }

  /// How many more obstacles a run passes with the reflex.
  [[nodiscard]] Mean gain_from(std::size_t start) const {
    Mean gain;
    for (std::size_t i = start; i < before.size(); i += starts)
      gain.add(after[i].passed - before[i].passed);
    return gain;
  }

  std::size_t starts;
  std::vector<BalanceResult> before;
  std::vector<BalanceResult> after;
  BalanceSummary without;
  BalanceSummary with;
};

const Reflex& shipped() {
  static const auto reflex = make_reflex("default", vgtv());
  return *reflex;
}

TEST(Vgtv, FaresWithNoReflexRoughlyAsInTheThesis) {
  EXPECT_NEAR(Comparison(shipped(), "ideal-stepfield", 50).without.completions / 10., 7, 3.5);
}

TEST(Vgtv, StopsNineFallsInTenOnTheStepfieldsAndCompletesMore) {
  for (const char* course : {"ideal-stepfield", "hill-stepfield"}) {
    const Comparison runs(shipped(), course, 300);
    EXPECT_LE(10 * runs.with.falls, runs.without.falls) << course;
    EXPECT_GE(runs.with.completions, runs.without.completions) << course;
    // Both of these stand near their aims of 10% and no loss: docs/reflex.md has the figures.
    EXPECT_LE(safe_run_cost(runs.after, runs.before).added_time, 0.14) << course;
    for (std::size_t start = 0; start < runs.starts; ++start)
      EXPECT_GE(runs.gain_from(start).value(), -0.12) << course << " " << start;
  }
}

TEST(Vgtv, CrossesTheCarpetFullyRaised) {
  const Comparison runs(shipped(), "carpet", 200);
  EXPECT_GE(runs.without.falls, 195);
  EXPECT_GE(runs.with.completions, 190);
}

TEST(Vgtv, DrivesEitherWayOnAFloorThatItSeesAtAnyRaise) {
  for (const float raise : {0, 45, 70, 90}) {
    for (const float request : {0.45F, 0.1F, -0.1F, -0.45F}) {
      Floor floor(raise, &shipped());
      const std::vector<float> ground(101, -floor.rest.height);
      floor.run(10, request, [&](Inputs& inputs) {
        inputs.terrain = Profile{-1, 0.02, ground};
        EXPECT_GE(floor.last.command.speed * request, 0) << raise << " " << request;
      });
      EXPECT_GT(abs(floor.position), raise == 90 && request < 0 ? 0.5 : 0.85)
          << raise << " " << request;
    }
  }
}

TEST(Envelope, KeepsARaisedRobotUprightOnAFloorWhateverIsWanted) {
  EXPECT_EQ(Comparison(Puppet(), "carpet", 400).with.falls, 0);
}

TEST(Vgtv, HoldsUpOnOtherLayoutsAndWithOtherSensors) {
  using enum SensorKit::Kind;
  for (const SensorKit& kit :
       {SensorKit{}, SensorKit{.current_gain = 0}, SensorKit{.current_gain = 3, .drag = 0.4},
        SensorKit{.kind = with_gyro}, SensorKit{.kind = attitude, .steps_per_tick = 5}}) {
    const Comparison runs(shipped(), "random-stepfield", 50, kit);
    EXPECT_LE(6 * (runs.with.falls - runs.with.forward_falls),
              runs.without.falls - runs.without.forward_falls);
    EXPECT_LE(4 * runs.with.falls, runs.without.falls);
    EXPECT_GE(runs.with.completions, 0.9 * runs.without.completions);
  }
}

TEST(GovernorLearning, StopsMostFallsAfterAFewSeconds) {
  const auto reflex =
      parse_reflex(learn_default_reflex(vgtv(), {.samples = 12'000, .threads = 1}), "file", vgtv());
  const Comparison runs(*reflex, "ideal-stepfield", 50);
  EXPECT_LE(4 * runs.with.falls, runs.without.falls);
  EXPECT_GE(runs.with.completions, 0.6 * runs.without.completions);
}

}  // namespace
}  // namespace grouser
