// A user's courses, as training draws from them.
#pragma once

#include <memory>
#include <string>

#include "base/random.hpp"
#include "model/passable.hpp"

namespace grouser {

/// A course's CSV file, as the user saved it.
struct CourseText {
  std::string source;
  std::string csv;
};

/// Throws InputError if a path is no file, or there are too many.
std::vector<CourseText> read_course_texts(std::span<const std::string> paths);

/// Each course is cut into overlapping stretches of an episode's length, and driven both ways.
class OwnCourses {
 public:
  static constexpr std::size_t max_files = 256;

  /// They make up `share` of the episodes. Throws InputError for a file that cannot be read, or of
  /// which the robot could pass no stretch.
  OwnCourses(std::span<const CourseText> files, const Robot& robot, float share);

  /// A stretch within reach of those abilities, or null if this episode is to have another course.
  std::shared_ptr<const Course> draw(const Abilities& abilities, Random& random) const;

 private:
  struct Stretch {
    std::shared_ptr<const Course> course;
    std::vector<Point> outline;  ///< With few vertices, for the passable rule.
  };

  std::vector<std::vector<Stretch>> stretches_;  ///< By file, since each is as likely as another.
  float share_;
};

}  // namespace grouser
