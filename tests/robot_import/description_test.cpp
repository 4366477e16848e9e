// The semantics of URDF and SDF, against values worked out from their specifications.
#include <regex>

#include "fixtures.hpp"

namespace grouser {
namespace {

Description parse_description(const std::string& text, const Scratch& directory = Scratch()) {
  return read_description(directory.write("robot.xml", text), {}, MeshFinder({}, {}));
}

std::string make_sdf(const std::string& contents, const std::string& version = "1.9") {
  return fmt::format("<sdf version='{}'><model name='m'>{}</model></sdf>", version, contents);
}

std::string get_parse_error(const std::string& text, const Scratch& directory = Scratch()) {
  return error_of([&] { parse_description(text, directory); });
}

MATCHER_P3(is_near_vector, x, y, z, "") {
  *result_listener << arg.x << " " << arg.y << " " << arg.z;
  return length(arg - Position{1. * x, 1. * y, 1. * z}) < 1e-6;
}

TEST(Description, EveryRotationFormatGivesSamePose) {
  // Roll and then yaw of 90 degrees take y to z, and z to x.
  for (const char* pose : {"<pose>1 0 0 1.57079633 0 1.57079633</pose>",
                           "<pose degrees='true'>1 0 0 <!-- rpy --> 90 0\n\t90</pose>",
                           "<pose rotation_format='quat_xyzw'>1 0 0 0.5 0.5 0.5 0.5</pose>"}) {
    const Description description = parse_description(make_sdf(fmt::format(
        "<link name='a'>{}<inertial><pose>0 2 3 0 0 0</pose></inertial></link>", pose)));
    EXPECT_THAT(description.links[0].centre_of_mass.translation, is_near_vector(4, 0, 2)) << pose;
  }
  for (const char* rotation : {"rpy='1.57079633 0 1.57079633'", "quat_xyzw='0.5 0.5 0.5 0.5'"}) {
    const std::string part =
        make_urdf_part("a", "<inertial><origin xyz='0 2 3'/></inertial>", "fixed",
                       fmt::format("<origin xyz='1 0 0' {}/>", rotation));
    const Description description =
        parse_description("<robot><link name='base_link'/>" + part + "</robot>");
    EXPECT_THAT(description.links[1].centre_of_mass.translation, is_near_vector(4, 0, 2))
        << rotation;
  }
}

TEST(Description, SdfPosesAndJointsResolveThroughFrames) {
  const Description description = parse_description(
      make_sdf("<link name='b'><pose relative_to='j'>1 0 0 0 0 0</pose></link>"
               "<link name='a'><pose degrees='1'>0 0 1 0 0 90</pose></link>"
               "<frame name='mount' attached_to='a'><pose>2 0 0 0 0 0</pose></frame>"
               "<joint name='j' type='revolute'><pose relative_to='mount'/><parent>mount</parent>"
               "<child>b</child><axis><xyz>2 0 0</xyz></axis></joint>"));
  EXPECT_THAT(description.links[0].centre_of_mass.translation, is_near_vector(0, 3, 1));
  EXPECT_THAT(description.joints[0].origin, is_near_vector(0, 2, 1));
  EXPECT_THAT(description.joints[0].axis, is_near_vector(0, 1, 0));
  EXPECT_EQ(description.joints[0].parent, 1);
}

TEST(Description, SdfAxisFrameDependsOnVersion) {
  const auto read_axis = [](const std::string& version, const std::string& axis) {
    return parse_description(make_sdf("<link name='a'/><link name='b'><pose>0 0 0 0 0 1.57079633"
                                      "</pose></link><joint name='j' type='revolute'><parent>a"
                                      "</parent><child>b</child><axis>" +
                                          axis + "</axis></joint>",
                                      version))
        .joints[0]
        .axis;
  };
  const std::string xyz = "<xyz>1 0 0</xyz>";
  EXPECT_THAT(read_axis("1.4", xyz), is_near_vector(1, 0, 0));
  EXPECT_THAT(read_axis("1.6", xyz), is_near_vector(0, 1, 0));
  EXPECT_THAT(read_axis("1.6", xyz + "<use_parent_model_frame>True</use_parent_model_frame>"),
              is_near_vector(1, 0, 0));
  EXPECT_THAT(read_axis("1.10", "<xyz expressed_in='__model__'>1 0 0</xyz>"),
              is_near_vector(1, 0, 0));
}

TEST(Description, IncludesAreScopedMergedAndPlaced) {
  const Scratch directory;
  write_file(directory / "arm.sdf",
             make_sdf("<pose>0 0 7 0 0 0</pose><link name='hand'><pose>1 0 0 0 0 0</pose></link>"
                      "<frame name='flange'><pose degrees='true'>0 0 -1 0 0 90</pose></frame>"));
  write_file(directory / "mast.urdf", "<robot name='mast'><link name='pole'/></robot>");
  const Description description = parse_description(
      make_sdf("<link name='base'/>"
               "<include><uri>arm.sdf</uri><name>own_pose</name></include>"
               "<include><uri>arm.sdf</uri><name>placed</name><placement_frame>flange"
               "</placement_frame><pose>5 0 0 0 0 0</pose></include>"
               "<include merge='true'><uri>arm.sdf</uri><pose>0 2 0 0 0 0</pose></include>"
               "<include><uri>mast.urdf</uri><pose relative_to='placed::hand'/></include>"
               "<joint name='j' type='fixed'><parent>hand</parent><child>mast</child></joint>"),
      directory);
  std::map<std::string, Position> positions;
  for (const Description::Link& link : description.links)
    positions[link.name] = link.centre_of_mass.translation;
  EXPECT_THAT(positions.at("own_pose::hand"), is_near_vector(1, 0, 7));
  EXPECT_THAT(positions.at("placed::hand"), is_near_vector(5, -1, 1));
  EXPECT_THAT(positions.at("hand"), is_near_vector(1, 2, 0));
  EXPECT_THAT(positions.at("mast::pole"), is_near_vector(5, -1, 1));
  EXPECT_EQ(description.links[description.joints[0].child].name, "mast::pole");
}

TEST(Description, PrimitivesHaveTheirSpecifiedBounds) {
  for (const auto& [geometry, corner] :
       {std::pair("<box><size>2 4 6</size></box>", Position{1, 2, 3}),
        {"<capsule><radius>1</radius><length>4</length></capsule>", {1, 1, 3}},
        {"<cone><radius>1</radius><length>4</length></cone>", {1, 1, 2}},
        {"<ellipsoid><radii>1 2 3</radii></ellipsoid>", {1, 2, 3}},
        {"<polyline><point>0 0</point><point>1 0</point><point>0 2</point><height>3</height>"
         "</polyline>",
         {1, 2, 3}}}) {
    const Description description = parse_description(make_sdf(fmt::format(
        "<link name='a'><collision><geometry>{}</geometry></collision></link>", geometry)));
    EXPECT_THAT(bounds_of(description.links[0].shapes.at(0).get_points()).high,
                is_near_vector(corner.x, corner.y, corner.z))
        << geometry;
  }
}

TEST(Description, FormattingDoesNotChangeResult) {
  const auto substitute = [](const std::string& text, const char* pattern, const char* format) {
    return std::regex_replace(text, std::regex(pattern), format);
  };
  for (const std::string& text : {read_base_urdf(), read_base_sdf()}) {
    for (const std::string& variant :
         {"\xEF\xBB\xBF" + substitute(text, "><", ">\r\n\r\n\t<"), substitute(text, "\n", "\r"),
          substitute(text, ">([^<\n]+)<", ">\n  <!-- value --> $1\n<"),
          substitute(text, ">([^<\n]+)<", "><![CDATA[$1]]><"),
          substitute(text, "(\\d) ([-\\d])", "$1\t $2"),
          substitute(substitute(text, "origin", "Origin"), "(</?)pose", "$1POSE")})
      EXPECT_EQ(list_settings(import(variant)), list_settings(import(text))) << variant;
  }
}

TEST(Description, ErrorsNameLineAndCause) {
  EXPECT_THAT(get_parse_error(make_sdf("<link name='a'>\n<pose>1 2 3</pose></link>")),
              HasSubstr("robot.xml:2: pose is \"1 2 3\"; expected 6 numbers"));
  EXPECT_THAT(get_parse_error(make_sdf("<link name='a'><pose relative_to='b'/></link>"
                                       "<link name='b'><pose relative_to='a'/></link>")),
              HasSubstr("through a cycle"));
  EXPECT_THAT(get_parse_error(make_sdf("<link name='a'/><link name='a'/>")),
              HasSubstr("link a is defined twice"));
  EXPECT_THAT(get_parse_error(make_sdf("<include><uri>robot.xml</uri></include>")),
              HasSubstr("a file that includes itself"));
  EXPECT_THAT(get_parse_error(make_sdf("<link name='a'><inertial auto='true'/></link>", "1.11")),
              HasSubstr("<inertial auto> is not supported"));
  const std::string urdf = read_base_urdf();
  EXPECT_THAT(get_parse_error(edit_element(urdf, "fl_j", "0 1 0", "0 0 0")),
              HasSubstr("the axis of joint fl_j has length 0"));
  EXPECT_THAT(get_parse_error(edit_element(urdf, "fl_j", "revolute", "hinge")),
              HasSubstr("type is \"hinge\"; expected one of revolute"));
  EXPECT_THAT(get_parse_error(edit_element(urdf, "fl_j", "<limit", "<limits")),
              HasSubstr("revolute joint fl_j has no <limit>"));
  EXPECT_THAT(get_parse_error(edit_element(urdf, "fl_j", "base_link", "fl")), HasSubstr("cycle"));
  EXPECT_THAT(get_parse_error(urdf + "<link name='battery'/>"),
              HasSubstr("outside the root element"));
}

TEST(Description, UnsupportedFeaturesThatChangeGeometryAreRejected) {
  const Scratch directory;
  write_file(directory / "part.obj", "v 0 0 0\nv 0.1 0 0\nv 0 0 0.1\nf 1 2 3\n");
  const std::string submesh =
      replaced(read_base_sdf(), "<box><size>0.5 0.2 0.1</size></box>",
               "<mesh><uri>part.obj</uri><submesh><name>hull</name></submesh></mesh>");
  EXPECT_THAT(error_of([&] { import(submesh, {}, directory); }), HasSubstr("<submesh> is not"));

  write_file(directory / "part.sdf", make_sdf("<link name='a'/>"));
  const auto include_with = [&](const std::string& tag) {
    return get_parse_error(make_sdf("<include><uri>part.sdf</uri><experimental:params><" + tag +
                                    " action='remove'/></experimental:params></include>"),
                           directory);
  };
  EXPECT_THAT(include_with("link"), HasSubstr("changes a <link>"));
  EXPECT_EQ(include_with("sensor"), "no error");
}

}  // namespace
}  // namespace grouser
