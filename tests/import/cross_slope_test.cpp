#include "import_fixture.hpp"

namespace grouser {
namespace {

constexpr float nubot_gauge = 0.46 - 0.18;  // Its track width less one belt, m.

CrossSlope get_cross_slope(const Imported& imported) {
  return parse_course_metadata(imported.csv, "course").cross_slope.value();
}

CrossSlope import_cross_slope(const Points& corners) {
  return get_cross_slope(import("a.stl", stl_of(corners), line("0,0", "3,0")));
}

RC_GTEST_PROP(CrossSlope, EqualsGradientOfPlaneAcrossTheLine, (std::uint64_t seed)) {
  Random random(seed);
  const double along = random.uniform(-0.5, 0.5);
  const double across = random.uniform(-1, 1);
  const double half_width = random.uniform(0.1, 1);  // It may be narrower than the robot.
  const Rotation yaw = Rotation::about(z_axis, random.uniform(-pi, pi));
  Points corners;
  for (const auto& [x, side] : {std::pair{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}})
    corners.push_back(yaw *
                      Position{1. * x, side * half_width, along * x + across * side * half_width});
  const Position to = yaw * Position{0.5, 0, 0};
  const Terrain terrain = terrain_of(parse_stl(stl_of(corners), "plane").mesh, "plane");
  const Robot robot = load_robot("nubot");
  const Cut cut = cut_terrain(terrain, robot, {"0,0", fmt::format("{},{}", to.x, to.y)});
  const CrossSlope slope = compute_cross_slope(cut.tracks, cut.corridor, robot);
  RC_ASSERT(std::abs(slope.angle - std::atan(std::abs(across))) < 1 * degree);
  RC_ASSERT(std::abs(slope.height_difference - std::abs(across) * nubot_gauge) < 0.006);
}

TEST(CrossSlope, BlockUnderOneTrackGivesItsHeightAndPosition) {
  Points corners;
  add_box(corners, {2, -1, 0}, {2.05, 0, 0.12});
  const Imported imported = import("a.stl", stl_of(corners), line("0,0", "3,0"));
  const CrossSlope slope = get_cross_slope(imported);
  EXPECT_NEAR(slope.height_difference, 0.12, 0.002);
  EXPECT_NEAR(slope.angle, std::atan(0.12 / nubot_gauge), 0.3 * degree);
  EXPECT_NEAR(slope.position, 2, 0.3);
  EXPECT_THAT(imported.svg, AllOf(HasSubstr("under the left track"), HasSubstr("cross slope")));
}

TEST(CrossSlope, IsZeroOnSlightlySkewedStairsAndOverSmallHole) {
  Points corners = stair_mesh();
  for (Position& corner : corners) corner = Rotation::about(z_axis, 3 * degree) * corner;
  EXPECT_EQ(import_cross_slope(corners).angle, 0);

  corners.clear();
  add_box(corners, {-1, 0, 0}, {4, 1, 0.2});
  add_box(corners, {-1, -1, 0}, {1, 0, 0.2});
  add_box(corners, {1.2, -1, 0}, {4, 0, 0.2});
  EXPECT_EQ(import_cross_slope(corners).angle, 0);
}

TEST(CrossSlope, IsMeasuredThroughNoiseAndOutliersOfCloud) {
  for (const double angle : {0.F, 15 * degree}) {
    Points points = stair_cloud(30'000);
    for (std::size_t i = 0; i < points.size(); ++i)
      points[i].z += std::tan(angle) * points[i].y + (i % 300 == 0 ? 0.3 : 0);
    const CrossSlope slope =
        get_cross_slope(import("a.pcd", pcd_of(points, "binary"), line("0,0", "3,0")));
    EXPECT_NEAR(slope.angle, angle, 1.5 * degree);
    EXPECT_EQ(slope.is_significant(), angle > 0);
  }
}

TEST(CrossSlope, IsMeasuredInHeightMap) {
  Given flags = line("0.1,0.5", "1.9,0.5");
  flags.insert(flags.end(), {flag("pixel_m", "0.02"), flag("height_m", "0.5")});
  const std::string png = png_of(100, 50, 16, [](int /*column*/, int row) { return row / 50.; });
  EXPECT_NEAR(get_cross_slope(import("a.png", png, flags)).angle, std::atan(0.5), 0.3 * degree);
}

}  // namespace
}  // namespace grouser
