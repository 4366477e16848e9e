#include "model/course_metadata.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "base/vec2.hpp"

namespace grouser {
namespace {

constexpr int course_format_version = 2;  // Version 1 has no metadata.
constexpr std::string_view version_key = "grouser_course_format";
constexpr std::string_view angle_key = "cross_slope_deg";
constexpr std::string_view difference_key = "left_right_difference_m";
constexpr std::string_view position_key = "cross_slope_at_m";

/// The number after `key`. The last occurrence counts, since the source file's name comes earlier.
double parse_metadata_value(std::string_view text, std::string_view key, double max_value,
                            const std::string& source) {
  const std::size_t offset = text.rfind(key);
  if (offset == std::string_view::npos)
    throw InputError("{}: has {} but no comment line with {}", source, version_key, key);
  std::string_view rest = text.substr(offset + key.size());
  rest = rest.substr(0, rest.find_first_of("\r\n"));
  constexpr std::string_view padding = " \t=,;\"";
  rest.remove_prefix(std::min(rest.find_first_not_of(padding), rest.size()));
  std::string word(rest.substr(0, rest.find_last_not_of(padding) + 1));
  std::ranges::replace(word, ',', '.');
  const double value = parse_number(word).value_or(-1);
  if (value < 0 || value > max_value)
    throw InputError("{}: {} is \"{:.40}\"; expected 0 to {}", source, key, word, max_value);
  return value;
}

}  // namespace

bool CrossSlope::is_significant() const { return angle >= 1.95F * degree; }  // Rounds to 2.0.

std::string describe_cross_slope(const CrossSlope& slope) {
  return fmt::format(
      "The cross slope reaches {:.0f} degrees of roll at {:.2f} m along, where the left and right "
      "tracks differ by {:.2f} m in height. A side profile omits this, so no result on this course "
      "includes the risk of rolling over.",
      slope.angle / degree, slope.position, slope.height_difference);
}

std::string format_course_metadata(const CrossSlope& slope) {
  return fmt::format("# {} = {}\n# {} = {:.1f}\n# {} = {:.3f}\n# {} = {:.2f}\n", version_key,
                     course_format_version, angle_key, slope.angle / degree, difference_key,
                     slope.height_difference, position_key, slope.position);
}

CourseMetadata parse_course_metadata(std::string_view csv, const std::string& source) {
  const std::string head = lower_case(std::string(csv.substr(0, mebibyte)));
  if (!head.contains(version_key))
    return {head.contains("# cut from ") && head.contains(" with --from "), std::nullopt};
  const auto parse_value = [&](std::string_view key, double max_value) {
    return static_cast<float>(parse_metadata_value(head, key, max_value, source));
  };
  if (const float version = parse_value(version_key, 1e6); version > course_format_version) {
    throw InputError("{}: has course format {}, and this program reads up to {}; upgrade Grouser",
                     source, version, course_format_version);
  }
  return {true, CrossSlope{parse_value(angle_key, 90) * degree, parse_value(difference_key, 1e5),
                           parse_value(position_key, 1e5)}};
}

}  // namespace grouser
