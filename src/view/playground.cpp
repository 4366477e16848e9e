#include "view/playground.hpp"

#include <utility>

#include "base/error.hpp"
#include "eval/labels.hpp"

namespace grouser {
namespace {

constexpr Seconds longest_catch_up = 3;  // By then a robot that hears nothing is at rest.
constexpr int ticks_per_scan = 5;
constexpr float flipper_lead = 0.25;  // s of turning that one message asks for.
constexpr float idle_time = 3;        // s of standing still, after which no more is logged.
constexpr float still_rate = 0.02;    // rad/s
constexpr float linger = 1.5;         // s on its back before a run ends.
constexpr SensorKit kit = {
    .kind = SensorKit::Kind::with_gyro, .vibration = 0.05F * gravity, .delay_steps = 0};

Robot in_travel_pose(Robot robot) {
  robot.watched_joints.clear();
  return robot;
}

}  // namespace

std::vector<CourseSource> courses_to_offer(std::vector<std::string> names) {
  std::ranges::move(built_in_course_names(), std::back_inserter(names));
  std::vector<CourseSource> courses;
  for (const std::string& name : names) {
    for (CourseSource& course : find_courses(name)) {
      if (!std::ranges::contains(courses, course.name, &CourseSource::name))
        courses.push_back(std::move(course));
    }
  }
  return courses;
}

Playground::Playground(Robot robot, std::unique_ptr<Controller> controller,
                       std::unique_ptr<Reflex> reflex, std::vector<CourseSource> courses,
                       const Conditions& conditions, std::uint64_t seed)
    : has_controller_(controller != nullptr),
      has_reflex_(reflex != nullptr),
      start_pose_(controller ? controller->start_pose() : Pair<float>{30 * degree, 30 * degree}),
      simulator_(robot),
      runtime_(in_travel_pose(std::move(robot)), std::move(controller), std::move(reflex)),
      courses_(std::move(courses)),
      conditions_(conditions),
      // A drive may be learned from, so it stays off the test courses.
      random_(stream_of(Split::training, seed)) {
  start(0, false);
}

void Playground::start(int course, bool anew) {
  if (course < 0 || course >= std::ssize(courses_))
    throw InputError("there is no course {}", course);
  scenario_ = draw_scenario(robot(), courses_[course], conditions_, start_pose_,
                            random_.fork(draws_ + static_cast<int>(anew)));
  draws_ += static_cast<int>(anew);
  course_ = course;
  scenario_.noise = scenario_.noise.fork(++run_);
  end_run();

  simulator_.place(0, *scenario_.course, scenario_.placement);
  terrain_.start(runtime_.grid(), scenario_.placement.x);
  imu_.start(kit, simulator_.state().pitch, scenario_.noise.fork(0));
  runtime_.reset();
  moment_ = moment_of(simulator_, 0, 0);
  velocity_ = {0, 0};
  phase_ = Phase::driving;
  ticks_ = 0;
  still_time_ = down_time_ = 0;
  waiting_.reset();
  run_start_ = log_.empty() ? 0 : std::ceil(log_.back().t) + 2 * run_gap;
}

void Playground::clear_log() {
  log_.clear();
  first_row_ = 0;
  falls_ = 0;
  has_operator_input_ = false;
  start(course_, false);
}

void Playground::advance(Seconds now, const std::optional<Controls>& controls) {
  if (controls) waiting_ = controls;
  Seconds clock = std::max(clock_.value_or(now), now - longest_catch_up);
  for (auto due = static_cast<int>((now - clock) / physics_step); due > 0; --due) {
    clock += physics_step;
    if (phase_ >= Phase::fallen) continue;
    // What waited through a silence is stale, so it is heard first and not last.
    tick(due == 1 || !controls ? std::exchange(waiting_, std::nullopt) : std::nullopt);
  }
  clock_ = clock;
}

void Playground::tick(const std::optional<Controls>& controls) {
  const Seconds time = ticks_ * Seconds{physics_step};
  Inputs inputs = sense();
  if (controls) {
    operate(*controls, inputs);
    has_operator_input_ |= controls->speed != 0 || controls->flippers != Pair<int>{0, 0};
  }
  const Decision decision = runtime_.tick(time, inputs);

  Moment moment = moment_of(simulator_, 0, time);
  moment.note(inputs, decision);
  if (!inputs.terrain) moment.perceived = std::move(moment_.perceived);
  if (!controls && decision.reason != Reason::no_operator) moment.request = moment_.request;
  moment_ = std::move(moment);

  const State<float>& state = simulator_.state();
  const bool still =
      moment_.request == 0 &&
      abs(state.pitch_rate) + abs(state.rate[front]) + abs(state.rate[rear]) < still_rate;
  still_time_ = still ? still_time_ + physics_step : 0;
  if (still_time_ < idle_time && log_.size() < max_rows) {
    const auto [left, right] = inputs.currents.value_or(std::array{0.F, 0.F});
    log_.push_back({run_start_ + time,
                    moment_.request,
                    decision.command.speed,
                    inputs.imu,
                    inputs.flippers.value_or(FourFlippers{}),
                    {left, right}});
  }

  Drive<float> drive = {};
  set_drive(drive, 0, decision.command);
  simulator_.step(drive);
  ++ticks_;
  judge();
}

Inputs Playground::sense() {
  const State<float>& state = simulator_.state();
  const Tracks& tracks = robot().tracks;
  const Point centre = simulator_.centre();
  const Point velocity = (centre - moment_.centre) * (1 / physics_step);
  Inputs inputs;
  inputs.imu = imu_.sense({(velocity - std::exchange(velocity_, velocity)) * (1 / physics_step),
                           state.pitch, state.pitch_rate, state.belt_speed / tracks.max_speed});
  inputs.imu.pitch = wrap_angle(state.pitch);
  inputs.imu.roll = 0;
  inputs.flippers = {state.angle[front], state.angle[front], state.angle[rear], state.angle[rear]};
  const float current = track_current(tracks, simulator_.track_force(), scenario_.noise);
  inputs.currents = {current, current};
  if (runtime_.grid().count > 0 && ticks_ % ticks_per_scan == 0) {
    inputs.terrain = terrain_.sense(*scenario_.course,
                                    {centre, state.velocity, state.pitch, simulator_.cursor(0)},
                                    scenario_.errors, scenario_.noise);
  }
  return inputs;
}

void Playground::operate(const Controls& controls, Inputs& inputs) const {
  inputs.speed = controls.speed;
  inputs.override_reflex = !controls.reflex;
  inputs.automatic = controls.automatic;
  if (controls.automatic && has_controller_) return;
  FourFlippers targets = moment_.decision.command.flippers;
  for (int i = 0; i < flipper_count; ++i) {
    const End end = end_of(i);
    if (std::optional<float>& target = targets[i])
      *target += controls.flippers[end] * robot().flippers[end].max_rate * flipper_lead;
  }
  inputs.manual_flippers = targets;
}

/// Unlike a trial, a run goes on past 60 degrees: the reflex learns from whole falls.
void Playground::judge() {
  const bool down = abs(wrap_angle(simulator_.state().pitch)) > fallen_phi;
  down_time_ = down ? down_time_ + physics_step : 0;
  if (simulator_.centre().x >= scenario_.lines.finish && !down) phase_ = Phase::finished;
  if (down_time_ >= linger) phase_ = Phase::fallen;
  if (simulator_.diverged()) phase_ = Phase::diverged;
  if (phase_ >= Phase::fallen) end_run();
}

void Playground::end_run() {
  const Log run(log_.begin() + std::exchange(first_row_, log_.size()), log_.end());
  falls_ += static_cast<int>(std::ranges::count_if(label_log(run), has_fall));
}

}  // namespace grouser
