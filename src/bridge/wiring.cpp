#include "bridge/wiring.hpp"

#include <fmt/core.h>

#include <map>

namespace grouser::bridge {
namespace {

using enum Finding::Level;

std::string ros_name_of(std::string type) {
  constexpr std::string_view middle = "::msg::dds_::";
  const std::size_t place = type.find(middle);
  if (place == std::string::npos || !type.ends_with('_')) return type;
  return fmt::format("{}/msg/{}", type.substr(0, place),
                     type.substr(place + middle.size(), type.size() - place - middle.size() - 1));
}

Finding wrong_type(const Channel& channel, const Endpoint& other) {
  Finding finding = {fault, fmt::format("{} is {} as {:.100}, and the settings expect {}",
                                        channel.name, other.publishes ? "published" : "read",
                                        ros_name_of(other.type), channel.type.ros_name())};
  const bool stamped = other.type == ros::type_of<ros::TwistStamped>.dds_name();
  if ((stamped || other.type == ros::type_of<ros::Twist>.dds_name()) &&
      (channel.topic == Topic::command || channel.topic == Topic::base)) {
    finding.changes = {{channel.topic == Topic::base ? "base.stamped" : "operator.stamped",
                        stamped ? "true" : "false"}};
  }
  return finding;
}

}  // namespace

GidLayout detect_gid_layout(std::span<const Endpoint> graph) {
  bool has_hashed_reader = false;
  bool has_unhashed_reader = false;
  for (const Endpoint& other : graph) {
    if (other.topic == discovery_topic && !other.publishes)
      (other.has_type_hash ? has_hashed_reader : has_unhashed_reader) = true;
  }
  if (has_unhashed_reader) return has_hashed_reader ? GidLayout::mixed : GidLayout::bytes_24;
  return has_hashed_reader ? GidLayout::bytes_16 : GidLayout::unknown;
}

Findings check_channel(const Channel& channel, std::span<const Endpoint> graph) {
  Findings findings;
  const std::string topic = dds_name_of(channel);
  const bool order = is_order(channel.topic);
  bool joined = false;
  bool rival = false;
  std::optional<Finding> mismatch;
  for (const Endpoint& other : graph) {
    if (other.topic != topic) continue;
    if (other.publishes == order) {
      rival = order;
    } else if (other.type != channel.type.dds_name()) {
      mismatch = wrong_type(channel, other);
    } else if (order && other.latched) {
      mismatch = {fault, fmt::format("the subscriber of {} asks for transient-local messages, and "
                                     "no command is latched",
                                     channel.name)};
    } else {
      joined = true;
    }
  }
  // A stop from any publisher must be heard.
  if (mismatch && (!joined || channel.topic == Topic::stop)) {
    findings.push_back(*mismatch);
  } else if (!joined && order) {
    findings.push_back({fault, fmt::format("nothing subscribes to {}", channel.name)});
  } else if (!joined && (channel.topic == Topic::command || channel.topic == Topic::stop)) {
    findings.push_back({note, fmt::format("nothing publishes {}", channel.name)});
  }
  if (rival) {
    findings.push_back({note, fmt::format("another node publishes {} too, and can move the robot "
                                          "past every failsafe",
                                          channel.name)});
  }
  return findings;
}

Findings judge_wiring(const RosSettings& settings, std::span<const Channel> channels,
                      std::span<const Endpoint> graph) {
  Findings findings;
  for (const Channel& channel : channels) {
    if (is_input(channel.topic) || is_order(channel.topic))
      findings.append_range(check_channel(channel, graph));
  }
  const GidLayout layout = detect_gid_layout(graph);
  const std::string& expected = settings.node.distribution;
  if (layout == GidLayout::mixed) {
    findings.push_back({note,
                        "the graph has both Humble nodes and later ones, whose discovery messages "
                        "can crash Humble's: give each distribution its own ROS_DOMAIN_ID"});
  } else if (layout != GidLayout::unknown && !expected.empty() &&
             (layout == GidLayout::bytes_24) != (expected == "humble")) {
    findings.push_back(
        {note, fmt::format("the other nodes look like {}, but node.distribution is {}",
                           layout == GidLayout::bytes_24 ? "humble" : "iron or later", expected)});
  }
  return findings;
}

std::string format_findings(Findings findings) {
  std::ranges::stable_sort(findings, {}, &Finding::level);
  std::string text;
  for (const Finding& finding : findings) {
    text +=
        fmt::format("\n{:6} {}", std::array{"ok", "note", "WRONG"}[static_cast<int>(finding.level)],
                    printable(finding.text));
  }
  return text;
}

std::string format_changes(const Findings& findings) {
  std::map<std::string, std::string> tables;
  for (const Finding& finding : findings) {
    for (const auto& [key, value] : finding.changes) {
      const std::size_t dot = key.rfind('.');
      tables[key.substr(0, dot)] += printable(fmt::format("{} = {}", key.substr(dot + 1), value));
      tables[key.substr(0, dot)] += '\n';
    }
  }
  std::string text =
      tables.empty() ? "" : "\nChange these lines in the settings, and check again:\n";
  for (const auto& [table, lines] : tables) text += fmt::format("\n[{}]\n{}", table, lines);
  return text;
}

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, '?');
  return text;
}

}  // namespace grouser::bridge
