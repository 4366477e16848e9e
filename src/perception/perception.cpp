#include "perception/perception.hpp"

#include "base/error.hpp"

namespace grouser {
namespace {

PerceptionSettings checked(PerceptionSettings settings) {
  const auto check = [](std::string_view name, double value, double low, double high) {
    if (value >= low && value <= high) return;
    throw InputError("perception's {} is {:g}; expected {:g} to {:g}", name, value, low, high);
  };
  check("body_margin", settings.body_margin, 0, 0.5);
  check("headroom", settings.headroom, 0, 2);
  check("max_age", settings.max_age, 0.05, 60);
  check("max_points", settings.max_points, 1e3, 1e7);
  return settings;
}

bool is_valid(const BodyState& body) {
  return std::isfinite(body.time) && std::isfinite(body.pitch) && std::isfinite(body.roll) &&
         body.odometry_from_body.valid();
}

/// The pose in the body frame of something whose pose is given in the odometry frame.
Transform in_body(const BodyState& body, const Transform& odometry_from_other) {
  return body.odometry_from_body.normalised().inverse() * odometry_from_other.normalised();
}

}  // namespace

Perception::Perception(const Robot& robot, const PerceptionSettings& settings)
    : robot_(robot),
      settings_(checked(settings)),
      window_(robot),
      frame_(robot.tracks, Window::side * window_.cell_size),
      map_(window_),
      scan_grid_(window_, settings.max_points),
      fusion_(robot, window_, robot.ride_height() + robot.hull.height + settings.headroom),
      footprint_(robot, window_),
      strip_(robot, window_) {}

Intake Perception::add_scan(const Scan& scan, const BodyState& body) noexcept {
  if (!is_valid(body) || !scan.odometry_from_sensor.valid()) return Intake::rejected;
  const Transform body_from_sensor = in_body(body, scan.odometry_from_sensor);
  // Then the two poses are not of one frame, or lie on either side of a jump.
  const bool off_the_robot =
      !(length(body_from_sensor.translation) < Window::side * window_.cell_size);
  if (off_the_robot) return Intake::rejected;

  const Continuity continuity = move_to(body);
  scan_grid_.fill({scan.points, scan.odometry_from_sensor.normalised(), scan.frame},
                  window_from_body_ * body_from_sensor, window_from_body_,
                  SelfFilter(robot_, body, settings_.body_margin));
  const ScanFusion::Result result = fusion_.fuse(scan_grid_, window_from_body_, map_);
  frame_.raise(-result.drift);
  window_from_body_.translation.z -= result.drift;
  footprint_.clear(window_from_body_, map_);
  // Only at first: later, a gap that the tracks span would be paved over.
  if (!news_time_) {
    footprint_.seed(body, window_from_body_, strip_.cut(map_, window_from_body_), map_);
  }
  return conclude(continuity, result.cells, body.time);
}

Intake Perception::set_elevation_map(const ElevationMap& source, const BodyState& body) noexcept {
  if (!is_valid(body) || !is_valid(source)) return Intake::rejected;
  const Continuity continuity = move_to(body);
  const int known =
      map_.assign(source, window_from_body_ * in_body(body, source.odometry_from_grid),
                  window_from_body_.translation.z);
  return conclude(continuity, known, body.time);
}

std::optional<Profile> Perception::profile(const BodyState& body) noexcept {
  if (!is_valid(body) || !news_time_ || abs(body.time - *news_time_) > settings_.max_age) {
    return std::nullopt;
  }
  const LevelFrame::Fix fix = frame_.locate(body);
  if (fix.continuity == Continuity::lost) return std::nullopt;
  return strip_.cut(map_, map_.window_from_map() * fix.map_from_body);
}

float Perception::height_at(float ahead, float left) const noexcept {
  const Position forward = heading_of(window_from_body_.rotation);
  const Position place =
      window_from_body_.translation + forward * ahead + cross(z_axis, forward) * left;
  return map_.height_at(place.x, place.y) - place.z;
}

void Perception::reset() noexcept {
  frame_.reset();
  map_.clear();
  news_time_.reset();
}

Continuity Perception::move_to(const BodyState& body) noexcept {
  const LevelFrame::Fix fix = frame_.advance(body);
  if (fix.continuity == Continuity::lost) {
    map_.clear();
    news_time_.reset();
  }
  map_.roll_to(fix.map_from_body.translation);
  window_from_body_ = map_.window_from_map() * fix.map_from_body;
  return fix.continuity;
}

Intake Perception::conclude(Continuity continuity, int known_cells, double time) noexcept {
  if (known_cells == 0) return Intake::empty;
  news_time_ = time;
  if (continuity == Continuity::lost) return Intake::restarted;
  return continuity == Continuity::bridged ? Intake::jump_bridged : Intake::taken;
}

}  // namespace grouser
