#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "model/course_file.hpp"
#include "model/course_source.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

Abilities nubot(float face_friction = 1.5) {
  return abilities_of(load_robot("nubot"), {face_friction, 1.5});
}

TEST(Course, ThePapersTestCoursesHaveItsSizes) {
  const std::vector<CourseSource> paper = find_courses("paper");
  const std::vector<Point> ends_at = {{1.2, 1}, {1.2, -1}, {0.8, 1}, {0.8, -1}, {6, 0}};
  const std::vector<float> floors = {1.176, 1.176, 1.571, 1.571, 0};
  ASSERT_EQ(paper.size(), 5);
  for (std::size_t i = 0; i < paper.size(); ++i) {
    EXPECT_NEAR(length(paper[i].fixed->last() - ends_at[i]), 0, 1e-5) << paper[i].name;
    EXPECT_NEAR(paper[i].pitch_floor, floors[i], 1e-3);
  }
  EXPECT_NEAR(paper[0].fixed->height_at(0.45), 0.4, 1e-6);
  EXPECT_NEAR(paper[4].fixed->height_at(0.9), 0.1, 1e-6);
  EXPECT_NEAR(paper[4].fixed->total_climb(), 2, 1e-5);
}

RC_GTEST_PROP(Course, MeanHeightsMatchFineSampling, (std::uint64_t seed)) {
  Random random(seed);
  const Course course = draw_course(all_families(), nubot(), random);
  const Point origin = {random.uniform(-1, course.last().x + 1), random.uniform(-1, 1)};
  std::array<float, 32> heights;
  course.mean_heights(origin, -1, 0.06, heights, random.below(course.faces()));
  for (int cell = 0; cell < 32; ++cell) {
    double mean = 0;
    for (int i = 0; i < 400; ++i)
      mean += course.height_at(origin.x - 1 + 0.06 * (cell + (i + 0.5) / 400)) / 400;
    RC_ASSERT(std::abs(heights[cell] + origin.z - mean) < 3e-3);
  }
}

RC_GTEST_PROP(Families, StaircasesAndRampsStayWithinTable1, (std::uint64_t seed)) {
  Random random(seed);
  Pen stairs;
  paper_families()[1].draw(stairs, nubot(), random);
  const std::vector<Point>& corners = stairs.vertices();
  RC_ASSERT(corners.size() <= 14U);
  RC_ASSERT(abs(corners[1].z) >= 0.05F && abs(corners[1].z) <= 0.25F);
  if (corners.size() > 2)
    RC_ASSERT(corners[2].x >= max(0.15F, abs(corners[1].z)) && corners[2].x <= 0.4F);

  Pen ramps;
  paper_families()[2].draw(ramps, nubot(), random);
  const Point first = ramps.vertices()[1];
  RC_ASSERT(first.x >= 0.6F && first.x <= 1.2F && abs(first.z) >= 0.1F && abs(first.z) <= first.x);
}

TEST(Families, EveryFamilyHasPassableCoursesForEveryBuiltInRobot) {
  Random random(1);
  for (const char* name : {"nubot", "absolem", "marv"}) {
    const Abilities abilities = abilities_of(load_robot(name), {0.8, 1.5});
    for (const Family& family : all_families()) {
      int rejected = 0;
      for (int i = 0; i < 100; ++i) draw_course({&family, 1}, abilities, random, &rejected);
      EXPECT_LT(rejected, 1000) << name << " " << family.name;
    }
  }
}

TEST(Passable, NubotsLimitsFollowFromItsGeometry) {
  // The front tip's axle at 60 degrees, and the tail's length, each less 15%.
  EXPECT_NEAR(nubot().step, 0.85 * (0.091 + 0.336 * std::sin(pi / 3)), 1e-4);
  EXPECT_NEAR(nubot().gap, 0.85 * (0.276 + 0.336), 1e-4);
  EXPECT_NEAR(nubot().face_slope, 1, 1e-4);
  EXPECT_NEAR(nubot(0.8).face_slope, 0.68, 1e-4);
}

TEST(Passable, JudgesStepsSlopesAndGaps) {
  const auto passes = [](const Pen& pen, float friction = 1.5) {
    return is_passable(pen.vertices(), nubot(friction));
  };
  EXPECT_TRUE(passes(Pen().rise(0.32)));
  EXPECT_FALSE(passes(Pen().rise(0.33)));
  EXPECT_FALSE(passes(Pen().rise(-0.33)));
  EXPECT_FALSE(passes(Pen().rise(0.3).run(0.1).rise(0.3)));
  EXPECT_TRUE(passes(Pen().stairs(20, 0.2, 0.2), 0.8));
  EXPECT_FALSE(passes(Pen().stairs(20, 0.17, 0.2)));
  EXPECT_TRUE(passes(Pen().slope(1, 0.9)));
  EXPECT_FALSE(passes(Pen().slope(1, 0.9), 0.8));
  EXPECT_TRUE(passes(Pen().rise(-2).run(0.5).rise(2)));
  EXPECT_FALSE(passes(Pen().rise(-2).run(0.55).rise(2)));
}

TEST(CourseFile, StartsAtTheOriginEvenInMapCoordinates) {
  const Course course =
      parse_course("x,z\n500000.1,300\n500000.6,300\n500000.6,300.2\n500001.1,300.2", "c");
  EXPECT_NEAR(course.height_at(0.49), 0, 1e-6);
  EXPECT_NEAR(course.height_at(0.51), 0.2, 1e-6);
  EXPECT_NEAR(course.last().x, 1, 1e-6);
}

TEST(CourseFile, AFineProfileKeepsItsShapeWithFewFaces) {
  const auto height = [](double x) { return 0.2 * std::sin(x) + (x > 5 ? 0.15 : 0); };
  std::string csv;
  for (int i = 0; i <= 10'000; ++i)
    csv += fmt::format("{:.3f},{:.4f}\n", i * 1e-3, height(i * 1e-3));
  const Course course = parse_course(csv, "c");
  EXPECT_LT(course.faces(), 100);
  for (int i = 0; i < 1000; ++i)
    ASSERT_NEAR(course.height_at(i * 0.01 + 0.005), height(i * 0.01 + 0.005), 1.5e-3);
}

TEST(CourseFile, AWallOfNoThicknessIsKept) {
  EXPECT_NEAR(parse_course("0,0\n1,0\n1,0.3\n1,0\n2,0", "c").total_climb(), 0.6, 1e-6);
}

RC_GTEST_PROP(CourseFile, UnnamedSmallUnitIsRejectedAndNamedUnitIsConverted, (std::uint64_t seed)) {
  Random random(seed);
  Pen pen;
  const float rise = random.uniform(0.08, 0.25) * (random.chance(0.5) ? 1 : -1);
  if (random.chance(0.5)) {
    pen.stairs(1 + random.below(20), random.uniform(0.2, 0.4), rise);
  } else {
    pen.run(random.uniform(0.1, 2)).slope(random.uniform(0.3, 3), rise);
  }
  const auto format_rows = [&](double scale) {
    std::string rows;
    for (const Point& vertex : pen.vertices())
      rows += fmt::format("{:.4f},{:.4f}\n", vertex.x * scale, vertex.z * scale);
    return rows;
  };
  const Point expected = parse_course(format_rows(1), "c").last();
  for (const auto& [unit, scale] : {std::pair{"cm", 100}, {"mm", 1000}}) {
    const std::string header = fmt::format("x_{0},z_{0}", unit);
    RC_ASSERT(error_of([&] { parse_course("x,z\n" + format_rows(scale), "c"); }).contains(header));
    const Course course = parse_course(header + "\n" + format_rows(scale), "c");
    RC_ASSERT(length(course.last() - expected) < 2e-4F);
  }
}

RC_GTEST_PROP(CourseFile, GeneratedCourseInMetresIsAccepted, (std::uint64_t seed)) {
  Random random(seed);
  const Course course =
      draw_course(random.chance(0.5) ? all_families() : hazard_families(), nubot(), random);
  std::string csv = "0,0\n";
  for (int i = 1; i < course.faces(); ++i)
    csv += fmt::format("{:.4f},{:.4f}\n", course.vertex(i).x, course.vertex(i).z);
  csv += fmt::format("{:.4f},{:.4f}\n", course.last().x, course.last().z);
  RC_ASSERT(error_of([&] { parse_course(csv, "c"); }) == "no error");
}

TEST(CourseFile, DenseScanInCentimetresIsRejected) {
  std::string csv;
  for (int x = 0; x < 300; ++x)
    csv += fmt::format("{},{}\n", x, std::floor(x / 30.) * 17 + 0.1 * (x % 3));
  EXPECT_THAT(error_of([&] { parse_course(csv, "c"); }), HasSubstr("suggests centimetres"));
}

TEST(CourseFile, HeaderNamesTheUnitOfEachColumn) {
  for (const char* csv : {"X (cm);Z [CM]\r\n0;0\r\n254;25,4\r\n", "# x_in z_in\n0 0\n100 10\n",
                          "z_mm,x_m\n0,0\n254,2.54\n", "x,z,x_mm\n0,0,7\n2.54,0.254,8\n"})
    EXPECT_LT(length(parse_course(csv, "c").last() - Point{2.54, 0.254}), 1e-5) << csv;
  EXPECT_THAT(error_of([] { parse_course("x,z_cm\n0,0\n1,2\n", "c"); }), HasSubstr("name both"));
  EXPECT_THAT(error_of([] { parse_course("x,z\n0,0\n1,nan\n", "c"); }), HasSubstr("c:3: z is"));
  EXPECT_THAT(error_of([] { parse_course("x,z\n0,0\n1,0\n2", "c"); }), HasSubstr("c:4: "));
  EXPECT_THAT(error_of([] { parse_course("x_cm,z_cm\n0,0\n1,a\n", "c"); }), HasSubstr("c:3: z is"));
}

TEST(CourseFile, LargeCourseIsAcceptedIfMetresAreStated) {
  for (const std::string header :
       {"x_m,z_m\n", "# Cut from hill.pcd with --from 0,0 --to 900,0\nx,z\n"})
    EXPECT_EQ(parse_course(header + "0,0\n900,120\n", "c").last().z, 120) << header;
}

TEST(CourseFile, SingleLowStepInCentimetresIsRejected) {
  for (const char* csv : {"0,0\n0,5\n20,5\n", "0,0\n30,0\n30,-3\n60,-3\n", "0,0\n0,7\n11,7\n"})
    EXPECT_THAT(error_of([&] { parse_course(csv, "c"); }), HasSubstr("x_cm,z_cm")) << csv;
  for (const char* csv : {"0,0\n5,0\n5,-3\n10,-3\n", "0,0\n10,0\n10,-2\n20,-2\n"})
    EXPECT_EQ(error_of([&] { parse_course(csv, "c"); }), "no error") << csv;
}

TEST(CourseFile, ThousandsPointInMillimetresIsRejected) {
  EXPECT_THAT(error_of([] { parse_course("x_mm;z_mm\n0;0\n1.000;0\n1.000;150\n", "c"); }),
              HasSubstr("thousands"));
}

TEST(CourseFile, TrainedCourseSkipsUnitCheck) {
  const std::string hill = "x,z\n0,0\n40,6\n80,12\n";
  EXPECT_EQ(parse_course(hill, "runs/hill/trained-course-12.csv").last().z, 12);
  EXPECT_TRUE(error_of([&] { parse_course(hill, "trained-course-1/hill.csv"); }).contains("x_cm"));
}

TEST(CourseMetadata, SurvivesSpreadsheetRoundTrip) {
  for (const std::string& text :
       {format_course_metadata({12.5F * degree, 0.062, 3.25}),
        std::string("Title\r\"# GROUSER_COURSE_FORMAT = 2\";\r\"# CROSS_SLOPE_DEG = 12,5\";\r"
                    "# LEFT_RIGHT_DIFFERENCE_M = 0.062,,\r#\tCROSS_SLOPE_AT_M\t=\t3.25\r")}) {
    const CrossSlope slope = parse_course_metadata(text, "c").cross_slope.value();
    EXPECT_FLOAT_EQ(slope.angle, 12.5F * degree);
    EXPECT_FLOAT_EQ(slope.height_difference, 0.062);
    EXPECT_FLOAT_EQ(slope.position, 3.25);
  }
  EXPECT_FALSE(parse_course_metadata("x,z\n0,0\n1,0\n", "c").cross_slope);
}

TEST(CourseMetadata, RejectsNewerVersionAndInvalidValue) {
  const std::string text = format_course_metadata({}) + "x,z\n0,0\n1,0\n";
  const auto error_with = [&](const char* old_part, const char* new_part) {
    return error_of([&] { parse_course(replaced(text, old_part, new_part), "c"); });
  };
  EXPECT_THAT(error_with("format = 2", "format = 3"), HasSubstr("has course format 3"));
  EXPECT_THAT(error_with("deg = 0.0", "deg = steep"), HasSubstr("cross_slope_deg is \"steep\""));
  EXPECT_THAT(error_with("left_right", "other"), HasSubstr("no comment line with left_right"));
}

TEST(CourseFile, MistakesAreNamed) {
  const auto error_in = [](const char* csv) {
    return error_of([&] { parse_course(csv, "c.csv"); });
  };
  EXPECT_THAT(error_in("x,z\n0,0\n1,0\n0.9,0.2"), HasSubstr("c.csv:4: x goes back from 1 to 0.9"));
  EXPECT_THAT(error_in("0,0\n300,0\n300,200"), HasSubstr("suggests millimetres"));
  EXPECT_THAT(error_in("0,0"), HasSubstr("at least two vertices"));
  EXPECT_THAT(error_of([] { find_courses("stairs45up"); }), HasSubstr("did you mean stairs45-up?"));
}

}  // namespace
}  // namespace grouser
