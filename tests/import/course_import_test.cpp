#include "import/point_file.hpp"
#include "import_fixture.hpp"

namespace grouser {
namespace {

RC_GTEST_PROP(ImportCourse, StepsComeBackFromAMeshInAnyPlaceUnitsAndAxes, (std::uint64_t seed)) {
  Random random(seed);
  const Transform placement = {
      {random.uniform(-9, 9), random.uniform(-9, 9), random.uniform(-9, 9)},
      Rotation::about(z_axis, random.uniform(-pi, pi))};
  Points corners;
  std::vector<Point> tops;  // The far end of each step.
  while (tops.empty() || tops.back().x < 1) {
    const float x = tops.empty() ? 0.2F : tops.back().x;
    tops.push_back({x + random.uniform(0.1, 0.4), random.uniform(0.02, 0.35)});
    add_box(corners, {x, -0.4, 0}, {tops.back().x, 0.4, tops.back().z});
  }
  const Position to = placement * Position{1.5, 0, 0};
  Given given = line(fmt::format("{},{}", placement.translation.x, placement.translation.y),
                     fmt::format("{},{}", to.x, to.y));
  const bool millimetres = random.chance(0.5);
  const std::string up(1, "xyz"[random.below(3)]);
  given.insert(given.end(), {flag("units", millimetres ? "mm" : "m"), flag("up", up)});
  for (Position& corner : corners) {
    corner = placement * corner * (millimetres ? 1000 : 1);
    if (up == "y") corner = Rotation::about(x_axis, -std::numbers::pi / 2) * corner;
    if (up == "x") corner = Rotation::about(y_axis, std::numbers::pi / 2) * corner;
  }
  const Course course =
      (random.chance(0.5) ? import("a.stl", stl_of(corners), given)
                          : import("a.ply", ply_of(corners, "ascii", true), given))
          .course;
  for (std::size_t i = 0; i < tops.size(); ++i) {
    RC_ASSERT(abs(course.height_at(tops[i].x - 0.007F) - tops[i].z) < 0.004F);
    RC_ASSERT(abs(course.height_at(tops[i].x + 0.007F) -
                  (i + 1 < tops.size() ? tops[i + 1].z : 0)) < 0.004F);
  }
}

TEST(ImportCourse, EveryEncodingOfACloudGivesItsStairsEvenInUtm) {
  Points points = stair_cloud(30'000, {513748.123, 5403161.456, 290});
  points.insert(points.begin(), {{0, 0, 0}, {NAN, NAN, NAN}});
  const Given given = line("513748.123,5403161.456", "513751.123,5403161.456");
  for (const char* encoding : {"ascii", "binary", "binary_compressed"})
    EXPECT_LT(error_from_stairs(import("a.pcd", pcd_of(points, encoding), given).course, 0.03),
              0.012)
        << encoding;
  for (const char* encoding : {"ascii", "binary_little_endian", "binary_big_endian"})
    EXPECT_LT(
        error_from_stairs(import("a.PLY", ply_of(points, encoding, false), given).course, 0.03),
        0.012)
        << encoding;
}

TEST(ImportCourse, APlyMeshKeepsItsDetailInUtm) {
  Points corners = stair_mesh();
  for (Position& corner : corners) corner = corner + Position{513748.1, 5403161.4, 290};
  const Given given = line("513748.1,5403161.4", "513751.1,5403161.4");
  EXPECT_LT(error_from_stairs(
                import("a.ply", ply_of(corners, "binary_big_endian", true), given).course, 0.005),
            0.002);
  EXPECT_THAT(refusal_of("a.stl", stl_of(corners), given), HasSubstr("save it as PLY"));
}

TEST(ImportCourse, ACloudsCeilingWallsAndStraysAreNotGround) {
  Points points = stair_cloud(30'000);
  Random random(2);
  for (int i = 0; i < 30'000; ++i) {
    const double x = random.uniform(0, 3);
    points.push_back({x, random.uniform(-0.4, 0.4), stairs(x) + 1});
    points.push_back({x, i % 2 == 0 ? 0.3 : -0.3, random.uniform(0, 2)});
    if (i % 300 == 0)
      points.push_back({x, random.uniform(-0.2, 0.2), stairs(x) + random.uniform(-0.4, 0.4)});
  }
  const Imported result = import("a.pcd", pcd_of(points, "binary"), line("0,0", "3,0"));
  EXPECT_LT(error_from_stairs(result.course, 0.04), 0.015);
  EXPECT_THAT(result.csv, HasSubstr("passes under"));
}

TEST(ImportCourse, GroundThatWasNotSeenIsBridgedAndReported) {
  Points points = stair_cloud(30'000);
  std::erase_if(points, [](const Position& point) { return abs(point.x - 0.5) < 0.2; });
  const Imported result = import("a.pcd", pcd_of(points, "binary"), line("0,0", "4,0"));
  EXPECT_LT(error_from_stairs(result.course, 0.03), 0.012);
  EXPECT_THAT(result.csv,
              AllOf(HasSubstr("bridged by a straight line in 1 place"), HasSubstr("left out")));
}

TEST(ImportCourse, OpenTreadsAreClimbedUnderARoofAndBetweenWalls) {
  Points corners = stair_mesh(0.03, 0.03);
  add_box(corners, {0, 0.25, 0}, {3.2, 0.3, 2});
  add_box(corners, {0, -0.3, 0}, {3.2, -0.25, 2});
  add_box(corners, {0.5, -0.3, 2}, {3.2, 0.3, 2.1});
  const Course course = import("a.stl", stl_of(corners), line("0,0", "3,0")).course;
  EXPECT_LT(error_from_stairs(course, 0.04), 0.002);
  EXPECT_EQ(course.height_at(2.185), 0);
}

TEST(ImportCourse, AHeightPicksTheStorey) {
  Points corners;
  add_box(corners, {0, -1, 0}, {3, 1, 0.1});
  add_box(corners, {0, -1, 2}, {3, 1, 2.1});
  add_box(corners, {1, -1, 2.1}, {3, 1, 2.3});
  EXPECT_EQ(import("a.stl", stl_of(corners), line("0.1,0", "2.9,0")).course.last().z, 0);
  EXPECT_NEAR(import("a.stl", stl_of(corners), line("0.1,0,2.1", "2.9,0")).course.last().z, 0.2,
              1e-3);
}

TEST(ImportCourse, TheChassisRidesMidwayBetweenItsTracksButAWallStopsEither) {
  Points corners;
  add_box(corners, {1, 0.1, 0}, {1.5, 1, 0.2});
  add_box(corners, {1.5, -1, 0}, {2, -0.1, 0.2});
  add_box(corners, {2.8, 0.1, 0}, {2.801, 1, 1});
  const Course course = import("a.stl", stl_of(corners), line("0,0", "3,0")).course;
  EXPECT_NEAR(course.height_at(1.2), 0.1, 1e-3);
  EXPECT_NEAR(course.total_climb(), 2 * 0.1 + 2 * 1, 1e-2);
}

TEST(ImportCourse, WithNoLineItDrivesUpTheStairsAndStaysOnTop) {
  for (int quarter = 0; quarter < 4; ++quarter) {
    Points corners = stair_mesh();
    for (Position& corner : corners)
      corner = Rotation::about(z_axis, quarter * std::numbers::pi / 2) * corner;
    const Course course = import("a.stl", stl_of(corners)).course;
    EXPECT_NEAR(course.last().z, 0.9, 1e-3) << quarter;
    EXPECT_NEAR(course.total_climb(), 0.9, 1e-3) << quarter;
  }
}

TEST(ImportCourse, HeightMapsHaveYUpThePictureAndKeepAllTheirBits) {
  Given given = line("0.5,0", "0.5,3");
  given.insert(given.end(), {flag("pixel_m", "0.02"), flag("height_m", "0.9")});
  const auto shade = [](int /*column*/, int row) { return stairs((149.5 - row) * 0.02) / 0.9; };
  EXPECT_LT(error_from_stairs(import("a.png", png_of(50, 150, 8, shade), given).course, 0.006),
            0.004);
  given.back().value = "90";
  const auto faint = [&](int column, int row) { return shade(column, row) / 100; };
  EXPECT_LT(error_from_stairs(import("a.png", png_of(50, 150, 16, faint), given).course, 0.006),
            0.002);
}

TEST(ImportCourse, BlackIsAHoleUnlessItIsSaidToBeUnknown) {
  const std::string png =
      png_of(100, 50, 8, [](int column, int /*row*/) { return column / 10 == 5 ? 0 : 1; });
  Given given = {flag("pixel_m", "0.02"), flag("height_m", "0.2")};
  EXPECT_NEAR(import("a.png", png, given).course.total_climb(), 0.4, 1e-3);
  given.push_back(flag("black_unknown", "true"));
  EXPECT_EQ(import("a.png", png, given).course.total_climb(), 0);
}

TEST(ImportCourse, RefusalsSayWhatToDo) {
  const auto changed = [](Points points, double scale, bool y_up) {
    for (Position& point : points)
      point = (y_up ? Position{point.x, point.z, -point.y} : point) * scale;
    return points;
  };
  Points slab;
  add_box(slab, {0, 0, 0}, {1.2, 1.2, 0.2});
  const std::string stl = stl_of(stair_mesh());
  const auto grey = [](int /*column*/, int /*row*/) { return 0.5; };
  const Given scale = {flag("pixel_m", "0.1"), flag("height_m", "1")};
  EXPECT_THAT(refusal_of("a.stl", stl_of(changed(slab, 1000, false))), HasSubstr("try --units mm"));
  EXPECT_THAT(refusal_of("a.stl", stl_of(changed(slab, 1000, false)), line("0,0.5", "1,0.5")),
              HasSubstr("try --units mm"));
  EXPECT_THAT(refusal_of("a.stl", stl_of(changed(slab, 100, false))), HasSubstr("try --units cm"));
  EXPECT_THAT(refusal_of("a.stl", stl_of(changed(slab, 1, true))), HasSubstr("try --up y"));
  EXPECT_THAT(refusal_of("a.pcd", pcd_of(changed(stair_cloud(999), 1000, false), "ascii")),
              HasSubstr("try --units mm"));
  EXPECT_THAT(refusal_of("a.stl", stl, line("0,5", "3,5")), HasSubstr("spans 1,-0.5 to 3.2,0.5"));
  EXPECT_THAT(refusal_of("a.stl", stl, line("0,0", "0,0")), HasSubstr("0 m apart"));
  EXPECT_THAT(refusal_of("a.stl", stl, line("0,5;0", "1,0")),
              HasSubstr("--from is 0,5;0; expected X,Y"));
  EXPECT_THAT(refusal_of("a.stl", stl, {flag("from", "0,0")}), HasSubstr("--to is missing"));
  EXPECT_THAT(refusal_of("a.stl", stl, scale), HasSubstr("for PNG"));
  EXPECT_THAT(refusal_of("a.stl", stl.substr(0, 999)), HasSubstr("a.stl: is cut short"));
  EXPECT_THAT(
      refusal_of("a.ply", replaced(ply_of(slab, "ascii", true), "vertex_indices", "corners")),
      HasSubstr("no vertex_indices"));
  EXPECT_THAT(refusal_of("a.las", stl), HasSubstr("must be an STL"));
  EXPECT_THAT(refusal_of("a.png", png_of(9, 9, 8, grey)), HasSubstr("give --pixel-m"));
  EXPECT_THAT(refusal_of("a.png", png_of(9, 9, 8, grey, true), scale), HasSubstr("in colour"));
  EXPECT_THAT(refusal_of("a.pcd", replaced(pcd_of(slab, "ascii"), "1.2", "1;2")),
              HasSubstr("a.pcd:13: \"1;2\" is not a number"));
}

RC_GTEST_PROP(ImportCourse, ADamagedFileIsReadOrRefusedAndACutOneIsRefused, (std::uint64_t seed)) {
  Random random(seed);
  const Points points = stair_mesh();
  for (std::string bytes :
       {pcd_of(points, "ascii"), pcd_of(points, "binary"), pcd_of(points, "binary_compressed"),
        ply_of(points, "ascii", true), ply_of(points, "binary_big_endian", true)}) {
    const auto parse = bytes.starts_with("ply") ? parse_ply : parse_pcd;
    const std::string cut = bytes.substr(0, random.below(bytes.size() - 40));
    RC_ASSERT(error_of([&] { parse(cut, "f"); }).starts_with("f:"));
    for (int i = 0; i < 3; ++i)
      bytes[random.below(i == 0 ? 200 : bytes.size())] = "019-x \n\xFF"[random.below(8)];
    PointFile file;
    error_of([&] { file = parse(bytes, "f"); });
    for (const auto& corners : file.mesh.triangles)
      RC_ASSERT(std::ranges::max(corners) < file.mesh.vertices.size());
  }
}

TEST(ImportCourse, ReplacesNoFileUnasked) {
  const Scratch folder;
  const std::string mesh = folder.write("<a&b>\xE9.stl", stl_of(stair_mesh()));
  CourseImport import;
  import.destination.out = folder.write("mine.csv", "0,0\n1,1\n");
  EXPECT_THAT(error_of([&] { return import.run(mesh); }), HasSubstr("add --overwrite"));
  EXPECT_EQ(folder.read("mine.csv"), "0,0\n1,1\n");
  import.destination.overwrite = true;
  EXPECT_EQ(error_of([&] { return import.run(mesh); }), "no error");
  EXPECT_THAT(folder.read("mine.svg"), HasSubstr(">&lt;a&amp;b&gt;\uFFFD.stl<"));
  import.destination.out = mesh;
  EXPECT_THAT(error_of([&] { return import.run(mesh); }), HasSubstr("is also an input"));
  import.destination.out = import.destination.picture = folder / "both";
  EXPECT_THAT(error_of([&] { return import.run(mesh); }), HasSubstr("choose another name"));
}

TEST(ImportCourse, RealTerrainHasItsKnownHeights) {
  const char* data = std::getenv("GROUSER_DATA");
  if (data == nullptr) GTEST_SKIP() << "GROUSER_DATA is not set";
  struct Known {
    const char* file;
    Given given;
    float relief;
    float tolerance = 0.01;
  };
  const Given cad = {flag("units", "mm"), flag("up", "y")};
  const auto picture = [](const char* pixel, const char* white) {
    return Given{flag("pixel_m", pixel), flag("height_m", white)};
  };
  for (const auto& [file, given, relief, tolerance] : std::vector<Known>{
           {"nubot_terrains/15double_slope.stl", cad, 0.124},
           {"nubot_terrains/RandomStep_linear_1.stl", cad, 0.35},  // One track on each of two rows.
           {"nubot_terrains/RandomStep_plate_1.stl", cad, 0.25},
           {"nubot_terrains/rails_k_flat.stl", {}, 0.1},
           {"nubot_terrains/rails_k_flat_2.stl", {}, 0.1},
           {"nubot_terrains/ram2022_smallstair.stl", {}, 0.51},
           {"nubot_terrains/ramps_1.stl", line("-1,0", "0,0"), 0.4},
           {"nubot_terrains/ramps_2.stl", {}, 0.6},
           {"nubot_terrains/stairs.stl", {}, 1},
           {"nubot_terrains/stairs_3.stl", {}, 1.2},
           {"nubot_terrains/step_600.stl", {}, 0.6},
           {"eth_heightmaps/real_stairs_125cm.png", picture("0.02", "1.25"),
            1.25 * (193 - 37) / 255},
           {"eth_heightmaps/holes.png", picture("0.04", "0.2"), 0.15},
           {"eth_heightmaps/straight_stairs_1m_1m_60cm.png", picture("0.04", "0.6"), 0.6},
           {"grid_map/input_cloud.pcd", {}, 0.04, 0.03},
           {"pcl_data/samp24-utm.pcd", line("513750,5403140", "513800,5403140"), 2, 2}}) {
    const Course course = import_file(fmt::format("{}/{}", data, file), given).course;
    const auto [lowest, highest] =
        std::ranges::minmax(std::span(course.column(Course::zs), course.faces()));
    EXPECT_NEAR(highest - lowest, relief, tolerance) << file;
  }
}

}  // namespace
}  // namespace grouser
