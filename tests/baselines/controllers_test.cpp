#include "control/controllers.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "base/error.hpp"
#include "control/resting_pose_outlook.hpp"
#include "eval/summary.hpp"
#include "eval/trial.hpp"

namespace grouser {
namespace {

Summary cross_courses(const Robot& robot, const std::string& controller,
                      Conditions conditions = {}) {
  const TrialSettings settings = {
      .conditions = conditions, .episodes = 32, .split = Split::validation, .threads = 1};
  return summarise(
      run_trial(robot, *make_controller(controller, robot), find_courses("random")[0], settings)
          .episodes);
}

Robot without(End end) {
  Robot robot = load_robot("nubot");
  robot.flippers[end] = {};
  return robot;
}

class Baseline : public testing::TestWithParam<std::string> {};

TEST_P(Baseline, CrossesValidationCoursesMoreGentlyThanFixedFlippersOnEveryRobot) {
  for (const char* name : {"nubot", "absolem", "marv"}) {
    const Robot robot = load_robot(name);
    const Summary summary = cross_courses(robot, GetParam());
    const Summary fixed = cross_courses(robot, "fixed");
    EXPECT_GE(summary.reached_share(), 0.9) << name;
    if (!summary.metrics || !fixed.metrics) FAIL() << name;
    EXPECT_LT(summary.metrics->mean.peak_pitch_rate, fixed.metrics->mean.peak_pitch_rate) << name;
  }
}

TEST_P(Baseline, CrossesGroundThatALidarSeesOnlyInPart) {
  Conditions conditions;
  conditions.kind = Conditions::Kind::lidar;
  EXPECT_GE(cross_courses(load_robot("nubot"), GetParam(), conditions).reached_share(), 0.85);
}

TEST_P(Baseline, CrossesCoursesWithOneFlipperAbsent) {
  for (const End end : ends)
    EXPECT_GE(cross_courses(without(end), GetParam()).reached_share(), 0.75) << end;
}

TEST_P(Baseline, InReverseActsAsTheMirroredRobotDoesForwards) {
  Robot robot = load_robot("absolem");
  robot.flippers[rear].length *= 0.7;
  const auto backwards = make_controller(GetParam(), robot);
  const auto forwards = make_controller(GetParam(), mirrored(robot));
  const Grid grid = forwards->grid();
  Random random(1);
  for (int trial = 0; trial < 50; ++trial) {
    std::vector<float> ground(grid.count);
    float height = -0.1;
    for (float& cell : ground) {
      if (random.chance(0.1)) height += random.uniform(-0.15, 0.15);
      cell = random.chance(0.05) ? NAN : height;
    }
    const std::vector<float> flipped(ground.rbegin(), ground.rend());
    const float pitch = random.uniform(-0.4, 0.4);
    const Pair<float> angles = {random.uniform(-0.5, 1), random.uniform(-0.5, 1)};
    const Pair<float> swapped = {angles[rear], angles[front]};
    forwards->reset();
    backwards->reset();
    const Pair<float> ahead =
        forwards->decide({0.2, 0, pitch, angles, angles, {grid.x(0), grid.dx, ground}});
    const Pair<float> astern =
        backwards->decide({-0.2, 0, -pitch, swapped, swapped, {grid.x(0), grid.dx, flipped}});
    EXPECT_FLOAT_EQ(astern[rear], ahead[front]);
    EXPECT_FLOAT_EQ(astern[front], ahead[rear]);
  }
}

TEST_P(Baseline, GivesGoalsWithinRangeForAnyInput) {
  constexpr float huge = std::numeric_limits<float>::max();
  constexpr std::array<float, 8> oddities = {NAN, INFINITY, -INFINITY, huge, -huge, 0, 99, -99};
  Random random(2);
  for (const Robot& robot : {load_robot("marv"), without(front), without(rear)}) {
    const auto controller = make_controller(GetParam(), robot);
    const Grid grid = controller->grid();
    const auto draw = [&] {
      return random.chance(0.2) ? oddities[random.below(oddities.size())] : random.uniform(-2, 2);
    };
    for (int trial = 0; trial < 400; ++trial) {
      std::vector<float> ground(trial % 7 == 0 ? 0 : grid.count);
      for (float& cell : ground) cell = trial % 5 == 0 ? NAN : draw();
      const Profile terrain =
          trial % 3 == 0 ? Profile{draw(), draw(), ground} : Profile{grid.x(0), grid.dx, ground};
      const Pair<float> goal =
          controller->decide({draw(), draw(), draw(), {draw(), draw()}, {draw(), draw()}, terrain});
      for (const End end : ends) {
        ASSERT_GE(goal[end], robot.flippers[end].min_angle) << trial;
        ASSERT_LE(goal[end], robot.flippers[end].max_angle) << trial;
      }
    }
  }
}

TEST_P(Baseline, IsSuggestedForItsMisspeltName) {
  EXPECT_THAT([] { make_controller(GetParam() + "s", load_robot("nubot")); },
              testing::ThrowsMessage<InputError>(testing::EndsWith(GetParam() + "?")));
}

INSTANTIATE_TEST_SUITE_P(, Baseline, testing::Values("geometric", "planner"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace grouser
