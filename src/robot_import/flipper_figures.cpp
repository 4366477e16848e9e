#include "robot_import/flipper_figures.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "robot_import/flipper_drive.hpp"

namespace grouser {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
constexpr double usual_rate = 30;  // Degrees a second; a cautious guess.

/// Also narrows `range` to the angles that the joint allows.
JointMapping map_joint(const Posed& posed, const Swing& swing, End end, Pair<double>& range) {
  const Description::Joint& joint = posed.joints[swing.joint];
  // A turn about y, to the left, lowers what points forward and raises what points back.
  const int sign = (joint.axis.y > 0) == (end == rear) ? 1 : -1;
  const double angle = end == front ? swing.belt.angle : std::numbers::pi - swing.belt.angle;
  double offset = std::remainder(angle - sign * posed.positions[swing.joint], full_turn);
  if (joint.upper - joint.lower < 2 * full_turn) {
    const double middle = sign * (joint.lower + joint.upper) / 2;
    offset = std::remainder(offset + middle, full_turn) - middle;
    const double half = (joint.upper - joint.lower) / 2;
    range = {std::max(range[0], offset + middle - half),
             std::min(range[1], offset + middle + half)};
    // A whole turn in a robot file would say that there are no stops.
    constexpr double widest = full_turn - degree;
    if (range[1] - range[0] > widest)
      range = {std::max(range[0], -widest / 2), std::min(range[1], widest / 2)};
  }
  return {joint.name, sign, offset};
}

/// Limits of many turns stand for no stops, unless they may be degrees.
void reject_degrees(const Posed& posed, const Swing& swing, const std::string& section) {
  const Description::Joint& joint = posed.joints[swing.joint];
  if (joint.upper - joint.lower < 3.1 * full_turn || joint.lower < -360 || joint.upper > 360)
    return;
  throw InputError(
      "{}: joint {} turns from {} to {} radians. If those are degrees, convert them; if it has no "
      "stops, add --set {}min_angle_deg=-180",
      posed.source, joint.name, joint.lower, joint.upper, section);
}

/// The velocity limit at the flipper's joint. A mimic joint's own limit applies if it has one.
double compute_max_rate(const Posed& posed, const Description::Joint& joint) {
  const double driven =
      posed.joints[joint.mimic.leader].velocity * std::abs(joint.mimic.multiplier);
  return joint.velocity > 0 && (joint.velocity < driven || driven <= 0) ? joint.velocity : driven;
}

/// The effort limit of the joint that drives the flipper, at the flipper's joint.
double compute_max_torque(const Posed& posed, const Description::Joint& joint) {
  return posed.joints[joint.mimic.leader].effort / std::abs(joint.mimic.multiplier);
}

/// The minimum of `compute_limit` over the joints, if it is from `low` to `high`.
std::optional<double> limit_of(const Posed& posed, std::span<const Swing> swings,
                               double (*compute_limit)(const Posed&, const Description::Joint&),
                               double low, double high) {
  double least = INFINITY;
  for (const Swing& swing : swings)
    least = std::min(least, compute_limit(posed, posed.joints[swing.joint]));
  return least >= low && least <= high ? std::optional(least) : std::nullopt;
}

/// With the torque `lift`, these flippers hold up the whole robot.
void measure_motor(const Posed& posed, std::span<const Swing> swings, const std::string& section,
                   double lift, Figures& figures) {
  if (const auto rate = limit_of(posed, swings, compute_max_rate, 2 * degree, full_turn)) {
    figures.measure(section + "rate_deg_s", *rate / degree);
  } else {
    figures.assume(section + "rate_deg_s", usual_rate, "the joints give no usable velocity limit.");
  }
  const int flippers_per_drive = is_coupled_pair(posed, swings) ? 2 : 1;
  if (const auto torque = limit_of(posed, swings, compute_max_torque, 0.1 * flippers_per_drive,
                                   std::min(10 * lift, 1e4) * flippers_per_drive)) {
    figures.measure(section + "torque_n_m", *torque / flippers_per_drive);
    if (flippers_per_drive == 2)
      figures.doubt(section + "torque_n_m",
                    "the coupled pair shares the effort limit of one joint.");
  } else {
    figures.assume(section + "torque_n_m", std::ceil(lift),
                   "the joints give no usable effort limit; with this, one end lifts the robot.");
  }
}

}  // namespace

std::string describe_coupling(const JointMapping& mapping) {
  return fmt::format("{} are a coupled pair, commanded through {}",
                     fmt::join(mapping.coupled_joints, " and "), mapping.name);
}

double mean(std::span<const Swing> swings, const std::function<double(const Swing&)>& figure) {
  double sum = 0;
  for (const Swing& swing : swings) sum += figure(swing);
  return sum / swings.size();
}

std::vector<JointMapping> measure_flippers(const Posed& posed, End end,
                                           std::span<const Swing> swings, double robot_mass,
                                           Figures& figures) {
  const std::string section = section_of(end);
  const auto measure = [&](const char* key, const std::function<double(const Swing&)>& figure) {
    figures.measure(section + key, mean(swings, figure));
    return mean(swings, figure);
  };
  figures.measure(section + "count", static_cast<double>(swings.size()));
  const double span = measure("length_m", [](const Swing& swing) { return swing.belt.length; });
  measure("root_radius_m",
          [](const Swing& swing) { return std::max<double>(swing.belt.root_radius, negligible); });
  measure("tip_radius_m",
          [](const Swing& swing) { return std::max<double>(swing.belt.tip_radius, negligible); });
  if (measure("mass_kg", [](const Swing& swing) { return swing.body.mass; }) < 0.01) {
    figures.assume(section + "mass_kg", 0.03 * robot_mass,
                   "the flippers have no mass, so each has 3% of the rest.");
  } else if (measure("centre_of_mass_m", [](const Swing& swing) {
               return dot(side_view(swing.body.centre_of_mass) - swing.hinge,
                          heading(swing.belt.angle));
             }) < 1e-3) {
    figures.assume(section + "centre_of_mass_m", 1e-3,
                   "the file has the flipper's mass at or behind its hinge.");
  }
  if (const double misfit = mean(swings, [](const Swing& swing) { return swing.belt.misfit; });
      misfit > negligible) {
    figures.note(
        fmt::format("The {} flippers differ by up to {:.0f} mm from a belt round two wheels.",
                    end == front ? "front" : "rear", 1e3 * misfit));
  }
  std::vector<JointMapping> joints;
  Pair<double> range = {-full_turn / 2, full_turn / 2};
  for (const Swing& swing : swings) {
    if (std::isnan(figures.settled(section + "min_angle_deg", NAN)))
      reject_degrees(posed, swing, section);
    joints.push_back(map_joint(posed, swing, end, range));
  }
  map_to_drive_joints(posed, end, swings, joints, figures);
  // Rounded inwards, so that the robot is never sent past a stop.
  figures.measure(section + "min_angle_deg", std::ceil(range[0] / degree * 10 - 0.01) / 10);
  figures.measure(section + "max_angle_deg", std::floor(range[1] / degree * 10 + 0.01) / 10);
  measure_motor(posed, swings, section, robot_mass * gravity * span / swings.size(), figures);
  return joints;
}

}  // namespace grouser
