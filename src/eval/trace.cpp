#include "eval/trace.hpp"

namespace grouser {

void Moment::note(const Inputs& inputs, const Decision& answer) {
  request = inputs.speed.value_or(0);
  decision = answer;
  perceived.clear();
  if (!inputs.terrain) return;
  const auto& [x0, dx, heights] = *inputs.terrain;
  for (const float z : heights) perceived.push_back(centre + Point{x0 + perceived.size() * dx, z});
}

void Trace::add(Moment moment) {
  moments.push_back(std::move(moment));
  while (moments.back().time - moments.front().time > longest) moments.pop_front();
}

template <class Lane>
Moment moment_of(const Simulator<Lane>& simulator, int lane, Seconds time) {
  const State<Lane>& state = simulator.state();
  Moment moment = {.time = time,
                   .centre = point_of(simulator.centre(), lane),
                   .pitch = lane_of(state.pitch, lane),
                   .angles = {lane_of(state.angle[front], lane), lane_of(state.angle[rear], lane)}};
  const Point mass_centre = moment.centre - point_of(simulator.pose().centre, lane);
  for (const Contact<Lane>& contact : simulator.contacts()) {
    if (lane_of(contact.part, lane) < 0 || !(lane_of(contact.push, lane) > 0)) continue;
    // The arm is from where the robot was before the step, so it is brought back onto its face.
    const Point start = point_of(contact.start - state.position, lane);
    const Point direction = point_of(contact.direction, lane);
    const float along = clamp(dot(point_of(contact.arm, lane) - start, direction), 0.F,
                              lane_of(contact.length, lane));
    moment.contacts.push_back(mass_centre + start + direction * along);
  }
  return moment;
}

template Moment moment_of(const Simulator<float>&, int, Seconds);
template Moment moment_of(const Simulator<Lanes>&, int, Seconds);

}  // namespace grouser
