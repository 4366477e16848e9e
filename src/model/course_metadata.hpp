// The comment lines in which `import course` records what a side profile cannot hold.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace grouser {

/// The terrain's greatest slope across the line of a course.
struct CrossSlope {
  float angle = 0;              ///< The roll of a robot on it, to either side, rad.
  float height_difference = 0;  ///< Between the ground under the left and the right track, m.
  float position = 0;           ///< Along the course, m.

  /// False for a slope within the noise of a scan.
  [[nodiscard]] bool is_significant() const;
};

struct CourseMetadata {
  bool is_imported = false;  ///< `import course` wrote the file, so it is in metres.
  std::optional<CrossSlope> cross_slope;
};

/// Two sentences for the user.
std::string describe_cross_slope(const CrossSlope& slope);

/// Comment lines for the top of a course file, with the format version.
std::string format_course_metadata(const CrossSlope& slope);

/// Tolerates the separators, quotes, letter case and decimal commas that a spreadsheet adds. Throws
/// InputError if a value is invalid or missing, or the format is newer than this program.
CourseMetadata parse_course_metadata(std::string_view csv, const std::string& source);

}  // namespace grouser
