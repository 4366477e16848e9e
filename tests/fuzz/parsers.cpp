#include "fuzz/parsers.hpp"

#include "base/files.hpp"
#include "bridge/cdr.hpp"
#include "bridge/frames.hpp"
#include "bridge/mapper.hpp"
#include "bridge/pilot.hpp"
#include "control/controllers.hpp"
#include "control/policy_file.hpp"
#include "eval/labels.hpp"
#include "eval/log_replay.hpp"
#include "import/cut.hpp"
#include "import/point_file.hpp"
#include "import/terrain_files.hpp"
#include "io/log_file.hpp"
#include "io/record.hpp"
#include "learn/run_folder.hpp"
#include "model/course_file.hpp"
#include "reflex/reflex_file.hpp"
#include "reflex/reflexes.hpp"
#include "robot_import/models.hpp"
#include "runtime/runtime.hpp"
#include "sim/simulator.hpp"
#include "support/scratch.hpp"

namespace grouser {
namespace {

std::string stored(const std::string& name) {
  return read_file(GROUSER_SOURCE "/tests/formats/1/" + name, mebibyte);
}

const Robot& sample_robot() {
  static const Robot robot = parse_robot(stored("robot.toml"), "robot");
  return robot;
}

Runtime runtime_with(std::unique_ptr<Reflex> reflex, const Robot& robot = sample_robot()) {
  return {robot, make_controller("geometric", robot), std::move(reflex)};
}

/// Stops the program if a command is not safe to send.
Decision checked_tick(Runtime& runtime, Seconds time, const Inputs& inputs) {
  const Decision decision = runtime.tick(time, inputs);
  const Tracks& tracks = runtime.robot().tracks;
  bool safe = abs(decision.command.speed) <= tracks.max_speed &&
              abs(decision.command.turn) <= tracks.max_turn_rate;
  for (const std::optional<float>& angle : decision.command.flippers)
    safe = safe && std::isfinite(angle.value_or(0));
  if (!safe) std::abort();
  return decision;
}

void drive_a_little(Runtime runtime) {
  const std::vector<float> ground(20, -runtime.robot().ride_height());
  Inputs inputs;
  inputs.speed = 0.1;
  inputs.imu.pitch = 0;
  inputs.flippers = FourFlippers{0, 0, 0, 0};
  inputs.terrain = Profile{-2, 0.2, ground};
  for (const Seconds time : {0.0, 0.1}) checked_tick(runtime, time, inputs);
}

void simulate_a_little(const Robot& robot, const Course& course) {
  Simulator<float> simulator(robot);
  simulator.place(0, course, {});
  for (int step = 0; step < 3; ++step) simulator.step({0.1, {0.5, 0.5}});
}

void read_lines(std::string_view text) {
  static const auto reflex = parse_reflex(stored("risk-reflex.json"), "", sample_robot());
  Runtime runtime = runtime_with(reflex->fresh());
  Tick tick;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find('\n');
    const std::string problem = parse_tick(text.substr(0, end), sample_robot(), tick);
    const Decision decision = checked_tick(runtime, tick.time, tick.inputs);
    std::ignore =
        answer_of(tick.time, decision, problem) + record_row(tick.time, tick.inputs, decision);
  }
}

void cut_a_course(PointFile file) {
  const Terrain terrain = terrain_of(std::move(file.mesh), "file");
  check_plausible(terrain, {}, false);
  cut_terrain(terrain, sample_robot(), {"0,0.5", "1,0.5"});
}

std::vector<std::string> point_files(bool pcd) {
  Points points;
  add_box(points, {0, 0, 0}, {1, 1, 0.2});
  const Points box = points;
  for (int i = 0; i < 100; ++i) points.push_back({0.11 * (i % 10), 0.2 + 0.006 * i, 0.2});
  if (pcd)
    return {pcd_of(points, "ascii"), pcd_of(points, "binary"), pcd_of(points, "binary_compressed")};
  return {ply_of(box, "ascii", true), ply_of(box, "binary_big_endian", true),
          ply_of(points, "binary_little_endian", false)};
}

std::vector<std::string> make_obj_samples() {
  return {
      "# Ramp\no ramp\nv 0 0 0\nv 1 0 0.2\nv 1 1 0.2\nv 0 1 0\nvn 0 0 1\nf 1//1 2//1 -2 \\\n-1\n",
      // A concave face.
      "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 1.5 2 0\nv 1.5 1 0\nv 0 1 0\nf 1 2 3 4 5 6\n"};
}

std::vector<std::string> make_stl_samples() {
  Points box;
  add_box(box, {0, 0, 0}, {1, 1, 0.2});
  return {stl_of(box),
          "solid ramp\nfacet normal 0 0 1\nouter loop\nvertex -1 0 0\nvertex 2 0 0.2\n"
          "vertex 0.5 2 0.1\nendloop\nendfacet\nendsolid ramp\n"};
}

constexpr const char* collada_sample = R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="12">0 0 0 100 0 20 100 100 20 0 100 0</float_array>
<technique_common><accessor source="#a" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
<polylist count="1"><input semantic="VERTEX" source="#v" offset="0"/><vcount>4</vcount>
<p>0 1 2 3</p></polylist>
</mesh></geometry></library_geometries>
<library_nodes><node id="part"><instance_geometry url="#g"/></node></library_nodes>
<library_visual_scenes><visual_scene id="s"><node><translate>0 0 10</translate>
<instance_node url="#part"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene>
</COLLADA>)";

void import_a_robot(std::string_view text) {
  static const Scratch folder;
  static const std::string mesh =
      folder.write("flipper.obj", flipper_mesh(load_robot("nubot").flippers[front]));
  import_robot(folder.write("robot.urdf", text), {});
}

template <class Message>
std::string on_topic(bridge::Topic topic, const Message& message) {
  const ros::Bytes bytes = ros::encode(message);
  return static_cast<char>(topic) +
         std::string(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

/// One for each input of the node, as its topic's number and then its bytes.
std::vector<std::string> ros_messages() {
  using enum bridge::Topic;
  const std::vector<Vec3<float>> points = {{1, 0, 0.4}, {1.1, 0.1, 0.4}, {-1, 0, 0.4}};
  ros::GridMap map = {{{}, "odom"}, {0.5, 1, 1, {}}, {"elevation"}, {}, {{}}, 0, 0};
  map.data[0] = {{{{"column_index", 2, 4}, {"row_index", 2, 2}}}, {0, 0, 0, 0}};
  const std::vector<std::string> names = {"front_left_flipper_j", "front_right_flipper_j",
                                          "rear_left_flipper_j", "rear_right_flipper_j"};
  return {on_topic(tf, ros::TfMessage{{{{{}, "map"}, "odom", {}}}}),
          on_topic(joints, ros::JointState{{}, names, {0, 0, 0, 0}}),
          on_topic(imu, ros::Imu{.header = {}, .linear_acceleration = {0, 0, -1}}),
          on_topic(odometry, ros::Odometry{{{}, "odom"}, "body", {}}),
          on_topic(cloud, cloud_of({{}, "body"}, points)),
          on_topic(grid_map, map),
          on_topic(enable, ros::Bool{true}),
          on_topic(manual, ros::Float64MultiArray{{}, {0.1, 0, 0, 0}}),
          on_topic(command, ros::Twist{{0.1, 0, 0}})};
}

/// To a node that has just heard all its inputs.
void receive_ros_message(std::string_view bytes) {
  using namespace bridge;
  static RosSettings settings = parse_ros_settings(stored("ros2.toml"), "", sample_robot());
  settings.perception.max_points = 1024;  // Making room for more would take most of the time.
  static const std::vector<std::string> usual = ros_messages();
  Board board(sample_robot(), settings);
  Runtime runtime = runtime_with(nullptr);
  const Send send = [](Topic /*topic*/, const ros::Bytes& /*bytes*/) {};
  Instant now = {1, 1};
  Pilot pilot(
      board,
      [&](Seconds time, const Inputs& inputs) { return checked_tick(runtime, time, inputs); }, send,
      now);
  Mapper mapper(board, send);
  const auto receive = [&](std::string_view message) {
    if (message.empty() || static_cast<unsigned char>(message[0]) >= topic_count) return;
    const auto topic = static_cast<Topic>(message[0]);
    if (!is_input(topic)) return;
    const auto body = std::as_bytes(std::span(message.substr(1)));
    const Arrival arrival = {topic, std::make_shared<ros::Bytes>(body.begin(), body.end())};
    is_for_mapper(topic) ? mapper.receive(arrival, now) : pilot.receive(arrival, now);
  };
  for (int round = 0; round < 2; ++round) {
    for (const std::string& message : usual) {
      if (bytes.empty() || round == 0 || message[0] != bytes[0]) receive(message);
    }
    if (round == 1) receive(bytes);
    now = {now.steady + 0.05, now.wall + 0.05};
    mapper.run(now);
    pilot.run(now);
  }
}

}  // namespace

void stretch_a_number(std::string& bytes, Random& random) {
  constexpr std::array extremes = {0.0,  -1.0,  1e-38,  1e-7,       1e-3, 0.5,
                                   2.0,  180.0, -180.0, 1e3,        1e5,  2147483648.0,
                                   3e38, -3e38, 1e308,  double{NAN}};
  const double extreme = extremes[random.below(extremes.size())];
  const std::size_t place = random.below(bytes.size() + 1);
  if (bytes.find('\0') != std::string::npos && random.chance(0.7)) {
    const std::string number =
        random.chance(0.5) ? bytes_of(extreme) : bytes_of<float>(std::clamp(extreme, -3e38, 3e38));
    bytes.replace(place, number.size(), number);
  } else if (const std::size_t digit = bytes.find_first_of("0123456789", place);
             digit != std::string::npos) {
    const std::size_t start = bytes.find_last_not_of("0123456789.-", digit) + 1;
    bytes.replace(start, bytes.find_first_not_of("0123456789.-e", digit) - start,
                  fmt::to_string(extreme));
  }
}

const std::vector<Parser>& parsers() {
  using Bytes = std::string_view;
  static const Robot arm_robot = parse_robot(stored("arm-robot.toml"), "robot");
  static const std::vector<std::string> descriptions = {nubot_model(false, "flipper.obj").text(),
                                                        nubot_model(true).text()};
  static const std::vector<Parser> all = {
      {"robot",
       {stored("robot.toml"), stored("arm-robot.toml"), stored("run/trained-robot.toml")},
       [](Bytes text) {
         const Robot robot = parse_robot(text, "file");
         simulate_a_little(robot, Course(std::array{Point{0, 0}}));
         drive_a_little(runtime_with(nullptr, robot));
       }},
      {"ros_settings",
       {stored("ros2.toml")},
       [](Bytes text) { bridge::channels_of(parse_ros_settings(text, "file", sample_robot())); }},
      {"mapping",
       {stored("mapping.toml")},
       [](Bytes text) { parse_log(stored("log.csv"), "log", parse_mapping(text, "file")); }},
      {"course",
       {stored("course.csv"), "Title\r\nX;Z\r\n0;0\r\n\"1,5\";0,2\r\n"},
       [](Bytes text) { simulate_a_little(sample_robot(), parse_course(text, "file")); }},
      {"log",
       {stored("log.csv"), stored("record.csv")},
       [](Bytes text) {
         static const auto reflex = parse_reflex(stored("governor-reflex.json"), "", arm_robot);
         const Log log = parse_log(text, "file", {});
         label_log(log);
         replay_log(log, arm_robot, *reflex);
       }},
      {"record",
       {stored("record.csv")},
       [](Bytes text) {
         Runtime runtime = runtime_with(nullptr);
         read_record(text, "file",
                     [&](const Tick& tick, const Command& /*command*/, Bytes /*reason*/) {
                       checked_tick(runtime, tick.time, tick.inputs);
                     });
       }},
      {"lines",
       {R"({"t":0,"speed":0.1,"turn":0,"pitch":0,"roll":NaN,"flippers":[0,0,null,0],"stop":false})"
        "\n"
        R"({"t":0.1,"speed":0.2,"accel":[0,0,9.8],"gyro":[0,0,0],"flippers":[0,0,0,0],"auto":true,)"
        R"("terrain":{"x0":-2,"dx":1,"z":[-0.1,-0.1,-0.1,null,0]},"currents":[1,1],"joints":{"arm":0.35}})"
        "\n"
        R"({"t":0.2,"manual_flippers":[1,1,0,0],"override":true,"limp":true})"},
       read_lines},
      {"policy",
       {stored("run/policy.json"), stored("d3qn-policy.json")},
       [](Bytes text) {
         const auto policy = std::make_shared<Policy>(parse_policy(text, "file", sample_robot()));
         drive_a_little(
             {sample_robot(), std::make_unique<PolicyController>(policy, true), nullptr});
       }},
      {"risk_reflex",
       {stored("risk-reflex.json")},
       [](Bytes text) {
         drive_a_little(runtime_with(parse_reflex(text, "file", sample_robot())));
       }},
      {"arm_reflex",
       {stored("governor-reflex.json"), stored("distance-reflex.json")},
       [](Bytes text) {
         drive_a_little(runtime_with(parse_reflex(text, "file", arm_robot), arm_robot));
       }},
      {"checkpoint",
       {stored("run/checkpoint.json")},
       [](Bytes text) { parse_checkpoint(text, "file"); }},
      {"pcd", point_files(true), [](Bytes bytes) { cut_a_course(parse_pcd(bytes, "file")); }},
      {"ply", point_files(false), [](Bytes bytes) { cut_a_course(parse_ply(bytes, "file")); }},
      {"obj", make_obj_samples(), [](Bytes bytes) { cut_a_course(parse_obj(bytes, "file")); }},
      {"stl", make_stl_samples(), [](Bytes bytes) { cut_a_course(parse_stl(bytes, "file")); }},
      {"collada",
       {collada_sample},
       [](Bytes bytes) { cut_a_course(parse_collada(bytes, "file", true)); }},
      {"description", descriptions, import_a_robot},
      {"ros_message", ros_messages(), receive_ros_message}};
  return all;
}

}  // namespace grouser
