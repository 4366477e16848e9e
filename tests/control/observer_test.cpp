#include "control/observer.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "base/random.hpp"
#include "control/ramp.hpp"

namespace grouser {
namespace {

const Robot robot = load_robot("nubot");

std::vector<float> inputs_of(Observer& observer, const Layout& layout, const Situation& situation) {
  std::vector<float> inputs(layout.inputs());
  observer.observe(situation, inputs);
  return inputs;
}

TEST(PaperLayout, IsFifteenMeanHeightsAndThreeAngles) {
  const Layout layout = Layout::paper(robot);
  EXPECT_NEAR(layout.period, 0.6, 1e-6);
  // A step of 0.2 m that starts a third of the way into the tenth bin, which spans 0.225 to 0.375.
  std::vector<float> z(480);
  for (int i = 0; i < 480; ++i) z[i] = -1.1975 + i * 0.005 > 0.275 ? 0.1 : -0.1;
  Observer observer(robot, layout);
  const auto inputs =
      inputs_of(observer, layout,
                {0.15, 0, 6 * degree, {30 * degree, -15 * degree}, {}, {-1.1975, 0.005, z}});
  ASSERT_EQ(inputs.size(), 18);
  EXPECT_NEAR(inputs[8], -0.2, 1e-4);
  EXPECT_NEAR(inputs[9], 0.2 / 3, 1e-4);
  EXPECT_NEAR(inputs[10], 0.2, 1e-4);
  EXPECT_NEAR(inputs[15], 0.5, 1e-6);
  EXPECT_NEAR(inputs[16], -0.25, 1e-6);
  EXPECT_NEAR(inputs[17], 0.1, 1e-6);
}

TEST(PaperLayout, NineActionsTurnEachFlipperByFifteenDegreesWithinSixty) {
  const Layout layout = Layout::paper(robot);
  Observer observer(robot, layout);
  inputs_of(observer, layout, {0.15, 0, 0, {}, {0, 60 * degree}, {}});
  std::multiset<std::pair<long, long>> goals;
  for (int action = 0; action < paper_actions; ++action) {
    const Pair<float> goal = observer.goal_of_action(action);
    goals.emplace(std::lround(goal[front] / degree), std::lround(goal[rear] / degree));
  }
  for (const long angle : {-15, 0, 15}) {
    EXPECT_EQ(goals.count({angle, 45}), 1);
    EXPECT_EQ(goals.count({angle, 60}), 2);
  }
}

RC_GTEST_PROP(SmoothLayout, ReversingIsDrivingForwardsInAMirror, (std::uint64_t seed)) {
  Random random(seed);
  const Layout layout = Layout::smooth(robot, 0.3);
  std::vector<float> z(layout.grid.count);
  for (float& height : z) height = random.chance(0.2) ? NAN : random.uniform(-0.5, 0.5);
  const std::vector<float> mirrored(z.rbegin(), z.rend());
  const float pitch = random.uniform(-1, 1);
  const Pair<float> angles = {random.uniform(-1, 1), random.uniform(-1, 1)};
  const Pair<float> swapped = {angles[rear], angles[front]};
  const float x0 = layout.grid.x(0);

  Observer forwards(robot, layout);
  Observer backwards(robot, layout);
  const auto ahead =
      inputs_of(forwards, layout, {0.2, 0, pitch, angles, angles, {x0, layout.grid.dx, z}});
  const auto behind = inputs_of(
      backwards, layout, {-0.2, 0, -pitch, swapped, swapped, {x0, layout.grid.dx, mirrored}});
  const std::vector<std::string> names = layout.input_names();
  RC_ASSERT(names.size() == ahead.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    RC_ASSERT(std::isfinite(ahead[i]));
    RC_ASSERT((ahead[i] == behind[i]) == (names[i] != "reversed"));
  }
  const Pair<float> outputs = {0.7, -0.4};
  RC_ASSERT(forwards.goal_of_outputs(outputs)[front] == backwards.goal_of_outputs(outputs)[rear]);
}

TEST(SmoothLayout, UnknownGroundDoesNotLookLikeFlatGround) {
  const Layout layout = Layout::smooth(robot, 0.3);
  std::vector<float> z(layout.grid.count, -robot.ride_height());
  const Situation situation = {0.15, 0, 0, {}, {}, {layout.grid.x(0), layout.grid.dx, z}};
  Observer observer(robot, layout);
  const auto flat = inputs_of(observer, layout, situation);
  std::fill(z.begin() + 36, z.end(), NAN);
  const auto edge = inputs_of(observer, layout, situation);
  EXPECT_NEAR(flat[31], 0, 1e-6);
  EXPECT_LT(edge[31], -1);
  EXPECT_EQ(flat[40], 0);
  EXPECT_EQ(edge[40], 1);
}

TEST(Ramp, ArrivesAtTheNextDecisionOrAtTheTopRate) {
  const Flipper& flipper = robot.flippers[front];
  for (const auto& [goal, reached] : {std::pair{3.F, 3.F}, {-90.F, -7.5F}}) {
    Ramp<float> ramp = {};
    ramp.aim(flipper, goal * degree, 0.3);
    for (int tick = 0; tick < 15; ++tick) ramp.advance(flipper, ramp.setpoint, 0.02);
    EXPECT_NEAR(ramp.setpoint / degree, reached, 1e-3);
  }
}

TEST(Ramp, WaitsForAStalledFlipper) {
  Ramp<float> ramp = {};
  ramp.aim(robot.flippers[front], pi / 2, 0.3);
  for (int tick = 0; tick < 500; ++tick) ramp.advance(robot.flippers[front], 0, 0.02);
  EXPECT_NEAR(ramp.setpoint / degree, 5 + 2 * 0.08 * 25, 1e-3);
}

}  // namespace
}  // namespace grouser
