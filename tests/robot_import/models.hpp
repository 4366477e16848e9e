// Tracked robots as their makers would describe them.
#pragma once

#include "model_writer.hpp"
#include "robot_import/robot_import.hpp"

namespace grouser {

inline constexpr double half_width = 0.2;
inline constexpr double half_turn = std::numbers::pi;

inline void add_chassis(ModelWriter& writer, const Chassis& chassis, const Position& centre) {
  writer.link("body", centre + Position{0.1, 0, 0.3}, {"body_joint", "root"});
  writer.mass("body", chassis.mass,
              centre + Position{chassis.centre_of_mass.x, 0, chassis.centre_of_mass.z},
              chassis.inertia);
  writer.box("body", centre + Position{0, 0, 0.1}, {chassis.length, half_width, 0.2});
  for (const double side : {1, -1}) {
    // The tracks have no mass, and their joints have no room to turn.
    const std::string track = fmt::format("track{}", side);
    const Position middle = centre + y_axis * (side * (half_width - 0.04));
    writer.link(track, middle, {track + "_flipper", "body", y_axis, 0, 0});
    writer.mass(track, 1e-6, middle, 1e-9);
    for (const End end : ends)
      writer.wheel(track, middle + x_axis * (outward(end) * chassis.length / 2), chassis.radius,
                   0.08);
  }
}

/// `joint.offset` is the flipper's angle as the file has it. With no `mesh` it is two wheels, of
/// which the far one spins.
inline void add_flipper(ModelWriter& writer, const Flipper& flipper, End end, const Position& hinge,
                        const JointMapping& joint, const std::string& mesh = "") {
  const Position raising = y_axis * -outward(end);
  const Rotation turn = Rotation::about(raising, joint.offset) *
                        Rotation::about(z_axis, end == front ? 0 : half_turn);
  const Transform frame = {hinge, turn};
  const auto [lower, upper] = std::minmax({joint.sign * (flipper.min_angle - joint.offset),
                                           joint.sign * (flipper.max_angle - joint.offset)});
  const std::string link = joint.name + "_link";
  writer.link(link, hinge,
              {joint.name, "body", raising * joint.sign, lower, upper, flipper.max_torque,
               flipper.max_rate});
  writer.mass(link, flipper.mass, frame * (x_axis * flipper.centre_of_mass), 1e-3);
  if (!mesh.empty()) return writer.mesh(link, frame, mesh);
  const Position tip = frame * (x_axis * flipper.length);
  writer.wheel(link, hinge, flipper.root_radius, 0.04);
  writer.link(link + "_tip", tip, {link + "_spin", link, y_axis});
  writer.mass(link + "_tip", 1e-6, tip, 1e-9);
  writer.wheel(link + "_tip", tip, flipper.tip_radius, 0.04);
}

inline Position hinge_of(const Robot& robot, End end, double side) {
  return {outward(end) * robot.chassis.length / 2, side * (half_width + 0.03), 0};
}

/// NuBot, with joints j0 to j3. The front flippers are the mesh, if one is given.
inline ModelWriter nubot_model(bool sdf = false, const std::string& mesh = "", Rotation turn = {}) {
  const Robot robot = load_robot("nubot");
  ModelWriter writer(sdf, Random(1), turn);
  add_chassis(writer, robot.chassis, {0, 0, 0});
  for (int i = 0; i < 4; ++i) {
    const End end = ends[i / 2];
    Flipper flipper = robot.flippers[end];
    flipper.mass += end == rear ? 1 : 0;
    add_flipper(writer, flipper, end, hinge_of(robot, end, 1 - i % 2 * 2),
                {fmt::format("j{}", i), 1, 0}, end == front ? mesh : "");
  }
  return writer;
}

}  // namespace grouser
