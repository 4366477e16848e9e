#include "control/geometric.hpp"

#include <limits>

#include "model/outline.hpp"

namespace grouser {
namespace {

constexpr int cell_count = 95;
constexpr float outlook_cells_per_reach = 22;
constexpr float infinity = std::numeric_limits<float>::infinity();

/// The ground with its narrow holes bridged, from the place of the target pose.
class Envelope {
 public:
  /// A morphological closing: it leaves stairs and slopes as they are.
  Envelope(const Grid& grid, const Heights& ground, float bridged, float origin) {
    const int radius = static_cast<int>(rint(bridged / grid.dx / 2));
    const auto around = [&](const Heights& heights, int cell) {
      const int first = std::max(cell - radius, 0);
      return std::span(heights).subspan(first, std::min(cell + radius + 1, cell_count) - first);
    };
    Heights raised;
    for (int cell = 0; cell < cell_count; ++cell)
      raised[cell] = std::ranges::max(around(ground, cell));
    for (int cell = 0; cell < cell_count; ++cell)
      points[cell] = {grid.x(cell) - origin, std::ranges::min(around(raised, cell))};
  }

  std::array<Point, cell_count> points;
};

/// The pitch of the least-squares line through the ground within `extent` of the origin. Points
/// fade in at the ends, so that the line does not jump when an edge enters.
float fitted_pitch(const Envelope& ground, Pair<float> extent, float fade) {
  float total = 0;
  Point first = {0, 0};
  Point second = {0, 0};
  for (const Point& point : ground.points) {
    const float weight = clamp(min(extent[front] - point.x, extent[rear] + point.x) / fade, 0, 1);
    total += weight;
    first = first + point * weight;
    second = second + point * (weight * point.x);
  }
  return std::atan2(total * second.z - first.x * first.z, total * second.x - first.x * first.x);
}

/// The robot at a target pitch, with its chassis and both flippers on the ground.
struct Stance {
  Point centre;
  Pair<float> angles;
  Pair<Point> supports;
};

/// Lowers the chassis onto the ground. It counts as thick as its wheels, which keeps a belly clear.
Stance set_down(const Robot& robot, const Envelope& ground, Point forward) {
  const float radius = robot.ride_height();
  const Point hinge = forward * (robot.chassis.length / 2);
  Stance stance = {.centre = {0, -infinity}, .angles = {}, .supports = {}};
  for (const Point& point : ground.points) {
    // The circle along the axis that meets this point first.
    const float x = clamp(point.x - radius * forward.z, -hinge.x, hinge.x);
    const float squared = radius * radius - (point.x - x) * (point.x - x);
    if (squared < 0) continue;
    const float height = point.z + sqrt(squared) - x * forward.z / forward.x;
    if (height > stance.centre.z) stance = {{0, height}, {}, {point, point}};
  }
  return stance;
}

Stance take_stance(const Robot& robot, const Envelope& ground, float pitch,
                   const GeometricSettings& settings) {
  const Point forward = heading(pitch);
  Stance stance = set_down(robot, ground, forward);
  for (const End end : ends) {
    Flipper feeler = robot.flippers[end];
    if (!feeler.present()) continue;
    feeler.length *= settings.stretch[end];
    const float numb = min(settings.numb[end] * robot.reach(), feeler.length / 2);
    float angle = settings.lowest[end];
    for (const Point& point : ground.points) {
      const Point offset = point - stance.centre;
      const Point from_hinge = {outward(end) * dot(forward, offset) - robot.chassis.length / 2,
                                cross(forward, offset)};
      if (from_hinge.x < numb) continue;
      const float touching = touching_angle(feeler, from_hinge) + settings.offset[end];
      if (touching <= angle) continue;
      angle = touching;
      stance.supports[end] = point;
    }
    stance.angles[end] = min(angle, settings.highest[end]);
  }
  return stance;
}

/// The normalised energy stability margin against tipping downhill: how far the centre of mass
/// must rise to pass over the lower support. Negative if it is already beyond.
float stability(const Robot& robot, const Stance& stance, float pitch) {
  const End lower = pitch > 0 ? rear : front;
  const Point mass = stance.centre + centre_of_mass(robot, outline_of(robot, pitch, stance.angles));
  const Point arm = mass - stance.supports[lower];
  return std::copysign(length(arm) - arm.z, -outward(lower) * arm.x);
}

}  // namespace

float touching_angle(const Flipper& flipper, Point point) noexcept {
  const float distance = length(point);
  if (distance >= flipper.length + flipper.tip_radius) return -infinity;
  const float bearing = std::atan2(point.z, point.x);
  const float narrowing = flipper.root_radius - flipper.tip_radius;
  const float belt_squared = flipper.length * flipper.length - narrowing * narrowing;
  if (distance * distance - flipper.root_radius * flipper.root_radius <= belt_squared) {
    return bearing + std::asin(min(flipper.root_radius / distance, 1.F)) -
           std::asin(narrowing / flipper.length);
  }
  // On the tip's wheel, by the law of cosines.
  const float cosine = (distance * distance + flipper.length * flipper.length -
                        flipper.tip_radius * flipper.tip_radius) /
                       (2 * distance * flipper.length);
  return bearing + std::acos(clamp(cosine, -1, 1));
}

GeometricController::GeometricController(const Robot& robot, const GeometricSettings& settings)
    : settings_(settings),
      forwards_(robot),
      backwards_(mirrored(robot)),
      outlook_(robot, {cell_count, robot.reach() / outlook_cells_per_reach}) {}

float GeometricController::period() const { return 0.2; }

Pair<float> GeometricController::decide(const Situation& situation) noexcept {
  constexpr float max_pitch = 50 * degree;
  constexpr float fade = 0.25;  // Of the reach.
  constexpr float levelling_step = 3 * degree;
  constexpr int max_levellings = 5;

  const View& view = outlook_.update(situation);
  const Robot& robot = view.reversed ? backwards_ : forwards_;
  const float reach = robot.reach();
  const float shortening = heading(clamp(view.pitch, -max_pitch, max_pitch)).x;
  const float lead = min(view.speed * settings_.lead_time, reach / 2) * shortening;
  const Envelope ground(outlook_.grid(), view.heights, settings_.bridged * reach, lead);

  const float span = reach * shortening;
  const float line = fitted_pitch(
      ground, {settings_.fitted[front] * span, settings_.fitted[rear] * span}, fade * reach);
  float pitch = clamp(std::lerp(settings_.pitch_gain * line, view.pitch, settings_.pitch_feedback),
                      -max_pitch, max_pitch);
  Stance stance = take_stance(robot, ground, pitch, settings_);
  for (int tries = 0; tries < max_levellings && pitch != 0 &&
                      stability(robot, stance, pitch) < settings_.least_stability * reach;
       ++tries) {
    pitch = move_toward(pitch, 0.F, levelling_step);
    stance = take_stance(robot, ground, pitch, settings_);
  }

  Pair<float> goal;
  for (const End end : ends) {
    goal[end] = clamp(std::lerp(view.setpoints[end], stance.angles[end], settings_.gain[end]),
                      robot.flippers[end].min_angle, robot.flippers[end].max_angle);
  }
  return view.turn(goal);
}

}  // namespace grouser
