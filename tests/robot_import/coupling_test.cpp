#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/random.hpp"
#include "cli/program.hpp"
#include "fixtures.hpp"

namespace grouser {
namespace {

std::string add_urdf_mimic(const std::string& urdf, const std::string& follower,
                           const std::string& leader, double multiplier = 1, double offset = 0) {
  return edit_element(urdf, follower, "</joint>",
                      fmt::format(R"(<mimic joint="{}" multiplier="{}" offset="{}"/></joint>)",
                                  leader, multiplier, offset));
}

/// A massless shaft, on joint `name`_j.
std::string add_shaft(const std::string& urdf, const std::string& name,
                      const std::string& limit = "") {
  return append_elements(urdf, make_urdf_part(name, "", "continuous", limit));
}

/// A 4 kg point mass, 0.3 m along x from joint `name`_j.
std::string add_boom(const std::string& urdf, const std::string& name) {
  return append_elements(
      urdf, make_urdf_part(name, R"(<inertial><origin xyz="0.3 0 0"/><mass value="4"/></inertial>)",
                           "continuous", R"(<origin xyz="0 0 0.3"/><axis xyz="0 1 0"/>)"));
}

std::string make_gearbox(const std::string& parent, const std::string& child, double ratio,
                         const std::string& axis2 = "0 1 0", const std::string& body = "base") {
  return fmt::format(
      "<joint name='gears' type='gearbox'><parent>{}</parent><child>{}</child><gearbox_ratio>{}"
      "</gearbox_ratio><gearbox_reference_body>{}</gearbox_reference_body><axis><xyz>0 1 0</xyz>"
      "</axis><axis2><xyz>{}</xyz></axis2></joint>",
      parent, child, ratio, body, axis2);
}

void expect_coupled_pair(const ImportedRobot& imported, End end, const std::string& drive_joint,
                         int sign) {
  EXPECT_EQ(imported.robot.flippers[end].count, 2);
  ASSERT_EQ(imported.joints[end].size(), 2);
  for (const JointMapping& mapping : imported.joints[end]) {
    EXPECT_EQ(mapping.name, drive_joint);
    EXPECT_EQ(mapping.sign, sign);
    EXPECT_EQ(mapping.coupled_joints.size(), 2);
  }
}

TEST(FlipperCoupling, LeftAndRightAreCoupledPairInEveryOutput) {
  const Scratch directory;
  write_file(directory / "r.urdf", add_urdf_mimic(read_base_urdf(), "fr_j", "fl_j"));
  const std::string statement = "fl_j and fr_j are a coupled pair, commanded through fl_j";
  EXPECT_THAT(run(directory, "import robot r.urdf --out r.toml").out, HasSubstr(statement));
  EXPECT_THAT(directory.read("r.toml"), HasSubstr(statement));
  EXPECT_THAT(directory.read("r-joints.toml"),
              AllOf(HasSubstr(statement), HasSubstr("[joints.front_right]\nname = \"fl_j\""),
                    HasSubstr("[joints.rear_right]\nname = \"rr_j\"")));
  const Json joints = run(directory, "import robot r.urdf --out r.toml --json").json()["joints"];
  EXPECT_EQ(joints["front_right"]["coupled_joints"], Json({"fl_j", "fr_j"}));
  EXPECT_FALSE(joints["rear_right"].contains("coupled_joints"));
  const Robot robot = load_robot(directory / "r.toml");
  EXPECT_FLOAT_EQ(robot.flippers[front].max_torque, 25);
  EXPECT_FLOAT_EQ(robot.flippers[rear].max_torque, 50);
}

TEST(FlipperCoupling, FollowerWithMirroredAxisAndZeroLimitsUsesLeaderLimits) {
  std::string urdf = edit_element(read_base_urdf(), "rl_j", "0 1 0", "0 -1 0");
  urdf = edit_element(urdf, "rl_j", R"(lower="-3" upper="3" effort="50" velocity="1")",
                      R"(lower="0" upper="0" effort="0" velocity="0")");
  urdf = edit_element(urdf, "rr_j", R"(lower="-3")", R"(lower="-1")");
  const ImportedRobot imported = import(add_urdf_mimic(urdf, "rl_j", "rr_j", -1));
  expect_coupled_pair(imported, rear, "rr_j", 1);
  EXPECT_NEAR(imported.robot.flippers[rear].min_angle, -1, 2e-3);
  EXPECT_NEAR(imported.robot.flippers[rear].max_angle, 3, 2e-3);
  EXPECT_NEAR(imported.robot.flippers[rear].max_rate, 1, 2e-3);
}

TEST(FlipperCoupling, ReadsGazeboPluginAndRos2ControlParameters) {
  for (const std::string_view pattern :
       {"<gazebo><plugin><joint>fl_j</joint><mimicJoint>{}</mimicJoint><multiplier>{}</multiplier>"
        "</plugin></gazebo>",
        "<gazebo><plugin><jointName>fl_j</jointName><mimicJoint>{}</mimicJoint>"
        "<multiplier>{}</multiplier></plugin></gazebo>",
        "<ros2_control><joint name='{}'><param name='mimic'>fl_j</param>"
        "<param name='multiplier'>{}</param></joint></ros2_control>"}) {
    SCOPED_TRACE(pattern);
    const auto make_urdf = [&](const char* follower, const char* multiplier) {
      return append_elements(read_base_urdf(),
                             fmt::format(fmt::runtime(pattern), follower, multiplier));
    };
    expect_coupled_pair(import(make_urdf("fr_j", "1")), front, "fl_j", -1);
    expect_coupled_pair(import(add_urdf_mimic(make_urdf("fr_j", "1"), "fr_j", "fl_j")), front,
                        "fl_j", -1);
    EXPECT_THAT(refusal_of(make_urdf("rl_j", "-1")), HasSubstr("fl_j, rl_j all follow one joint"));
    EXPECT_THAT(refusal_of(make_urdf("fr_j", "2")), HasSubstr("turns 2 degrees"));
    EXPECT_THAT(refusal_of(make_urdf("fr_j", "x")), HasSubstr("invalid mimic constraint"));
    EXPECT_EQ(import(make_urdf("absent_j", "x")).joints[front][1].name, "fr_j");
  }
  EXPECT_THAT(refusal_of(append_elements(
                  read_base_sdf(),
                  "<plugin><joint>fl_joint</joint><mimicJoint>rl_joint</mimicJoint></plugin>")),
              HasSubstr("fl_joint, rl_joint all follow one joint"));
}

TEST(FlipperCoupling, RejectsFrontCoupledToRearEvenIfRearIsNotNamed) {
  const auto names_joints = HasSubstr("fl_j, fr_j, rl_j, rr_j all follow one joint, fl_j");
  EXPECT_THAT(refusal_of(read_fixture("mimic_rear.urdf")), names_joints);
  EXPECT_THAT(refusal_of(read_fixture("mimic_rear.urdf"), {"flipper=fl_j", "flipper=fr_j"}),
              names_joints);
  const std::string chain =
      add_urdf_mimic(add_urdf_mimic(add_shaft(read_base_urdf(), "shaft"), "shaft_j", "fr_j", 5),
                     "rr_j", "shaft_j");
  EXPECT_THAT(refusal_of(chain), HasSubstr("fr_j, rr_j all follow one joint, fr_j"));
  EXPECT_THAT(refusal_of(append_elements(read_base_sdf(), make_gearbox("fl", "rl", 1))),
              HasSubstr("fl_joint, rl_joint all follow one joint"));
  EXPECT_THAT(refusal_of(append_elements(
                  read_base_sdf(),
                  "<joint name='rod' type='ball'><parent>fl</parent><child>rl</child></joint>")),
              HasSubstr("joint rod connects a front flipper to a rear flipper"));
}

TEST(FlipperCoupling, RejectsPairWhoseAnglesDiffer) {
  const std::string urdf = read_base_urdf();
  EXPECT_THAT(refusal_of(add_urdf_mimic(urdf, "fr_j", "fl_j", -1)),
              HasSubstr("fl_j and fr_j are coupled so that the right flipper turns -1 degrees"));
  EXPECT_THAT(refusal_of(add_urdf_mimic(urdf, "fr_j", "fl_j", 0.5)),
              HasSubstr("turns 0.5 degrees"));
  EXPECT_THAT(refusal_of(add_urdf_mimic(urdf, "fr_j", "fl_j", 1, 0.5)),
              HasSubstr("angles differ by 28.6 degrees"));
}

TEST(FlipperCoupling, InvalidConstraintIsErrorOnlyOnFlipper) {
  const std::string urdf = append_elements(add_shaft(read_base_urdf(), "finger"),
                                           make_urdf_part("mast", "", "fixed", ""));
  EXPECT_THAT(refusal_of(add_urdf_mimic(urdf, "fr_j", "fl_jj")),
              AllOf(HasSubstr("joint fr_j"), HasSubstr("is not a joint; did you mean fl_j?")));
  EXPECT_THAT(refusal_of(add_urdf_mimic(urdf, "fr_j", "fl_j", 0)), HasSubstr("multiplier 0"));
  EXPECT_THAT(refusal_of(add_urdf_mimic(urdf, "fr_j", "mast_j")),
              HasSubstr("mimics mast_j, which is a fixed joint"));
  EXPECT_THAT(refusal_of(add_urdf_mimic(add_urdf_mimic(urdf, "fr_j", "fl_j"), "fl_j", "fr_j", 2)),
              HasSubstr("cycle"));
  const ImportedRobot imported = import(add_urdf_mimic(urdf, "finger_j", "thumb_j"));
  EXPECT_EQ(list_settings(imported), list_settings(import(urdf)));
  EXPECT_THAT(imported.assumptions, Contains(HasSubstr("joint finger_j has an invalid <mimic>")));
}

RC_GTEST_PROP(FlipperCoupling, ChainWhoseProductIsIdentityIsCoupledPair, (std::uint64_t seed)) {
  Random random(seed);
  std::string urdf = read_base_urdf();
  std::string leader = "fl_j";
  double multiplier = 1;
  double offset = 0;
  for (int remaining = random.between(1, 4); remaining > 0; --remaining) {
    const std::string name = fmt::format("shaft{}_{}", random.below(10), remaining);
    const double step_multiplier = random.uniform(0.2, 5) * (random.chance(0.5) ? 1 : -1);
    const double step_offset = random.uniform(-2, 2);
    const std::string joint = name + "_j";
    urdf = add_urdf_mimic(add_shaft(urdf, name), joint, leader, step_multiplier, step_offset);
    multiplier *= step_multiplier;
    offset = step_multiplier * offset + step_offset;
    leader = joint;
  }
  const ImportedRobot imported =
      import(add_urdf_mimic(urdf, "fr_j", leader, 1 / multiplier, -offset / multiplier));
  RC_ASSERT(list_settings(imported) ==
            list_settings(import(add_urdf_mimic(read_base_urdf(), "fr_j", "fl_j"))));
}

TEST(FlipperCoupling, SeparateDriveJointGivesLimitsAndMapping) {
  const auto import_driven = [](const std::string& limit, double multiplier, double offset) {
    const std::string urdf = add_shaft(read_base_urdf(), "motor", limit);
    return import(add_urdf_mimic(add_urdf_mimic(urdf, "fl_j", "motor_j", multiplier, offset),
                                 "fr_j", "motor_j", multiplier, offset));
  };
  const ImportedRobot direct = import_driven("<limit effort='60' velocity='0.5'/>", -1, 0.25);
  expect_coupled_pair(direct, front, "motor_j", 1);
  EXPECT_NEAR(direct.joints[front][1].offset, -0.25, 2e-3);
  EXPECT_NEAR(direct.robot.flippers[front].max_torque, 30, 1e-3);

  const ImportedRobot geared = import_driven("<limit effort='0.8' velocity='50'/>", 0.01, 0);
  expect_coupled_pair(geared, front, "fl_j", -1);
  EXPECT_NEAR(geared.robot.flippers[front].max_torque, 40, 1e-3);
  EXPECT_NEAR(geared.robot.flippers[front].max_rate, 0.5, 2e-3);
  EXPECT_THAT(geared.assumptions, Contains(HasSubstr("follows motor_j with multiplier 0.01")));
}

TEST(FlipperCoupling, SdfMimicAppliesReference) {
  const auto add_sdf_mimic = [](double reference) {
    return edit_element(read_base_sdf(), "fr_joint", "</axis>",
                        fmt::format("<mimic joint='fl_joint'><multiplier>1</multiplier><offset>0.4"
                                    "</offset><reference>{}</reference></mimic></axis>",
                                    reference));
  };
  expect_coupled_pair(import(add_sdf_mimic(0.4)), front, "fl_joint", -1);
  EXPECT_THAT(refusal_of(add_sdf_mimic(0)), HasSubstr("angles differ by 22.9 degrees"));
}

TEST(FlipperCoupling, GearboxReversesDirectionAndFollowsItsAxes) {
  const std::string sdf = read_base_sdf();
  const auto add_gearbox = [&](auto... arguments) {
    return append_elements(sdf, make_gearbox("fl", "fr", arguments...));
  };
  expect_coupled_pair(import(add_gearbox(-1)), front, "fl_joint", -1);
  expect_coupled_pair(import(add_gearbox(1, "0 -1 0")), front, "fl_joint", -1);
  expect_coupled_pair(import(edit_element(add_gearbox(-1), "fl_joint", ">60<", ">0<")), front,
                      "fr_joint", -1);
  EXPECT_THAT(refusal_of(add_gearbox(1)), HasSubstr("turns -1 degrees"));
  EXPECT_THAT(refusal_of(add_gearbox(1, "1 0 0")), HasSubstr("gearbox gears: its axis and axis2"));
  EXPECT_THAT(refusal_of(add_gearbox(-1, "0 1 0", "bass")), HasSubstr("did you mean base?"));
  const std::string extension = make_gearbox("rl", "rr", -1, "0 1 0", "base_link");
  expect_coupled_pair(
      import(append_elements(read_base_urdf(), "<gazebo>" + extension + "</gazebo>")), rear, "rl_j",
      1);
}

TEST(FlipperCoupling, RejectsFlipperThatMovesHeavyPart) {
  EXPECT_THAT(refusal_of(add_urdf_mimic(add_boom(read_base_urdf(), "boom"), "boom_j", "fl_j")),
              HasSubstr("fl_j is coupled to joint boom_j, which moves 4 kg"));
}

TEST(PassiveFlipper, IsRejectedByNameUnlessTorqueIsSetOrItIsNotNamed) {
  const std::string urdf = read_base_urdf();
  const std::string zero_effort = edit_element(
      edit_element(urdf, "rl_j", "effort=\"50\"", "effort=\"0\""), "rr_j", "\"50\"", "\"0\"");
  EXPECT_THAT(refusal_of(zero_effort), HasSubstr("rl_j is passive: it has an effort limit of 0"));
  EXPECT_EQ(import(zero_effort, {"set=rear_flipper.torque_n_m=9"}).robot.flippers[rear].max_torque,
            9);
  EXPECT_FALSE(
      import(zero_effort, {"flipper=fl_j", "flipper=fr_j"}).robot.flippers[rear].present());

  const std::string front_drives =
      "<transmission><joint name='fl_j'/></transmission><ros2_control><joint name='fr_j'>"
      "<command_interface/></joint><joint name='rl_j'><state_interface/></joint></ros2_control>";
  EXPECT_THAT(refusal_of(append_elements(urdf, front_drives)),
              HasSubstr("rl_j is passive: it has no transmission or command interface"));

  const std::string spring =
      "<effort>-1</effort></limit><dynamics><spring_stiffness>20"
      "</spring_stiffness></dynamics>";
  EXPECT_THAT(
      refusal_of(edit_element(read_base_sdf(), "rr_joint",
                              "<effort>60</effort><velocity>0.6</velocity></limit>", spring)),
      HasSubstr("rr_joint is passive: it has spring_stiffness 20"));
}

TEST(PassiveFlipper, ZeroEffortOnEveryFlipperIsPlaceholder) {
  std::string urdf = read_base_urdf();
  for (const char* joint : {"fl_j", "fr_j", "rl_j", "rr_j"})
    urdf = edit_element(urdf, joint, "\"50\"", "\"0\"");
  EXPECT_THAT(import(urdf).assumptions, Contains(HasSubstr("no usable effort limit")));
}

TEST(TravelPose, MimicJointFollowsItsLeaderAndOnlyLeaderIsWatched) {
  const std::string urdf = add_urdf_mimic(add_boom(add_shaft(read_base_urdf(), "crank"), "boom"),
                                          "boom_j", "crank_j", -2);
  for (const std::vector<std::string>& pose : std::vector<std::vector<std::string>>{
           {"pose=crank_j=45"}, {"pose=boom_j=-90"}, {"pose=boom_j=-90", "pose=crank_j=45"}}) {
    const Robot robot = import(urdf, pose).robot;
    EXPECT_NEAR(robot.chassis.centre_of_mass.x, 0, 1e-4);
    EXPECT_NEAR(robot.chassis.centre_of_mass.z, 4 * 0.6 / 24, 1e-4);
    ASSERT_EQ(robot.watched_joints.size(), 1);
    EXPECT_EQ(robot.watched_joints[0].name, "crank_j");
    EXPECT_FLOAT_EQ(robot.watched_joints[0].angle, 45 * degree);
  }
  EXPECT_THAT(list_settings(import(urdf)), Contains("travel_pose.joints_deg.crank_j=0"));
  EXPECT_THAT(refusal_of(urdf, {"pose=crank_j=45", "pose=boom_j=10"}), HasSubstr("puts it at -90"));
}

}  // namespace
}  // namespace grouser
