// The robot's shape in the side view: three capsules strung on four wheels.
#pragma once

#include "model/robot.hpp"

namespace grouser {

/// Where the wheels are, from the chassis centre, in level axes. An absent flipper has its tip at
/// its hinge.
template <class Lane>
struct Outline {
  Vec2<Lane> forward;          ///< Along the chassis.
  Pair<Vec2<Lane>> direction;  ///< From each hinge to its tip, of unit length.
  Pair<Vec2<Lane>> hinge;
  Pair<Vec2<Lane>> tip;
};

template <class Lane>
GROUSER_INLINE Outline<Lane> outline_of(const Robot& robot, const Lane& pitch,
                                        const Pair<Lane>& angles) {
  Outline<Lane> outline;
  outline.forward = heading(pitch);
  for (const End end : ends) {
    const Vec2<Lane> raised = heading(angles[end]);
    outline.direction[end] = rotate(Vec2<Lane>{raised.x * outward(end), raised.z}, outline.forward);
    outline.hinge[end] = outline.forward * Lane(outward(end) * robot.chassis.length / 2);
    outline.tip[end] =
        outline.hinge[end] + outline.direction[end] * Lane(robot.flippers[end].length);
  }
  return outline;
}

/// The hull of two wheels: a belt, or the belly.
template <class Lane>
struct Capsule {
  Vec2<Lane> root;
  Vec2<Lane> axis;  ///< Of unit length.
  Lane root_radius;
  Lane taper;  ///< The radius lost per metre along the axis.
  Lane slope;  ///< The tangent of the angle between the belt and the axis.

  /// The capsule is a sweep of circles. This is how far along the axis the circle nearest to
  /// `point` lies, if the sweep ran on for ever.
  [[nodiscard]] GROUSER_INLINE Lane nearest_along(const Vec2<Lane>& point) const {
    const Vec2<Lane> offset = point - root;
    return dot(offset, axis) - abs(cross(axis, offset)) * slope;
  }
  [[nodiscard]] GROUSER_INLINE Vec2<Lane> centre_at(const Lane& along) const {
    return root + axis * along;
  }
  [[nodiscard]] GROUSER_INLINE Lane radius_at(const Lane& along) const {
    return root_radius - taper * along;
  }
};

/// A capsule's constant figures.
struct CapsuleSize {
  float length = 0;
  float root_radius = 0;
  float taper = 0;
  float slope = 0;

  CapsuleSize() = default;
  explicit CapsuleSize(const Chassis& chassis)
      : length(chassis.length), root_radius(chassis.radius) {}
  explicit CapsuleSize(const Flipper& flipper)
      : length(flipper.length),
        root_radius(flipper.root_radius),
        taper(flipper.present() ? (flipper.root_radius - flipper.tip_radius) / length : 0),
        slope(taper / sqrt(1 - taper * taper)) {}

  template <class Lane>
  [[nodiscard]] GROUSER_INLINE Capsule<Lane> at(const Vec2<Lane>& root,
                                                const Vec2<Lane>& axis) const {
    return {root, axis, root_radius, taper, slope};
  }
};

/// Of the whole robot, from the chassis centre, in the outline's axes.
Point centre_of_mass(const Robot& robot, const Outline<float>& outline);

struct Rest {
  float pitch;
  float height;  ///< Of the chassis centre.
};

/// How the robot comes to rest on a floor, let go from level.
Rest rest_on_floor(const Robot& robot, const Pair<float>& angles);

}  // namespace grouser
