#pragma once

#include <string>
#include <string_view>

#include "model/course.hpp"

namespace grouser {

inline constexpr std::size_t max_course_file = 256 << 20;  // Bytes.

/// Fewer vertices, which stay within about `tolerance` of the same line. Takes one pass.
std::vector<Point> simplify(const std::vector<Point>& vertices, float tolerance);

/// A user's profile: CSV rows of x and z from left to right, in metres unless the header names
/// another unit, as in `x_cm,z_cm`. It is moved to start at (0, 0), and vertices within a
/// millimetre of a straight line are merged.
///
/// Throws InputError, also if no unit is named and the values suggest centimetres or millimetres.
Course parse_course(std::string_view csv, const std::string& source);

}  // namespace grouser
