#include "model/passable.hpp"

#include <vector>

#include "model/outline.hpp"

namespace grouser {
namespace {

constexpr float margin = 0.85;  // Of each static limit, for dynamics and sensing.
constexpr float steepest = 45 * degree;
constexpr float attack_angle = 60 * degree;
constexpr float rounding = 1e-4;  // m

/// Raises the floor of every hole that the robot bridges to the lower of its rims.
void bridge_gaps(std::span<const Point> vertices, float gap, std::span<Point> bridged) {
  std::ranges::copy(vertices, bridged.begin());
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    for (std::size_t j = i + 2; j < vertices.size() && vertices[j].x - vertices[i].x <= gap; ++j) {
      const float rim = min(vertices[i].z, vertices[j].z);
      for (std::size_t k = i + 1; k < j; ++k) bridged[k].z = max(bridged[k].z, rim);
    }
  }
}

}  // namespace

Abilities abilities_of(const Robot& robot, Friction friction) {
  const Outline<float> flat = outline_of<float>(robot, 0, {0, 0});
  const Point mass = centre_of_mass(robot, flat);
  const Point tilt = heading(steepest);
  const Flipper& leading = robot.flippers[front];
  const Flipper& trailing = robot.flippers[rear];

  // The front must get on top of the edge, and then the centre of mass must pass over it.
  const float nose =
      robot.hinge_radius(front) + leading.length * heading(min(attack_angle, leading.max_angle)).z;
  const float tail = mass.x - flat.tip[rear].x;
  const float heel = trailing.present() ? trailing.tip_radius : robot.chassis.radius;
  const float crest =
      heel + tail * tilt.z - (robot.chassis.radius + mass.z * tilt.z * tilt.z) / tilt.x;

  float support = robot.reach();
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    const float bearing =
        min(flipper.length, flipper.total_torque() / (robot.mass() * gravity / 2));
    support = min(support, abs(flat.hinge[end].x - mass.x) + bearing);
  }

  const float pull = robot.tracks.max_force / (robot.mass() * gravity);
  const float by_force = pull < 1 ? pull / sqrt(1 - pull * pull) : 1 / margin;
  const float by_balance = support / max(mass.z + robot.ride_height(), rounding);
  const auto slope = [&](float grip) {
    return min(tilt.z / tilt.x, margin * std::min({grip, by_force, by_balance}));
  };
  return {.step = margin * max(min(nose, crest), robot.hinge_radius(front) / 2),
          .gap = margin * support,
          .edge_slope = slope(friction.edge),
          .face_slope = slope(friction.face),
          .length = flat.tip[front].x - flat.tip[rear].x};
}

std::optional<Obstacle> first_obstacle(std::span<const Point> vertices, const Abilities& abilities,
                                       std::span<Point> scratch) noexcept {
  bridge_gaps(vertices, abilities.gap, scratch);
  const std::span<const Point> line = scratch.first(vertices.size());
  // No point may lie further above or below an earlier one than a step and then a slope. These are
  // the earlier points that bind hardest.
  Point foot = line.front();
  Point brink = line.front();
  for (std::size_t i = 1; i < line.size(); ++i) {
    const Point span = line[i] - line[i - 1];
    const float slippery = max(abilities.step, abilities.face_slope * span.x);
    if (abs(span.z) > slippery + rounding) return Obstacle{line[i - 1].x, span.z > 0};

    const float above = line[i].z - foot.z - abilities.edge_slope * (line[i].x - foot.x);
    const float below = brink.z - line[i].z - abilities.edge_slope * (line[i].x - brink.x);
    if (above > abilities.step + rounding) return Obstacle{foot.x, true};
    if (below > abilities.step + rounding) return Obstacle{brink.x, false};
    if (above < 0) foot = line[i];
    if (below < 0) brink = line[i];
  }
  return std::nullopt;
}

bool is_passable(std::span<const Point> vertices, const Abilities& abilities) {
  std::vector<Point> scratch(vertices.size());
  return !first_obstacle(vertices, abilities, scratch);
}

}  // namespace grouser
