// How the shipped policies behave in closed loop, through the runtime.
#include <gtest/gtest.h>

#include "control/controllers.hpp"
#include "eval/summary.hpp"
#include "eval/trial.hpp"
#include "reflex/reflexes.hpp"
#include "runtime/runtime.hpp"

namespace grouser {
namespace {

const std::array<const char*, 3> robots = {"nubot", "absolem", "marv"};

/// A pack of robots under their runtimes, whose inputs a test can edit.
struct Loop {
  explicit Loop(const Robot& robot, const std::string& reflex = "none") {
    const std::unique_ptr<Controller> policy = make_controller("default", robot);
    const std::unique_ptr<Reflex> guard = make_reflex(reflex, robot);
    for (int lane = 0; lane < Arena::width; ++lane)
      runtimes.emplace_back(robot, policy->fresh(), guard ? guard->fresh() : nullptr);
    arena = std::make_unique<Arena>(robot, runtimes.front().grid());
  }

  template <class Edit>
  void tick(Edit edit) {
    Drive<Lanes> drive = {0, {0, 0}};
    for_each_lane(bits(arena->running()), [&](int lane) {
      Inputs inputs = arena->inputs(lane, runtimes[lane].wants_terrain(sample_period));
      edit(lane, inputs);
      set_drive(drive, lane, runtimes[lane].tick(now, inputs).command);
    });
    arena->step(drive);
    now += sample_period;
  }
  void run(float seconds) {
    for (int left = static_cast<int>(seconds / sample_period); left > 0; --left)
      tick([](int, Inputs&) {});
  }

  std::vector<Runtime> runtimes;
  std::unique_ptr<Arena> arena;
  Seconds now = 0;
};

TEST(DefaultPolicy, CrossesUnseenCoursesMoreSmoothlyThanTheGeometricController) {
  for (const char* name : robots) {
    const Robot robot = load_robot(name);
    const auto summary = [&](const char* controller) {
      return summarise(run_trial(robot, *make_controller(controller, robot),
                                 find_courses("random").front(),
                                 {.conditions = {}, .episodes = 200})
                           .episodes);
    };
    const Summary learned = summary("default");
    const Summary geometric = summary("geometric");
    EXPECT_GE(learned.reached_share(), 0.98) << name;
    EXPECT_LT(learned.metrics->mean.pitch_travel, geometric.metrics->mean.pitch_travel) << name;
    EXPECT_LT(learned.metrics->mean.peak_pitch_rate, geometric.metrics->mean.peak_pitch_rate)
        << name;
  }
}

TEST(DefaultPolicy, NeedsNoGripOnRisers) {
  for (const char* name : robots) {
    const Robot robot = load_robot(name);
    const Trial trial =
        run_trial(robot, *make_controller("default", robot), find_courses("random").front(),
                  {.conditions = {.friction = {.wall = 0.02}}, .episodes = 1000});
    EXPECT_GE(summarise(trial.episodes).reached_share(), robot.name == "nubot" ? 0.97 : 0.93)
        << name;
  }
}

TEST(DefaultPolicy, OnLevelGroundSettlesFromAnyPoseWithTheTracksDownAndTheFlippersStill) {
  const CourseSource floor = {"floor", std::make_shared<Course>(Pen().run(100).vertices()), {}};
  for (const char* name : robots) {
    const Robot robot = load_robot(name);
    Loop loop(robot);
    Random random(1);
    for (int lane = 0; lane < Arena::width; ++lane) {
      const Conditions conditions = {.speed = random.uniform(0.3, 1) * robot.tracks.max_speed,
                                     .friction = {}};
      const Pair<float> pose = {random.uniform(-80, 170) * degree,
                                random.uniform(-80, 170) * degree};
      loop.arena->start(lane, draw_scenario(robot, floor, conditions, pose, random.fork(lane)));
    }
    loop.run(25);
    const Totals<Lanes> before = loop.arena->meter().totals();
    loop.run(10);
    const Totals<Lanes>& after = loop.arena->meter().totals();
    for (int lane = 0; lane < Arena::width; ++lane) {
      SCOPED_TRACE(testing::Message() << name << " at " << loop.arena->speed()[lane] << " m/s");
      EXPECT_EQ(loop.arena->episode(lane).outcome, Outcome::running);
      EXPECT_LT((after.flipper_travel - before.flipper_travel)[lane], 2 * degree);
      EXPECT_NEAR(loop.arena->sample().centre.z[lane], robot.ride_height(), 2e-3);
    }
  }
}

/// The falls on the paper's stairs when, at each of 64 points on the way, `cut` begins to spoil the
/// inputs.
template <class Cut>
int falls_after(Cut cut) {
  constexpr int points = 64;
  const Robot robot = load_robot("nubot");
  int falls = 0;
  for (const char* stairs : {"stairs33-up", "stairs33-down", "stairs45-up", "stairs45-down"}) {
    for (int first = 0; first < points; first += Arena::width) {
      Loop loop(robot, "default");
      for (int lane = 0; lane < Arena::width; ++lane) {
        loop.arena->start(lane, draw_scenario(robot, find_courses(stairs).front(), {}, {0.5, 0.5},
                                              Random(first + lane)));
      }
      while (any(loop.arena->running())) {
        loop.tick([&](int lane, Inputs& inputs) {
          if (loop.now > 24.0 * (first + lane) / points) cut(inputs);
        });
      }
      for (int lane = 0; lane < Arena::width; ++lane)
        falls += loop.arena->episode(lane).outcome == Outcome::tipped ? 1 : 0;
    }
  }
  return falls;
}

TEST(DefaultPolicy, LosingTheTerrainAnywhereOnTheStairsIsNoWorseThanHoldingTheFlippers) {
  const int holding = falls_after([](Inputs& inputs) {
    inputs.terrain.reset();
    inputs.automatic = false;
  });
  const int silent = falls_after([](Inputs& inputs) { inputs.terrain.reset(); });
  const std::array<float, 1> unknown = {NAN};
  const int blank = falls_after([&](Inputs& inputs) { inputs.terrain = Profile{0, 1, unknown}; });
  std::printf("falls in 256 crossings: %d holding, %d with no profile, %d with a blank one\n",
              holding, silent, blank);
  EXPECT_LE(silent, holding);
  EXPECT_LE(blank, holding);
}

TEST(LookAhead, StopsShortOfHazardsAndLetsPassableCoursesBe) {
  const Robot robot = load_robot("nubot");
  const std::unique_ptr<Controller> policy = make_controller("default", robot);
  const std::unique_ptr<Reflex> reflex = make_reflex("default", robot);
  const auto summary = [&](const char* course, const Reflex* guard) {
    const TrialSettings settings = {.conditions = {.kind = Conditions::Kind::lidar, .friction = {}},
                                    .episodes = 64,
                                    .reflex = guard};
    return summarise(run_trial(robot, *policy, find_courses(course).front(), settings).episodes);
  };
  EXPECT_GT(summary("hazard", nullptr).count(Outcome::tipped), 32);
  EXPECT_LE(summary("hazard", reflex.get()).count(Outcome::tipped), 1);
  const Summary stairs = summary("stairs45-down", reflex.get());
  EXPECT_EQ(stairs.count(Outcome::reached), 64);
  EXPECT_LT(stairs.metrics->mean.time, 1.03 * summary("stairs45-down", nullptr).metrics->mean.time);
}

TEST(LookAhead, NeverTrapsTheOperatorAndNeverBacksOverADrop) {
  const Robot robot = load_robot("nubot");
  // A shelf with a drop of 2 m behind the robot, and a wall ahead.
  const CourseSource shelf = {
      "shelf", std::make_shared<Course>(Pen().rise(2).run(3).rise(2).vertices()), {}};
  Scenario scenario = draw_scenario(robot, shelf, {}, {0.5, 0.5}, Random(1));
  scenario.placement.x = 1.5;
  scenario.itinerary = {{{{0, 0}}}, 1};  // The referee then waits for ever.
  Loop loop(robot, "default");
  loop.arena->start(0, scenario);
  const auto drive = [&](float speed) {
    for (int tick = 0; tick < 1000; ++tick)
      loop.tick([&](int, Inputs& inputs) { inputs.speed = speed; });
    EXPECT_LT(abs(loop.arena->sample().pitch[0]), 20 * degree);
    return loop.arena->sample().centre.x[0];
  };
  EXPECT_NEAR(drive(0.3), 3 - robot.reach(), 0.2);
  const float at_the_drop = drive(-0.3);
  EXPECT_GT(at_the_drop, 0.15);
  EXPECT_LT(at_the_drop, 0.6);
  EXPECT_NEAR(drive(0.3), 3 - robot.reach(), 0.2);
}

}  // namespace
}  // namespace grouser
