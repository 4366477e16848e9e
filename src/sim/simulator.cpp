#include "sim/simulator.hpp"

namespace grouser {
namespace {

constexpr float search_margin = 0.02;  // m; wider means more candidates, narrower more searches.
// Contacts are straight lines for the length of a step, which holds only while it is short.
constexpr float max_travel = 0.05;     // m that any point may move before the step is split.
constexpr float shortest_part = 1e-3;  // s

constexpr float max_drift = 4;  // m from the origin, before the origin follows.
constexpr float unlimited = 1e6;

// Past these, a state is not physics.
constexpr float max_speed = 50;       // m/s
constexpr float max_overlap = 0.025;  // m

}  // namespace

template <class Lane>
Simulator<Lane>::Simulator(Robot robot, float step)
    : robot_(std::move(robot)), step_(step), radius_(robot_.reach()), broad_phase_(robot_) {
  for (Contact<Lane>& contact : contacts_) contact.part = -1;
  for (int lane = 0; lane < width; ++lane) {
    body_.set(lane, robot_, {}, step_);
    park(lane);
  }
  find_pose(robot_, body_, state_, pose_);
}

template <class Lane>
void Simulator<Lane>::park(int lane) {
  clear_lane<Lane>(state_, lane);
  for (int i = 0; i < lanes_[lane].count; ++i) lane_of(contacts_[i].part, lane) = -1;
  for (Lane& torque : torque_) lane_of(torque, lane) = 0;
  lanes_[lane] = {};
  lane_of(weight_, lane) = 0;
  lane_of(duration_, lane) = step_;
  lane_of(frequency_, lane) = 1 / step_;
  lane_of(overlap_, lane) = 0;
  lane_of(clearance_, lane) = unlimited;
}

template <class Lane>
void Simulator<Lane>::place(int lane, const Course& course, const Placement& placement) {
  park(lane);
  lanes_[lane].course = &course;
  lanes_[lane].friction = placement.friction;
  body_.set(lane, robot_, placement.variation, step_);

  Pair<float> angles;
  for (const End end : ends) {
    const Flipper& flipper = robot_.flippers[end];
    angles[end] = clamp(placement.angles[end], flipper.min_angle, flipper.max_angle);
    lane_of(state_.angle[end], lane) = angles[end];
  }
  Rest rest = placement.pose ? *placement.pose : rest_on_floor(robot_, angles);
  if (!placement.pose) rest.height += course.height_at(placement.x);
  lane_of(state_.pitch, lane) = rest.pitch;
  find_pose(robot_, body_, state_, pose_);

  const Point origin = {rint(placement.x), rint(rest.height)};
  const Point position = Point{placement.x, rest.height} - origin - point_of(pose_.centre, lane);
  set_point(origin_, lane, origin);
  set_point(state_.position, lane, position);
  lane_of(weight_, lane) = gravity;
  lane_of(clearance_, lane) = 0;
}

template <class Lane>
void Simulator<Lane>::step(const Drive<Lane>& drive) {
  // A fast robot splits the step into parts. The others wait, and move with its last part.
  const Lane pitch_before = state_.pitch;
  Lane left = step_;
  for (bool last = false; !last;) {
    const Lane speed = speed_bound();
    const Mask split = speed * left > Lane(max_travel) && left > Lane(1.5F * shortest_part);
    last = !any(split);
    const Lane part =
        max(left / (rint(speed * left * (1 / max_travel) + 0.5F)), Lane(shortest_part));
    set_duration(select(split, part, left));
    advance(drive, speed * duration_, last ? !split : split);
    left = select(split, left - part, left);
  }
  state_.pitch_rate =
      select(left < Lane(step_), (state_.pitch - pitch_before) * (1 / step_), state_.pitch_rate);
  // The motors' limits would swallow a command that is not finite. Here it stays in the state.
  state_.velocity.x += 0.F * (drive.speed + drive.angles[front] + drive.angles[rear]);
}

/// Moves the `moving` lanes on by `duration_`. To the others it does only what their own turn
/// would.
template <class Lane>
void Simulator<Lane>::advance(const Drive<Lane>& drive, const Lane& reach, const Mask& moving) {
  renew_candidates(reach);
  std::array<ContactRows<Lane>, BroadPhase::capacity> rows;
  const int count = collide(reach, rows);
  integrate(solve(drive, std::span(rows).first(count), moving), moving);
  find_pose(robot_, body_, state_, pose_);
}

/// Of any point in the coming step, with room for an impact that speeds it up.
template <class Lane>
Lane Simulator<Lane>::speed_bound() const {
  const Lane spin = state_.momentum * pose_.inverse_gyration * pose_.inverse_gyration;
  Lane speed = max(abs(state_.velocity.x), abs(state_.belt_speed)) +
               abs(state_.velocity.z - weight_ * step_) + abs(spin) * radius_;
  const Flipper& leading = robot_.flippers[front];
  const Flipper& trailing = robot_.flippers[rear];
  speed += max(abs(state_.rate[front]) * leading.length, abs(state_.rate[rear]) * trailing.length);
  return speed * 1.25F;
}

/// The impulses that carry over are scaled along, so that they stay the same forces.
template <class Lane>
void Simulator<Lane>::set_duration(const Lane& duration) {
  if (!any(!(duration == duration_))) return;
  const Lane ratio = duration / duration_;
  for (int i = 0; i < used_; ++i) {
    contacts_[i].push *= ratio;
    contacts_[i].grip *= ratio;
  }
  duration_ = duration;
  frequency_ = 1.F / duration;
}

template <class Lane>
std::array<Vec2<Lane>, 4> Simulator<Lane>::hubs() const {
  const Vec2<Lane> centre = state_.position + pose_.centre;
  const Outline<Lane>& outline = pose_.outline;
  return {centre + outline.hinge[front], centre + outline.hinge[rear], centre + outline.tip[front],
          centre + outline.tip[rear]};
}

template <class Lane>
void Simulator<Lane>::renew_candidates(const Lane& reach) {
  // No point of a capsule moves further than the wheels at its ends.
  std::array<Vec2<Lane>, 4> now = hubs();
  Lane moved_squared = 0;
  for (std::size_t i = 0; i < now.size(); ++i) {
    const Vec2<Lane> moved = now[i] - searched_hubs_[i];
    moved_squared = max(moved_squared, dot(moved, moved));
  }
  const Lane left = clearance_ - reach;
  const Mask due = (left <= Lane(0) || moved_squared > left * left) && weight_ > Lane(0) &&
                   reach < Lane(2 * max_speed * step_);
  if (!any(due)) return;

  const Mask drifted = due && max(abs(state_.position.x), abs(state_.position.z)) > Lane(max_drift);
  if (any(drifted)) {
    const Vec2<Lane> shift =
        select(drifted, Vec2<Lane>{rint(state_.position.x), rint(state_.position.z)}, {0, 0});
    origin_ = origin_ + shift;
    state_.position = state_.position - shift;
    now = hubs();
  }
  for (std::size_t i = 0; i < now.size(); ++i) {
    searched_hubs_[i] = select(due, now[i], searched_hubs_[i]);
  }
  for_each_lane(bits(due),
                [&](int lane) { renew_lane(lane, search_margin + 2 * lane_of(reach, lane)); });
  used_ = 0;
  for (const PerLane& own : lanes_) used_ = std::max(used_, own.count);
}

template <class Lane>
void Simulator<Lane>::renew_lane(int lane, float margin) {
  PerLane& own = lanes_[lane];
  BroadPhase::Query query = {own.course,
                             own.friction,
                             point_of(origin_, lane),
                             point_of(state_.position, lane) + point_of(pose_.centre, lane),
                             {point_of(pose_.outline.forward, lane), {}, {}, {}},
                             margin};
  for (const End end : ends) {
    query.outline.direction[end] = point_of(pose_.outline.direction[end], lane);
    query.outline.hinge[end] = point_of(pose_.outline.hinge[end], lane);
  }
  BroadPhase::Result found;
  broad_phase_.search(query, own.cursor, found);

  // A pair that was a candidate before keeps its impulses.
  std::array<Point, BroadPhase::capacity + 1> impulses;
  for (int old = 0; old < own.count; ++old) {
    impulses[old] = {lane_of(contacts_[old].push, lane), lane_of(contacts_[old].grip, lane)};
    lane_of(contacts_[old].part, lane) = -1;
  }
  impulses[own.count] = {0, 0};
  for (int i = 0; i < found.count; ++i) {
    int was = own.count;
    for (int old = 0; old < own.count; ++old)
      was = own.keys[old] == found.candidates[i].key ? old : was;
    contacts_[i].set(lane, found.candidates[i]);
    lane_of(contacts_[i].push, lane) = impulses[was].x;
    lane_of(contacts_[i].grip, lane) = impulses[was].z;
  }
  own.count = found.count;
  for (int i = 0; i < found.count; ++i) own.keys[i] = found.candidates[i].key;
  lane_of(clearance_, lane) = found.clearance;
}

template <class Lane>
int Simulator<Lane>::collide(const Lane& reach, std::span<ContactRows<Lane>> rows) {
  const Outline<Lane>& outline = pose_.outline;
  const Vec2<Lane> rear_hinge = pose_.centre + outline.hinge[rear];
  const std::array<Capsule<Lane>, 3> capsules = {
      broad_phase_.size(front_flipper)
          .at(pose_.centre + outline.hinge[front], outline.direction[front]),
      broad_phase_.size(rear_flipper).at(rear_hinge, outline.direction[rear]),
      broad_phase_.size(chassis_part).at(rear_hinge, outline.forward)};

  // Short loops with no branch, so that the processor works on several contacts at once.
  std::array<Contact<Lane>*, BroadPhase::capacity> near;
  int count = 0;
  Lane least_gap = 0;
  const std::span<Contact<Lane>> candidates(contacts_.data(), used_);
  for (Contact<Lane>& contact : candidates) locate(capsules, state_.position, contact);
  for (Contact<Lane>& contact : candidates) {
    near[count] = &contact;
    count += measure(reach, contact) ? 1 : 0;
    least_gap = min(least_gap, contact.gap);
  }
  for (int i = 0; i < count; ++i) rows[i].aim(*near[i], body_, pose_, robot_.chassis.driven);
  for (int i = 0; i < count; ++i) rows[i].weigh(frequency_);
  overlap_ = -least_gap;
  return count;
}

template <class Lane>
Motion<Lane> Simulator<Lane>::solve(const Drive<Lane>& drive, std::span<ContactRows<Lane>> rows,
                                    const Mask& active) {
  const auto servo = [&](End end) __attribute__((always_inline)) {
    const Flipper& flipper = robot_.flippers[end];
    const Lane& angle = state_.angle[end];
    const Lane rate = clamp((drive.angles[end] - angle) * body_.servo_gain[end],
                            -body_.max_rate[end], body_.max_rate[end]);
    return MotorRow<Lane>(body_.joint[end], rate, (flipper.min_angle - angle) * frequency_,
                          (flipper.max_angle - angle) * frequency_, duration_);
  };
  const Pair<MotorRow<Lane>> joints = {servo(front), servo(rear)};
  const float top_speed = robot_.tracks.max_speed;
  const MotorRow<Lane> belt(body_.belt, clamp(drive.speed, -top_speed, top_speed), -unlimited,
                            unlimited, duration_);
  Motion<Lane> motion = {
      {state_.velocity.x, state_.velocity.z - weight_ * duration_},
      state_.momentum * pose_.inverse_gyration,
      {state_.rate[front] * body_.joint[front].scale, state_.rate[rear] * body_.joint[rear].scale},
      state_.belt_speed * body_.belt.scale};
  const Pair<Lane> joint_before = motion.joint;

  MotorImpulses<Lane> impulses = {{0, 0}, 0};
  settle(rows, joints, belt, duration_, active, motion, impulses);

  // What did not go into speeding up the rotor is the load on the joint.
  for (const End end : ends) {
    const Lane load = impulses.joint[end] - (motion.joint[end] - joint_before[end]);
    torque_[end] = load * body_.joint[end].scale * body_.mass * frequency_;
  }
  track_force_ = impulses.belt * body_.belt.scale * body_.mass * frequency_;
  return motion;
}

template <class Lane>
void Simulator<Lane>::integrate(const Motion<Lane>& motion, const Mask& moving) {
  const auto set = [&](auto& value, const auto& next)
                       __attribute__((always_inline)) { value = select(moving, next, value); };
  set(state_.velocity, motion.linear);
  set(state_.position, state_.position + motion.linear * duration_);
  set(state_.momentum, motion.spin * pose_.gyration);
  set(state_.belt_speed, motion.belt * body_.belt.inverse_scale);
  Lane pitch_rate = motion.spin * pose_.inverse_gyration;
  for (const End end : ends) {
    set(state_.rate[end], motion.joint[end] * body_.joint[end].inverse_scale);
    set(state_.angle[end], state_.angle[end] + state_.rate[end] * duration_);
    pitch_rate -= pose_.recoil[end] * state_.rate[end];
  }
  set(state_.pitch_rate, pitch_rate);
  set(state_.pitch, state_.pitch + pitch_rate * duration_);
}

template <class Lane>
Lane Simulator<Lane>::energy() const {
  const auto squared = [](const Lane& value) { return value * value; };
  const Lane twice_kinetic = dot(state_.velocity, state_.velocity) +
                             squared(state_.momentum * pose_.inverse_gyration) +
                             squared(state_.rate[front] * body_.joint[front].scale) +
                             squared(state_.rate[rear] * body_.joint[rear].scale) +
                             squared(state_.belt_speed * body_.belt.scale);
  return body_.mass * (0.5F * twice_kinetic + gravity * (origin_.z + state_.position.z));
}

template <class Lane>
typename Simulator<Lane>::Mask Simulator<Lane>::diverged() const {
  // Any NaN makes the sum NaN, and the comparison false.
  const Lane speed =
      abs(state_.velocity.x) + abs(state_.velocity.z) +
      (abs(state_.pitch_rate) + abs(state_.rate[front]) + abs(state_.rate[rear])) * radius_ +
      0.F * (state_.position.x + state_.position.z + state_.pitch + state_.belt_speed);
  return !(speed < Lane(max_speed) && overlap_ < Lane(max_overlap));
}

template class Simulator<float>;
template class Simulator<Lanes>;

}  // namespace grouser
