// A robot is never refused for content that the importer does not use.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <regex>

#include "base/random.hpp"
#include "cli/program.hpp"
#include "fixtures.hpp"

namespace grouser {
namespace {

TEST(UnusedContent, ValidFilesThatOtherParsersRejectAreImported) {
  for (const auto& [name, mass] : {std::pair("joint_named_as_link.urdf", 38.1),
                                   {"version_1_1.urdf", 24},
                                   {"visual_glb.urdf", 24.1},
                                   {"script_without_uri.sdf", 28},
                                   {"joint_on_model_frame.sdf", 28}}) {
    SCOPED_TRACE(name);
    const Robot robot = import_robot(std::string(ROBOT_FILES) + "/" + name, {}).robot;
    EXPECT_NEAR(robot.mass(), mass, 1e-4);
    EXPECT_NEAR(robot.chassis.length, 0.5, 1e-4);
    for (const Flipper& flipper : robot.flippers) {
      EXPECT_EQ(flipper.count, 2);
      EXPECT_NEAR(flipper.length, 0.3, 1e-3);
    }
  }
}

RC_GTEST_PROP(UnusedContent, DoesNotChangeResultWhereverItIsInserted, (std::uint64_t seed)) {
  constexpr std::array elements = {
      "<material><script><name>Gazebo/Grey</name></script><color rgba='red'/></material>",
      "<plugin><link name='fl'/><mass>heavy</mass><pose>1</pose></plugin>",
      "<sensor type='sonar9'><pose relative_to='nowhere'>a b</pose></sensor>",
      "<sensor type='gpu_lidar'><pose>1,5</pose></sensor>",
      "<gazebo reference='absent'><mu1>high</mu1></gazebo>",
      "<my:part my:key='1'><joint type='magic'/></my:part>",
      "<surface><friction><mu>1,0</mu></friction></surface>",
      "<!-- <link name='old'/> ${unused} -->"};
  Random random(seed);
  const std::string original = random.chance(0.5) ? read_base_urdf() : read_base_sdf();
  std::string text = original;
  for (int count = 0; count < 10; ++count) {
    const std::size_t end_tag = text.find("</", random.below(static_cast<int>(text.size()) - 10));
    const std::size_t comment_end = text.find("-->", end_tag);
    if (comment_end < text.find("<!--", end_tag)) continue;
    text.insert(end_tag, elements[random.below(elements.size())]);
  }
  text = std::regex_replace(text, std::regex("<(link|joint|collision) "), "<$1 my:id='7' ");
  RC_ASSERT(list_settings(import(text)) == list_settings(import(original)));
}

TEST(UnusedContent, NewerFormatVersionGivesSameResult) {
  EXPECT_EQ(list_settings(import(replaced(read_base_urdf(), "\"1.1\"", "\"2.0\""))),
            list_settings(import(replaced(read_base_urdf(), " version=\"1.1\"", ""))));
  for (const char* version : {"\"1.12\"", "\"1.40\"", "\"2.0\""}) {
    EXPECT_EQ(list_settings(import(replaced(read_base_sdf(), "\"1.8\"", version))),
              list_settings(import(read_base_sdf())));
  }
}

TEST(UnusedContent, UnloadableVisualMattersOnlyIfBodyHasNoOtherShape) {
  const Scratch directory;
  write_file(directory / "damaged.stl", "not a mesh");
  write_file(directory / "millimetres.obj", "v 0 0 0\nv 300 0 0\nv 0 0 90\nf 1 2 3\n");
  const std::string urdf = read_base_urdf();
  for (const auto& [geometry, cause] :
       {std::pair("<mesh filename='damaged.stl'/>", "damaged.stl"),
        {"<mesh filename='millimetres.obj'/>", "a scale of 0.001"},
        {"<mesh filename='absent.stl'/>", "cannot find the mesh absent.stl"},
        {"<box size='1 2'/>", "expected 3 numbers"}}) {
    SCOPED_TRACE(geometry);
    const std::string visual = fmt::format("<visual><geometry>{}</geometry></visual>", geometry);
    const std::string decorated =
        append_elements(edit_element(urdf, "fl", "</link>", visual + "</link>"),
                        make_urdf_part("cover", visual, "fixed", ""));
    EXPECT_EQ(list_settings(import(decorated, {}, directory)), list_settings(import(urdf)));

    const std::string rear_is_visual =
        std::regex_replace(urdf, std::regex("(<link name=\"r[lr]\">.*?</inertial>).*?</link>"),
                           "$1" + visual + "</link>");
    EXPECT_THAT(error_of([&] { import(rear_is_visual, {}, directory); }), HasSubstr(cause));
  }
}

TEST(UnusedContent, LinkWithoutJointIsIgnoredOnlyIfItHasNoMassOrCollision) {
  const std::string urdf = read_base_urdf();
  EXPECT_EQ(list_settings(import(append_elements(urdf, "<link name='optical'/>"))),
            list_settings(import(urdf)));
  EXPECT_THAT(refusal_of(append_elements(
                  urdf, "<link name='battery'><inertial><mass value='5'/></inertial></link>")),
              HasSubstr("links base_link, battery have no parent joint"));
}

TEST(UnusedContent, WorldMayHaveOtherModelsAndMissingIncludes) {
  const std::string scenery =
      "<world name='w'><include><uri>model://sun</uri></include><model name='crate'><link "
      "name='box'/></model><model ";
  const std::string world =
      replaced(replaced(read_base_sdf(), "</model>", "</model></world>"), "<model ", scenery);
  EXPECT_EQ(list_settings(import(world)), list_settings(import(read_base_sdf())));
}

TEST(FlipperSearch, NamesFixedJointsAsCause) {
  const std::string urdf = read_fixture("fixed_flippers.urdf");
  EXPECT_THAT(refusal_of(urdf, {"flipper=fl_j", "flipper=fr_j"}),
              HasSubstr("fl_j is a fixed joint"));
  const auto names_joints = HasSubstr("fl_j, fr_j, rl_j, rr_j are fixed joints");
  EXPECT_THAT(refusal_of(urdf), names_joints);
  const std::string footprint =
      "<link name='footprint'/><joint name='lift' type='fixed'><parent link='footprint'/><child "
      "link='base_link'/><origin xyz='0 0 0.09'/></joint>";
  EXPECT_THAT(refusal_of(append_elements(urdf, footprint)), names_joints);

  const std::string camera = make_urdf_part(
      "camera", "<visual><geometry><mesh filename='absent.stl'/></geometry></visual>", "continuous",
      "<axis xyz='0 1 0'/>");
  EXPECT_THAT(refusal_of(append_elements(urdf, camera)),
              AllOf(names_joints, HasSubstr("absent.stl")));

  const std::string one_fixed = edit_element(read_base_urdf(), "rr_j", "revolute", "fixed");
  EXPECT_THAT(refusal_of(one_fixed), HasSubstr("rr_j is a fixed joint"));
  const ImportedRobot rigid_tail = import(edit_element(one_fixed, "rl_j", "revolute", "fixed"));
  EXPECT_FALSE(rigid_tail.robot.flippers[rear].present());
  EXPECT_THAT(rigid_tail.assumptions, Contains(HasSubstr("rl_j, rr_j are fixed joints")));
}

TEST(FlipperSearch, NamesWhyNamedJointIsNoFlipper) {
  const auto get_error = [](const std::string& old_part, const std::string& new_part) {
    return refusal_of(edit_element(read_base_urdf(), "fl_j", old_part, new_part), {"flipper=fl_j"});
  };
  EXPECT_THAT(get_error("revolute", "prismatic"), HasSubstr("fl_j is a prismatic joint"));
  EXPECT_THAT(get_error("upper=\"3\"", "upper=\"-2.9\""), HasSubstr("has limits -3 to -2.9 rad"));
  EXPECT_THAT(get_error("0 1 0", "1 1 0"), HasSubstr("an axis 45 degrees from the robot's width"));
}

TEST(LargeDescription, ThousandsOfLinksFitInProportionateMemory) {
#ifdef GROUSER_SANITIZED
  const std::string launcher;  // Sanitizers reserve terabytes of address space.
#else
  const std::string launcher = "prlimit --data=100000000";
#endif
  std::string urdf_parts;
  std::string sdf_parts;
  for (int index = 0; index < 1000; ++index) {
    const std::string name = fmt::format("part{}", index);
    urdf_parts += make_urdf_part(
        name,
        "<inertial><mass value='0.001'/></inertial><collision><geometry><sphere radius='0.01'/>"
        "</geometry></collision>",
        "fixed", "<origin xyz='0 0 0.0001'/>",
        index == 0 ? "base_link" : fmt::format("part{}", index - 1));
    sdf_parts += fmt::format(
        "<link name='{0}'><inertial><mass>0.001</mass></inertial></link><joint name='{0}_j' "
        "type='fixed'><parent>base</parent><child>{0}</child></joint>",
        name);
  }
  for (const auto& [text, mass] : {std::pair(append_elements(read_base_urdf(), urdf_parts), 25),
                                   {append_elements(read_base_sdf(), sdf_parts), 29}}) {
    const Scratch directory;
    write_file(directory / "r.xml", text);
    const Exit exit =
        Program(directory, "import robot r.xml --out r.toml --json", "", launcher).wait();
    ASSERT_EQ(exit.status, 0) << exit.err;
    EXPECT_NEAR(exit.json()["mass_kg"].get<double>(), mass, 1e-3);
  }
}

TEST(LargeDescription, RejectsMoreLinksThanLimit) {
  std::string links;
  for (int index = 0; index < 5000; ++index) links += fmt::format("<link name='{}'/>", index);
  EXPECT_THAT(refusal_of(append_elements(read_base_sdf(), links)),
              HasSubstr("limit of 5000 links"));
}

}  // namespace
}  // namespace grouser
