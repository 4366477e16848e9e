// The same robot on the same course in Chipmunk, as a reference for tests and benchmarks. It shares
// no dynamics or collision code with the simulator.
#pragma once

#include <chipmunk/chipmunk.h>

#include <memory>
#include <vector>

#include "sim/simulator.hpp"

namespace grouser {

struct ChipmunkSettings {
  float step;  ///< s
  int iterations;
};

/// The cheapest settings found that agree with the simulator: see docs/simulator.md.
inline constexpr ChipmunkSettings cheapest_chipmunk = {0.025, 12};

/// A chassis and a body for each end's flippers, on pivots with torque-limited motors.
class ChipmunkRobot {
 public:
  ChipmunkRobot(Robot robot, const Course& course, Friction friction, ChipmunkSettings settings);
  ChipmunkRobot(const ChipmunkRobot&) = delete;
  ChipmunkRobot& operator=(const ChipmunkRobot&) = delete;
  ~ChipmunkRobot() = default;

  /// Stands the robot at rest on level ground at `x`.
  void place(float x, const Pair<float>& angles);
  void step(const Drive<float>& drive);

  [[nodiscard]] Point centre() const;
  [[nodiscard]] float pitch() const { return cpBodyGetAngle(chassis_); }
  [[nodiscard]] float angle(End end) const;

 private:
  template <class Object>
  using Owned = std::unique_ptr<Object, void (*)(Object*)>;

  cpBody* add_body(double mass, double inertia, Point centre_of_mass);
  void add_shape(cpShape* shape, cpCollisionType type);
  cpConstraint* add_constraint(cpConstraint* constraint);
  void add_ground();
  void add_flipper(End end);
  [[nodiscard]] double friction_at(const cpShape* face, cpVect normal) const;
  static cpBool touch_belt(cpArbiter* arbiter, cpSpace* space, cpDataPointer self);
  static cpBool touch_belly(cpArbiter* arbiter, cpSpace* space, cpDataPointer self);
  static void load_belt(cpArbiter* arbiter, cpSpace* space, cpDataPointer self);

  Robot robot_;
  const Course* course_;
  Friction friction_;
  double step_;
  /// Whether the corner at each vertex is sharp enough for a grouser to hook.
  std::vector<char> hooks_;
  std::vector<Owned<cpBody>> bodies_;
  std::vector<Owned<cpShape>> shapes_;
  std::vector<Owned<cpConstraint>> constraints_;
  Owned<cpSpace> space_;  ///< Last, since freeing it still reads its bodies.
  cpBody* chassis_ = nullptr;
  Pair<cpBody*> flippers_ = {};
  Pair<cpConstraint*> motors_ = {};
  double belt_speed_ = 0;
  double belt_load_ = 0;  ///< The ground's impulse on the belts in the last step.
};

}  // namespace grouser
