// Finds the impulses of contacts and motors for one step, by warm-started Gauss-Seidel sweeps.
#pragma once

#include "sim/contacts.hpp"

namespace grouser {

/// Velocities, each times the root of its inertia per kilogram. In these units a constraint's row
/// is also the change of velocity that a unit impulse causes.
template <class Lane>
struct Motion {
  Vec2<Lane> linear;
  Lane spin;
  Pair<Lane> joint;
  Lane belt;
};

/// The two constraints of a contact: no entering the ground, and no slip up to Coulomb's limit.
///
/// Friction far from the centre of mass also presses the contact into the ground or lifts it off.
/// At a track's friction, solving one constraint after the other then never settles. So the grip
/// row here carries the push that cancels this. The two rows are orthogonal, a contact is solved
/// exactly in one pass, and Coulomb's cone becomes lopsided.
template <class Lane>
class ContactRows {
 public:
  /// Overlap up to this is left alone, so that a resting contact does not chatter.
  static constexpr float slop = 2e-4;  // m
  /// Deeper overlap is pushed out at this rate and no faster than this, or it would be a spring.
  static constexpr float recovery_rate = 10;    // 1/s
  static constexpr float max_recovery = 0.05F;  // m/s
  /// Friction that presses its own contact down can lock it at any load (Painleve's paradox).
  /// This bounds how many times it may multiply the push.
  static constexpr float max_self_locking = 2;

  /// Finds what each impulse does to the motion.
  GROUSER_INLINE void aim(Contact<Lane>& contact, const Body<Lane>& body, const Pose<Lane>& pose,
                          bool chassis_driven) {
    contact_ = &contact;
    change_ = {0, 0};
    live_ = bits(contact.gap < Lane(Contact<Lane>::out_of_reach));
    normal_ = contact.normal;
    // The tangent is the normal turned a quarter turn back, so its moments are -dot(arm, normal).
    push_spin_ = cross(contact.arm, normal_) * pose.inverse_gyration;
    grip_spin_ = -dot(contact.arm, normal_) * pose.inverse_gyration;
    grip_belt_ = -body.belt.inverse_scale;
    if (!chassis_driven) grip_belt_ = select(contact.on(chassis_part), Lane(0), grip_belt_);

    for (const End end : ends) {
      const Vec2<Lane> lever = contact.arm - pose.centre - pose.outline.hinge[end];
      const Lane own = select(contact.on(static_cast<Part>(end)), Lane(outward(end)), Lane(0));
      const Vec2<Lane> arm = (lever * own - contact.arm * pose.recoil[end] - pose.sway[end]) *
                             body.joint[end].inverse_scale;
      push_joint_[end] = cross(arm, normal_);
      grip_joint_[end] = -dot(arm, normal_);
    }
  }

  /// Follows `aim`. Finds how much impulse a change of speed takes, and Coulomb's limits.
  GROUSER_INLINE void weigh(const Lane& frequency) {
    const Contact<Lane>& contact = *contact_;
    Lane push_weight = 1.F + push_spin_ * push_spin_;
    Lane grip_weight = 1.F + grip_spin_ * grip_spin_ + grip_belt_ * grip_belt_;
    Lane shared_weight = push_spin_ * grip_spin_;
    for (const End end : ends) {
      push_weight += push_joint_[end] * push_joint_[end];
      grip_weight += grip_joint_[end] * grip_joint_[end];
      shared_weight += push_joint_[end] * grip_joint_[end];
    }
    push_mass_ = 1.F / push_weight;
    coupling_ = shared_weight * push_mass_;
    grip_weight -= coupling_ * shared_weight;

    // Three quotients for the price of one division.
    const Lane ahead = max(1.F + contact.friction * coupling_, Lane(1 / max_self_locking));
    const Lane behind = max(1.F - contact.friction * coupling_, Lane(1 / max_self_locking));
    const Lane inverse = 1.F / (ahead * behind * grip_weight);
    grip_mass_ = inverse * (ahead * behind);
    const Lane cone = contact.friction * grip_weight * inverse;
    most_grip_ = cone * behind;
    least_grip_ = -cone * ahead;

    // A contact that is still open allows just the approach that closes it within the step.
    const Lane recovery = clamp((contact.gap + slop) * recovery_rate, -max_recovery, 0.F);
    allowance_ = max(contact.gap, 0.F) * frequency + recovery;
  }

  /// The lanes in which the contact can close within this step.
  [[nodiscard]] std::uint32_t live() const { return live_; }

  [[nodiscard]] const Lane& push() const { return contact_->push; }

  GROUSER_INLINE void warm_start(Motion<Lane>& motion) const {
    apply(contact_->push, contact_->grip, motion);
  }

  /// Solves the contact in the `active` lanes, and returns how much its impulses changed, m/s.
  /// With `hold_grip`, the grip may only shrink.
  GROUSER_INLINE Lane relax(Motion<Lane>& motion, const MaskOf<Lane>& active, bool hold_grip) {
    Contact<Lane>& contact = *contact_;
    const Lane parting = (allowance_ + dot(motion.linear, normal_)) +
                         (push_spin_ * motion.spin + push_joint_[front] * motion.joint[front] +
                          push_joint_[rear] * motion.joint[rear]);
    const Lane slip = (grip_belt_ * motion.belt + cross(motion.linear, normal_)) +
                      (grip_spin_ * motion.spin + grip_joint_[front] * motion.joint[front] +
                       grip_joint_[rear] * motion.joint[rear]);
    // The push that the contact would need if it had no friction.
    const Lane load = max(contact.push + coupling_ * contact.grip - parting * push_mass_, 0.F);
    Lane wanted = contact.grip - (slip - coupling_ * parting) * grip_mass_;
    if (hold_grip) wanted = clamp(wanted, min(contact.grip, Lane(0)), max(contact.grip, Lane(0)));
    const Lane grip = clamp(wanted, least_grip_ * load, most_grip_ * load);
    const Lane more_push = select(active, load - coupling_ * grip - contact.push, Lane(0));
    const Lane more_grip = select(active, grip - contact.grip, Lane(0));
    earlier_change_ = change_;
    change_ = {more_push, more_grip};
    add(change_, motion);
    return max(abs(more_push), abs(more_grip));
  }

  /// Of the push and the grip, in the last sweep and in the one before.
  [[nodiscard]] const Vec2<Lane>& change() const { return change_; }
  [[nodiscard]] const Vec2<Lane>& earlier_change() const { return earlier_change_; }

  /// The share of the room within Coulomb's cone that another such change would take.
  [[nodiscard]] GROUSER_INLINE Lane crowding() const {
    const Lane load = contact_->push + coupling_ * contact_->grip;
    const Lane more_load = change_.x + coupling_ * change_.z;
    // A sliding contact has no room, and must not hold back the others by its rounding errors.
    const Lane slack = 0.5F * (abs(change_.x) + abs(change_.z)) + 1e-6F;
    return max(
        (change_.z - most_grip_ * more_load) / (most_grip_ * load - contact_->grip + slack),
        (least_grip_ * more_load - change_.z) / (contact_->grip - least_grip_ * load + slack));
  }

  GROUSER_INLINE void add(const Vec2<Lane>& change, Motion<Lane>& motion) {
    apply(change.x, change.z, motion);
    contact_->push += change.x;
    contact_->grip += change.z;
  }

 private:
  GROUSER_INLINE void apply(const Lane& push, const Lane& grip, Motion<Lane>& motion) const {
    motion.linear.x = motion.linear.x + normal_.z * grip + normal_.x * push;
    motion.linear.z = motion.linear.z - normal_.x * grip + normal_.z * push;
    motion.spin = motion.spin + grip_spin_ * grip + push_spin_ * push;
    for (const End end : ends) {
      motion.joint[end] = motion.joint[end] + grip_joint_[end] * grip + push_joint_[end] * push;
    }
    motion.belt += grip_belt_ * grip;
  }

  Contact<Lane>* contact_;
  std::uint32_t live_;
  Vec2<Lane> normal_;
  Lane push_spin_;
  Lane grip_spin_;
  Pair<Lane> push_joint_;
  Pair<Lane> grip_joint_;
  Lane grip_belt_;
  Lane push_mass_;
  Lane grip_mass_;
  Lane coupling_;    ///< The push that a unit of grip takes the place of.
  Lane least_grip_;  ///< Coulomb's limits, for a unit of load.
  Lane most_grip_;
  Lane allowance_;
  Vec2<Lane> change_;
  Vec2<Lane> earlier_change_;
};

/// A motor that reaches a speed if its limit allows, between two end stops.
template <class Lane>
struct MotorRow {
  Lane target;
  Lane limit;
  Lane slowest;
  Lane fastest;

  GROUSER_INLINE MotorRow(const Motor<Lane>& motor, const Lane& speed, const Lane& lowest,
                          const Lane& highest, const Lane& duration)
      : target(speed * motor.scale),
        limit(motor.limit * motor.inverse_scale * duration),
        slowest(lowest * motor.scale),
        fastest(highest * motor.scale) {}

  /// `impulse` is all that the motor and its stops have added to `speed` in this step.
  GROUSER_INLINE void relax(Lane& speed, Lane& impulse, const MaskOf<Lane>& active) const {
    const Lane unpowered = speed - impulse;
    speed = select(active, clamp(move_toward(unpowered, target, limit), slowest, fastest), speed);
    impulse = select(active, speed - unpowered, impulse);
  }
};

template <class Lane>
struct MotorImpulses {
  Pair<Lane> joint;
  Lane belt;
};

/// Contacts that share a load can pass it between them by the same small amount in sweep after
/// sweep. Where the last two sweeps went the same way, this leaps to the sum of their geometric
/// series, or to where a contact slips or opens.
template <class Lane>
GROUSER_INLINE void leap(std::span<ContactRows<Lane>> rows, const MaskOf<Lane>& active,
                         Motion<Lane>& motion) {
  constexpr float longest = 100;  // Sweeps.
  constexpr float aligned = 0.5;  // The least squared cosine between the two.
  const std::uint32_t unsettled = bits(active);
  Lane shared = 0;
  Lane earlier = 1e-20F;
  Lane last = 0;
  Lane crowding = 1 / longest;
  for (const ContactRows<Lane>& row : rows) {
    if ((row.live() & unsettled) == 0) continue;
    shared += dot(row.change(), row.earlier_change());
    earlier += dot(row.earlier_change(), row.earlier_change());
    last += dot(row.change(), row.change());
    crowding = max(crowding, row.crowding());
  }
  const Lane series = shared / max(earlier - shared, earlier * (1 / longest));
  const Lane sweeps = select(active && shared * shared > aligned * earlier * last,
                             min(series, 1.F / crowding), Lane(0));
  for (ContactRows<Lane>& row : rows) {
    if ((row.live() & unsettled) != 0) row.add(row.change() * sweeps, motion);
  }
}

/// Sweeps over the contacts and motors of the `active` lanes. Each lane stops as soon as it has
/// settled, so that its neighbours cannot change its result.
template <class Lane>
GROUSER_INLINE void settle(std::span<ContactRows<Lane>> rows, const Pair<MotorRow<Lane>>& joints,
                           const MotorRow<Lane>& belt, const Lane& duration, MaskOf<Lane> active,
                           Motion<Lane>& motion, MotorImpulses<Lane>& impulses) {
  // Where friction is over 1, two contacts in a corner can load and unload each other for ever.
  // After the free sweeps no grip may grow, and what is left is a convex problem in the pushes.
  // Holding them sooner makes a track slip on rough ground, where contacts are new at every step.
  constexpr int free_sweeps = 20;
  constexpr int max_sweeps = 53;
  constexpr float settled = 0.15;  // m/s^2: a sweep that changes no force by more is the last.
  constexpr float jammed = 4;      // Times its weight: a robot that is pressed harder is wedged.

  const auto relax_motors = [&]() __attribute__((always_inline)) {
    for (const End end : ends) joints[end].relax(motion.joint[end], impulses.joint[end], active);
    belt.relax(motion.belt, impulses.belt, active);
  };
  Lane pressure = 0;
  for (const ContactRows<Lane>& row : rows) {
    row.warm_start(motion);
    pressure += row.push();
  }
  relax_motors();

  // Contacts that press against each other converge slowly, and the robot shakes if they stop
  // early.
  const Lane ordinary = (jammed * gravity) * duration;
  Lane ease = ordinary / max(pressure, ordinary);
  for (int squaring = 0; squaring < 3; ++squaring) ease *= ease;
  const Lane tolerance = settled * duration * max(ease, Lane(1e-3F));
  for (int sweep = 0; sweep < max_sweeps && any(active); ++sweep) {
    if (sweep >= 3 && sweep % 2 == 1) {
      leap(rows, active, motion);
      relax_motors();
    }
    const std::uint32_t unsettled = bits(active);
    Lane change = 0;
    for (ContactRows<Lane>& row : rows) {
      if ((row.live() & unsettled) == 0) continue;
      change = max(change, row.relax(motion, active, sweep >= free_sweeps));
    }
    relax_motors();
    active = active && change > tolerance;
  }
}

}  // namespace grouser
