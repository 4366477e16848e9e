#include "io/evaluation.hpp"

#include "base/error.hpp"
#include "control/controllers.hpp"
#include "gazebo/engine.hpp"
#include "reflex/reflexes.hpp"

namespace grouser {

std::vector<Field> EvaluationSettings::fields() {
  Conditions& world = trial.conditions;
  std::vector<Field> all = {
      {"robot", &robot, "a built-in robot's name, or a TOML file"},
      {"episodes", &trial.episodes,
       "for each controller and course; by default 100, or 5 in Gazebo", 1, 1e7},
      {"noise", &world.noise, "the deviation of each terrain height, in metres", 0, 1},
      {"speed", &world.speed, "in m/s; by default the robot's cruising speed", 0.02, 3},
      {"reflex", &reflex, "a file, default or none"},
      {"seed", &seed, "of the courses, starts and noise", 0, 1e15},
      {.key = "conditions",
       .target = &conditions,
       .help = "lab shows all the ground, and lidar, Gazebo's default, what a lidar finds; "
               "field adds every error and an erratic operator",
       .choices = {"lab", "lidar", "field"}},
      {"face_friction", &world.friction.face, "on faces, outside the field", 0.05, 3},
      {"edge_friction", &world.friction.edge, "on edges, outside the field", 0.05, 3},
      {"wall_friction", &world.friction.wall, "the most on faces steeper than 60 degrees", 0, 3},
      {.key = "split",
       .target = &split,
       .help = "tune on validation, and keep test for the result",
       .choices = {"test", "validation"}},
      {.key = "engine",
       .target = &engine,
       .help = "the simulator",
       .choices = {"planar", "gazebo"}},
      {"threads", &trial.threads, "0 is one for each core, or in Gazebo two, up to 16", 0, 1024},
      {"keep_worlds", &keep_worlds, "a folder for Gazebo's worlds, to open and drive by hand"},
      {"open_network", &open_network,
       "let Gazebo listen on the network, where it cannot be kept off"}};
  std::ranges::move(route.fields(), std::back_inserter(all));
  return all;
}

Evaluation::Evaluation(const EvaluationSettings& settings)
    : settings_(settings), robot_(load_robot(settings.robot)) {
  for (const std::string& name : settings.controllers)
    controllers_.push_back(make_controller(name, robot_));
  reflex_ = make_reflex(settings.reflex, robot_);
  if (settings.courses.empty()) settings_.courses = {"paper"};
  for (const std::string& name : settings_.courses) {
    if (!in_gazebo() && needs_3d(name)) {
      throw InputError(
          "course {} is in 3D: give --engine gazebo, or cut a side profile from a mesh with "
          "grouser import course",
          name);
    }
    std::ranges::move(find_sites(name, robot_, settings.route), std::back_inserter(courses_));
  }

  using enum Conditions::Kind;
  std::string& kind = settings_.conditions;
  if (kind.empty()) kind = in_gazebo() ? "lidar" : "lab";
  TrialSettings& trial = settings_.trial;
  trial.conditions.kind = kind == "lab" ? lab : (kind == "lidar" ? lidar : field);
  trial.split = settings.split == "test" ? Split::test : Split::validation;
  trial.seed = settings.seed;
  trial.reflex = reflex_.get();
  if (trial.episodes == 0) trial.episodes = in_gazebo() ? 5 : TrialSettings().episodes;

  check_speed(robot_, trial);
  const Friction& friction = trial.conditions.friction;
  if (kind == "field" && (friction.face != Friction().face || friction.edge != Friction().edge))
    throw InputError("field conditions draw their own face and edge friction; choose lab or lidar");
  const MeshRoute& route = settings.route;
  const bool route_given = route.line.given() || route.frame != MeshFrame();
  if (route_given && std::ranges::none_of(settings_.courses, is_mesh))
    throw InputError(
        "--units, --up, --rotation, --from and --to are for a mesh, and no course is one; a CSV "
        "course names its unit in its header, as in x_cm,z_cm");
  if (in_gazebo() && kind == "field") throw InputError("Gazebo has lab and lidar conditions only");
  if (!in_gazebo() && !settings.keep_worlds.empty())
    throw InputError("--keep-worlds needs --engine gazebo");
  if (in_gazebo()) find_gazebo();
}

std::vector<ResultRow> Evaluation::run() const {
  if (!settings_.keep_worlds.empty()) keep_worlds();
  std::vector<ResultRow> rows;
  std::vector<Crossings> in_3d;
  for (int place = 0; place < std::ssize(courses_); ++place) {
    const CourseSource& source = course(place);
    for (int i = 0; i < std::ssize(controllers_); ++i) {
      rows.push_back(
          {settings_.controllers[i], source.name, source.pitch_floor, {}, source.cross_slope});
      if (in_gazebo()) {
        in_3d.push_back(crossings(place, i));
      } else {
        rows.back().trial = run_trial(robot_, controller(i), source, settings_.trial);
      }
    }
  }
  if (in_3d.empty()) return rows;
  std::vector<Trial> trials = run_crossings(in_3d);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].trial = std::move(trials[i]);
  return rows;
}

Trace Evaluation::trace(int course, int controller, int episode) const {
  if (in_gazebo()) return crossings(course, controller).trace(episode);
  return trace_episode(robot_, *controllers_[controller], courses_[course].course, settings_.trial,
                       episode);
}

std::string Evaluation::notes() const {
  std::string text;
  for (const SiteSource& source : courses_) {
    for (const std::string& note : source.notes) text += source.course.name + ": " + note + "\n";
  }
  return text;
}

std::vector<std::string> Evaluation::list_inputs() const {
  std::vector<std::string> inputs = {settings_.robot, settings_.reflex};
  inputs.append_range(settings_.controllers);
  inputs.append_range(settings_.courses);
  return inputs;
}

Crossings Evaluation::crossings(int course, int controller) const {
  return {robot_, *controllers_[controller], courses_[course], settings_.trial,
          settings_.open_network};
}

/// A world is named after its course, with a number if that name is taken, so no file is lost.
void Evaluation::keep_worlds() const {
  namespace fs = std::filesystem;
  std::error_code problem;
  fs::create_directories(settings_.keep_worlds, problem);
  if (problem) throw InputError("cannot make {}: {}", settings_.keep_worlds, problem.message());
  for (int place = 0; place < std::ssize(courses_); ++place) {
    std::string name = fs::path(course(place).name).stem();
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
    const std::string first = fs::path(settings_.keep_worlds) / name;
    std::string stem = first;
    for (int number = 2; fs::exists(stem + ".sdf") || fs::exists(stem + ".stl"); ++number)
      stem = first + "-" + std::to_string(number);
    crossings(place, 0).keep_world(stem);
  }
}

}  // namespace grouser
