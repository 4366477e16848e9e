#include "model/robot.hpp"

#include "model/outline.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

const std::string one_arm = R"(
[chassis]
length_m = 0.4
radius_m = 0.05
mass_kg = 10
[tracks]
max_speed_m_s = 0.5
max_force_n = 200
[front_flipper]
count = 1
length_m = 0.3
root_radius_m = 0.05
tip_radius_m = 0.02
mass_kg = 2
rate_deg_s = 30
torque_n_m = 20
)";

std::string error_in(const std::string& toml) {
  return error_of([&] { parse_robot(toml, "robot.toml"); });
}

TEST(Robot, BuiltInRobotsHaveTheirMakersMasses) {
  EXPECT_NEAR(load_robot("nubot").mass(), 45, 1e-3);
  EXPECT_NEAR(load_robot("absolem").mass(), 38.7, 1e-3);
  EXPECT_NEAR(load_robot("marv").mass(), 60.4, 1e-3);
  EXPECT_FALSE(load_robot("marv").chassis.driven);
}

TEST(Robot, AFlipperMayBeAbsentAndTheRestHasDefaults) {
  const Robot robot = parse_robot(one_arm, "folder/mine.toml");
  EXPECT_EQ(robot.name, "mine");
  EXPECT_FALSE(robot.flippers[rear].present());
  EXPECT_FLOAT_EQ(robot.mass(), 12);
  EXPECT_FLOAT_EQ(robot.flippers[front].centre_of_mass, 0.15);
  EXPECT_FLOAT_EQ(robot.tracks.cruise_speed, 0.25);
  EXPECT_FLOAT_EQ(robot.reach(), 0.2 + 0.3 + 0.02);
}

TEST(Robot, ASavedCopyIsTheSameRobot) {
  for (Robot robot : {load_robot("nubot"), load_robot("marv"), parse_robot(one_arm, "mine")}) {
    const std::string saved = to_toml(robot.fields());
    Robot copy = parse_robot(saved, "copy");
    EXPECT_EQ(to_toml(copy.fields()), saved);
  }
}

TEST(Robot, MistakesAreNamed) {
  EXPECT_EQ(error_in(replaced(one_arm, "0.3", "-0.3")),
            "robot.toml:11: front_flipper.length_m is -0.3; expected 0.05 to 1.5");
  EXPECT_THAT(error_in(replaced(one_arm, "torque_n_m = 20", "")),
              HasSubstr("front_flipper.torque_n_m is missing"));
  EXPECT_THAT(error_in(replaced(one_arm, "front_flipper", "front_flippers")),
              HasSubstr("did you mean front_flipper.count?"));
  EXPECT_THAT(error_in(one_arm + "min_angle_deg = -1.5\nmax_angle_deg = 1.5"),
              HasSubstr("give them in degrees"));
  EXPECT_THAT(error_in(replaced(one_arm, "[tracks]", "[tracks]\ncruise_speed_m_s = 1")),
              HasSubstr("above tracks.max_speed_m_s"));
  EXPECT_THAT(error_in("format = 2" + one_arm), HasSubstr("format is 2; expected 1"));
  EXPECT_THAT(error_of([] { load_robot("nobot"); }), AllOf(HasSubstr("nobot"), HasSubstr("nubot")));
}

TEST(Outline, TipUpIsPositiveAtBothEndsAndNoseUpIsPositive) {
  const Robot robot = load_robot("nubot");
  const Outline<float> raised = outline_of<float>(robot, 0, {pi / 2, pi / 6});
  EXPECT_NEAR(raised.tip[front].z, 0.336, 1e-5);
  EXPECT_NEAR(raised.tip[rear].z, 0.168, 1e-5);
  EXPECT_NEAR(raised.tip[rear].x, -0.276 - 0.336 * std::cos(pi / 6), 1e-5);
  EXPECT_NEAR(outline_of<float>(robot, pi / 6, {0, 0}).hinge[front].z, 0.138, 1e-5);
}

TEST(Outline, RestsOnItsLowestWheels) {
  const Robot robot = load_robot("nubot");
  EXPECT_NEAR(rest_on_floor(robot, {0.5, 0.5}).height, 0.091, 1e-5);
  EXPECT_NEAR(rest_on_floor(robot, {-pi / 6, -pi / 6}).height, 0.09 + 0.168, 1e-4);
  // The front tip and the rear wheel, 0.552 along and 0.336 down from each other, are level.
  EXPECT_NEAR(rest_on_floor(robot, {-pi / 2, pi / 2}).pitch, std::atan2(0.336, 0.552), 3e-3);
}

}  // namespace
}  // namespace grouser
