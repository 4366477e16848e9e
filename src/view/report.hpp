// An evaluation as a page and as an animation. docs/report.md describes both.
#pragma once

#include <filesystem>

#include "io/evaluation.hpp"

namespace grouser {

/// One HTML file that needs nothing else. `rows` are those of `evaluation.run()`. It runs again the
/// episodes that it shows, and its size does not grow with the number of the others.
std::string report_html(const Evaluation& evaluation, std::span<const ResultRow> rows);

/// An SVG that loops without scripts: all controllers in a typical episode of the first course.
std::string animation_svg(const Evaluation& evaluation, std::span<const ResultRow> rows);

/// The files that an evaluation writes. An empty path is not written.
struct ReportFiles {
  std::string report;
  std::string animation;

  /// The flags --report and --animation.
  std::vector<Field> fields();
  /// Call it before a long trial. Throws InputError if a path cannot be written, is one of the
  /// evaluation's inputs or the other path, or holds anything but an earlier report or animation.
  void check_paths(const Evaluation& evaluation) const;
  /// `rows` are those of `evaluation.run()`. Throws InputError.
  void write_files(const Evaluation& evaluation, std::span<const ResultRow> rows) const;
};

}  // namespace grouser
