#include "bridge/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace grouser {
namespace {

constexpr std::size_t max_name = 200;  // ROS allows 255 characters, with its prefixes.
constexpr float max_watchdog = 0.5;    // s

Field choice(std::string key, std::string& target, std::string help,
             std::vector<std::string> choices) {
  return {std::move(key), &target, std::move(help), 0, 0, 1, false, std::move(choices)};
}

/// Words of letters, digits and underscores, each after a slash, and none with a digit first.
bool is_absolute_name(std::string_view name) {
  char before = 0;
  for (const unsigned char letter : name) {
    const bool fits = letter == '/' ? before != '/'
                                    : before != 0 && (std::isalpha(letter) || letter == '_' ||
                                                      (std::isdigit(letter) && before != '/'));
    if (!fits) return false;
    before = static_cast<char>(letter);
  }
  return before != 0 && before != '/' && name.size() <= max_name;
}

/// The names in a TOML array, or in a string that lists them.
std::vector<std::string> names_in(std::string_view list) {
  constexpr std::string_view between = "[],'\" \t\n";
  std::vector<std::string> names;
  for (std::size_t end = 0; (end = list.find_first_not_of(between, end)) < list.size();) {
    const std::size_t start = std::exchange(end, list.find_first_of(between, end));
    names.emplace_back(list.substr(start, end - start));
  }
  return names;
}

/// Checks what no single field can, and works out what follows from the fields.
class Completion {
 public:
  Completion(RosSettings& settings, std::span<const Entry> entries, const std::string& source)
      : settings_(settings), entries_(entries), source_(source) {}

  void run(const Robot& robot) {
    for (const End end : ends) complete_joints(end, robot.flippers[end].count);
    settings_.watches_joints = !robot.watched_joints.empty();
    order_joints();
    check_flipper_commands();
    check_sensors();
    resolve_topics();
  }

 private:
  /// The first entry that is `key`, or in that table.
  [[nodiscard]] const Entry* find(const std::string& key) const {
    const auto entry = std::ranges::find_if(entries_, [&](const Entry& candidate) {
      return candidate.key == key || candidate.key.starts_with(key + ".");
    });
    return entry == entries_.end() ? nullptr : &*entry;
  }

  [[noreturn]] void reject(const std::string& key, const std::string& why) const {
    const Entry* entry = find(key);
    throw InputError("{}: {} {}", entry != nullptr ? entry->place : source_, key, why);
  }

  static std::string table_of(int flipper) {
    return fmt::format("joints.{}", flipper_names[flipper]);
  }

  void complete_joints(End end, int count) {
    const int first = 2 * end;
    JointSettings& left = settings_.joints[first];
    JointSettings& right = settings_.joints[first + 1];
    if (count == 1 && find(table_of(first + 1)) == nullptr) right = left;
    if (count == 1 && find(table_of(first)) == nullptr) left = right;
    for (const int flipper : {first, first + 1}) {
      const std::string table = table_of(flipper);
      const JointSettings& joint = settings_.joints[flipper];
      if (count == 0 && find(table) != nullptr) reject(table, "is a flipper that the robot lacks");
      if (count == 0) continue;
      if (joint.name.empty()) reject(table + ".name", "is missing (its name in the joint states)");
      if (joint.sign == 0) reject(table + ".sign", "is 0; expected 1 or -1");
      if (end == rear &&
          (joint.name == settings_.joints[0].name || joint.name == settings_.joints[1].name)) {
        reject(table + ".name", "is a front flipper's joint too");
      }
    }
    if (count == 1 && left.name != right.name)
      reject(table_of(first + 1), "names a second joint, but the robot has a single arm there");
    if (left.name == right.name && std::tie(left.sign, left.offset, left.command) !=
                                       std::tie(right.sign, right.offset, right.command)) {
      reject(table_of(first + 1), "names the joint of the left side, but differs from it");
    }
  }

  void order_joints() {
    std::vector<std::string> names;
    for (const JointSettings& joint : settings_.joints) {
      if (!joint.name.empty() && !std::ranges::contains(names, joint.name))
        names.push_back(joint.name);
    }
    const std::vector<std::string> order =
        settings_.flippers.order.empty() ? names : names_in(settings_.flippers.order);
    if (!std::ranges::is_permutation(order, names)) {
      reject("flippers.order",
             fmt::format("must list each of these once, and no other: {}", fmt::join(names, ", ")));
    }
    for (const std::string& name : order) {
      settings_.array_order.push_back(
          std::ranges::find(settings_.joints, name, &JointSettings::name) -
          settings_.joints.begin());
    }
  }

  void check_flipper_commands() {
    RosSettings::Flippers& flippers = settings_.flippers;
    const bool each = std::ranges::any_of(
        settings_.joints, [](const JointSettings& joint) { return !joint.command.empty(); });
    if (each && find("flippers.command") != nullptr && !flippers.command.empty())
      reject("flippers.command", "is given, and so is a joint's own command; keep one kind");
    if (each || settings_.array_order.empty()) flippers.command.clear();
    for (const int flipper : settings_.array_order) {
      if (flippers.command.empty() && settings_.joints[flipper].command.empty())
        reject(table_of(flipper) + ".command", "is missing, and there is no flippers.command");
    }
    if (flippers.mode != "velocity") return;
    if (flippers.watchdog == 0) {
      reject("flippers.mode",
             "is velocity, and ros2_control's velocity controller keeps its last command if this "
             "process dies. Use position, or give the joints a watchdog that stops them, and "
             "declare its time-out as flippers.watchdog_s");
    }
    if (flippers.watchdog * settings_.node.rate < 2)
      reject("flippers.watchdog_s", "is less than two periods of node.rate_hz");
  }

  void check_sensors() {
    settings_.imu.mount.given = find("imu.mount") != nullptr;
    settings_.odometry.mount.given = find("odometry.mount") != nullptr;
    settings_.lidar.mount.given = find("lidar.mount") != nullptr;
    if (!settings_.lidar.topic.empty() && !settings_.grid_map.empty())
      reject("grid_map.topic", "is given, and so is lidar.topic; keep one");
    if (settings_.has_terrain() && settings_.odometry.topic.empty())
      reject("odometry.topic", "is missing, and the terrain cannot be placed without it");
    if (settings_.accel_unit == "none" && !settings_.use_orientation)
      reject("imu.use_orientation", "is false, and there is no acceleration either");
    if (!settings_.lidar.mount.given && settings_.lidar_frame.empty()) {
      if (settings_.imu.with_lidar) reject("imu.with_lidar", "needs lidar.mount or lidar.frame");
      if (settings_.odometry.with_lidar)
        reject("odometry.with_lidar", "needs lidar.mount or lidar.frame");
    }
  }

  void resolve_topics() {
    RosSettings::Node& node = settings_.node;
    if (!node.name_space.starts_with('/')) node.name_space = "/" + node.name_space;
    if (node.name_space != "/" && !is_absolute_name(node.name_space))
      reject("node.namespace", "is not a ROS namespace");
    if (!is_absolute_name("/" + node.name) || node.name.contains('/'))
      reject("node.name", "is not a ROS name");

    std::vector<std::pair<std::string, std::string>> users;
    for (const char* fixed : {"~/mode", "~/profile", "/diagnostics", "/clock"})
      users.emplace_back(settings_.resolve(fixed), "one of the node's fixed topics");
    const auto resolve = [&](const std::string& key, std::string& topic, bool needed = false) {
      if (topic.empty() && needed) reject(key, "is empty; expected a topic");
      if (topic.empty()) return;
      topic = settings_.resolve(topic);
      if (!is_absolute_name(topic)) reject(key, "is not a ROS topic's name");
      for (const auto& [taken, user] : users) {
        // The node would otherwise obey its own output, and never stop.
        if (taken == topic)
          reject(key, fmt::format("is {}, which is also {}; each needs its own", topic, user));
      }
      users.emplace_back(topic, key);
    };
    resolve("node.tf", node.tf);
    resolve("node.tf_static", node.tf_static);
    resolve("operator.command", settings_.teleop.command, true);
    resolve("operator.enable", settings_.teleop.enable);
    resolve("operator.override", settings_.teleop.override_reflex);
    resolve("operator.stop", settings_.teleop.stop);
    resolve("operator.flippers", settings_.teleop.flippers);
    resolve("base.command", settings_.base.command, true);
    resolve("flippers.command", settings_.flippers.command);
    for (const int flipper : settings_.array_order)
      resolve(table_of(flipper) + ".command", settings_.joints[flipper].command);
    resolve("joints.topic", settings_.joint_states, !settings_.array_order.empty());
    resolve("imu.topic", settings_.imu.topic, true);
    resolve("odometry.topic", settings_.odometry.topic);
    resolve("lidar.topic", settings_.lidar.topic);
    resolve("grid_map.topic", settings_.grid_map);
  }

  RosSettings& settings_;
  std::span<const Entry> entries_;
  const std::string& source_;
};

}  // namespace

Mount Mount::of(const Transform& pose) {
  const Position forward = pose.rotation * x_axis;
  const Position left = pose.rotation * y_axis;
  const double level = std::hypot(forward.x, forward.y);
  // Pointing straight up or down, roll and yaw are one turn, which is counted as yaw.
  const bool upright = level < 1e-6;
  const Vec3<float> place = pose.translation.as<float>();
  const Vec3<float> angles =
      Position{upright ? 0 : std::atan2(left.z, (pose.rotation * z_axis).z),
               std::atan2(-forward.z, level),
               upright ? std::atan2(-left.x, left.y) : std::atan2(forward.y, forward.x)}
          .as<float>();
  return {true, place.x, place.y, place.z, angles.x, angles.y, angles.z};
}

Transform Mount::pose() const {
  return {{x, y, z},
          Rotation::about(z_axis, yaw) * Rotation::about(y_axis, pitch) *
              Rotation::about(x_axis, roll)};
}

std::vector<Field> Mount::fields(const std::string& table) {
  return {{table + ".x_m", &x, "forward", -5, 5},
          {table + ".y_m", &y, "left", -5, 5},
          {table + ".z_m", &z, "up", -5, 5},
          {table + ".roll_deg", &roll, "about x", -360, 360, degree},
          {table + ".pitch_deg", &pitch, "about y; positive tips x down", -360, 360, degree},
          {table + ".yaw_deg", &yaw, "about z", -360, 360, degree}};
}

std::string RosSettings::resolve(const std::string& topic) const {
  const std::string prefix = node.name_space == "/" ? "/" : node.name_space + "/";
  if (topic.starts_with("~/")) return prefix + node.name + topic.substr(1);
  return topic.starts_with('/') ? topic : prefix + topic;
}

std::vector<Field> RosSettings::fields() {
  std::vector<Field> all = {
      {"format", &format, "the version of this format", format_version, format_version, 1, true},
      choice("node.distribution", node.distribution, "the ROS 2 that the robot is expected to run",
             {"humble", "iron", "jazzy", "kilted", "lyrical", "rolling"}),
      {"node.name", &node.name, "as ROS tools list it"},
      {"node.namespace", &node.name_space, "of the node, and of relative topics"},
      {"node.rate_hz", &node.rate, "of the commands", 10, 500},
      {"node.use_sim_time", &node.use_sim_time, "take the time from /clock"},
      {"node.check_stamps", &node.check_stamps, "false dates every message by its arrival"},
      {"node.tf", &node.tf, "the topic of moving frames"},
      {"node.tf_static", &node.tf_static, "the topic of fixed frames"},
      {"operator.command", &teleop.command, "the teleop's topic"},
      {"operator.stamped", &teleop.stamped, "TwistStamped, not Twist"},
      {"operator.enable", &teleop.enable, "Bool: automatic flippers"},
      {"operator.override", &teleop.override_reflex, "Bool: suspend the reflex"},
      {"operator.stop", &teleop.stop, "Bool: stop at once"},
      {"operator.flippers", &teleop.flippers, "Float64MultiArray: manual flippers"},
      choice("operator.flipper_mode", teleop.flipper_mode, "what that array holds",
             {"position", "velocity"}),
      {"base.command", &base.command, "the base's topic"},
      {"base.stamped", &base.stamped, "TwistStamped, not Twist"},
      {"base.frame", &base.frame, "the chassis's frame in tf"},
      {"base.max_deceleration_m_s2", &base.max_deceleration,
       "the base controller's limit, from which a speed limit follows; 0 is none", 0, 100}};
  const auto add = [&](const std::vector<Field>& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  add(base.centre.fields("base.centre"));
  add({{"flippers.command", &flippers.command, "Float64MultiArray: the controller's topic"},
       choice("flippers.mode", flippers.mode, "what is commanded", {"position", "velocity"}),
       {"flippers.order", &flippers.order, "the joints' names, as the controller lists them"},
       {"flippers.watchdog_s", &flippers.watchdog,
        "the joints stop by themselves after this long without a command", 0, max_watchdog},
       {"joints.topic", &joint_states, "JointState"},
       {"joints.multi_turn", &multi_turn, "flipper positions may include many whole turns"}});
  for (int flipper = 0; flipper < flipper_count; ++flipper) {
    const std::string table = fmt::format("joints.{}.", flipper_names[flipper]);
    JointSettings& joint = joints[flipper];
    add({{table + "name", &joint.name, "in the joint states"},
         {table + "sign", &joint.sign, "1 if the tip rises as the position grows, or -1", -1, 1},
         {table + "offset_deg", &joint.offset, "the flipper's angle at position 0", -360, 360,
          degree},
         {table + "command", &joint.command, "Float64: this joint's own topic"}});
  }
  add({{"imu.topic", &imu.topic, "Imu"},
       choice("imu.accel_unit", accel_unit, "none if it lacks gravity", {"m/s2", "g", "none"}),
       choice("imu.gyro_unit", gyro_unit, "of its rates", {"rad/s", "deg/s"}),
       {"imu.use_orientation", &use_orientation, "where a message has one"},
       {"imu.with_lidar", &imu.with_lidar, "it is mounted as the lidar is"}});
  add(imu.mount.fields("imu.mount"));
  add({{"odometry.topic", &odometry.topic, "Odometry"},
       {"odometry.with_lidar", &odometry.with_lidar, "it is the lidar's pose"}});
  add(odometry.mount.fields("odometry.mount"));
  add({{"lidar.topic", &lidar.topic, "PointCloud2"},
       {"lidar.frame", &lidar_frame, "where the rays start; by default the cloud's frame"}});
  add(lidar.mount.fields("lidar.mount"));
  add({{"grid_map.topic", &grid_map, "GridMap, in place of a lidar"},
       {"grid_map.layer", &grid_layer, "the one with the heights"},
       {"terrain.body_margin_m", &perception.body_margin, "a return this near is the robot", 0,
        0.5},
       {"terrain.headroom_m", &perception.headroom, "free above the hull to pass under", 0, 2},
       {"terrain.max_age_s", &perception.max_age, "of the newest scan or map", 0.1, 60}});
  return all;
}

RosSettings parse_ros_settings(std::string_view toml, const std::string& source,
                               const Robot& robot) {
  const std::vector<Entry> entries = parse_toml(toml, source);
  RosSettings settings;
  apply(entries, settings.fields(), source);
  Completion(settings, entries, source).run(robot);
  return settings;
}

RosSettings load_ros_settings(const std::string& path, const Robot& robot) {
  return parse_ros_settings(read_file(path, mebibyte), path, robot);
}

std::vector<std::string> guesses_in(const RosSettings& settings) {
  std::vector<std::string> guesses;
  if (!settings.flippers.command.empty() && settings.array_order.size() > 1 &&
      settings.flippers.order.empty())
    guesses.emplace_back("flippers.order is missing (copy the controller's own list of joints)");
  // Points in a world frame that tf has not yet placed would pass for the sensor's own.
  if (!settings.lidar.topic.empty() && settings.lidar.mount.given && settings.lidar_frame.empty())
    guesses.emplace_back("lidar.frame is missing (the frame that lidar.mount places)");
  return guesses;
}

}  // namespace grouser
