// Finds a robot's flippers by where they are and what shape they have.
#pragma once

#include "model/robot.hpp"
#include "robot_import/belt.hpp"
#include "robot_import/posed.hpp"

namespace grouser {

/// A joint that turns about the robot's width, and the long thing that it carries.
struct Swing {
  int joint;
  Point hinge;
  Assembly body;
  Belt belt;
  Bounds bounds;
  int lender = -1;  ///< The joint whose outline it has, since its own mesh is missing.
};

struct FlipperSearch {
  Pair<std::vector<Swing>> found;  ///< At each end none, one, or the left and the right.
  std::string doubt;               ///< Why the user must say which, if so.

  [[nodiscard]] std::size_t count() const { return found[front].size() + found[rear].size(); }
  /// Whether `joint` is the joint of a flipper that was found.
  [[nodiscard]] bool has_joint(int joint) const;
  /// Whether `link` is part of a flipper that was found.
  [[nodiscard]] bool carries(const Posed& posed, int link) const;
};

/// Whether `joint` turns far enough, and about the robot's width, to be a flipper's.
bool is_flipper_hinge(const Description::Joint& joint);

/// Among the joints `named`, if there are any. Throws InputError if one of those cannot be a
/// flipper's. The result points into `posed`.
FlipperSearch find_flippers(const Posed& posed, std::span<const std::string> named);

}  // namespace grouser
