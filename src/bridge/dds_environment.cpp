#include "bridge/dds_environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <ranges>
#include <sstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"

namespace grouser::bridge {
namespace {

constexpr const char* range_variable = "ROS_AUTOMATIC_DISCOVERY_RANGE";

std::uint32_t parse_domain_id(const std::string& text) {
  constexpr int max_domain_id = 232;  // Beyond it, the RTPS ports would pass 65535.
  const double number = text.empty() ? 0 : parse_number(text).value_or(-1);
  if (number < 0 || number > max_domain_id || number != std::floor(number))
    throw InputError("ROS_DOMAIN_ID is {:.40}; expected 0 to {}", text, max_domain_id);
  return static_cast<std::uint32_t>(number);
}

/// Cyclone's default is 9 and rmw_cyclonedds sets 32. This is all that fit in the domain's RTPS
/// ports, so the node can join any graph that could start.
int compute_max_participant_index(std::uint32_t domain_id) {
  const int first_port = 7400 + 250 * static_cast<int>(domain_id);
  const int last_port = std::min(first_port + 249, 65535);
  return (last_port - (first_port + 11)) / 2;
}

/// `list` is ROS_STATIC_PEERS.
std::string format_peers(const std::string& list) {
  std::string xml;
  std::istringstream items(list);
  for (std::string peer; std::getline(items >> std::ws, peer, ';');) {
    peer.erase(peer.find_last_not_of(" \t\r\n") + 1);
    const bool is_address = std::ranges::all_of(peer, [](unsigned char letter) {
      return std::isalnum(letter) != 0 || std::string_view(".-_:[]%/").contains(letter);
    });
    if (!is_address) {
      throw InputError("ROS_STATIC_PEERS has {:.100?}; expected addresses separated by semicolons",
                       peer);
    }
    if (!peer.empty()) xml += fmt::format("<Peer address=\"{}\"/>", peer);
  }
  return xml;
}

/// As rcl does, takes an unknown value for LOCALHOST.
std::string parse_range(const std::string& text, std::vector<std::string>& warnings) {
  if (text.empty()) return "SUBNET";
  if (text == "SUBNET" || text == "LOCALHOST" || text == "OFF" || text == "SYSTEM_DEFAULT")
    return text;
  warnings.push_back(fmt::format(
      "{} is {:.40?}; expected SUBNET, LOCALHOST, OFF or SYSTEM_DEFAULT. Using LOCALHOST",
      range_variable, text));
  return "LOCALHOST";
}

void report_unsupported_variables(const GetVariable& get_variable,
                                  std::vector<std::string>& warnings) {
  if (!get_variable("ROS_DISCOVERY_SERVER").empty()) {
    warnings.emplace_back(
        "ROS_DISCOVERY_SERVER is set, but Cyclone DDS cannot use a Fast DDS discovery server, so "
        "this node will not find its clients. Unset it for the robot's nodes, and list remote "
        "hosts in ROS_STATIC_PEERS");
  }
  if (get_variable("RMW_IMPLEMENTATION").starts_with("rmw_zenoh"))
    warnings.emplace_back("RMW_IMPLEMENTATION is rmw_zenoh, but this node finds only DDS nodes");
}

/// `config` is normalized. NetworkInterfaceAddress, the element of Cyclone 0.8, counts too.
bool selects_loopback_interface(std::string config) {
  for (std::size_t start = 0; (start = config.find("<!--", start)) != std::string::npos;)
    config.erase(start, config.find("-->", start) - start);
  std::ranges::replace_if(config, [](char letter) { return letter == '\'' || letter == '>'; }, '"');
  return std::ranges::any_of(std::views::split(config, '<'), [](const auto& range) {
    const std::string element = std::string(std::from_range, range) + '"';
    return element.starts_with("networkinterface") &&
           (element.contains("\"lo\"") || element.contains("\"127.0.0.1\""));
  });
}

}  // namespace

std::string read_normalized_config(const std::string& uri) {
  std::string text = uri;
  std::istringstream items(uri);
  for (std::string item; std::getline(items >> std::ws, item, ',');) {
    if (item.starts_with("file://")) item.erase(0, std::strlen("file://"));
    if (std::error_code ignored; std::filesystem::is_regular_file(item, ignored))
      text += read_file(item, mebibyte);
  }
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
  return lower_case(text);
}

std::string get_environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

DdsEnvironment read_dds_environment(const std::string& distribution,
                                    const GetVariable& get_variable) {
  DdsEnvironment environment = {parse_domain_id(get_variable("ROS_DOMAIN_ID")), "", {}};
  std::vector<std::string>& warnings = environment.warnings;
  report_unsupported_variables(get_variable, warnings);

  const std::string localhost_only = get_variable("ROS_LOCALHOST_ONLY");
  const bool is_localhost_only = localhost_only == "1";
  if (!is_localhost_only && !localhost_only.empty() && localhost_only != "0") {
    warnings.push_back(
        fmt::format("ROS_LOCALHOST_ONLY is {:.40?}, which ROS takes as 0", localhost_only));
  }
  const std::string range =
      is_localhost_only ? "LOCALHOST" : parse_range(get_variable(range_variable), warnings);

  std::string peers = format_peers(get_variable("ROS_STATIC_PEERS"));
  if (!peers.empty() && (is_localhost_only || range == "OFF" || range == "SYSTEM_DEFAULT")) {
    warnings.push_back(fmt::format("ROS_STATIC_PEERS is ignored, since {} is {}",
                                   is_localhost_only ? "ROS_LOCALHOST_ONLY" : range_variable,
                                   is_localhost_only ? "1" : range));
    peers.clear();
  }

  std::string general;
  std::string discovery = fmt::format("<MaxAutoParticipantIndex>{}</MaxAutoParticipantIndex>",
                                      compute_max_participant_index(environment.domain_id));
  const std::string sourced_distribution = get_variable("ROS_DISTRO");
  const std::string& name = sourced_distribution.empty() ? distribution : sourced_distribution;
  if (is_localhost_only && (name.empty() || name == "humble")) {
    // Humble selects the loopback interface. Later distributions use the LOCALHOST range instead.
    // Cyclone joins the lists of interfaces, and fails on one that is selected twice.
    if (!selects_loopback_interface(read_normalized_config(get_variable("CYCLONEDDS_URI"))))
      general = "<Interfaces><NetworkInterface address=\"127.0.0.1\"/></Interfaces>";
  } else if (range == "LOCALHOST" || range == "OFF") {
    general = "<AllowMulticast>false</AllowMulticast>";
    if (range == "LOCALHOST") peers += "<Peer address=\"localhost\"/>";
  }
  if (range == "OFF") {
    // Participants discover each other only if their tags are equal.
    discovery += fmt::format("<Tag>ros_discovery_off_{}</Tag>", getpid());
    warnings.push_back(fmt::format("{} is OFF, so this node will find no other", range_variable));
  } else if (range != "SYSTEM_DEFAULT") {
    discovery += "<ParticipantIndex>auto</ParticipantIndex>";
  }
  if (!peers.empty()) discovery += fmt::format("<Peers>{}</Peers>", peers);
  environment.config = fmt::format(
      "<CycloneDDS><Domain><General>{}</General><Discovery>{}</Discovery></Domain></CycloneDDS>",
      general, discovery);
  return environment;
}

}  // namespace grouser::bridge
