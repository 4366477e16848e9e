// A robot as its TOML file describes it. SI units and radians; docs/robots.md has the format.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.hpp"
#include "base/vec2.hpp"

namespace grouser {

/// Indexes a pair. In the side view, the left and right flippers of one end move as one.
enum End { front, rear };
inline constexpr std::array<End, 2> ends = {front, rear};

template <class Value>
using Pair = std::array<Value, 2>;

/// +1 for the front, -1 for the rear: the direction along x in which that end points.
constexpr float outward(End end) { return end == front ? 1 : -1; }

struct Chassis {
  float length = 0;  ///< Axle to axle. The chassis centre is midway.
  float radius = 0;  ///< From the line of the axles to the main track, or to the belly.
  float mass = 0;    ///< Everything but the flippers.
  Point centre_of_mass = {0, 0};
  float inertia = 0;
  bool driven = true;
  float belly_friction = 0.5;
};

struct Tracks {
  float max_speed = 0;
  float cruise_speed = 0;
  float max_force = 0;  ///< Both sides together.
  float spin_up = 0.1;
  float max_turn_rate = 0;
};

/// The flippers of one end. Mass and torque are those of one flipper.
struct Flipper {
  int count = 0;  ///< 0 if this end has none; every other figure is then 0 too.
  float length = 0;
  float root_radius = 0;
  float tip_radius = 0;
  float mass = 0;
  float centre_of_mass = 0;  ///< From the hinge, along the flipper.
  float min_angle = 0;
  float max_angle = 0;
  float max_rate = 0;
  float max_torque = 0;
  float spin_up = 0;
  float lag = 0;
  float fixed_angle = 0;  ///< What the `fixed` controller holds.

  [[nodiscard]] bool present() const { return count > 0; }
  /// A range of a whole turn means that the joint has no stops.
  [[nodiscard]] bool continuous() const { return max_angle - min_angle > 359.9F * degree; }
  [[nodiscard]] float total_mass() const { return count * mass; }
  [[nodiscard]] float total_torque() const { return count * max_torque; }
  /// Of all this end's flippers about their centre of mass, as uniform bars.
  [[nodiscard]] float inertia() const { return total_mass() * length * length / 12; }
};

/// Decides which ground a simulated robot cannot see.
struct Lidar {
  Point position = {0, 0};         ///< From the chassis centre.
  float down_angle = 60 * degree;  ///< Of its lowest beam, below the chassis's forward axis.
  /// In 3D its beams sweep all round an axis that leans forward by `tilt`, and fan out from the
  /// lowest one towards that axis by `field`.
  float tilt = NAN;
  float field = 90 * degree;
};

/// The robot seen from the front. The side view does not need it; perception and the reflex do.
struct Hull {
  float width = 0;        ///< Over everything, flippers included.
  float track_width = 0;  ///< Between the outer edges of the tracks that it stands on.
  float belt_width = 0;   ///< Of one main track.
  float height = 0;       ///< Of its highest part, above the axles.
};

/// A joint, such as a manipulator's, that the policy assumes to be in its travel pose.
struct WatchedJoint {
  std::string name;
  float angle = 0;
};

struct Robot {
  static constexpr int format_version = 1;
  static constexpr std::size_t max_watched_joints = 16;

  int format = format_version;
  std::string name;
  Chassis chassis;
  Tracks tracks;
  Pair<Flipper> flippers;
  Lidar lidar;
  Hull hull;
  std::vector<WatchedJoint> watched_joints;
  float travel_pose_tolerance = 10 * degree;

  [[nodiscard]] float mass() const {
    return chassis.mass + flippers[front].total_mass() + flippers[rear].total_mass();
  }
  /// The largest wheel on that axle.
  [[nodiscard]] float hinge_radius(End end) const {
    return max(chassis.radius, flippers[end].root_radius);
  }
  /// The height of the chassis centre on a floor, with the flippers raised.
  [[nodiscard]] float ride_height() const { return (hinge_radius(front) + hinge_radius(rear)) / 2; }
  /// Below this angle a flipper's tip is so far under the chassis that swinging it out through the
  /// ground would lever the robot over.
  [[nodiscard]] float tucked_angle(End end) const;
  /// The farthest that any part can be from the chassis centre.
  [[nodiscard]] float reach() const;

  /// Every key of the robot file, bound to this robot. An absent flipper has none.
  std::vector<Field> fields();
  /// Those that a policy depends on.
  std::vector<Field> physical_fields();
};

/// Throws InputError, naming the line and the key.
Robot parse_robot(std::string_view toml, const std::string& source);

/// A built-in robot by its name, or else a file.
Robot load_robot(const std::string& name_or_path);

}  // namespace grouser
