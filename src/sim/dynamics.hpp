// The robot's state and mass distribution, for one robot or for a register of them.
//
// The robot has six degrees of freedom: the centre of mass (two), pitch, two joints and the belt.
// Velocities are taken at the centre of mass, and rotation as angular momentum. The mass matrix is
// then diagonal, and a robot in the air keeps its momentum exactly however its flippers swing.
#pragma once

#include "model/outline.hpp"

namespace grouser {

/// How one simulated robot differs from its file.
struct Variation {
  float mass_factor = 1;      ///< Of the chassis.
  Point mass_shift = {0, 0};  ///< Of the chassis's centre of mass, as by a payload.
  float rate_factor = 1;      ///< Of the flippers' top rate.
  float lag_factor = 1;       ///< Of their servos' lag.
  float torque_factor = 1;
};

/// A geared motor that holds a speed up to its force limit. Figures are per kilogram of robot.
template <class Lane>
struct Motor {
  Lane scale;  ///< The root of its inertia, rotor included: speed times this is the solver's unit.
  Lane inverse_scale;
  Lane limit;  ///< The most torque or force.
};

/// What is constant through an episode. Masses and inertias are per kilogram of robot.
template <class Lane>
struct Body {
  Lane mass;  ///< kg
  Vec2<Lane> chassis_centre;
  Lane chassis_share;
  Lane chassis_inertia;
  Pair<Lane> flipper_share;
  Pair<Lane> flipper_inertia;
  Pair<Lane> max_rate;
  Pair<Lane> servo_gain;  ///< 1/s
  Pair<Motor<Lane>> joint;
  Motor<Lane> belt;

  void set(int lane, const Robot& robot, const Variation& variation, float step) {
    const auto set_motor = [&](Motor<Lane>& motor, float inertia, float limit) {
      lane_of(motor.scale, lane) = sqrt(inertia / lane_of(mass, lane));
      lane_of(motor.inverse_scale, lane) = 1 / lane_of(motor.scale, lane);
      lane_of(motor.limit, lane) = limit / lane_of(mass, lane);
    };
    const Chassis& chassis = robot.chassis;
    const float total = robot.mass() + chassis.mass * (variation.mass_factor - 1);
    lane_of(mass, lane) = total;
    set_point(chassis_centre, lane, chassis.centre_of_mass + variation.mass_shift);
    lane_of(chassis_share, lane) = chassis.mass * variation.mass_factor / total;
    lane_of(chassis_inertia, lane) = chassis.inertia * variation.mass_factor / total;

    // A rotor's inertia, seen through its gears, follows from how long it takes to spin up.
    const Tracks& tracks = robot.tracks;
    set_motor(belt, tracks.max_force * tracks.spin_up / tracks.max_speed, tracks.max_force);
    for (const End end : ends) {
      const Flipper& flipper = robot.flippers[end];
      const float rotor =
          flipper.present() ? flipper.total_torque() * flipper.spin_up / flipper.max_rate : 1;
      const float swing = flipper.total_mass() * flipper.centre_of_mass * flipper.centre_of_mass;
      set_motor(joint[end], rotor + flipper.inertia() + swing,
                flipper.total_torque() * variation.torque_factor);
      lane_of(flipper_share[end], lane) = flipper.total_mass() / total;
      lane_of(flipper_inertia[end], lane) = flipper.inertia() / total;
      lane_of(max_rate[end], lane) = flipper.max_rate * variation.rate_factor;
      lane_of(servo_gain[end], lane) = 1 / max(flipper.lag * variation.lag_factor, step);
    }
  }
};

/// All that changes. Positions are from an origin that the simulator moves along with the robot.
template <class Lane>
struct State {
  Vec2<Lane> position;  ///< Of the centre of mass.
  Vec2<Lane> velocity;
  Lane pitch;
  Lane momentum;  ///< Angular, about the centre of mass, per kilogram.
  Pair<Lane> angle;
  Pair<Lane> rate;
  Lane belt_speed;
  Lane pitch_rate;  ///< Over the last step.
};

/// What follows from the pitch and the joint angles.
template <class Lane>
struct Pose {
  Outline<Lane> outline;
  Vec2<Lane> centre;  ///< Of the chassis, from the centre of mass.
  Lane gyration;      ///< The radius of gyration of the whole robot.
  Lane inverse_gyration;
  /// Turning a joint by one radian turns the chassis back by `recoil`, and moves the centre of
  /// mass by `sway` turned a quarter turn.
  Pair<Lane> recoil;
  Pair<Vec2<Lane>> sway;
};

template <class Lane>
GROUSER_INLINE void find_pose(const Robot& robot, const Body<Lane>& body, const State<Lane>& state,
                              Pose<Lane>& pose) {
  pose.outline = outline_of(robot, state.pitch, state.angle);
  const Outline<Lane>& outline = pose.outline;
  const Vec2<Lane> chassis = rotate(body.chassis_centre, outline.forward);
  Pair<Vec2<Lane>> flipper;
  Vec2<Lane> whole = chassis * body.chassis_share;
  for (const End end : ends) {
    flipper[end] =
        outline.hinge[end] + outline.direction[end] * Lane(robot.flippers[end].centre_of_mass);
    whole = whole + flipper[end] * body.flipper_share[end];
  }
  pose.centre = whole * Lane(-1);

  Lane inertia = body.chassis_inertia + body.chassis_share * dot(chassis - whole, chassis - whole);
  for (const End end : ends) {
    const Vec2<Lane> arm = flipper[end] - whole;
    const Lane moment =
        body.flipper_share[end] * (outward(end) * robot.flippers[end].centre_of_mass);
    inertia += body.flipper_inertia[end] + body.flipper_share[end] * dot(arm, arm);
    pose.sway[end] = outline.direction[end] * moment;
    pose.recoil[end] = outward(end) * body.flipper_inertia[end] + dot(arm, pose.sway[end]);
  }
  pose.gyration = sqrt(inertia);
  pose.inverse_gyration = 1.F / pose.gyration;
  for (const End end : ends) pose.recoil[end] *= pose.inverse_gyration * pose.inverse_gyration;
}

}  // namespace grouser
