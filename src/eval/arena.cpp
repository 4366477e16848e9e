#include "eval/arena.hpp"

namespace grouser {

static_assert(physics_step == sample_period, "the arena takes one sample for each step");

Arena::Arena(const Robot& robot, const Grid& grid) : grid_(grid), simulator_(robot), meter_(robot) {
  for (int lane = 0; lane < width; ++lane) park(lane);
}

void Arena::start(int lane, Scenario scenario) {
  PerLane& own = lanes_[lane];
  own.scenario = std::move(scenario);
  const Scenario& plan = own.scenario;
  simulator_.place(lane, *plan.course, plan.placement);
  own.sensor.start(grid_, plan.placement.x, plan.errors.blank_map);
  begin_leg(lane, 0);
  steps_[lane] = 0;
  pitch_bias_[lane] = plan.errors.pitch_bias;
  for (const End end : ends) {
    const Flipper& flipper = simulator_.robot().flippers[end];
    const float limit = flipper.total_torque() * plan.placement.variation.torque_factor;
    angle_bias_[end][lane] = flipper.present() ? plan.errors.angle_bias[end] : 0;
    per_torque_[end][lane] = flipper.present() ? 1 / limit : 0;
  }
  take_sample();
  meter_.start(lane, sample_);
  referee_.start(lane, simulator_.robot(), *plan.course, plan.lines,
                 point_of(sample_.centre, lane));
}

void Arena::park(int lane) {
  simulator_.park(lane);
  referee_.dismiss(lane);
  speed_[lane] = 0;
  leg_left_[lane] = INFINITY;
}

void Arena::begin_leg(int lane, int leg) {
  const Itinerary& itinerary = lanes_[lane].scenario.itinerary;
  lanes_[lane].leg = leg;
  speed_[lane] = itinerary.legs[leg].speed;
  leg_left_[lane] = leg + 1 < itinerary.count ? itinerary.legs[leg].seconds : INFINITY;
}

void Arena::step(const Drive<Lanes>& drive) {
  simulator_.step(
      {drive.speed,
       {drive.angles[front] - angle_bias_[front], drive.angles[rear] - angle_bias_[rear]}});
  take_sample();
  steps_ += select(running(), Lanes(1), Lanes(0));
  meter_.add(sample_, referee_.judge(sample_));
  leg_left_ -= sample_period;
  for_each_lane(bits(leg_left_ <= 0.F), [&](int lane) { begin_leg(lane, lanes_[lane].leg + 1); });
}

void Arena::take_sample() {
  const State<Lanes>& state = simulator_.state();
  Lanes borne = 0;
  for (const Contact<Lanes>& contact : simulator_.contacts()) {
    borne += select(contact.on(chassis_part) || contact.along_max == 0.F, contact.push, Lanes(0));
  }
  sample_ = {.centre = simulator_.centre(),
             .pitch = state.pitch,
             .speed = speed_,
             .angles = state.angle,
             .loads = {simulator_.torque(front) * per_torque_[front],
                       simulator_.torque(rear) * per_torque_[rear]},
             .lifted = borne == 0.F,
             .diverged = simulator_.diverged()};
}

Profile Arena::sense(int lane) {
  PerLane& own = lanes_[lane];
  const State<Lanes>& state = simulator_.state();
  const Viewpoint from = {point_of(sample_.centre, lane), point_of(state.velocity, lane),
                          state.pitch[lane], simulator_.cursor(lane)};
  return own.sensor.sense(*own.scenario.course, from, own.scenario.errors, own.scenario.noise);
}

void Arena::true_heights(int lane, float start, float cell_width, std::span<float> heights) const {
  scenario(lane).course->mean_heights(point_of(sample_.centre, lane), start, cell_width, heights,
                                      simulator_.cursor(lane));
}

Episode Arena::episode(int lane) const {
  return {referee_.outcome(lane),
          metrics_of(meter_.totals(), lane),
          steps_[lane] * sample_period,
          {.x = sample_.centre.x[lane], .pitch = sample_.pitch[lane]}};
}

}  // namespace grouser
