// Ground that profiles have shown to be clear, in the dead-reckoned plane.
#pragma once

#include <vector>

#include "model/robot.hpp"
#include "reflex/dead_reckoning.hpp"

namespace grouser {

/// The clear part of a profile.
struct ClearSegment {
  PlaneVector origin = 0;  ///< The chassis centre when it was taken.
  PlaneVector direction = 1;
  Pair<float> length = {0, 0};
  OdometryTotals seen_at = {};

  [[nodiscard]] PlaneVector get_end_point(End end) const {
    return origin + direction * double{outward(end) * length[end]};
  }
  /// From `position` along `travel` to where the robot leaves it, by an end or by `tolerance`
  /// metres sideways.
  [[nodiscard]] float compute_free_distance(PlaneVector position, PlaneVector travel,
                                            float tolerance) const noexcept;
};

/// The directions in which clear ground lies from a point just past an edge. A profile shows one
/// point of an edge, and not its direction. Whichever straight edge runs through that point, all of
/// the sector is on its safe side.
class ClearSector {
 public:
  /// `axis` points from `apex` to the observer, and is of unit length.
  ClearSector(PlaneVector apex, PlaneVector axis) : apex_(apex), axis_(axis) {}

  /// Widens it. Returns false, and changes nothing, if no straight edge allows for the segment.
  bool include(const ClearSegment& segment) noexcept;

  [[nodiscard]] float get_width() const { return max_angle_ - min_angle_; }
  /// Whether it is so nearly a half-plane that the edge's direction is known, and `other` is at
  /// another point of that edge.
  [[nodiscard]] bool has_same_edge(const ClearSector& other) const noexcept;
  /// From `position` along `travel` to where the robot may come within `clearance` of a boundary.
  [[nodiscard]] float compute_free_distance(PlaneVector position, PlaneVector travel,
                                            float clearance, float heading_error) const noexcept;

 private:
  [[nodiscard]] float get_bisector() const { return (min_angle_ + max_angle_) / 2; }

  PlaneVector apex_;
  PlaneVector axis_;  ///< Angles count from it.
  float min_angle_ = 0;
  float max_angle_ = 0;
};

}  // namespace grouser
