#include "bridge/pose_history.hpp"

#include <algorithm>

namespace grouser::bridge {
namespace {

/// Seconds. A sample that is further behind the newest means that the clock was reset.
constexpr double max_sample_delay = 1;
/// Seconds. Denser samples are thinned, which bounds the memory.
constexpr double min_sample_spacing = 0.004;

/// The axis of the shortest rotation from `a` to `b`, in the frame of `a`, times its angle.
Position compute_rotation_vector(const Transform& a, const Transform& b) {
  const Rotation turn = a.rotation.inverse() * b.rotation;
  const Position axis = {turn.x, turn.y, turn.z};
  const double sine = length(axis);
  if (sine < 1e-12) return {};
  return axis * (std::copysign(2 * std::atan2(sine, abs(turn.w)), turn.w) / sine);
}

Transform interpolate_poses(const Transform& a, const Transform& b, double fraction) {
  return {a.translation + (b.translation - a.translation) * fraction,
          a.rotation * make_rotation(compute_rotation_vector(a, b) * fraction)};
}

}  // namespace

void PoseHistory::add(const Pose& pose) {
  if (!poses_.empty() && pose.time < poses_.back().time - max_sample_delay) poses_.clear();
  auto next = std::ranges::lower_bound(poses_, pose.time, {}, &Pose::time);
  if (next != poses_.end() && next->time - pose.time < min_sample_spacing) {
    if (next->time == pose.time) *next = pose;
    return;
  }
  if (next - poses_.begin() >= 2 && pose.time - next[-2].time < min_sample_spacing) {
    next[-1] = pose;
  } else {
    poses_.insert(next, pose);
  }
  while (poses_.front().time < poses_.back().time - span) poses_.pop_front();
}

std::optional<Transform> PoseHistory::at(double time) const {
  if (poses_.empty()) return std::nullopt;
  const Estimate estimate = estimate_pose(time, max_gap);
  return estimate.time_offset <= nearby ? std::optional(estimate.transform) : std::nullopt;
}

PoseHistory::Estimate PoseHistory::estimate_pose(double time, double max_interval) const {
  if (poses_.size() == 1) return {poses_[0].transform, abs(time - poses_[0].time)};
  const auto next = std::lower_bound(poses_.begin() + 1, poses_.end() - 1, time,
                                     [](const Pose& pose, double t) { return pose.time < t; });
  const Pose& earlier = next[-1];
  const Pose& later = *next;
  const double interval = later.time - earlier.time;
  const double fraction = (time - earlier.time) / interval;
  if (fraction >= 0 && fraction <= 1 && interval <= max_interval)
    return {interpolate_poses(earlier.transform, later.transform, fraction), 0, 0, interval};
  const Pose& nearest = fraction < 0.5 ? earlier : later;
  const double time_offset = abs(time - nearest.time);
  const double displacement = length(later.transform.translation - earlier.transform.translation) +
                              length(compute_rotation_vector(earlier.transform, later.transform));
  return {nearest.transform, time_offset, displacement / interval * time_offset, interval};
}

}  // namespace grouser::bridge
