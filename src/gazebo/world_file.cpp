#include "gazebo/world_file.hpp"

#include <fmt/format.h>

#include "model/outline.hpp"

namespace grouser {
namespace {

constexpr float physics_step_3d = 0.004;  // s
constexpr float side_friction = 0.7;      // Grousers do not hook sideways.
constexpr float belly_share = 0.75;       // Of the main tracks' radius.
constexpr float track_mass_share = 1e-3;  // The tracks are links, and a link needs some mass.

constexpr int lidar_rings = 32;
constexpr int lidar_columns = 512;
constexpr float lidar_min_range = 0.1;  // m
constexpr float lidar_max_range = 30;

constexpr const char* dark = "0.15 0.15 0.17 1";
constexpr const char* orange = "0.9 0.45 0.1 1";
constexpr const char* grey = "0.62 0.6 0.56 1";

std::string element(std::string_view tag, std::string_view name, std::string_view contents) {
  return fmt::format("<{0} name=\"{1}\">\n{2}</{0}>\n", tag, name, contents);
}

std::string pose_text(const Transform& pose) {
  const auto& [at, turn] = pose;
  return fmt::format(
      "<pose rotation_format=\"quat_xyzw\">{:g} {:g} {:g} {:g} {:g} {:g} {:g}</pose>", at.x, at.y,
      at.z, turn.x, turn.y, turn.z, turn.w);
}

/// Something to touch and to see.
std::string solid(std::string_view name, const Transform& pose, std::string_view shape,
                  const char* colour, Friction friction) {
  const std::string common = fmt::format("{}<geometry>{}</geometry>\n", pose_text(pose), shape);
  return element("collision", name,
                 common + fmt::format("<surface><friction><ode><mu>{:g}</mu><mu2>{:g}</mu2></ode>"
                                      "</friction></surface>\n",
                                      friction.face, side_friction)) +
         element("visual", fmt::format("{}_visual", name),
                 common + fmt::format("<material><ambient>{0}</ambient><diffuse>{0}</diffuse>"
                                      "</material>\n",
                                      colour));
}

std::string box(double x, double y, double z) {
  return fmt::format("<box><size>{:g} {:g} {:g}</size></box>", x, y, z);
}

/// Two wheels and the straight runs between them. The root wheel is at `root`, and the other lies
/// along x in `direction`.
std::string belt(const CapsuleSize& size, double root, double direction, double width,
                 const char* colour, Friction friction) {
  const double tip_radius = size.root_radius - size.taper * size.length;
  const auto wheel = [&](const char* name, double x, double radius) {
    return solid(name, {{x, 0, 0}, Rotation::about(x_axis, pi / 2)},
                 fmt::format("<cylinder><radius>{:g}</radius><length>{:g}</length></cylinder>",
                             radius, width),
                 colour, friction);
  };
  // A run is a slab under the tangent to both wheels, as thick as the smaller wheel holds.
  const auto run = [&](const char* name, double side, double thickness) {
    const double lean = std::asin(size.taper);
    const double depth = (size.root_radius + tip_radius - thickness) / 2;
    const Position middle = {root + direction * (size.length / 2 + depth * size.taper), 0,
                             side * depth * std::cos(lean)};
    return solid(name, {middle, Rotation::about(y_axis, side * direction * lean)},
                 box(size.length * std::cos(lean), width, thickness), colour, friction);
  };
  const double thickness = 2 * std::min<double>(size.root_radius, tip_radius);
  return wheel(wire::hinge_wheel, root, size.root_radius) +
         wheel("tip", root + direction * size.length, tip_radius) + run("lower", -1, thickness) +
         (size.taper == 0 ? "" : run("upper", 1, thickness));
}

/// `spread` is the mean square of the mass's distance from its centre, along each axis.
std::string inertial(double mass, const Position& centre, const Position& spread) {
  return fmt::format(
      "<inertial>{}<mass>{:g}</mass><inertia><ixx>{:g}</ixx><iyy>{:g}</iyy><izz>{:g}</izz>"
      "</inertia></inertial>\n",
      pose_text({centre}), mass, mass * (spread.y + spread.z), mass * (spread.x + spread.z),
      mass * (spread.x + spread.y));
}

/// The flippers fill the room beside the tracks, or else are the outer part of the hull's width.
double flipper_width(const Hull& hull) {
  const double beside = (hull.width - hull.track_width) / 2;
  return beside > 0.04 * hull.width ? beside : hull.belt_width;
}

std::string sensors(const Robot& robot) {
  const Lidar& lidar = robot.lidar;
  const float lowest = lidar.tilt - lidar.down_angle;
  return fmt::format(
      "<sensor name=\"imu\" type=\"imu\"><update_rate>50</update_rate><topic>imu</topic></sensor>\n"
      "<sensor name=\"lidar\" type=\"gpu_lidar\">{}<update_rate>10</update_rate>"
      "<topic>lidar</topic>\n<lidar><scan><horizontal><samples>{}</samples>"
      "<min_angle>{:g}</min_angle><max_angle>{:g}</max_angle></horizontal>\n"
      "<vertical><samples>{}</samples><min_angle>{:g}</min_angle><max_angle>{:g}</max_angle>"
      "</vertical></scan>\n<range><min>{:g}</min><max>{:g}</max></range></lidar></sensor>\n",
      pose_text(lidar_mount(robot)), lidar_columns, -pi, pi, lidar_rings, lowest,
      min(lowest + lidar.field, 89 * degree), lidar_min_range * robot.reach(), lidar_max_range);
}

std::string joint(const std::string& link, std::string_view type, std::string_view more) {
  return fmt::format(
      "<joint name=\"{0}_joint\" type=\"{1}\"><parent>{2}</parent><child>{0}</child>{3}</joint>\n",
      link, type, wire::chassis_link, more);
}

std::string chassis_links(const World& world) {
  const Chassis& chassis = world.robot.chassis;
  const Hull& hull = world.robot.hull;
  const double in_pitch = chassis.inertia / chassis.mass;
  const double upwards = std::min<double>(chassis.radius * chassis.radius / 3, in_pitch / 2);
  const auto mass = [&](double share, double left) {
    return inertial(share * chassis.mass,
                    {chassis.centre_of_mass.x, -left, chassis.centre_of_mass.z},
                    {in_pitch - upwards, hull.track_width * hull.track_width / 12, upwards});
  };
  CapsuleSize belly(chassis);
  if (chassis.driven) belly.root_radius *= belly_share;
  const double between = max(hull.track_width - 2 * hull.belt_width, 0.01F);
  std::string links =
      element("link", wire::chassis_link,
              mass(chassis.driven ? 1 - 2 * track_mass_share : 1, 0) + sensors(world.robot) +
                  belt(belly, -chassis.length / 2, 1, between, orange, {chassis.belly_friction}));
  for (int side = 0; side < 2 && chassis.driven; ++side) {
    const double left = (side == 0 ? 1 : -1) * (hull.track_width - hull.belt_width) / 2;
    links += element("link", wire::track_links[side],
                     pose_text({{0, left, 0}}) + mass(track_mass_share, left) +
                         belt(CapsuleSize(chassis), -chassis.length / 2, 1, hull.belt_width, dark,
                              world.friction)) +
             joint(wire::track_links[side], "fixed", "");
  }
  return links;
}

/// A single arm becomes a left and a right half.
std::string flipper_link(const World& world, int index) {
  const Robot& robot = world.robot;
  const End end = index < 2 ? front : rear;
  const Flipper& flipper = robot.flippers[end];
  if (!flipper.present()) return "";
  const double width = flipper_width(robot.hull);
  const double left = (index % 2 == 0 ? 1 : -1) * (robot.hull.width - width) / 2;
  const std::string stops = flipper.continuous()
                                ? ""
                                : fmt::format("<lower>{:g}</lower><upper>{:g}</upper>",
                                              flipper.min_angle, flipper.max_angle);
  return element(
             "link", wire::flipper_links[index],
             pose_text({{outward(end) * robot.chassis.length / 2, left, 0}}) +
                 inertial(flipper.total_mass() / 2, {outward(end) * flipper.centre_of_mass, 0, 0},
                          {flipper.length * flipper.length / 12, width * width / 12, 1e-5}) +
                 belt(CapsuleSize(flipper), 0, outward(end), width, dark, world.friction)) +
         joint(wire::flipper_links[index], "revolute",
               fmt::format("<axis><xyz>0 {:g} 0</xyz><limit>{}<effort>{:g}</effort></limit></axis>",
                           -outward(end), stops, flipper.total_torque() / 2));
}

std::string plugin(std::string_view file, std::string_view name, std::string_view settings = "") {
  return fmt::format(
      "<plugin filename=\"gz-sim-{}-system\" name=\"gz::sim::systems::{}\">{}</plugin>\n", file,
      name, settings);
}

/// The tracks follow /cmd_vel, and the flippers /front_flippers and /rear_flippers.
std::string controls(const World& world) {
  const Robot& robot = world.robot;
  std::string plugins;
  std::string sides;
  const auto drive = [&](const char* link, int side) {
    plugins += plugin("track-controller", "TrackController", fmt::format("<link>{}</link>", link));
    sides +=
        fmt::format("<{0}_track><link>{1}</link></{0}_track>", side == 0 ? "left" : "right", link);
  };
  for (int side = 0; side < 2 && robot.chassis.driven; ++side) drive(wire::track_links[side], side);
  for (int index = 0; index < 4; ++index) {
    const End end = index < 2 ? front : rear;
    if (!robot.flippers[end].present()) continue;
    drive(wire::flipper_links[index], index % 2);
    plugins += plugin(
        "joint-position-controller", "JointPositionController",
        fmt::format("<joint_name>{}_joint</joint_name><topic>{}_flippers</topic>"
                    "<use_velocity_commands>true</use_velocity_commands><cmd_max>{:g}</cmd_max>"
                    "<initial_position>{:g}</initial_position>",
                    wire::flipper_links[index], end == front ? "front" : "rear",
                    robot.flippers[end].max_rate, world.angles[end]));
  }
  return plugins + plugin("tracked-vehicle", "TrackedVehicle",
                          fmt::format("{}<tracks_separation>{:g}</tracks_separation>"
                                      "<steering_efficiency>1</steering_efficiency>"
                                      "<topic>cmd_vel</topic>",
                                      sides, robot.hull.track_width - robot.hull.belt_width));
}

std::string ground(const World& world) {
  constexpr double margin = 20;  // m
  float low = INFINITY;
  float extent = 0;
  for (const auto& [x, y, z] : world.site.mesh.vertices) {
    low = min(low, z);
    extent = std::max({extent, abs(x), abs(y)});
  }
  const double side = 2 * (extent + margin);
  return element(
      "model", "ground",
      "<static>true</static>\n" +
          element("link", "ground",
                  solid("terrain", {}, fmt::format("<mesh><uri>{}</uri></mesh>", world.mesh_file),
                        grey, world.friction) +
                      solid("floor", {{0, 0, low - 0.501}}, box(side, side, 1), "0.8 0.8 0.8 1",
                            world.friction)));
}

}  // namespace

Transform lidar_mount(const Robot& robot) {
  const Lidar& lidar = robot.lidar;
  return {{lidar.position.x, 0, lidar.position.z}, Rotation::about(y_axis, lidar.tilt)};
}

wire::Setup setup_of(const World& world) {
  const Tracks& tracks = world.robot.tracks;
  wire::Setup setup = {
      .steps_per_order = static_cast<std::uint32_t>(rint(sample_period / physics_step_3d)),
      .belt_acceleration = tracks.max_speed / tracks.spin_up,
      .turn_acceleration = tracks.max_turn_rate / tracks.spin_up,
      .face_friction = world.friction.face,
      .edge_friction = world.friction.edge,
      .wall_friction = min(world.friction.wall, world.friction.face),
      .wall_cosine = Friction::wall_cosine,
      .side_friction = min(side_friction, world.friction.face),
      .passive_friction = world.robot.chassis.belly_friction};
  for (int index = 0; index < 4; ++index) {
    const Flipper& flipper = world.robot.flippers[index / 2];
    if (!flipper.present()) continue;
    setup.servos[index] = {world.angles[index / 2], 1 / flipper.lag, flipper.max_rate,
                           flipper.max_rate / flipper.spin_up};
  }
  return setup;
}

std::string sdf_of(const World& world, bool by_hand) {
  std::string robot = pose_text(world.start) + "\n" + chassis_links(world);
  for (int index = 0; index < 4; ++index) robot += flipper_link(world, index);
  std::string systems =
      plugin("physics", "Physics", "<include_entity_names>false</include_entity_names>");
  if (by_hand) {
    robot += controls(world);
    systems += plugin("user-commands", "UserCommands") +
               plugin("scene-broadcaster", "SceneBroadcaster") + plugin("imu", "Imu") +
               plugin("sensors", "Sensors", "<render_engine>ogre2</render_engine>") +
               "<light name=\"sun\" type=\"directional\"><cast_shadows>true</cast_shadows>"
               "<direction>-0.4 0.5 -0.8</direction></light>\n";
  } else {
    systems +=
        "<gz:policies><include_server_config_plugins>false</include_server_config_plugins>"
        "</gz:policies>\n";
  }
  // The default solver bounds friction by the loads of a solution without it, so a wheel that only
  // friction presses against a riser would get no grip there.
  const std::string physics = fmt::format(
      "<physics name=\"default\" type=\"dart\"><max_step_size>{:g}</max_step_size>"
      "<dart><solver><solver_type>pgs</solver_type></solver></dart></physics>\n"
      "<gravity>0 0 {:g}</gravity>\n",
      physics_step_3d, -gravity);
  return "<?xml version=\"1.0\"?>\n<sdf version=\"1.9\">\n" +
         element("world", "grouser",
                 physics + systems + ground(world) + element("model", wire::robot_model, robot)) +
         "</sdf>\n";
}

}  // namespace grouser
