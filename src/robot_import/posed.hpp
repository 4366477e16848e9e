// A description in its travel pose, and in body axes: x forward, y left and z up.
#pragma once

#include <functional>

#include "base/vec2.hpp"
#include "robot_import/description.hpp"

namespace grouser {

inline Point side_view(const Position& point) {
  return {static_cast<float>(point.x), static_cast<float>(point.z)};
}

/// Grows to hold what it is given.
struct Bounds {
  Position low = {INFINITY, INFINITY, INFINITY};
  Position high = low * -1;

  void add(const Position& point);
  [[nodiscard]] bool empty() const { return low.x > high.x; }
  [[nodiscard]] Position size() const { return high - low; }
  [[nodiscard]] Position middle() const { return (low + high) * 0.5; }
};

Bounds bounds_of(std::ranges::input_range auto&& points) {
  Bounds bounds;
  for (const Position& point : points) bounds.add(point);
  return bounds;
}

/// The convex hull of `shape`, after `project` has mapped its points to a plane.
std::vector<Point> compute_outline(const Description::Shape& shape,
                                   Point (*project)(const Position&));

/// Some of the links, taken as one rigid body.
struct Assembly {
  std::vector<int> links;
  double mass = 0;
  Position centre_of_mass = {0, 0, 0};
  double inertia = 0;  ///< In pitch, about the centre of mass.
  /// Its collision shapes, or its visual ones if it has none.
  std::vector<const Description::Shape*> shapes;

  /// A view of the points of `shapes`.
  [[nodiscard]] auto points() const {
    return shapes | std::views::transform(&Description::Shape::get_points) | std::views::join;
  }
  /// The first shape that could not be loaded, if any.
  [[nodiscard]] const Description::Shape* missing() const;
};

/// A description whose links and joints have been moved.
struct Posed : Description {
  std::vector<double> positions;  ///< Of the joints.
  std::vector<bool> given;        ///< Whether the user gave that position.

  [[nodiscard]] Assembly assemble(const std::function<bool(int link)>& includes) const;
  [[nodiscard]] Assembly carried_by(int joint) const;
  /// Throws InputError, beginning with `flag`, if there is none of that name.
  [[nodiscard]] int joint_named(const std::string& joint_name, const std::string& flag) const;
};

/// `forward` and `up` name the model's axes, such as "-y". A joint that `pose` does not name is as
/// near zero as it goes, or where its leader puts it. Throws InputError.
Posed pose_in(const Description& description, const std::string& forward, const std::string& up,
              std::span<const Entry> pose);

}  // namespace grouser
