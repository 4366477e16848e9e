#include "model/course_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.hpp"
#include "base/median.hpp"
#include "base/table.hpp"
#include "model/course_metadata.hpp"
#include "model/course_units.hpp"

namespace grouser {
namespace {

constexpr double max_extent = 2e4;    // m; floats still resolve 2 mm there.
constexpr double max_cliff = 20;      // m; without a named unit, a higher one is not in metres.
constexpr float straightness = 1e-3;  // m

struct ColumnUnit {
  const char* suffix;
  double metres;
};
constexpr auto column_units = std::to_array<ColumnUnit>(
    {{"m", 1}, {"", 1}, {"cm", 1e-2}, {"mm", 1e-3}, {"in", 0.0254}, {"ft", 0.3048}});

struct CourseTable {
  Table table;                            ///< The columns x and z.
  std::array<double, 2> scales = {1, 1};  ///< Metres per unit.
  bool has_unit = false;                  ///< The header names one.
};

/// Reads whichever of the columns x, x_m, x_cm, ... and z, z_m, z_cm, ... the header has.
CourseTable parse_course_table(std::string_view csv, const std::string& source) {
  TableFormat format;
  for (const std::string axis : {"x", "z"}) {
    TableColumn& column = format.columns.emplace_back(TableColumn{{axis, axis + "m"}});
    for (const ColumnUnit& unit : column_units) column.fallback_names.push_back(axis + unit.suffix);
  }
  CourseTable result = {read_table(csv, source, format)};
  int named_unit_count = 0;
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const std::string suffix = plain_name(result.table.headers[axis]).erase(0, 1);
    for (const ColumnUnit& unit : column_units) {
      if (suffix == unit.suffix) result.scales[axis] = unit.metres;
    }
    named_unit_count += suffix.empty() ? 0 : 1;
  }
  if (named_unit_count == 1 && result.scales[0] != result.scales[1])
    throw InputError("{}: the header names the unit of only one of x and z; name both", source);
  result.has_unit = named_unit_count > 0;
  return result;
}

/// Throws InputError if `vertices` are more plausible in a smaller unit than metres.
void check_metres(const std::vector<Point>& vertices, const std::string& source) {
  std::vector<float> segment_lengths;
  float highest_cliff = 0;
  float highest_riser = 0;
  for (std::size_t i = 1; i < vertices.size(); ++i) {
    const Point segment = vertices[i] - vertices[i - 1];
    if (length(segment) > 0) segment_lengths.push_back(length(segment));
    if (abs(segment.z) > 0.2F * segment.x) highest_cliff = max(highest_cliff, abs(segment.z));
    if (abs(segment.z) > segment.x) highest_riser = max(highest_riser, abs(segment.z));
  }
  const auto [lowest, highest] = std::ranges::minmax(vertices, {}, &Point::z);
  const float span = vertices.back().x;
  const float relief = highest.z - lowest.z;
  // A single riser has no length, so its height alone decides.
  const TerrainSize size = {compute_median(std::move(segment_lengths)), span > 0 ? span : INFINITY,
                            relief};
  // One low step in centimetres or inches, such as 5 by 20, is too small for the general rule.
  const bool is_coarse_step = size.vertex_spacing >= 7 && highest_riser >= 3;
  if (highest_cliff <= max_cliff && !is_coarse_step && !suggests_smaller_unit(size)) return;
  // In centimetres these would be a step of 0.6 m and a course of 10 m.
  const bool suggests_millimetres = highest_cliff > 60 || span >= 1000;
  throw InputError(
      "{0}: is {1:.6g} long and {2:.6g} high, which suggests {3}, not metres; name the unit in the "
      "header: x_{4},z_{4} (or x_{5},z_{5}; x_m,z_m if it is in metres)",
      source, span, relief, suggests_millimetres ? "millimetres" : "centimetres",
      suggests_millimetres ? "mm" : "cm", suggests_millimetres ? "cm" : "mm");
}

/// Whether `source` is a run directory's copy of a course. Training has already read that in
/// metres, so a check of its unit could only stop the run from resuming.
bool is_trained_course(const std::string& source) {
  return std::filesystem::path(source).filename().string().starts_with("trained-course-");
}

}  // namespace

// A face grows while some line from its start stays near every vertex that it has swallowed.
std::vector<Point> simplify(const std::vector<Point>& vertices, float tolerance) {
  std::vector<Point> kept = {vertices.front()};
  float low = -pi;
  float high = pi;
  float reached = 0;
  for (std::size_t i = 1; i < vertices.size(); ++i) {
    const auto bearing = [](Point span) { return std::atan2(span.z, span.x); };
    Point span = vertices[i] - kept.back();
    if (bearing(span) < low || bearing(span) > high || length(span) < reached - tolerance) {
      kept.push_back(vertices[i - 1]);
      span = vertices[i] - kept.back();
      low = -pi;
      high = pi;
      reached = 0;
    }
    reached = max(reached, length(span));
    if (length(span) <= tolerance) continue;
    const float leeway = std::asin(tolerance / length(span));
    low = max(low, bearing(span) - leeway);
    high = min(high, bearing(span) + leeway);
  }
  kept.push_back(vertices.back());
  return kept;
}

Course parse_course(std::string_view csv, const std::string& source) {
  const CourseMetadata metadata = parse_course_metadata(csv, source);
  const auto [table, scales, has_unit] = parse_course_table(csv, source);
  const std::vector<double>& x = table.columns[0];
  const std::vector<double>& z = table.columns[1];
  if (x.size() < 2) throw InputError("{}: a course needs at least two vertices", source);

  std::vector<Point> vertices = {{0, 0}};
  for (std::size_t i = 1; i < x.size(); ++i) {
    if (x[i] < x[i - 1]) {
      throw InputError("{}:{}: x goes back from {} to {}; a profile runs from left to right",
                       source, table.lines[i], x[i - 1], x[i]);
    }
    const double distance = (x[i] - x[0]) * scales[0];
    const double height = (z[i] - z[0]) * scales[1];
    if (distance > max_extent || abs(height) > max_extent) {
      throw InputError(
          "{}:{}: the course spans more than {} m; if it is not in metres, name the unit in the "
          "header, as in x_mm,z_mm or x_cm,z_cm",
          source, table.lines[i], max_extent);
    }
    vertices.push_back({static_cast<float>(distance), static_cast<float>(height)});
  }
  // With a thousands point, 1.000 to 20.000 mm read as 1 to 20 mm.
  if (const float span = vertices.back().x; scales[0] == 1e-3 && span > 0 && span < 0.02F) {
    throw InputError("{}: is {:.3g} mm long; if its points are thousands separators, remove them",
                     source, 1000 * span);
  }
  if (!metadata.is_imported && !has_unit && !is_trained_course(source))
    check_metres(vertices, source);
  return Course(simplify(vertices, straightness));
}

}  // namespace grouser
