#include "model/own_courses.hpp"

#include <algorithm>
#include <ranges>

#include "base/error.hpp"
#include "base/files.hpp"
#include "model/course_file.hpp"

namespace grouser {
namespace {

constexpr float stretch_length = 6;  // Robot lengths; about the longest of the random courses.
constexpr int max_stretches = 512;   // Of a course, each way.
constexpr int max_draws = 4;
constexpr float outline_tolerance = 0.01;  // m
/// The rule for random courses keeps a margin. A user's course may use it up, and a little more.
constexpr float leeway = 1.25;

bool is_in_reach(std::span<const Point> outline, Abilities can) {
  for (float* limit : {&can.step, &can.gap, &can.edge_slope, &can.face_slope}) *limit *= leeway;
  return is_passable(outline, can);
}

/// The ground from `start` to `end`, moved to begin at (0, 0).
std::vector<Point> between(const Course& course, float start, float end, int& face) {
  face = course.face_at(start, face);
  while (course.vertex(face).x >= start) --face;  // A riser at the very start belongs to it.
  const Point next = course.vertex(face + 1);
  const Point origin = next.x == start ? next : Point{start, course.height_at(start, face)};
  std::vector<Point> vertices = {{0, 0}};
  for (int i = face + 1; course.vertex(i).x <= end; ++i)
    vertices.push_back(course.vertex(i) - origin);
  vertices.push_back(Point{end, course.height_at(end, face)} - origin);
  return vertices;
}

std::vector<Point> reversed(const std::vector<Point>& vertices) {
  const auto from_end = [&](Point vertex) {
    return Point{vertices.back().x - vertex.x, vertex.z - vertices.back().z};
  };
  return {std::from_range, vertices | std::views::reverse | std::views::transform(from_end)};
}

}  // namespace

std::vector<CourseText> read_course_texts(std::span<const std::string> paths) {
  if (paths.size() > OwnCourses::max_files)
    throw InputError("{} courses were given, and the limit is {}", paths.size(),
                     OwnCourses::max_files);
  std::vector<CourseText> files;
  for (const std::string& path : paths) {
    if (!is_present(path))
      throw InputError(
          "course {} is not a file; training takes CSV files, and draws the random families anyway",
          path);
    files.push_back({path, read_file(path, max_course_file)});
  }
  return files;
}

OwnCourses::OwnCourses(std::span<const CourseText> files, const Robot& robot, float share)
    : share_(share) {
  const Abilities can = abilities_of(robot, {});
  for (const auto& [source, csv] : files) {
    const Course course = parse_course(csv, source);
    const float span = min(course.last().x, stretch_length * can.length);
    const float spare = course.last().x - span;
    const int count = std::min(static_cast<int>(std::ceil(spare / can.length)) + 1, max_stretches);
    std::vector<Stretch>& kept = stretches_.emplace_back();
    bool uneven = false;
    for (int i = 0, face = 0; i < count; ++i) {
      const float start = i == 0 ? 0 : spare * i / (count - 1);
      const std::vector<Point> forwards =
          between(course, start, i + 1 < count ? start + span : course.last().x, face);
      for (const std::vector<Point>& vertices : {forwards, reversed(forwards)}) {
        Stretch stretch = {std::make_shared<Course>(vertices),
                           simplify(vertices, outline_tolerance)};
        if (!is_in_reach(stretch.outline, can)) continue;
        uneven = uneven || stretch.course->total_climb() > outline_tolerance;
        kept.push_back(std::move(stretch));
      }
    }
    if (kept.empty() || (!uneven && std::ssize(kept) < 2 * count)) {
      throw InputError(
          "{}: is beyond {}, which takes steps of {:.2f} m, gaps of {:.2f} m and slopes of {:.0f} "
          "degrees "
          "at the most; training on it would teach nothing",
          source, robot.name, leeway * can.step, leeway * can.gap,
          std::atan(leeway * can.edge_slope) / degree);
    }
  }
}

std::shared_ptr<const Course> OwnCourses::draw(const Abilities& abilities, Random& random) const {
  if (!random.chance(share_)) return nullptr;
  for (int i = 0; i < max_draws; ++i) {
    const std::vector<Stretch>& of_file = stretches_[random.below(stretches_.size())];
    const Stretch& stretch = of_file[random.below(of_file.size())];
    if (is_in_reach(stretch.outline, abilities)) return stretch.course;
  }
  return nullptr;
}

}  // namespace grouser
