#pragma once

#include <map>
#include <optional>
#include <variant>

#include "bridge/messages.hpp"
#include "bridge/pose_history.hpp"

namespace grouser::bridge {

/// A frame's name without the leading slash that ROS 1 allowed.
inline std::string_view bare(std::string_view frame) {
  return frame.starts_with('/') ? frame.substr(1) : frame;
}

/// The pose of one frame in another at a requested time.
struct TransformLookup {
  /// Seconds. A dynamic link with no sample this close to the requested time is unusable.
  static constexpr double max_time_offset = 2;
  /// Metres, at 1 m from the frame, for a link that moves and cannot be interpolated.
  static constexpr double max_position_error = 0.01;

  Transform transform;
  /// The largest values of `PoseHistory::Estimate` on the path, and the link's child frame for
  /// each.
  double time_offset = 0;
  std::string stalest_frame = {};
  double position_error = 0;
  std::string fastest_frame = {};
  /// A sample after the requested time is about to arrive, or is needed for accuracy.
  bool is_pending = false;

  /// Returns `transform`. Throws InputError if a link is stale or, unless `allow_extrapolation`, if
  /// it moves and has no sample at the requested time.
  [[nodiscard]] const Transform& get_checked_transform(bool allow_extrapolation) const;
};

/// The tf tree. As in tf2, a static link holds at all times, and a dynamic one is interpolated.
class Frames {
 public:
  static constexpr std::size_t max_frames = 2000;

  /// `time` is the link's stamp on the clock of `find`, or absent for a static link. An invalid
  /// link is dropped, as is a new frame beyond `max_frames`.
  void add(const ros::TransformStamped& link, std::optional<double> time);

  /// The pose of `b` in `a`, if the tree connects them without any frame of `avoided`.
  [[nodiscard]] std::optional<TransformLookup> find(
      std::string_view a, std::string_view b, double time,
      std::initializer_list<std::string_view> avoided = {}) const;

 private:
  struct Link {
    std::string parent;
    std::variant<Transform, PoseHistory> parent_from_child;
  };
  using Chain = std::vector<std::string_view>;

  /// From the frame itself towards the root.
  [[nodiscard]] Chain list_ancestors(std::string_view frame,
                                     std::initializer_list<std::string_view> avoided) const;
  /// The pose of the first of `children` in the parent of the last. Updates `lookup`'s statistics.
  Transform compose_links(std::span<const std::string_view> children, double time,
                          TransformLookup& lookup) const;

  std::map<std::string, Link, std::less<>> links_;
};

}  // namespace grouser::bridge
