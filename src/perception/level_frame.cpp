#include "perception/level_frame.hpp"

#include <limits>

namespace grouser {
namespace {

constexpr double speed_factor = 2;             // A robot can slide faster than it drives.
constexpr double position_slack = 0.15;        // m; tipping over an edge, between two scans.
constexpr double heading_slack = 10 * degree;  // rad; slewing as a track slips.
constexpr double tilt_slack = 12 * degree;     // rad; an IMU 70 ms out of step during a slam.
constexpr double max_bridged_travel = 0.15;  // m at top speed; more would misplace a stair's edge.
constexpr double calm_time = 1;              // s; a second jump within it may be a real fall.
constexpr double levelling_time = 2;         // s; averages out the jolts that an IMU feels.

/// With the IMU's pitch and roll, and the heading `yaw`.
Rotation attitude_of(const BodyState& body, double yaw) {
  return Rotation::about(z_axis, yaw) * Rotation::about(y_axis, -body.pitch) *
         Rotation::about(x_axis, body.roll);
}

/// Where the IMU says that up is, in the map frame.
Position measured_up(const Rotation& map_from_body, const BodyState& body) {
  return map_from_body * (attitude_of(body, 0).inverse() * z_axis);
}

}  // namespace

Position heading_of(const Rotation& map_from_body) noexcept {
  // From the axles, which stay level however steeply the robot climbs.
  const Position forward = cross(map_from_body * y_axis, z_axis);
  return forward * (1 / length(forward));
}

LevelFrame::Fix LevelFrame::locate(const BodyState& body) const noexcept {
  const Fix lost = {{{0, 0, 0}, attitude_of(body, 0)}, Continuity::lost};
  if (poses_ == 0) return lost;

  const Transform motion = odometry_from_body_.inverse() * body.odometry_from_body.normalised();
  const Transform moved = (map_from_body_ * motion).normalised();
  const double elapsed = abs(body.time - time_);
  const double distance = length(motion.translation);
  const Position heading = heading_of(map_from_body_.rotation);
  if (distance <= std::min(range_, position_slack + speed_factor * tracks_.max_speed * elapsed) &&
      angle_between(heading, heading_of(moved.rotation)) <=
          heading_slack + speed_factor * tracks_.max_turn_rate * elapsed &&
      angle_between(measured_up(moved.rotation, body), z_axis) <= tilt_slack) {
    return {moved, Continuity::smooth};
  }

  const Transform held = {map_from_body_.translation,
                          attitude_of(body, std::atan2(heading.y, heading.x))};
  const bool can_bridge = tracks_.max_speed * elapsed <= max_bridged_travel &&
                          abs(body.time - jump_time_) > calm_time && held.valid();
  return can_bridge ? Fix{held, Continuity::bridged} : lost;
}

LevelFrame::Fix LevelFrame::advance(const BodyState& body) noexcept {
  Fix fix = locate(body);
  if (fix.continuity == Continuity::smooth) {
    // A plain mean at first, and then a moving one.
    const double elapsed = abs(body.time - time_);
    const double share = std::max(1 / ++poses_, 1 - std::exp(-elapsed / levelling_time));
    Rotation& rotation = fix.map_from_body.rotation;
    const Position turn = cross(measured_up(rotation, body), z_axis) * (share / 2);
    rotation = Rotation{turn.x, turn.y, turn.z, 1}.normalised() * rotation;
  } else {
    jump_time_ = poses_ == 0 ? -std::numeric_limits<double>::infinity() : body.time;
    poses_ = 1;
  }
  time_ = body.time;
  odometry_from_body_ = body.odometry_from_body.normalised();
  map_from_body_ = fix.map_from_body;
  return fix;
}

}  // namespace grouser
