#include "reflex/look_ahead.hpp"

#include "control/terrain_view.hpp"

namespace grouser {
namespace {

constexpr float max_retreat_ratio = 0.3;  // Of the reach.
constexpr float min_speed_ratio = 0.25;   // Of the cruising speed; slower than this, it stops.
/// The path must stay clear this long after a stop, or noise would move the robot on in small
/// steps.
constexpr float resume_delay = 2 * LookAhead::period;
/// A base's watchdog ends a command after at most this long, s.
constexpr float max_command_duration = 0.5;
/// For this long after a command the robot may still turn. Later the gyro shows only its bias, s.
constexpr float coasting_time = 1;
constexpr float max_level_pitch = 5 * degree;

}  // namespace

LookAhead::LookAhead(const Robot& robot, const Grid& grid, const Controller* controller)
    : robot_(robot),
      reach_(robot.reach()),
      grid_(grid),
      ground_(robot, grid),
      hazards_(robot),
      predictor_(robot, grid, controller) {}

void LookAhead::reset() noexcept {
  ground_.reset();
  hazards_.reset();
  state_ = {};
}

void LookAhead::integrate_motion(float elapsed, float speed, float turn_rate,
                                 const Attitude& attitude) noexcept {
  state_.prediction.age += elapsed;
  const float duration = min(elapsed, max_command_duration);
  state_.time_since_motion = speed != 0 || turn_rate != 0 ? 0 : state_.time_since_motion + duration;
  if (state_.time_since_motion > coasting_time) return;
  const float advance = speed * duration * abs(heading(attitude.pitch).x);
  state_.odometry.integrate(
      advance, turn_rate * duration,
      attitude.heading_rate.transform([&](float rate) { return rate * duration; }));
  state_.advance_since_profile += advance;
  extend_trail(speed * duration, attitude.pitch);
}

void LookAhead::extend_trail(float advance, float pitch) noexcept {
  // Tracks slew on an obstacle, and there the way back matters most.
  const float max_turn = (abs(pitch) < 2 * max_level_pitch ? 2 : 15) * degree;
  Trail& trail = state_.trail;
  if (std::abs(state_.odometry.get_heading() - trail.heading) > max_turn)
    trail = {state_.odometry.get_heading()};
  const float length =
      clamp(trail.length + advance, -max_retreat_ratio * reach_, max_retreat_ratio * reach_);
  trail.ends_at_stop = trail.ends_at_stop && length * trail.length > 0;
  trail.length = length;
}

void LookAhead::add_profile(const Profile& profile, const Heights& heights, bool is_repeat,
                            float pitch, Pair<float> angles) noexcept {
  float support_height = NAN;
  if (abs(pitch) < max_level_pitch || !has_known_height(grid_, heights)) {
    const Outline<float> outline = outline_of(robot_, 0.F, angles);
    support_height = -robot_.ride_height();
    for (const End end : ends)
      support_height = min(support_height, outline.tip[end].z - robot_.flippers[end].tip_radius);
  }
  const ProfileSummary summary = ground_.update(profile, heights, state_.odometry, support_height);
  state_.is_sender_frozen =
      is_repeat && (state_.is_sender_frozen || hazards_.contradicts_edge(state_.odometry, summary));
  if (state_.is_sender_frozen) return;
  hazards_.add_profile(state_.odometry, summary);
  state_.advance_since_profile = 0;
}

Guard LookAhead::limit_speed(const Situation& situation, bool automatic, bool has_profile,
                             float elapsed) noexcept {
  if (situation.speed == 0) return {};
  const End end = situation.speed > 0 ? front : rear;
  if (has_profile) update_prediction(situation, end, automatic);
  const FreePath path = hazards_.compute_free_path(state_.odometry, end, has_profile);

  const float cruise_speed = robot_.tracks.cruise_speed;
  float max_speed = path.distance / reaction_time;
  float& delay = state_.resume_delay[end];
  delay = max_speed < min_speed_ratio * cruise_speed ? resume_delay : delay - elapsed;
  if (delay > 0) max_speed = 0;
  Trail& trail = state_.trail;
  const bool retraces_trail = trail.length * outward(end) < 0;
  if (max_speed == 0 && !retraces_trail) trail.ends_at_stop = true;
  // On a slope, the ground just driven can read as a drop. On the level, the trail may end at one.
  const bool ends_at_drop = path.kind == HazardKind::drop && abs(situation.pitch) < max_level_pitch;
  if (retraces_trail && trail.ends_at_stop && !ends_at_drop)
    max_speed = max(max_speed, cruise_speed / 2);

  if (max_speed >= abs(situation.speed)) return {situation.speed};
  if (max_speed > 0) {
    return {outward(end) * max_speed,
            !has_profile || has_unknown_ground(end) ? Reason::edge_ahead : Reason::easing};
  }
  if (std::isfinite(path.distance))
    state_.stop_reason = has_profile && path.kind == HazardKind::predicted_fall
                             ? Reason::danger_ahead
                             : Reason::impassable;
  return {0, state_.stop_reason};
}

void LookAhead::update_prediction(const Situation& situation, End end, bool automatic) noexcept {
  Prediction& prediction = state_.prediction;
  if (end == prediction.end && abs(situation.speed) <= prediction.speed &&
      prediction.age + 1e-3F < period) {
    return;
  }
  // A crawl is predicted at cruising speed, which bounds the work and leaves the flippers less
  // time.
  const float speed = max(1.1F * abs(situation.speed), robot_.tracks.cruise_speed);
  prediction = {end, speed, 0};
  hazards_.set_predicted_fall(state_.odometry, end, INFINITY);

  // A fall beyond the next hazard cannot matter, and at a stop there is nothing to predict.
  const float free_distance = hazards_.compute_free_path(state_.odometry, end, true).distance;
  if (free_distance < min_speed_ratio * robot_.tracks.cruise_speed * reaction_time) return;
  const float horizon =
      HazardMap::stop_margin_ratio * reach_ + min(speed * reaction_time, free_distance);
  predictor_.set_ground(ground_, state_.advance_since_profile, situation);
  hazards_.set_predicted_fall(
      state_.odometry, end,
      predictor_.predict_fall_distance(situation, automatic, outward(end) * speed, horizon));
}

bool LookAhead::has_unknown_ground(End end) const {
  const int half_count = grid_.count / 2;
  return std::ranges::any_of(
      std::span(ground_.get_filtered()).subspan(end == front ? half_count : 0, half_count),
      [](float height) { return std::isnan(height); });
}

}  // namespace grouser
