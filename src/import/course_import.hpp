// `grouser import course`.
#pragma once

#include "import/cut.hpp"
#include "import/outputs.hpp"

namespace grouser {

struct CourseImport {
  Destination destination;
  std::string robot = "nubot";
  MeshFrame frame;
  LineFlags line;
  ImageScale scale;
  bool json = false;

  std::vector<Field> fields();

  /// Writes the course and its picture, and returns what to print. Throws InputError.
  [[nodiscard]] std::string run(const std::filesystem::path& file) const;
};

/// The terrain from above with the line on it, the profile, and the notes, as SVG.
std::string course_picture(const Terrain& terrain, const Cut& cut, const CrossSlope& cross_slope,
                           const std::string& summary);

}  // namespace grouser
