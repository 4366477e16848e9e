#include "bridge/frames.hpp"

#include <utility>

#include "base/error.hpp"

namespace grouser::bridge {
namespace {

constexpr std::size_t max_depth = 64;  // Ends the walk round a loop.
/// Seconds. The next sample of a link that is published this often is worth waiting for.
constexpr double max_awaited_interval = 0.11;
/// Seconds. Equal stamps differ by this much after their conversion to the steady clock.
constexpr double stamp_tolerance = 1e-3;

}  // namespace

const Transform& TransformLookup::get_checked_transform(bool allow_extrapolation) const {
  if (!(time_offset <= max_time_offset)) {
    throw InputError(
        "the nearest tf stamp of \"{:.100}\" is {:.3g} s from the message's; expected at most {} s "
        "(its publisher has stopped, or stamps it in another unit or on another clock)",
        stalest_frame, time_offset, max_time_offset);
  }
  if (!allow_extrapolation && position_error > max_position_error) {
    throw InputError("frame \"{:.100}\" is moving, and tf has no transform at the message's stamp",
                     fastest_frame);
  }
  return transform;
}

void Frames::add(const ros::TransformStamped& link, std::optional<double> time) {
  const std::string child(bare(link.child_frame_id));
  if (!link.transform.valid() || !std::isfinite(time.value_or(0)) ||
      (links_.size() >= max_frames && !links_.contains(child))) {
    return;
  }
  Link& stored = links_[child];
  const std::string_view parent = bare(link.header.frame_id);
  const bool has_new_parent = std::exchange(stored.parent, parent) != parent;
  if (!time) {
    stored.parent_from_child.emplace<Transform>(link.transform.normalised());
    return;
  }
  if (has_new_parent || std::holds_alternative<Transform>(stored.parent_from_child))
    stored.parent_from_child.emplace<PoseHistory>();
  std::get<PoseHistory>(stored.parent_from_child).add({*time, link.transform.normalised()});
}

Frames::Chain Frames::list_ancestors(std::string_view frame,
                                     std::initializer_list<std::string_view> avoided) const {
  Chain chain;
  for (frame = bare(frame);
       chain.size() < max_depth && !std::ranges::contains(avoided, frame, bare);) {
    chain.push_back(frame);
    const auto link = links_.find(frame);
    if (link == links_.end()) break;
    frame = link->second.parent;
  }
  return chain;
}

Transform Frames::compose_links(std::span<const std::string_view> children, double time,
                                TransformLookup& lookup) const {
  Transform pose;
  for (const std::string_view child : children) {
    const auto& parent_from_child = links_.find(child)->second.parent_from_child;
    if (const Transform* fixed = std::get_if<Transform>(&parent_from_child)) {
      pose = *fixed * pose;
      continue;
    }
    const PoseHistory& history = std::get<PoseHistory>(parent_from_child);
    const PoseHistory::Estimate estimate =
        history.estimate_pose(time, TransformLookup::max_time_offset);
    pose = estimate.transform * pose;
    if (!(estimate.time_offset <= lookup.time_offset)) {
      lookup.time_offset = estimate.time_offset;
      lookup.stalest_frame = child;
    }
    if (estimate.position_error > lookup.position_error) {
      lookup.position_error = estimate.position_error;
      lookup.fastest_frame = child;
    }
    const bool is_after_newest =
        time > history.newest().value_or(PoseHistory::Pose{}).time + stamp_tolerance;
    lookup.is_pending |=
        is_after_newest &&
        (estimate.sample_interval <= max_awaited_interval || std::isinf(estimate.sample_interval) ||
         estimate.position_error > TransformLookup::max_position_error);
  }
  return pose;
}

std::optional<TransformLookup> Frames::find(std::string_view a, std::string_view b, double time,
                                            std::initializer_list<std::string_view> avoided) const {
  const Chain above_a = list_ancestors(a, avoided);
  const Chain above_b = list_ancestors(b, avoided);
  const auto common = std::ranges::find_first_of(above_b, above_a);
  if (common == above_b.end()) return std::nullopt;
  TransformLookup lookup;
  const Transform common_from_a =
      compose_links({above_a.begin(), std::ranges::find(above_a, *common)}, time, lookup);
  const Transform common_from_b = compose_links({above_b.begin(), common}, time, lookup);
  lookup.transform = common_from_a.inverse() * common_from_b;
  return lookup;
}

}  // namespace grouser::bridge
