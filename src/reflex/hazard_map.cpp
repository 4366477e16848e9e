#include "reflex/hazard_map.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace grouser {
namespace {

// Lengths are in units of the robot's reach.
constexpr float max_hazard_range = 16;
constexpr float max_position_error = 4;
constexpr float merge_radius = 0.12;
constexpr float min_edge_length = 0.5;    // From which its direction is known.
constexpr float max_straight_length = 4;  // Further off, ground may lie round the end of a pit.
constexpr float min_profile_half_width = 0.08;
constexpr float min_relief = 0.15;
constexpr float segment_spacing = 0.5;
constexpr float max_profile_offset = 0.05;    // Further to its side, a profile is of other ground.
constexpr float max_refuting_spacing = 0.75;  // A hole can lie between samples further apart.

constexpr float segment_angle_spacing = 10 * degree;
constexpr float max_segment_heading_error = 20 * degree;
/// Between two profiles that count as a sweep over the ground between them.
constexpr float max_sweep_step = 6 * degree;
/// After a larger turn, the last profile no longer shows the ground ahead.
constexpr float max_profile_turn = 15 * degree;
/// The robot is on a profile's line within this fraction of its distance from a hazard.
constexpr float line_tolerance = 0.01;
/// With more, a robot that has turned a few times would have every hazard ahead of it.
constexpr float max_heading_error = 60 * degree;

PlaneVector compute_travel_direction(const DeadReckoning& odometry, End end) {
  return odometry.get_direction() * double{outward(end)};
}

bool has_edge(HazardKind kind) {
  return kind == HazardKind::drop || kind == HazardKind::possible_drop;
}

/// Whether the ground within `radius` of `x` has a rise or a drop of `height`, or a gap in the
/// data.
bool has_relief(const Profile& ground, float x, float radius, float height) {
  float lowest = INFINITY;
  float highest = -INFINITY;
  int unknown_count = 0;
  for (int index = 0; index < std::ssize(ground.z); ++index) {
    if (abs(ground.x0 + index * ground.dx - x) > radius) continue;
    unknown_count += std::isnan(ground.z[index]) ? 1 : 0;
    lowest = std::fmin(lowest, ground.z[index]);
    highest = std::fmax(highest, ground.z[index]);
  }
  return unknown_count > 2 || highest - lowest > height;
}

}  // namespace

HazardMap::HazardMap(const Robot& robot)
    : reach_(robot.reach()),
      stop_margin_(stop_margin_ratio * reach_),
      half_width_(min(robot.hull.track_width / 2, stop_margin_)) {
  hazards_.reserve(max_hazard_count);
  segments_.reserve(max_segment_count);
}

void HazardMap::reset() noexcept {
  hazards_.clear();
  segments_.clear();
  last_segment_ = {};
}

void HazardMap::add_profile(const DeadReckoning& odometry, const ProfileSummary& profile) noexcept {
  ClearSegment segment = {odometry.get_position(), odometry.get_direction()};
  segment.seen_at = odometry.get_totals();
  for (const End end : ends) {
    const std::optional<HazardSighting>& sighting = profile.sightings[end];
    segment.length[end] =
        max((sighting ? sighting->distance : -profile.ground.x0) - stop_margin_, 0.F);
  }
  std::erase_if(hazards_, [&](const Hazard& hazard) {
    return hazard.kind == HazardKind::end_of_profile || is_out_of_range(hazard, odometry) ||
           is_refuted(hazard, odometry, profile);
  });
  merge_last_sightings(odometry);
  for (Hazard& hazard : hazards_) {
    if (!has_edge(hazard.kind)) continue;
    hazard.bounds_robot = hazard.sector.include(segment) || hazard.sector.include({segment.origin});
  }
  store_segment(segment);
  for (const End end : ends) {
    if (profile.sightings[end]) insert_hazard(odometry, end, *profile.sightings[end]);
  }
}

bool HazardMap::contradicts_edge(const DeadReckoning& odometry,
                                 const ProfileSummary& profile) const noexcept {
  return std::ranges::any_of(hazards_, [&](const Hazard& hazard) {
    return has_edge(hazard.kind) && is_refuted(hazard, odometry, profile);
  });
}

bool HazardMap::is_out_of_range(const Hazard& hazard,
                                const DeadReckoning& odometry) const noexcept {
  return compute_length(hazard.position - odometry.get_position()) > max_hazard_range * reach_ ||
         odometry.compute_error_since(hazard.seen_at).position > max_position_error * reach_;
}

/// Whether a new profile passes over the hazard, and either shows it again or is clear well past
/// it.
bool HazardMap::is_refuted(const Hazard& hazard, const DeadReckoning& odometry,
                           const ProfileSummary& profile) const noexcept {
  if (hazard.kind == HazardKind::predicted_fall ||
      profile.sample_spacing > max_refuting_spacing * reach_)
    return false;
  const PlaneVector offset =
      compute_offset(hazard.position, odometry.get_position(), odometry.get_direction());
  const PlaneVector last_offset =
      compute_offset(hazard.position, last_segment_.origin, last_segment_.direction);
  const float distance = std::abs(offset.real());
  const float tolerance = line_tolerance * distance;
  const bool swept_over = offset.real() * last_offset.real() > 0 &&
                          offset.imag() * last_offset.imag() < 0 &&
                          std::abs(last_offset.imag()) > tolerance &&
                          std::abs(offset.imag()) < max_sweep_step * distance;
  const bool is_in_way = std::abs(offset.imag()) <= half_width_;
  const bool is_on_line =
      swept_over || (has_edge(hazard.kind) ? std::abs(offset.imag()) <= tolerance : is_in_way);

  const std::optional<HazardSighting>& sighting =
      profile.sightings[offset.real() > 0 ? front : rear];
  if (sighting && sighting->distance < distance + stop_margin_)
    return is_on_line && sighting->distance > distance - stop_margin_ &&
           sighting->kind >= hazard.kind;
  if (distance + stop_margin_ > -profile.ground.x0) return false;
  // A gap or a staircase can be beyond the robot on a slanted line, and passable on this one.
  return is_on_line || (is_in_way && has_relief(profile.ground, offset.real(), stop_margin_,
                                                min_relief * reach_));
}

/// How far before `position` a robot on this heading must stop, if earlier sightings show that the
/// edge runs at a slant, for its nearer track to stay on the ground.
float HazardMap::compute_oblique_margin(PlaneVector position,
                                        const DeadReckoning& odometry) const noexcept {
  const float tolerance = merge_radius * reach_;
  float margin = 0;
  float longest = min_edge_length * reach_;
  for (const Hazard& far : hazards_) {
    const float length = compute_length(far.position - position);
    if (far.kind != HazardKind::drop || length < longest) continue;
    const PlaneVector direction = (far.position - position) / double{length};
    const auto is_between = [&](const Hazard& other) {
      const PlaneVector offset = compute_offset(other.position, position, direction);
      return other.kind == HazardKind::drop && std::abs(offset.imag()) < tolerance / 2 &&
             offset.real() > tolerance && offset.real() < length - tolerance;
    };
    if (odometry.compute_error_since(far.seen_at).position > reach_ / 2 ||
        std::ranges::none_of(hazards_, is_between))
      continue;
    longest = length;
    margin =
        half_width_ / max(abs(std::sin(compute_angle(direction, odometry.get_direction()))), 0.01F);
  }
  return margin;
}

/// A turning robot sights an edge at every profile. Of two sightings close together the older
/// stays, since replacing it would move it along the edge, unless it has become uncertain.
void HazardMap::merge_last_sightings(const DeadReckoning& odometry) noexcept {
  const float radius = merge_radius * reach_;
  for (int index = std::ssize(hazards_) - 1; index >= 0; --index) {
    Hazard& hazard = hazards_[index];
    if (!std::exchange(hazard.in_last_profile, false)) continue;
    const auto older = std::find_if(hazards_.begin(), hazards_.begin() + index, [&](auto& other) {
      return other.kind == hazard.kind && compute_length(other.position - hazard.position) < radius;
    });
    if (older == hazards_.begin() + index) continue;
    const PoseError error = odometry.compute_error_since(older->seen_at);
    const float range = compute_length(older->position - odometry.get_position());
    if (error.position + error.heading * range > radius) *older = hazard;
    hazards_.erase(hazards_.begin() + index);
  }
}

void HazardMap::store_segment(const ClearSegment& segment) noexcept {
  last_segment_ = segment;
  if (!segments_.empty() &&
      compute_length(segment.origin - segments_.back().origin) < segment_spacing * reach_ &&
      abs(compute_angle(segment.direction, segments_.back().direction)) < segment_angle_spacing) {
    return;
  }
  if (segments_.size() == max_segment_count) segments_.erase(segments_.begin());
  segments_.push_back(segment);
}

void HazardMap::insert_hazard(const DeadReckoning& odometry, End end,
                              HazardSighting sighting) noexcept {
  const PlaneVector origin = odometry.get_position();
  if (hazards_.size() == max_hazard_count) {
    hazards_.erase(std::ranges::max_element(hazards_, {}, [&](const Hazard& hazard) {
      const float range = compute_length(hazard.position - origin);
      return hazard.kind == HazardKind::drop ? range : 4 * range;
    }));
  }
  // A robot that brakes late must not leave the hazard behind its centre.
  const double distance = max(sighting.distance, stop_margin_ / 2);
  const PlaneVector travel = compute_travel_direction(odometry, end);
  Hazard hazard = {.kind = sighting.kind,
                   .position = origin + travel * distance,
                   .sector = {origin + travel * (distance + sighting.resolution), -travel},
                   .seen_at = odometry.get_totals(),
                   .in_last_profile = sighting.kind != HazardKind::predicted_fall};
  if (has_edge(hazard.kind)) {
    hazard.sector.include(last_segment_);
    hazard.oblique_margin = compute_oblique_margin(hazard.position, odometry);
    // Newest first, since ground that was seen from beyond a pit fits no straight edge.
    for (const ClearSegment& segment : segments_ | std::views::reverse) {
      const PoseError error = odometry.compute_error_since(segment.seen_at);
      if (error.heading < max_segment_heading_error && error.position < reach_ &&
          compute_length(segment.origin - origin) < max_straight_length * reach_)
        hazard.sector.include(segment);
    }
  }
  hazards_.push_back(hazard);
}

void HazardMap::set_predicted_fall(const DeadReckoning& odometry, End end,
                                   float distance) noexcept {
  const PlaneVector travel = compute_travel_direction(odometry, end);
  std::erase_if(hazards_, [&](const Hazard& hazard) {
    const PlaneVector offset = compute_offset(hazard.position, odometry.get_position(), travel);
    return hazard.kind == HazardKind::predicted_fall && offset.real() > 0 &&
           std::abs(offset.imag()) < half_width_;
  });
  if (std::isfinite(distance)) insert_hazard(odometry, end, {HazardKind::predicted_fall, distance});
}

FreePath HazardMap::compute_free_path(const DeadReckoning& odometry, End end,
                                      bool has_profile) const noexcept {
  FreePath path;
  if (hazards_.empty()) return path;
  const PlaneVector position = odometry.get_position();
  const PlaneVector travel = compute_travel_direction(odometry, end);
  const float off_profile =
      std::abs(compute_offset(position, last_segment_.origin, last_segment_.direction).imag());
  const bool sighted =
      has_profile && off_profile < max_profile_offset * reach_ &&
      abs(compute_angle(odometry.get_direction(), last_segment_.direction)) < max_profile_turn;
  const auto is_bounding_edge = [&](const Hazard& hazard) {
    return (sighted ? hazard.kind == HazardKind::drop : has_edge(hazard.kind)) &&
           hazard.bounds_robot && !is_out_of_range(hazard, odometry);
  };
  const auto get_sector_width = [&](const Hazard& hazard) {
    const bool is_recent = odometry.compute_error_since(hazard.seen_at).position < reach_;
    return is_recent && is_bounding_edge(hazard) ? hazard.sector.get_width() : 0;
  };
  const Hazard& widest = *std::ranges::max_element(hazards_, {}, get_sector_width);
  const bool has_widest = get_sector_width(widest) > 0;
  float nearest_edge = INFINITY;
  FreePath in_sectors;
  for (const Hazard& hazard : hazards_) {
    // Walls move, and unknown ground comes into view, so only a drop outlives a newer profile.
    const bool lasts = hazard.kind == HazardKind::drop || hazard.kind == HazardKind::predicted_fall;
    if (sighted ? !lasts && !hazard.in_last_profile : hazard.kind == HazardKind::end_of_profile)
      continue;
    if (is_out_of_range(hazard, odometry)) continue;
    PoseError error = odometry.compute_error_since(hazard.seen_at);
    if (!sighted) error.heading = min(error.heading, max_heading_error);
    const PlaneVector offset = compute_offset(hazard.position, position, travel);
    const bool is_shown_clear = sighted && hazard.kind == HazardKind::drop &&
                                !hazard.in_last_profile &&
                                std::abs(offset.imag()) < min_profile_half_width * reach_ &&
                                offset.real() < last_segment_.length[end];
    if (!is_shown_clear)
      path.shorten(compute_distance_to_point(hazard, offset, error, sighted), hazard.kind);
    if (!is_bounding_edge(hazard)) continue;
    nearest_edge = min(nearest_edge, compute_length(offset));
    if (has_widest && widest.sector.has_same_edge(hazard.sector)) continue;
    in_sectors.shorten(hazard.sector.compute_free_distance(
                           position, travel, half_width_ + error.position, error.heading),
                       hazard.kind);
  }
  const float tolerance = line_tolerance * nearest_edge;
  if (in_sectors.distance < path.distance && !(sighted && off_profile <= tolerance)) {
    path.shorten(
        max(in_sectors.distance, compute_distance_on_segments(position, travel, tolerance)),
        in_sectors.kind);
  }
  return path;
}

/// To the stop before a hazard at `offset`, if that lies within the width of the tracks.
float HazardMap::compute_distance_to_point(const Hazard& hazard, PlaneVector offset,
                                           PoseError error, bool sighted) const noexcept {
  const float margin = hazard.kind == HazardKind::wall ? reach_ : stop_margin_;
  if (sighted && hazard.in_last_profile)
    return offset.real() > 0 ? offset.real() - max(margin, hazard.oblique_margin) : INFINITY;
  const float bearing = abs(compute_angle(offset, 1));
  const float assumed = sighted ? bearing + error.heading : max(bearing - error.heading, 0.F);
  if (assumed >= pi / 2) return INFINITY;
  const Point point = heading(assumed) * compute_length(offset);
  // Distance driven on a wrong heading is an error to the side too.
  const float lateral_error = error.position * (0.5F + 2.5F * error.heading);
  if (sighted) return point.z + lateral_error < half_width_ ? point.x - margin : INFINITY;
  const float width = half_width_ + (has_edge(hazard.kind) ? error.position : 0);
  return point.z < width ? point.x - margin - error.position : INFINITY;
}

float HazardMap::compute_distance_on_segments(PlaneVector position, PlaneVector travel,
                                              float tolerance) const noexcept {
  float distance = last_segment_.compute_free_distance(position, travel, tolerance);
  for (const ClearSegment& segment : segments_)
    distance = max(distance, segment.compute_free_distance(position, travel, tolerance));
  return distance;
}

}  // namespace grouser
