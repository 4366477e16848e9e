// Tells the returns from the robot itself.
#pragma once

#include "model/outline.hpp"
#include "perception/inputs.hpp"

namespace grouser {

/// The robot's shape at one instant, grown by `margin` metres. It must not outlive `body`.
class SelfFilter {
 public:
  SelfFilter(const Robot& robot, const BodyState& body, float margin)
      : half_length_(robot.chassis.length / 2 +
                     max(robot.hinge_radius(front), robot.hinge_radius(rear)) + margin),
        half_width_(robot.hull.width / 2 + margin),
        reach_(robot.reach() + margin),
        margin_(margin),
        half_gap_(compute_half_gap(robot, margin)),
        floor_height_(-robot.ride_height() / 2),
        limbs_(body.limbs) {
    for (std::size_t i = 0; i < flippers_.size(); ++i) {
      const End end = ends[i / 2];
      const Flipper& flipper = robot.flippers[end];
      const float angle = body.flippers[i].value_or(NAN);
      CapsuleSize size(flipper);
      if (!std::isfinite(angle)) {
        size.root_radius = max(flipper.root_radius, flipper.length + flipper.tip_radius);
        size.length = 0;
      }
      const float shown = std::isfinite(angle) ? angle : 0;
      const Outline<float> outline = outline_of<float>(robot, 0, {shown, shown});
      flippers_[i] = {size.at(broadcast<Register>(outline.hinge[end]),
                              broadcast<Register>(outline.direction[end])),
                      size.length};
    }
  }

  /// For points in the body frame.
  [[nodiscard]] GROUSER_INLINE Register::Mask covers(const Vec3<Register>& point) const {
    const Register::Mask near = abs(point.y) < half_width_ && abs(point.x) < reach_;
    // Of any height: what stands over the chassis is a mast, an arm or a ceiling, and never ground.
    Register::Mask covered = near && abs(point.x) < half_length_ && point.z > 0.F;
    if (any(near)) {
      const Vec2<Register> side_view = {point.x, point.z};
      // The floor between two flippers is all that shows a hole just ahead of a robot at start-up.
      const Register::Mask is_floor = abs(point.x) > half_length_ && point.z < floor_height_;
      const Register inner_edge = select(is_floor, Register(half_gap_), Register(-margin_));
      const Register::Mask left = near && point.y > inner_edge;
      const Register::Mask right = near && -point.y > inner_edge;
      for (std::size_t i = 0; i < flippers_.size(); ++i) {
        covered = covered || ((i % 2 == 0 ? left : right) && touches(flippers_[i], side_view));
      }
    }
    for (const Limb& limb : limbs_) covered = covered || touches(limb, point);
    return covered;
  }

 private:
  struct Belt {
    Capsule<Register> capsule;
    float length;
  };

  /// Half the width that is surely free between the left and right flippers: each takes at most a
  /// quarter of the hull's width. Negative with a single arm.
  static float compute_half_gap(const Robot& robot, float margin) {
    const bool has_arm = robot.flippers[front].count == 1 || robot.flippers[rear].count == 1;
    return (has_arm ? 0 : robot.hull.width / 4) - margin;
  }

  [[nodiscard]] GROUSER_INLINE Register::Mask touches(const Belt& belt,
                                                      const Vec2<Register>& point) const {
    const Register along = clamp(belt.capsule.nearest_along(point), 0, belt.length);
    const Vec2<Register> offset = point - belt.capsule.centre_at(along);
    const Register radius = belt.capsule.radius_at(along) + margin_;
    return dot(offset, offset) < radius * radius;
  }

  [[nodiscard]] GROUSER_INLINE Register::Mask touches(const Limb& limb,
                                                      const Vec3<Register>& point) const {
    const Vec3<float> axis = limb.to - limb.from;
    const float inverse_square = dot(axis, axis) > 0 ? 1 / dot(axis, axis) : 0;
    const Vec3<Register> from_start = point - limb.from.as<Register>();
    const Register share = clamp(dot(from_start, axis.as<Register>()) * inverse_square, 0, 1);
    const Vec3<Register> offset = from_start - axis.as<Register>() * share;
    return dot(offset, offset) < (limb.radius + margin_) * (limb.radius + margin_);
  }

  float half_length_;
  float half_width_;
  float reach_;
  float margin_;
  float half_gap_;
  float floor_height_;  ///< Below it, a point between the flippers is ground.
  std::span<const Limb> limbs_;
  std::array<Belt, 4> flippers_;
};

}  // namespace grouser
