// Planar rigid-body dynamics of tracked robots. docs/simulator.md describes the model.
#pragma once

#include <optional>

#include "sim/solver.hpp"

namespace grouser {

/// The step at which the physics is tested and timed, and the rate of the metrics.
inline constexpr float physics_step = 0.02;

/// What the motors are asked for. A value that is not finite makes its lane diverge.
template <class Lane>
struct Drive {
  Lane speed;         ///< Of the belts.
  Pair<Lane> angles;  ///< The setpoints of the flippers' servos.
};

/// How an episode begins. The robot is at rest.
struct Placement {
  float x = 0;
  Pair<float> angles = {0, 0};
  /// With the height counted from z = 0. If absent, the robot stands on level ground at `x`.
  std::optional<Rest> pose = std::nullopt;
  Friction friction = {};
  Variation variation = {};
};

/// As many robots of one kind as `Lane` has floats, each on a course of its own. A robot's motion
/// does not depend on its lane or its neighbours. Copyable; never allocates after construction.
template <class Lane>
class Simulator {
 public:
  static constexpr int width = width_of<Lane>;
  using Mask = MaskOf<Lane>;

  /// Lanes start parked.
  explicit Simulator(Robot robot, float step = physics_step);

  /// Starts a robot afresh. `course` must live until the lane is placed again or parked.
  void place(int lane, const Course& course, const Placement& placement);
  /// Takes a lane out of play, so that it costs no collision work. Its readings are meaningless.
  void park(int lane);

  void step(const Drive<Lane>& drive);

  [[nodiscard]] const Robot& robot() const { return robot_; }
  [[nodiscard]] const State<Lane>& state() const { return state_; }
  [[nodiscard]] const Pose<Lane>& pose() const { return pose_; }
  /// Of the chassis, in the course's coordinates.
  [[nodiscard]] Vec2<Lane> centre() const { return origin_ + (state_.position + pose_.centre); }
  /// A face of the lane's course near the robot, to start a search from.
  [[nodiscard]] int cursor(int lane) const { return lanes_[lane].cursor; }

  /// The torque that one end's joints carried in the last step, tip-up positive, N m.
  [[nodiscard]] const Lane& torque(End end) const { return torque_[end]; }
  /// The pull of the track motors in the last step, N.
  [[nodiscard]] const Lane& track_force() const { return track_force_; }
  /// Kinetic and potential, J.
  [[nodiscard]] Lane energy() const;
  /// The deepest overlap with the ground at the start of the last step, m.
  [[nodiscard]] const Lane& overlap() const { return overlap_; }
  /// Not finite, absurdly fast, or deep in the ground.
  [[nodiscard]] Mask diverged() const;
  /// The contacts of the last step. One bears load in a lane where its `push` is above zero.
  [[nodiscard]] std::span<const Contact<Lane>> contacts() const {
    return {contacts_.data(), static_cast<std::size_t>(used_)};
  }

 private:
  struct PerLane {
    const Course* course = nullptr;
    Friction friction;
    int cursor = 0;
    int count = 0;
    std::array<int, BroadPhase::capacity> keys;
  };

  [[nodiscard]] Lane speed_bound() const;
  void set_duration(const Lane& duration);
  void advance(const Drive<Lane>& drive, const Lane& reach, const Mask& moving);
  void renew_candidates(const Lane& reach);
  void renew_lane(int lane, float margin);
  int collide(const Lane& reach, std::span<ContactRows<Lane>> rows);
  Motion<Lane> solve(const Drive<Lane>& drive, std::span<ContactRows<Lane>> rows,
                     const Mask& active);
  void integrate(const Motion<Lane>& motion, const Mask& moving);
  [[nodiscard]] std::array<Vec2<Lane>, 4> hubs() const;

  Robot robot_;
  float step_;
  float radius_;  ///< Of a circle about the chassis centre that holds the robot.
  BroadPhase broad_phase_;
  Body<Lane> body_{};
  State<Lane> state_{};
  Pose<Lane> pose_{};
  Vec2<Lane> origin_{};  ///< Whole metres, so that a long course loses no precision.
  Pair<Lane> torque_{};
  Lane track_force_{};
  Lane overlap_{};
  Lane duration_{};   ///< Of the step, or of the current part of it.
  Lane frequency_{};  ///< Its inverse.
  Lane weight_{};     ///< Gravity's acceleration, or 0 while parked.

  std::array<Vec2<Lane>, 4> searched_hubs_{};  ///< Where the wheels were at the last search.
  Lane clearance_{};
  int used_ = 0;  ///< The most candidates in any lane.
  std::array<PerLane, width> lanes_;
  std::array<Contact<Lane>, BroadPhase::capacity> contacts_{};
};

extern template class Simulator<float>;
extern template class Simulator<Lanes>;

}  // namespace grouser
