// What the rest of the ROS graph shows to be wrong, before any message has come.
#pragma once

#include "bridge/topics.hpp"

namespace grouser::bridge {

/// Another node's publisher or subscriber, by its names in DDS.
struct Endpoint {
  std::string topic;
  std::string type;
  bool publishes = false;
  bool latched = false;
  bool has_type_hash = false;
};

inline constexpr std::string_view discovery_topic = "ros_discovery_info";
/// Seconds after the start in which other nodes are still being discovered.
inline constexpr Seconds discovery_time = 2;
inline std::string dds_name_of(const Channel& channel) { return "rt" + channel.name; }

/// A line for the settings file. `value` is as TOML writes it.
struct Change {
  std::string key;
  std::string value;
};

struct Finding {
  enum class Level : std::uint8_t { ok, note, fault };

  Level level;
  std::string text;
  std::vector<Change> changes = {};
};
using Findings = std::vector<Finding>;

/// The layout of ParticipantEntitiesInfo that the readers of `discovery_topic` expect. Gids have 24
/// bytes up to Humble and 16 from Iron on, which also added type hashes to every endpoint.
///
/// A 24-byte reader takes a 16-byte message for a list of gigabytes, and its process dies. A
/// 16-byte reader takes a 24-byte message for an empty list. So `mixed` must be sent 24 bytes.
enum class GidLayout : std::uint8_t { unknown, bytes_24, bytes_16, mixed };
GidLayout detect_gid_layout(std::span<const Endpoint> graph);

/// The part of `judge_wiring` that concerns one topic.
Findings check_channel(const Channel& channel, std::span<const Endpoint> graph);

/// Wrong types, orders that nobody hears or that another node gives too, and the wrong ROS.
Findings judge_wiring(const RosSettings& settings, std::span<const Channel> channels,
                      std::span<const Endpoint> graph);

/// One line for each finding, by level.
std::string format_findings(Findings findings);
/// The changes to the settings that the findings propose, as TOML under a heading, or "".
std::string format_changes(const Findings& findings);

/// With control characters as '?', since names from other nodes end up on a terminal.
std::string printable(std::string text);

}  // namespace grouser::bridge
