#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace grouser {

/// Why a command differs from what the operator asked for. Where several hold, the later one is
/// reported. docs/runtime.md explains each.
enum class Reason : std::uint8_t {
  none,
  beyond_limit,
  resuming,
  flipper_stalled,
  flipper_wrong_way,
  no_terrain,
  flipper_tucked,
  out_of_travel_pose,
  edge_ahead,
  roll,
  easing,
  danger_ahead,
  impassable,
  tilt_limit,
  halting,
  reversing,
  crawling,
  terrain_invalid,
  joints_stale,
  joints_invalid,
  joints_frozen,
  imu_stale,
  imu_invalid,
  imu_frozen,
  no_operator,
  bad_request,
  bad_clock,
  bad_line,
  stop_requested,
};

enum class Status : std::uint8_t { driving, limited, held, fault };

struct ReasonInfo {
  std::string_view word;
  Status status;
};

inline constexpr auto reason_table = std::to_array<ReasonInfo>({
    {"", Status::driving},
    {"beyond_limit", Status::limited},
    {"resuming", Status::limited},
    {"flipper_stalled", Status::limited},
    {"flipper_wrong_way", Status::limited},
    {"no_terrain", Status::limited},
    {"flipper_tucked", Status::limited},
    {"out_of_travel_pose", Status::limited},
    {"edge_ahead", Status::limited},
    {"roll", Status::limited},
    {"easing", Status::limited},
    {"danger_ahead", Status::held},
    {"impassable", Status::held},
    {"tilt_limit", Status::held},
    {"halting", Status::held},
    {"reversing", Status::held},
    {"crawling", Status::limited},
    {"terrain_invalid", Status::fault},
    {"joints_stale", Status::fault},
    {"joints_invalid", Status::fault},
    {"joints_frozen", Status::fault},
    {"imu_stale", Status::fault},
    {"imu_invalid", Status::fault},
    {"imu_frozen", Status::fault},
    {"no_operator", Status::held},
    {"bad_request", Status::fault},
    {"bad_clock", Status::fault},
    {"bad_line", Status::fault},
    {"stop_requested", Status::held},
});
static_assert(reason_table.size() == static_cast<std::size_t>(Reason::stop_requested) + 1);

constexpr std::string_view word_of(Reason reason) {
  return reason_table[static_cast<int>(reason)].word;
}
constexpr Status status_of(Reason reason) { return reason_table[static_cast<int>(reason)].status; }
constexpr std::string_view word_of(Status status) {
  return std::array{"driving", "limited", "held", "fault"}[static_cast<int>(status)];
}

}  // namespace grouser
