#include "robot_import/robot_import.hpp"

#include "cli/program.hpp"
#include "fixtures.hpp"
#include "models.hpp"
#include "support/random_robot.hpp"

namespace grouser {
namespace {

void expect_same_sizes(const Robot& found, const Robot& known, float tolerance) {
  EXPECT_NEAR(found.chassis.length, known.chassis.length, tolerance);
  EXPECT_NEAR(found.chassis.radius, known.chassis.radius, tolerance);
  EXPECT_EQ(found.chassis.driven, known.chassis.driven);
  for (const End end : ends) {
    EXPECT_EQ(found.flippers[end].count, known.flippers[end].count);
    for (const auto figure :
         {&Flipper::length, &Flipper::root_radius, &Flipper::tip_radius, &Flipper::mass})
      EXPECT_NEAR(found.flippers[end].*figure, known.flippers[end].*figure, tolerance);
  }
}

TEST(ImportRobot, ARandomRobotComesBackWhateverItsFramesAxesAndNames) {
  for (int seed = 0; seed < 32; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Robot known = random_robot(random);
    if (!known.flippers[front].present() && !known.flippers[rear].present()) continue;
    if (!known.chassis.driven) known.chassis.radius /= 2;
    for (Flipper& flipper : known.flippers) {
      if (known.chassis.driven)
        flipper.root_radius = min(flipper.root_radius, 1.15F * known.chassis.radius);
      flipper.tip_radius = max(flipper.tip_radius, flipper.present() ? 0.012F : 0.F);
    }
    const Scratch folder;
    const bool y_up = random.chance(0.3);
    ModelWriter writer(seed % 2 == 0, random.fork(0),
                       y_up ? Rotation{-0.5, -0.5, -0.5, 0.5} : Rotation{});
    const Position centre = {random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)};
    add_chassis(writer, known.chassis, centre);
    std::vector<std::string> names = {"rear_left", "wheel.1", "arm", "front_right_flipper"};
    std::rotate(names.begin(), names.begin() + random.below(4), names.end());
    Pair<std::vector<JointMapping>> joints;
    for (int i = 0; i < 4; ++i) {
      const End end = ends[i / 2];
      if (!known.flippers[end].present()) continue;
      joints[end].push_back({names[i], random.chance(0.5) ? 1 : -1, random.uniform(-pi, pi)});
      const std::string mesh =
          random.chance(0.5) ? ""
                             : folder.write(names[i] + ".obj", flipper_mesh(known.flippers[end]));
      add_flipper(writer, known.flippers[end], end, centre + hinge_of(known, end, 1 - i % 2 * 2),
                  joints[end].back(), mesh);
    }

    const ImportedRobot imported =
        y_up ? import(writer.text(), {"up=y", "forward=z"}) : import(writer.text());
    const Robot& robot = imported.robot;
    expect_same_sizes(robot, known, 1e-3);
    EXPECT_NEAR(robot.chassis.mass, known.chassis.mass, 1e-3);
    EXPECT_NEAR(robot.chassis.inertia, known.chassis.inertia, 1e-3);
    EXPECT_LT(length(robot.chassis.centre_of_mass - known.chassis.centre_of_mass), 1e-3);
    EXPECT_TRUE(robot.watched_joints.empty());
    for (const End end : ends) {
      for (const auto figure : {&Flipper::centre_of_mass, &Flipper::min_angle, &Flipper::max_angle,
                                &Flipper::max_rate, &Flipper::max_torque})
        EXPECT_NEAR(robot.flippers[end].*figure, known.flippers[end].*figure, 4e-3);
      ASSERT_EQ(imported.joints[end].size(), joints[end].size());
      for (std::size_t i = 0; i < joints[end].size(); ++i) {
        EXPECT_EQ(imported.joints[end][i].name, joints[end][i].name);
        EXPECT_EQ(imported.joints[end][i].sign, joints[end][i].sign);
        EXPECT_NEAR(imported.joints[end][i].offset, joints[end][i].offset, 2e-3);
      }
    }
  }
}

TEST(ImportRobot, AManipulatorIsNoFlipperAndCountsInItsTravelPose) {
  ModelWriter writer = nubot_model();
  writer.link("upper", {0.2, 0, 0.05}, {"arm.shoulder", "body", y_axis, -2, 2});
  writer.box("upper", {0.2, 0, 0.25}, {0.05, 0.05, 0.4});
  writer.link("fore", {0.2, 0, 0.45}, {"elbow", "upper", y_axis, -3, 3});
  writer.box("fore", {0.2, 0, 0.6}, {0.05, 0.05, 0.3});
  writer.mass("fore", 5, {0.2, 0, 0.75}, 0.01);

  const ImportedRobot upright = import(writer.text());
  EXPECT_NEAR(upright.robot.chassis.centre_of_mass.z, 5 * 0.75 / 40, 1e-4);
  EXPECT_NEAR(upright.robot.hull.height, 0.75, 1e-4);
  EXPECT_EQ(upright.robot.watched_joints.size(), 2);
  EXPECT_THAT(upright.assumptions, Contains(HasSubstr("--pose")));

  const Robot folded = import(writer.text(), {"pose=arm.shoulder=-90", "pose=elbow=90"}).robot;
  EXPECT_NEAR(folded.chassis.centre_of_mass.x, 5 * -0.2 / 40, 1e-4);
  EXPECT_NEAR(folded.chassis.centre_of_mass.z, 5 * 0.35 / 40, 1e-4);
  ASSERT_EQ(folded.watched_joints.size(), 2);
  EXPECT_EQ(folded.watched_joints[0].name, "arm.shoulder");
  EXPECT_FLOAT_EQ(folded.watched_joints[0].angle, -90 * degree);
  EXPECT_THAT(refusal_of(writer.text(), {"pose=elbo=1"}), HasSubstr("did you mean elbow?"));
  EXPECT_THAT(refusal_of(writer.text(), {"pose=elbow=175"}),
              HasSubstr("expected -171.9 to 171.9 degrees"));
}

TEST(ImportRobot, OneCentralArmIsBothFrontJointsAndOneToTheSideIsInDoubt) {
  const Robot nubot = load_robot("nubot");
  const auto model = [&](double side) {
    ModelWriter writer(false, Random(1));
    add_chassis(writer, nubot.chassis, {0, 0, 0});
    add_flipper(writer, nubot.flippers[front], front, hinge_of(nubot, front, side),
                {"raise", -1, 30 * degree});
    return writer.text();
  };
  const ImportedRobot imported = import(model(0));
  EXPECT_EQ(imported.robot.flippers[front].count, 1);
  EXPECT_FALSE(imported.robot.flippers[rear].present());
  std::vector<std::string> settings;
  for (const Entry& entry : parse_toml(imported.ros2_file, ""))
    settings.push_back(entry.key + "=" + entry.value);
  EXPECT_THAT(settings, testing::ElementsAre(
                            "joints.front_left.name=raise", "joints.front_left.sign=-1",
                            "joints.front_left.offset_deg=30", "joints.front_right.name=raise",
                            "joints.front_right.sign=-1", "joints.front_right.offset_deg=30"));
  EXPECT_THAT(refusal_of(model(1)), AllOf(HasSubstr("raise could be"), HasSubstr("--flipper")));
  EXPECT_EQ(import(model(1), {"flipper=raise"}).robot.flippers[front].count, 1);
}

TEST(ImportRobot, StopsMoreThanATurnApartAreStillStops) {
  Robot nubot = load_robot("nubot");
  Flipper& flipper = nubot.flippers[front];
  flipper.min_angle = -(flipper.max_angle = 200 * degree);
  ModelWriter writer(false, Random(1));
  add_chassis(writer, nubot.chassis, {0, 0, 0});
  add_flipper(writer, flipper, front, hinge_of(nubot, front, 0), {"raise", 1, 0});
  EXPECT_FALSE(import(writer.text()).robot.flippers[front].continuous());
}

/// NuBot's description, with other limits at the rear.
std::string with_rear_limits(bool sdf, float lower, float upper) {
  Robot nubot = load_robot("nubot");
  nubot.flippers[rear].min_angle = lower;
  nubot.flippers[rear].max_angle = upper;
  ModelWriter writer(sdf, Random(1));
  add_chassis(writer, nubot.chassis, {0, 0, 0});
  for (int i = 0; i < 4; ++i) {
    const End end = ends[i / 2];
    add_flipper(writer, nubot.flippers[end], end, hinge_of(nubot, end, 1 - i % 2 * 2),
                {fmt::format("j{}", i), 1, 0});
  }
  return writer.text();
}

TEST(ImportRobot, FlippersWhoseLimitsWereLeftAtZeroAreNotTakenForChassis) {
  for (const bool sdf : {false, true}) {
    const std::string text = with_rear_limits(sdf, 0, 0);
    EXPECT_THAT(refusal_of(text), HasSubstr("no room between its limits, at j2 and j3"));
    EXPECT_FALSE(import(text, {"flipper=j0", "flipper=j1"}).robot.flippers[rear].present());
  }
}

TEST(ImportRobot, LimitsThatMayBeDegreesAreNotTakenForNoStops) {
  const std::string text = with_rear_limits(false, -90, 90);
  EXPECT_THAT(refusal_of(text), HasSubstr("If those are degrees"));
  EXPECT_TRUE(
      import(text, {"set=rear_flipper.min_angle_deg=-180"}).robot.flippers[rear].continuous());
  EXPECT_TRUE(import(with_rear_limits(false, -1e4, 1e4)).robot.flippers[rear].continuous());
  EXPECT_NEAR(import(with_rear_limits(false, 0, 6.28)).robot.flippers[rear].min_angle, 0, 1e-3);
}

TEST(ImportRobot, WhatIsAssumedFollowsAMassThatWasSet) {
  const std::string text = nubot_model().text();
  const Robot light = import(text).robot;
  const Robot heavy = import(text, {"set=chassis.mass_kg=70", "set=front_flipper.mass_kg=4"}).robot;
  EXPECT_NEAR(heavy.tracks.max_force, 1.8 * gravity * heavy.mass(), 1);
  EXPECT_NEAR(heavy.chassis.inertia, 2 * light.chassis.inertia, 1e-3);
  EXPECT_THAT(refusal_of(text, {"set=travel_pose.joints_deg.arm=60"}), HasSubstr("give --pose"));
}

TEST(ImportRobot, MeshesAreFoundInTheirPackageOrWhereTheUserSays) {
  const Scratch folder;
  const Scratch elsewhere;
  const std::string obj = flipper_mesh(load_robot("nubot").flippers[front]);
  const auto length_with = [&](const std::string& text, const std::vector<std::string>& words) {
    return import(text, words, folder).robot.flippers[front].length;
  };
  const std::string urdf = nubot_model(false, "package://mine/parts/fin.obj").text();
  EXPECT_THAT(refusal_of(urdf),
              AllOf(HasSubstr("://mine/parts/fin.obj"), HasSubstr("--mesh-path DIR")));
  EXPECT_THAT(refusal_of(nubot_model(true, "https://example.invalid/fin.obj").text()),
              HasSubstr("nothing is fetched"));
  EXPECT_NEAR(length_with(urdf, {"mesh=fin.obj=" + elsewhere.write("other.obj", obj)}), 0.336,
              1e-3);

  std::filesystem::create_directories(elsewhere / "mine/parts");
  write_file(elsewhere / "mine/parts/fin.obj", obj);
  EXPECT_NEAR(length_with(nubot_model(true, "model://mine/parts/fin.obj").text(),
                          {"mesh-path=" + elsewhere / ""}),
              0.336, 1e-3);

  std::filesystem::create_directories(folder / "parts");
  write_file(folder / "parts/fin.obj", obj);
  write_file(folder / "package.xml", "<package><name>mine</name></package>");
  EXPECT_NEAR(length_with(urdf, {}), 0.336, 1e-3);
  EXPECT_THAT(error_of([&] { length_with(replaced(urdf, ".001 .001 .001", "1 1 1"), {}); }),
              HasSubstr("a scale of 0.001"));
}

TEST(ImportRobot, AMissingMeshIsPassedOverOnlyAboveTheWheels) {
  const auto with_mesh_at = [](double height) {
    ModelWriter writer = nubot_model();
    writer.link("thing", {0, 0, height}, {"mount", "body"});
    writer.mesh("thing", {{0, 0, height}}, "thing.stl");
    return writer.text();
  };
  EXPECT_THAT(import(with_mesh_at(0.3)).assumptions, Contains(HasSubstr("thing.stl is missing")));
  EXPECT_THAT(refusal_of(with_mesh_at(0)), HasSubstr("cannot find the mesh thing.stl"));
  EXPECT_EQ(refusal_of(with_mesh_at(0), {"skip_missing_meshes=true"}), "no error");
}

TEST(ImportRobot, AWorldMayIncludeTheRobotFromThisMachineOnly) {
  const Scratch folder;
  const std::string world =
      "<sdf version='1.11'><world name='w'><include><uri>model://mine</uri><pose>1 2 3 0 0 "
      "1</pose></include></world></sdf>";
  EXPECT_THAT(refusal_of(world),
              AllOf(HasSubstr("includes model://mine"), HasSubstr("nothing is fetched")));
  std::filesystem::create_directories(folder / "mine");
  write_file(folder / "mine/model.config",
             "<model><name>mine</name><sdf version='1.7'>model.sdf</sdf></model>");
  write_file(folder / "mine/model.sdf", nubot_model(true, "fin.obj").text());
  write_file(folder / "mine/fin.obj", flipper_mesh(load_robot("nubot").flippers[front]));
  EXPECT_NEAR(import(world, {}, folder).robot.mass(), 47, 1e-3);
  const std::string nested =
      "<sdf version='1.7'><model name='m'><include><uri>model://mine</uri><pose>1 2 3 0 0 "
      "3.14159</pose></include></model></sdf>";
  EXPECT_EQ(import(nested, {}, folder).joints[front][0].name, "mine::j3");
}

TEST(ImportRobot, ALidarIsReadFromGazebosTags) {
  const std::string lidar =
      "<link name='eye'/><joint name='mast' type='fixed'><parent link='root'/><child "
      "link='eye'/><origin xyz='0.1 0 0.4' rpy='0 0.5236 0'/></joint>"
      "<gazebo reference='eye'><sensor name='s' "
      "type='gpu_ray'><ray><scan><horizontal><samples>900</samples></horizontal><vertical>"
      "<samples>16</samples><min_angle>-0.2618</min_angle><max_angle>0.2618</max_angle></"
      "vertical></scan>"
      "<range><min>0.1</min><max>9</max></range></ray></sensor></gazebo></robot>";
  const Lidar found = import(replaced(nubot_model().text(), "</robot>", lidar)).robot.lidar;
  EXPECT_LT(length(found.position - Point{0.1, 0.4}), 1e-4);
  EXPECT_NEAR(found.down_angle, 45 * degree, 1e-3);
  EXPECT_NEAR(found.field, 30 * degree, 1e-3);
}

TEST(ImportRobot, RefusalsSayWhatToDo) {
  const std::string urdf = nubot_model().text();
  ModelWriter bare(false, Random(1));
  add_chassis(bare, load_robot("nubot").chassis, {0, 0, 0});
  EXPECT_THAT(refusal_of(bare.text()),
              AllOf(HasSubstr("found no flippers"), HasSubstr("--flipper")));
  EXPECT_THAT(refusal_of(nubot_model(false, "", Rotation::about(z_axis, half_turn / 2)).text()),
              HasSubstr("try --up z and --forward y or -y"));
  EXPECT_THAT(refusal_of(replaced(urdf, "value='35'", "value='35,5'")),
              HasSubstr("robot.xml:2: mass is \"35,5\""));
  EXPECT_THAT(refusal_of(replaced(urdf, "value='35'", "value='35000'")),
              AllOf(HasSubstr("chassis.mass_kg is 35000"), HasSubstr("units")));
  EXPECT_THAT(refusal_of(replaced(urdf, "<parent link='root'/>", "<parent link='rot'/>")),
              HasSubstr("did you mean root?"));
  EXPECT_THAT(refusal_of(urdf.substr(0, 999)), HasSubstr("not well-formed XML"));
  EXPECT_THAT(refusal_of("<launch/>"), HasSubstr("expected the <robot> of URDF"));
  EXPECT_THAT(refusal_of(urdf, {"set=tracks.max_speed=1"}),
              HasSubstr("did you mean tracks.max_speed_m_s?"));
  EXPECT_THAT(refusal_of(urdf, {"up=-x"}), HasSubstr("same axis"));
}

TEST(ImportRobot, TheProgramWritesARobotThatTrains) {
  const Scratch folder;
  write_file(folder / "mine.urdf", "\xEF\xBB\xBF" + nubot_model().text());
  const std::string words =
      "import robot mine.urdf --out mine.toml --json --set tracks.max_speed_m_s=0.3 --forward -x";
  const Exit exit = run(folder, words);
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(exit.json()["joints"]["front_left"]["name"], "j3");
  EXPECT_THAT(folder.read("mine.toml"),
              AllOf(HasSubstr("max_speed_m_s = 0.3  # the"), HasSubstr("# ASSUMED: the pull")));
  EXPECT_THAT(folder.read("mine.svg"), HasSubstr(">j3<"));
  EXPECT_THAT(folder.read("mine-joints.toml"), HasSubstr("[joints.rear_right]\nname = \"j0\""));
  EXPECT_THAT(refusal(folder, words + " --set name=other"), HasSubstr("add --overwrite"));
  EXPECT_EQ(run(folder,
                "train --robot mine.toml --steps 1 --validation-episodes 8 --reflex-samples 0 "
                "--threads 1")
                .status,
            0);
}

TEST(ImportRobot, RealRobotsHaveTheirKnownFigures) {
  const char* data = std::getenv("GROUSER_DATA");
  if (data == nullptr) GTEST_SKIP() << "GROUSER_DATA is not set";
  const auto check = [&](const std::string& file, const Robot& known, float mass, float offset,
                         const std::vector<std::string>& words = {}) {
    SCOPED_TRACE(file);
    const ImportedRobot imported =
        import_robot(fmt::format("{}/robot_models/{}", data, file), request_of(words));
    expect_same_sizes(imported.robot, known, 0.005);
    EXPECT_NEAR(imported.robot.mass(), mass, 0.005 * mass);
    EXPECT_NEAR(imported.joints[front][0].offset, offset, 2e-3);
    return imported.joints;
  };
  check("absolem.sdf", load_robot("absolem"), 38.7, -0.1937);
  check("marv.sdf", load_robot("marv"), 60.4, 0);
  // The makers' files disagree: the body has 15 kg in their xacro, which the built-in robot
  // follows, 20 kg in the SDF, and 30 kg in the URDF, which has no main tracks.
  check("nubot_v2.sdf", load_robot("nubot"), 50, 0);
  const auto mirrored =
      check("nubot_v2_meshes.urdf", load_robot("nubot"), 40, 0, {"set=chassis.radius_m=0.091"});
  EXPECT_EQ(mirrored[front][0].sign, 1);
  EXPECT_EQ(mirrored[front][1].sign, -1);
  Robot jaguar;
  jaguar.chassis = {.length = 0.46, .radius = 0.09};
  jaguar.flippers.fill(
      {.count = 2, .length = 0.23, .root_radius = 0.09, .tip_radius = 0.035, .mass = 0.5});
  check("jaguar.urdf", jaguar, 10.14 + 2 * 3.03 + 4 * 0.5 + 4, 0);
}

}  // namespace
}  // namespace grouser
