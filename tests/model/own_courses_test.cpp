#include "model/own_courses.hpp"

#include "support/errors.hpp"

namespace grouser {
namespace {

/// What a thousand episodes draw with the file as one's own.
std::vector<Course> drawn_with(const std::string& csv, float share, Friction friction = {}) {
  const Robot robot = load_robot("nubot");
  const OwnCourses own({{{"mine.csv", csv}}}, robot, share);
  Random random(1);
  std::vector<Course> courses;
  for (int i = 0; i < 1000; ++i) {
    if (const auto course = own.draw(abilities_of(robot, friction), random))
      courses.push_back(*course);
  }
  return courses;
}

TEST(OwnCourses, TakeTheirShareAndAreDrivenBothWays) {
  const std::vector<Course> courses = drawn_with("0,0\n0,0.1\n1,0.1\n1,0.3\n", 0.4);
  EXPECT_NEAR(courses.size(), 400, 50);
  int upwards = 0;
  for (const Course& course : courses) {
    const bool up = course.last().z > 0;
    upwards += up ? 1 : 0;
    EXPECT_NEAR(course.last().z, up ? 0.3 : -0.3, 1e-6);
    EXPECT_NEAR(course.height_at(0.5), up ? 0.1 : -0.2, 1e-6);
  }
  EXPECT_NEAR(upwards, 200, 40);
}

TEST(OwnCourses, ALongOneComesInStretchesThatAvoidItsWall) {
  int hurdles = 0;
  for (const Course& course :
       drawn_with("0,0\n20,0\n20,2\n50,2\n50,2.2\n51,2.2\n51,2\n60,2\n", 1)) {
    EXPECT_LT(course.last().x, 8);
    EXPECT_LT(course.total_climb(), 0.41);
    hurdles += course.total_climb() > 0.39 ? 1 : 0;
  }
  EXPECT_GT(hurdles, 50);
}

TEST(OwnCourses, ASlopeIsLeftOutOfEpisodesThatAreTooSlipperyForIt) {
  const std::string slope = "0,0\n2,1.9\n";
  EXPECT_EQ(drawn_with(slope, 1).size(), 1000);
  EXPECT_EQ(drawn_with(slope, 1, {0.7, 1.5}).size(), 0);
}

TEST(OwnCourses, OneWithNothingToLearnFromIsRefused) {
  for (const char* csv : {"0,0\n1,0\n1,1\n", "0,0\n30,0\n30,1\n60,1\n"})
    EXPECT_THAT(error_of([&] { drawn_with(csv, 1); }), HasSubstr("mine.csv: is beyond nubot"));
}

}  // namespace
}  // namespace grouser
