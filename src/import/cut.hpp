// A side profile along a line through terrain. docs/import-course.md has the rules.
#pragma once

#include "import/cross_slope.hpp"

namespace grouser {

/// A line as the user gives it, in metres with z up. With neither end, one is chosen.
struct LineFlags {
  std::string from;  ///< "X,Y", or "X,Y,Z" to say which storey.
  std::string to;

  /// The flags --from and --to.
  std::vector<Field> fields();
  [[nodiscard]] bool given() const { return !from.empty() || !to.empty(); }
};

/// All is counted from the terrain's origin.
struct Cut {
  Corridor corridor;
  Place from;
  Place to;
  /// x is the distance from `from`, and z the height at which the two tracks carry the chassis.
  std::vector<Point> profile;
  std::vector<std::string> notes;  ///< What had to be assumed, in sentences.
  TrackHeights tracks;             ///< The two heights that `profile` merges into one.
};

/// Throws InputError if the line is not valid or meets no ground.
Cut cut_terrain(const Terrain& terrain, const Robot& robot, const LineFlags& flags);

/// "X,Y", as --from takes it.
std::string place_text(const Terrain& terrain, const Place& place);

}  // namespace grouser
