#include "chipmunk/chipmunk_robot.hpp"

#include <cassert>

namespace grouser {
namespace {

enum CollisionType : cpCollisionType { ground = 1, belt, belly };

constexpr double collision_slop = 1e-3;  // m; the default of 0.1 is meant for pixels.
constexpr double level_run = 100;        // m of each apron.
constexpr double sharp_turn = 20 * degree;

cpVect to_chipmunk(Point point) { return cpv(point.x, point.z); }

}  // namespace

ChipmunkRobot::ChipmunkRobot(Robot robot, const Course& course, Friction friction,
                             ChipmunkSettings settings)
    : robot_(std::move(robot)),
      course_(&course),
      friction_(friction),
      step_(settings.step),
      space_(cpSpaceNew(), cpSpaceFree) {
  cpSpaceSetGravity(space_.get(), cpv(0, -gravity));
  cpSpaceSetIterations(space_.get(), settings.iterations);
  cpSpaceSetCollisionSlop(space_.get(), collision_slop);
  add_ground();

  const Chassis& chassis = robot_.chassis;
  chassis_ = add_body(chassis.mass, chassis.inertia, chassis.centre_of_mass);
  const cpVect axle = cpv(chassis.length / 2, 0);
  add_shape(cpSegmentShapeNew(chassis_, cpvneg(axle), axle, chassis.radius),
            chassis.driven ? belt : belly);
  for (const End end : ends) {
    if (robot_.flippers[end].present()) add_flipper(end);
  }

  cpCollisionHandler* belts = cpSpaceAddCollisionHandler(space_.get(), ground, belt);
  belts->preSolveFunc = touch_belt;
  belts->postSolveFunc = load_belt;
  belts->userData = this;
  cpCollisionHandler* bellies = cpSpaceAddCollisionHandler(space_.get(), ground, belly);
  bellies->preSolveFunc = touch_belly;
  bellies->userData = this;
}

cpBody* ChipmunkRobot::add_body(double mass, double inertia, Point centre_of_mass) {
  cpBody* body = bodies_.emplace_back(cpBodyNew(mass, inertia), cpBodyFree).get();
  cpBodySetCenterOfGravity(body, to_chipmunk(centre_of_mass));
  return cpSpaceAddBody(space_.get(), body);
}

void ChipmunkRobot::add_shape(cpShape* shape, cpCollisionType type) {
  shapes_.emplace_back(shape, cpShapeFree);
  cpShapeSetCollisionType(shape, type);
  // Shapes of one group never collide with each other.
  cpShapeSetFilter(shape,
                   cpShapeFilterNew(type == ground ? 1 : 2, CP_ALL_CATEGORIES, CP_ALL_CATEGORIES));
  cpSpaceAddShape(space_.get(), shape);
}

cpConstraint* ChipmunkRobot::add_constraint(cpConstraint* constraint) {
  constraints_.emplace_back(constraint, cpConstraintFree);
  return cpSpaceAddConstraint(space_.get(), constraint);
}

void ChipmunkRobot::add_ground() {
  const auto vertex = [&](int index) {
    const Point point = course_->vertex(index);
    return cpv(cpfclamp(point.x, course_->first().x - level_run, course_->last().x + level_run),
               point.z);
  };
  hooks_.resize(course_->faces() + 1);
  double previous_slope = 0;
  for (int face = 0; face < course_->faces(); ++face) {
    const double slope = cpvtoangle(cpvsub(vertex(face + 1), vertex(face)));
    hooks_[face] = static_cast<char>(previous_slope - slope >= sharp_turn);
    previous_slope = slope;
    cpShape* shape =
        cpSegmentShapeNew(cpSpaceGetStaticBody(space_.get()), vertex(face), vertex(face + 1), 0);
    cpShapeSetUserData(shape, &hooks_[face]);
    add_shape(shape, ground);
  }
}

void ChipmunkRobot::add_flipper(End end) {
  const Flipper& flipper = robot_.flippers[end];
  const float out = outward(end);
  cpBody* body =
      add_body(flipper.total_mass(), flipper.inertia(), {out * flipper.centre_of_mass, 0});
  flippers_[end] = body;

  const cpVect tip = cpv(out * flipper.length, 0);
  const double lead = flipper.root_radius - flipper.tip_radius;
  assert(lead >= 0);
  if (lead == 0) {
    add_shape(cpSegmentShapeNew(body, cpvzero, tip, flipper.tip_radius), belt);
  } else {
    // A tapered belt is the root wheel and a triangle, rounded by the tip wheel, tangent to it.
    const double sine = lead / flipper.length;
    const cpVect shoulder = cpvmult(cpv(out * sine, std::sqrt(1 - sine * sine)), lead);
    const std::array<cpVect, 3> corners = {tip, shoulder, cpv(shoulder.x, -shoulder.y)};
    add_shape(cpPolyShapeNew(body, 3, corners.data(), cpTransformIdentity, flipper.tip_radius),
              belt);
    add_shape(cpCircleShapeNew(body, flipper.root_radius, cpvzero), belt);
  }

  // The end stops are left out, which saves Chipmunk time: no crossing comes near them.
  add_constraint(
      cpPivotJointNew2(chassis_, body, cpv(out * robot_.chassis.length / 2, 0), cpvzero));
  motors_[end] = add_constraint(cpSimpleMotorNew(chassis_, body, 0));
  cpConstraintSetMaxForce(motors_[end], flipper.total_torque());
}

void ChipmunkRobot::place(float x, const Pair<float>& angles) {
  const auto put = [](cpBody* body, cpVect position, double angle) {
    cpBodySetAngle(body, angle);
    cpBodySetPosition(body, position);
    cpBodySetVelocity(body, cpvzero);
    cpBodySetAngularVelocity(body, 0);
  };
  const Rest rest = rest_on_floor(robot_, angles);
  put(chassis_, cpv(x, course_->height_at(x) + rest.height), rest.pitch);
  for (const End end : ends) {
    if (flippers_[end] == nullptr) continue;
    const cpVect hinge = cpv(outward(end) * robot_.chassis.length / 2, 0);
    put(flippers_[end], cpBodyLocalToWorld(chassis_, hinge),
        rest.pitch + outward(end) * angles[end]);
  }
  belt_speed_ = belt_load_ = 0;
}

void ChipmunkRobot::step(const Drive<float>& drive) {
  for (const End end : ends) {
    const Flipper& flipper = robot_.flippers[end];
    if (!flipper.present()) continue;
    const double rate = cpfclamp((drive.angles[end] - angle(end)) / cpfmax(flipper.lag, step_),
                                 -flipper.max_rate, flipper.max_rate);
    // A motor's rate is that of its first body against its second.
    cpSimpleMotorSetRate(motors_[end], -outward(end) * rate);
  }

  // Chipmunk's surface velocity has no force limit, so the track motor is integrated here.
  const Tracks& tracks = robot_.tracks;
  const double inertia = tracks.max_force * tracks.spin_up / tracks.max_speed;
  const double unpowered = belt_speed_ - belt_load_ / inertia;
  const double most = tracks.max_force * step_ / inertia;
  belt_speed_ = cpfclamp(drive.speed, unpowered - most, unpowered + most);
  belt_load_ = 0;
  cpSpaceStep(space_.get(), step_);
}

Point ChipmunkRobot::centre() const {
  const cpVect position = cpBodyGetPosition(chassis_);
  return {static_cast<float>(position.x), static_cast<float>(position.y)};
}

float ChipmunkRobot::angle(End end) const {
  if (flippers_[end] == nullptr) return 0;
  return outward(end) * (cpBodyGetAngle(flippers_[end]) - cpBodyGetAngle(chassis_));
}

/// A contact whose normal leans off its face is on the corner that it leans towards.
double ChipmunkRobot::friction_at(const cpShape* face, cpVect normal) const {
  if (friction_.edge == friction_.face) return friction_.face;
  const double lean =
      cpvdot(normal, cpvnormalize(cpvsub(cpSegmentShapeGetB(face), cpSegmentShapeGetA(face))));
  const char* hooks = static_cast<const char*>(cpShapeGetUserData(face));
  return std::abs(lean) > 1e-3 && hooks[lean > 0 ? 1 : 0] != 0 ? friction_.edge : friction_.face;
}

cpBool ChipmunkRobot::touch_belt(cpArbiter* arbiter, cpSpace* /*space*/, cpDataPointer self) {
  const auto& robot = *static_cast<const ChipmunkRobot*>(self);
  CP_ARBITER_GET_SHAPES(arbiter, face, part);
  const cpVect normal = cpArbiterGetNormal(arbiter);  // From the ground to the robot.
  cpArbiterSetFriction(arbiter, robot.friction_at(face, normal));
  cpArbiterSetSurfaceVelocity(arbiter, cpvmult(cpvperp(normal), robot.belt_speed_));
  return cpTrue;
}

cpBool ChipmunkRobot::touch_belly(cpArbiter* arbiter, cpSpace* /*space*/, cpDataPointer self) {
  const auto& robot = *static_cast<const ChipmunkRobot*>(self);
  CP_ARBITER_GET_SHAPES(arbiter, face, part);
  cpArbiterSetFriction(arbiter, cpfmin(robot.friction_at(face, cpArbiterGetNormal(arbiter)),
                                       robot.robot_.chassis.belly_friction));
  return cpTrue;
}

void ChipmunkRobot::load_belt(cpArbiter* arbiter, cpSpace* /*space*/, cpDataPointer self) {
  // The impulse is the one on the first body, the ground.
  static_cast<ChipmunkRobot*>(self)->belt_load_ +=
      cpvdot(cpArbiterTotalImpulse(arbiter), cpvperp(cpArbiterGetNormal(arbiter)));
}

}  // namespace grouser
