#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/course_metadata.hpp"
#include "model/families.hpp"

namespace grouser {

class OwnCourses;

/// What `--course` names: one course, or families to draw a new one from for each episode.
struct CourseSource {
  std::string name;
  std::shared_ptr<const Course> fixed;
  std::span<const Family> families;
  /// The least pitch travel that following the course's slope takes: twice the slope of one of
  /// the paper's staircases, and 0 for everything else.
  float pitch_floor = 0;
  /// In training, these take their share of the episodes from the families.
  std::shared_ptr<const OwnCourses> own = nullptr;
  /// Set for a course that was cut from 3D terrain. The profile omits it.
  std::optional<CrossSlope> cross_slope = std::nullopt;

  std::shared_ptr<const Course> draw(const Abilities& abilities, Random& random,
                                     int* rejected = nullptr) const;
};

/// The courses that a built-in name or a CSV file stands for. Throws InputError.
std::vector<CourseSource> find_courses(const std::string& name_or_path);

std::vector<std::string> built_in_course_names();

}  // namespace grouser
