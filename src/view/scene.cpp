#include "view/scene.hpp"

#include "view/drawing.hpp"
#include "view/highlights.hpp"

namespace grouser {
namespace {

/// Every second moment, and the last, each as its difference from the frame before.
Json frames_json(const Trace& trace, std::span<const float> rates) {
  Json frames = Json::array();
  std::vector<int> before;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    if (i % 2 != 0 && i + 1 < rates.size()) continue;
    // The moment that is left out may hold the peak.
    const float rate = i % 2 == 0 && i > 0 ? max(rates[i - 1], rates[i]) : rates[i];
    std::vector<int> frame = frame_of(trace.moments[i], rate);
    before.resize(frame.size());
    std::ranges::transform(frame, before, before.begin(), std::minus());
    frames.push_back(before);
    before = std::move(frame);
  }
  return frames;
}

Json scans_json(const Trace& trace) {
  constexpr Seconds least_interval = 0.19;
  Json scans = Json::array();
  Seconds last = -1;
  for (const Moment& moment : trace.moments) {
    if (moment.perceived.empty() || moment.time - last < least_interval) continue;
    last = moment.time;
    scans.push_back(scan_json(moment));
  }
  return scans;
}

/// Each stretch of time with one reason.
Json events_json(const Trace& trace) {
  Json events = Json::array();
  Reason before = Reason::none;
  for (const Moment& moment : trace.moments) {
    const Reason reason = moment.decision.reason;
    if (std::exchange(before, reason) != reason && reason != Reason::none) {
      events.push_back({{"reason", word_of(reason)},
                        {"state", word_of(status_of(reason))},
                        {"from", moment.time}});
    }
    if (reason != Reason::none) events.back()["to"] = moment.time + sample_period;
  }
  return events;
}

Seconds roughest_time(const Trace& trace, std::span<const float> rates) {
  const auto start = std::ranges::find_if(
      trace.moments, [&](const Moment& moment) { return moment.centre.x >= trace.lines.start; });
  const auto peak = std::max_element(rates.begin() + (start - trace.moments.begin()), rates.end());
  return (peak == rates.end() ? trace.moments.back() : trace.moments[peak - rates.begin()]).time;
}

}  // namespace

Json robot_json(const Robot& robot) {
  return {{"name", robot.name},
          {"drawing", robot_svg(robot)},
          {"reach", millimetres(robot.reach())},
          {"front", robot.flippers[front].present()},
          {"rear", robot.flippers[rear].present()},
          {"cruise_speed", robot.tracks.cruise_speed},
          {"max_speed", robot.tracks.max_speed}};
}

Json points_json(std::span<const Point> points) {
  std::vector<int> numbers;
  for (const Point point : points)
    numbers.insert(numbers.end(), {millimetres(point.x), millimetres(point.z)});
  return numbers;
}

std::vector<int> frame_of(const Moment& moment, float pitch_rate) {
  const auto tenths = [](float angle) { return rounded(10 * angle / degree); };
  std::vector<int> frame = {
      rounded(1e3 * moment.time),   millimetres(moment.centre.x),
      millimetres(moment.centre.z), tenths(moment.pitch),
      tenths(pitch_rate),           tenths(moment.angles[front]),
      tenths(moment.angles[rear]),  millimetres(moment.decision.command.speed),
      millimetres(moment.request)};
  for (const Point contact : moment.contacts)
    frame.insert(frame.end(), {millimetres(contact.x), millimetres(contact.z)});
  return frame;
}

Json scan_json(const Moment& moment) {
  Json rises = Json::array();
  int before = 0;
  for (const Point cell : moment.perceived) {
    const int z = millimetres(cell.z);
    rises.push_back(std::isfinite(cell.z) ? Json(z - std::exchange(before, z)) : Json());
  }
  return Json::array({rounded(1e3 * moment.time), millimetres(moment.perceived.front().x),
                      millimetres(moment.perceived.back().x), std::move(rises)});
}

Json track_json(const Robot& robot, const Trace& trace) {
  const std::vector<float> rates = pitch_rates(robot, trace);
  Json track = {{"outcome", word_of(trace.episode.outcome)},
                {"pitch_travel", trace.episode.metrics.pitch_travel},
                {"peak_pitch_rate", trace.episode.metrics.peak_pitch_rate},
                {"roughest", roughest_time(trace, rates)},
                {"start", millimetres(trace.lines.start)},
                {"finish", millimetres(trace.lines.finish)}};
  track["events"] = events_json(trace);
  track["scans"] = scans_json(trace);
  track["frames"] = frames_json(trace, rates);
  return track;
}

}  // namespace grouser
