#include "model/course_source.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "model/course_file.hpp"
#include "model/own_courses.hpp"

namespace grouser {
namespace {

constexpr int paper_course_count = 5;

CourseSource drawn(const std::string& name, const Pen& pen, float pitch_floor = 0) {
  return {name, std::make_shared<Course>(pen.vertices()), {}, pitch_floor};
}

CourseSource paper_stairs(const std::string& name, float tread, float riser) {
  return drawn(name, Pen().stairs(5, tread, riser), 2 * std::atan2(abs(riser), tread));
}

/// Up one of the paper's staircases, over a landing, and down the other.
CourseSource up_and_down(const std::string& name, float first_tread, float second_tread) {
  return drawn(name, Pen().stairs(5, first_tread, 0.2).run(1.5).stairs(5, second_tread, -0.2));
}

std::vector<CourseSource> built_in_courses() {
  Pen ramps;
  for (int i = 0; i < 5; ++i) ramps.slope(0.6, 0.2).slope(0.6, -0.2);
  std::vector<CourseSource> courses = {
      paper_stairs("stairs33-up", 0.3, 0.2),
      paper_stairs("stairs33-down", 0.3, -0.2),
      paper_stairs("stairs45-up", 0.2, 0.2),
      paper_stairs("stairs45-down", 0.2, -0.2),
      drawn("continuous-ramp", ramps),
      up_and_down("up33-down45", 0.3, 0.2),
      up_and_down("up45-down33", 0.2, 0.3),
      drawn("flat", Pen().run(3)),
      {"random-paper", nullptr, paper_families()},
      {"random", nullptr, all_families()},
      {"hazard", nullptr, hazard_families()},
  };
  for (const Family& family : all_families()) {
    courses.push_back({fmt::format("random-{}", family.name), nullptr, {&family, 1}});
  }
  for (const Family& family : hazard_families()) {
    courses.push_back({fmt::format("hazard-{}", family.name), nullptr, {&family, 1}});
  }
  return courses;
}

}  // namespace

std::shared_ptr<const Course> CourseSource::draw(const Abilities& abilities, Random& random,
                                                 int* rejected) const {
  if (fixed) return fixed;
  if (auto stretch = own ? own->draw(abilities, random) : nullptr) return stretch;
  return std::make_shared<Course>(draw_course(families, abilities, random, rejected));
}

std::vector<std::string> built_in_course_names() {
  std::vector<std::string> names = {"paper"};
  for (const CourseSource& course : built_in_courses()) names.push_back(course.name);
  return names;
}

std::vector<CourseSource> find_courses(const std::string& name_or_path) {
  const std::vector<CourseSource> courses = built_in_courses();
  if (name_or_path == "paper") return {courses.begin(), courses.begin() + paper_course_count};
  for (const CourseSource& course : courses) {
    if (course.name == name_or_path) return {course};
  }
  if (!is_present(name_or_path)) {
    throw InputError("course {} is neither a file nor built in{}", name_or_path,
                     suggestion(name_or_path, built_in_course_names()));
  }
  const std::string csv = read_file(name_or_path, max_course_file);
  return {{.name = name_or_path,
           .fixed = std::make_shared<Course>(parse_course(csv, name_or_path)),
           .families = {},
           .cross_slope = parse_course_metadata(csv, name_or_path).cross_slope}};
}

}  // namespace grouser
