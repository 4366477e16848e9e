// The narrow phase: the exact gap, point and normal of every candidate pair, a lane a robot.
#pragma once

#include "sim/broad_phase.hpp"
#include "sim/dynamics.hpp"

namespace grouser {

/// One candidate of each robot, and what is known of its contact.
template <class Lane>
struct Contact {
  // From the broad phase. A lane with fewer candidates has `part` below zero.
  Lane part;
  Lane along_min;
  Lane along_max;
  Vec2<Lane> start;
  Vec2<Lane> direction;
  Lane length;
  Lane friction;

  // From the narrow phase.
  Vec2<Lane> arm;     ///< The point of contact, from the centre of mass.
  Vec2<Lane> normal;  ///< Out of the ground.
  Lane gap;           ///< `out_of_reach` where this step cannot close it.

  // From the solver, per kilogram. They carry over to the next step.
  Lane push;
  Lane grip;

  static constexpr float out_of_reach = 1e3;

  void set(int lane, const Candidate& candidate) {
    lane_of(part, lane) = static_cast<float>(candidate.part);
    lane_of(along_min, lane) = candidate.along_min;
    lane_of(along_max, lane) = candidate.along_max;
    set_point(start, lane, candidate.start);
    set_point(direction, lane, candidate.direction);
    lane_of(length, lane) = candidate.length;
    lane_of(friction, lane) = candidate.friction;
  }

  [[nodiscard]] GROUSER_INLINE MaskOf<Lane> on(Part which) const {
    return part == Lane(static_cast<float>(which));
  }
};

/// Finds the nearest points of the pair. `capsules` are from the centre of mass, which is at
/// `position`. Until `measure`, `normal` runs from the ground to the capsule's axis, and `gap` is
/// what to add to its length.
template <class Lane>
GROUSER_INLINE void locate(const std::array<Capsule<Lane>, 3>& capsules, const Vec2<Lane>& position,
                           Contact<Lane>& contact) {
  constexpr float overlap = 1e-4;  // m past a face's end, so that no seam opens between faces.
  const MaskOf<Lane> on_front = contact.on(front_flipper);
  const MaskOf<Lane> on_rear = contact.on(rear_flipper);
  const auto pick = [&](auto member) __attribute__((always_inline)) {
    return select(on_front, capsules[front_flipper].*member,
                  select(on_rear, capsules[rear_flipper].*member, capsules[chassis_part].*member));
  };
  using Shape = Capsule<Lane>;
  const Shape capsule = {pick(&Shape::root), pick(&Shape::axis), pick(&Shape::root_radius),
                         pick(&Shape::taper), pick(&Shape::slope)};

  const Vec2<Lane> start = contact.start - position;
  const Lane along = clamp(capsule.nearest_along(start), contact.along_min, contact.along_max);
  const Vec2<Lane> centre = capsule.centre_at(along);
  const Lane across = dot(centre - start, contact.direction);
  const Lane on_face = clamp(across, 0.F, contact.length);
  contact.arm = start + contact.direction * on_face;
  contact.normal = centre - contact.arm;
  // Past the end of a face, the corner's own contact takes over.
  const MaskOf<Lane> facing = contact.length == Lane(0) || abs(across - on_face) < Lane(overlap);
  contact.gap = select(facing && contact.part >= Lane(0), -capsule.radius_at(along),
                       Lane(Contact<Lane>::out_of_reach));
}

/// Follows `locate`. Returns whether the gap is under `reach` in any lane.
template <class Lane>
GROUSER_INLINE bool measure(const Lane& reach, Contact<Lane>& contact) {
  const Lane distance = sqrt(dot(contact.normal, contact.normal) + 1e-12F);
  contact.normal = contact.normal * (1.F / distance);
  const Lane gap = distance + contact.gap;
  const MaskOf<Lane> live = gap < reach;
  contact.gap = select(live, gap, Lane(Contact<Lane>::out_of_reach));
  contact.push = select(live, contact.push, Lane(0));
  contact.grip = select(live, contact.grip, Lane(0));
  return any(live);
}

}  // namespace grouser
