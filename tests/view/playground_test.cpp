#include "view/playground.hpp"

#include "control/controllers.hpp"
#include "io/log_file.hpp"
#include "learn/distance_learning.hpp"
#include "reflex/reflexes.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace grouser {
namespace {

using Phase = Playground::Phase;

/// A playground, and a page that writes to it 30 times a second.
struct Driver {
  Driver(const std::string& name, const std::string& controller, const std::string& course)
      : robot(load_robot(name)),
        playground(robot, controller == "manual" ? nullptr : make_controller(controller, robot),
                   make_reflex("default", robot), courses_to_offer({course}), {}, 0) {}

  const Moment& hold(const std::optional<Controls>& controls, Seconds seconds) {
    for (const Seconds end = now + seconds; now < end;)
      playground.advance(now += 1. / 30, controls);
    return playground.moment();
  }

  Robot robot;
  Playground playground;
  Seconds now = 1000;
};

TEST(Playground, CrossesTheStairsInTheOperatorsTime) {
  Driver driver("nubot", "default", "stairs33-up");
  const float start = driver.playground.moment().centre.x;
  const Moment& moment = driver.hold(Controls{.speed = 0.15}, 3);
  EXPECT_NEAR(moment.time, 3, 0.1);
  EXPECT_NEAR(moment.centre.x - start, 0.45, 0.05);
  driver.hold(Controls{.speed = 0.15}, 30);
  EXPECT_EQ(driver.playground.phase(), Phase::finished);
  EXPECT_NEAR(moment.centre.z, 1 + driver.robot.ride_height(), 0.03);
}

TEST(Playground, SilenceStopsTheRobotHoweverLongItLasts) {
  for (const Seconds silence : {2., 3600.}) {
    Driver driver("nubot", "default", "flat");
    const float before = driver.hold(Controls{.speed = 0.3}, 3).centre.x;
    driver.playground.advance(driver.now += silence, std::nullopt);
    const Moment& moment = driver.playground.moment();
    EXPECT_EQ(moment.decision.reason, Reason::no_operator);
    EXPECT_EQ(moment.decision.command.speed, 0);
    EXPECT_LT(moment.centre.x - before, 0.3 * (OperatorLink::lifetime + Runtime::stop_time));
  }
}

TEST(Playground, AMessageAfterASilenceDoesNotDriveThroughIt) {
  Driver driver("nubot", "default", "flat");
  const float before = driver.hold(Controls{}, 1).centre.x;
  driver.playground.advance(driver.now + 2, Controls{.speed = 0.3});
  EXPECT_NEAR(driver.playground.moment().centre.x, before, 0.005);
}

TEST(Playground, ManualFlippersMoveWhileAskedTo) {
  Driver driver("nubot", "default", "flat");
  const Pair<float> before = driver.hold(Controls{.automatic = false}, 0.5).angles;
  driver.hold(Controls{.automatic = false, .flippers = {1, -1}}, 1);
  const Moment& moment = driver.hold(Controls{.automatic = false}, 2);
  EXPECT_FALSE(moment.decision.automatic);
  EXPECT_NEAR(moment.angles[front] - before[front], 25 * degree, 3 * degree);
  EXPECT_NEAR(moment.angles[rear] - before[rear], -25 * degree, 3 * degree);
  EXPECT_TRUE(driver.hold(Controls{}, 0.1).decision.automatic);
}

TEST(Playground, TheReflexSwitchDecidesAtACliff) {
  const Scratch folder;
  Driver driver("nubot", "default", folder.write("cliff.csv", "0,0\n0,-1.5\n"));
  const auto drop = [&](bool reflex) {
    driver.playground.start(0, false);
    return -driver.hold(Controls{.speed = 0.2, .reflex = reflex}, 25).centre.z;
  };
  EXPECT_GT(drop(false), 0.1);
  EXPECT_LT(drop(true), 0);
  EXPECT_EQ(driver.playground.moment().decision.status(), Status::held);
}

TEST(Playground, EveryRobotsFallsMakeALogToLearnFrom) {
  for (const char* name : {"nubot", "absolem", "marv", "vgtv"}) {
    Driver driver(name, "manual", "hazard-wall");
    Playground& playground = driver.playground;
    for (int tries = 0; tries < 30 && playground.falls() < 3; ++tries) {
      playground.start(0, true);
      driver.hold(Controls{.speed = driver.robot.tracks.max_speed, .reflex = false}, 20);
    }
    ASSERT_EQ(playground.falls(), 3) << name;
    const std::vector<LabelledRun> runs = label_log(parse_log(log_to_csv(playground.log()), name));
    EXPECT_EQ(std::ranges::count_if(runs, has_fall), 3) << name;
    EXPECT_EQ(error_of([&] { split_runs(runs, Random(0)); }), "no error");

    playground.clear_log();
    EXPECT_EQ(playground.falls(), 0);
    EXPECT_EQ(playground.phase(), Phase::driving);
  }
}

TEST(Playground, StandingStillDoesNotFillTheLog) {
  Driver driver("nubot", "default", "flat");
  driver.hold(Controls{}, 60);
  const std::size_t rows = driver.playground.log().size();
  EXPECT_LT(rows, 5 / physics_step);
  driver.hold(Controls{.speed = 0.1}, 1);
  EXPECT_NEAR(driver.playground.log().size() - rows, 1 / physics_step, 3);
}

TEST(Playground, HasOperatorInputFromTheFirstRequestUntilTheLogIsCleared) {
  Driver driver("nubot", "default", "flat");
  for (const Controls& controls :
       {Controls{.speed = -0.1}, Controls{.automatic = false, .flippers = {0, 1}}}) {
    driver.hold(Controls{}, 0.2);
    EXPECT_FALSE(driver.playground.has_operator_input());
    driver.hold(controls, 0.2);
    driver.playground.start(0, false);
    driver.hold(Controls{}, 0.2);
    EXPECT_TRUE(driver.playground.has_operator_input());
    driver.playground.clear_log();
  }
}

TEST(Playground, ARandomCourseChangesOnlyWhenAskedTo) {
  Driver driver("nubot", "default", "random");
  const auto finish = [&](bool anew) {
    driver.playground.start(0, anew);
    return driver.playground.scenario().lines.finish;
  };
  const float first = finish(false);
  EXPECT_EQ(finish(false), first);
  EXPECT_NE(finish(true), first);
  EXPECT_THAT(error_of([&] { driver.playground.start(999, false); }), HasSubstr("no course 999"));
}

}  // namespace
}  // namespace grouser
