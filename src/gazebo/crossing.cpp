#include "gazebo/crossing.hpp"

#include <atomic>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/parallel.hpp"
#include "gazebo/instruments.hpp"
#include "runtime/runtime.hpp"

namespace grouser {
namespace {

constexpr int usual_most_servers = 16;  // Each takes about 200 MB.
constexpr int max_episodes = 1'000'000;

/// What is left to chance in one episode. On a side profile it is the planar simulator's episode of
/// the same number, begun a little off the middle and askew.
struct Plan {
  Site site;
  Scenario scenario;
  Transform start;
  int rejected = 0;
};

Plan draw_plan(const Crossings& all, int episode) {
  constexpr float side_scatter = 0.07;  // Of the robot's reach.
  constexpr float yaw_scatter = 3 * degree;
  constexpr float clearance = 0.002;  // m
  const Robot& robot = all.robot;
  const Pair<float> angles = all.controller.start_pose();
  const Random random = stream_of(all.settings.split, all.settings.seed).fork(episode);
  Random own = random.fork(1);
  Plan plan;
  CourseSource course = all.source.course;
  if (all.source.build) {
    plan.site = all.source.build(own);
    course.fixed = plan.site.profile;
  }
  Scenario& scenario = plan.scenario =
      draw_scenario(robot, course, all.settings.conditions, angles, random, &plan.rejected);
  if (!all.source.build) plan.site = extrude(scenario.course, robot);
  scenario.placement.x += plan.site.lines.start - scenario.lines.start;
  scenario.lines = plan.site.lines;

  const float x = scenario.placement.x;
  float ground = -INFINITY;
  for (int place = -32; place <= 32; ++place)
    ground = max(ground, scenario.course->height_at(x + place / 32.F * 0.9F * robot.reach()));
  const Rest rest = rest_on_floor(robot, angles);
  plan.start = {
      {x, own.uniform(-1, 1) * side_scatter * robot.reach(), ground + rest.height + clearance},
      Rotation::about(z_axis, own.uniform(-1, 1) * yaw_scatter) *
          Rotation::about(y_axis, -rest.pitch)};
  return plan;
}

World world_of(const Robot& robot, const Plan& plan, std::string mesh_file) {
  const Placement& placement = plan.scenario.placement;
  return {robot, plan.site, std::move(mesh_file), plan.start, placement.angles, placement.friction};
}

/// The operator steers for the x axis, a robot's length ahead.
float steer(const Robot& robot, const Stance& stance) {
  constexpr float gain = 1.5;       // 1/s
  constexpr float most_turn = 0.3;  // rad/s
  const float aim = std::atan2(-stance.pose.translation.y, 2 * robot.reach());
  const float most = min(most_turn, robot.tracks.max_turn_rate);
  return clamp(gain * std::remainder(aim - stance.yaw, 2 * pi), -most, most);
}

Sample<float> sample_of(const Robot& robot, const wire::Report& report, const Stance& stance,
                        float speed) {
  constexpr double absurd_speed = 50;  // m/s
  const auto [x, y, z] = stance.pose.translation.as<float>();
  const auto [ahead, left, up] = report.velocity;
  Sample<float> sample = {.centre = {x, z},
                          .pitch = stance.pitch,
                          .speed = speed,
                          .angles = {},
                          .loads = {},
                          .lifted = report.borne == 0,
                          .diverged = !(std::hypot(ahead, left, up) < absurd_speed)};
  for (const End end : ends) {
    const Flipper& flipper = robot.flippers[end];
    if (!flipper.present()) continue;
    sample.angles[end] = (report.angles[2 * end] + report.angles[2 * end + 1]) / 2;
    sample.loads[end] =
        (report.torques[2 * end] + report.torques[2 * end + 1]) / flipper.total_torque();
  }
  return sample;
}

Moment moment_of(const wire::Report& report, const Sample<float>& sample, Seconds time) {
  Moment moment = {time, sample.centre, sample.pitch, sample.angles};
  for (const auto& [x, y, z] : std::span(report.contacts).first(report.contact_count))
    moment.contacts.push_back({x, z});
  return moment;
}

/// `trace` may be null.
Episode cross(const Crossings& all, const Plan& plan, Trace* trace) {
  constexpr int settling_samples = 25;
  const Robot& robot = all.robot;
  Runtime runtime = simulated_runtime(robot, all.controller, all.settings.reflex);
  const Scenario& scenario = plan.scenario;
  Instruments instruments(robot, runtime.grid(), scenario);
  Engine engine(world_of(robot, plan, "ground.stl"), all.open_network);
  const wire::Report& report = engine.report();

  wire::Order order;
  for (int flipper = 0; flipper < flipper_count; ++flipper)
    order.setpoints[flipper] = scenario.placement.angles[end_of(flipper)];
  bool alive = true;
  const auto step = [&] {
    if (all.settings.stop != nullptr && *all.settings.stop) throw std::runtime_error("stopped");
    order.scan_phase = instruments.scan_phase();
    alive = alive && engine.step(order);
  };
  for (int tick = -settling_samples; tick < 0; ++tick) {
    instruments.read(engine, tick * Seconds{sample_period}, false);
    step();
  }

  const float speed = scenario.itinerary.legs[0].speed;
  Stance stance = stance_of(report);
  Sample<float> sample = sample_of(robot, report, stance, speed);
  Meter<float> meter(robot);
  Referee<float> referee;
  meter.start(0, sample);
  referee.start(0, robot, *scenario.course, scenario.lines, sample.centre);
  float roll_travel = 0;
  float yaw_travel = 0;
  for (std::int64_t tick = 0;; ++tick) {
    const Seconds now = tick * Seconds{sample_period};
    Inputs inputs = instruments.read(engine, now, runtime.wants_terrain(sample_period));
    inputs.speed = speed;
    inputs.turn = steer(robot, stance);
    const Decision decision = runtime.tick(now, inputs);
    if (trace != nullptr) {
      Moment moment = moment_of(report, sample, now);
      moment.note(inputs, decision);
      trace->add(std::move(moment));
    }
    if (!referee.running()) {
      Episode episode = {referee.outcome(0),
                         metrics_of(meter.totals(), 0),
                         static_cast<float>(now),
                         {sample.centre.x, static_cast<float>(stance.pose.translation.y),
                          stance.pitch, stance.roll}};
      episode.metrics.roll_travel = roll_travel;
      episode.metrics.yaw_travel = yaw_travel;
      return episode;
    }

    order.speed = decision.command.speed;
    order.turn = decision.command.turn;
    for (int flipper = 0; flipper < flipper_count; ++flipper)
      order.setpoints[flipper] = decision.command.flippers[flipper].value_or(0);
    step();
    const Stance before = std::exchange(stance, stance_of(report));
    sample = sample_of(robot, report, stance, speed);
    sample.diverged = sample.diverged || !alive;
    Sample<float> judged = sample;
    judged.pitch = max(abs(stance.pitch), abs(stance.roll));  // It can tip sideways too.
    if (plan.site.finish_ground && sample.centre.x >= scenario.lines.finish)
      judged.centre.z -= *plan.site.finish_ground - scenario.course->last().z;
    const bool counting = referee.judge(judged);
    meter.add(sample, counting);
    if (!counting) continue;
    roll_travel += abs(stance.roll - before.roll);
    yaw_travel += abs(std::remainder(stance.yaw - before.yaw, 2 * pi));
  }
}

}  // namespace

std::vector<Trial> run_crossings(std::span<const Crossings> rows) {
  const TrialSettings& settings = rows.front().settings;
  const int each = settings.episodes;
  if (std::ssize(rows) * each > max_episodes)
    throw InputError("Gazebo runs at most {} episodes in all", max_episodes);
  std::vector<Trial> trials(rows.size(), {std::vector<Episode>(each)});
  // Gazebo idles for its first two seconds, listening for peers, which is as long as it then works.
  const int processes =
      settings.threads > 0 ? settings.threads : std::min(2 * thread_count(0), usual_most_servers);
  parallel_for(static_cast<int>(rows.size()) * each, processes, [&](int job) {
    const Plan plan = draw_plan(rows[job / each], job % each);
    Trial& trial = trials[job / each];
    std::atomic_ref(trial.rejected) += plan.rejected;
    trial.episodes[job % each] = cross(rows[job / each], plan, nullptr);
  });
  return trials;
}

Trace Crossings::trace(int episode) const {
  const Plan plan = draw_plan(*this, episode);
  Trace trace = {plan.scenario.course, plan.scenario.lines};
  trace.episode = cross(*this, plan, &trace);
  return trace;
}

void Crossings::keep_world(const std::filesystem::path& stem) const {
  const Plan plan = draw_plan(*this, 0);
  write_file(stem.string() + ".stl", stl_of(plan.site.mesh));
  write_file(stem.string() + ".sdf",
             sdf_of(world_of(robot, plan, stem.filename().string() + ".stl"), true));
}

}  // namespace grouser
