// ROS's discovery variables, and the Gid layout of the graph.
#include <gmock/gmock.h>

#include "bridge/dds_environment.hpp"
#include "bridge/stand_in.hpp"
#include "bridge/wiring.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace grouser::bridge {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* range_name = "ROS_AUTOMATIC_DISCOVERY_RANGE";
constexpr const char* no_multicast = "<AllowMulticast>false</AllowMulticast>";
constexpr const char* loopback_interface = "<NetworkInterface address=\"127.0.0.1\"/>";

DdsEnvironment read_variables(Lines variables, const std::string& distribution = "") {
  return read_dds_environment(distribution, [&](const char* name) { return variables[name]; });
}

TEST(DdsEnvironment, DefaultsToSubnetWithAllParticipantIndicesOfTheDomain) {
  const DdsEnvironment environment = read_variables({});
  EXPECT_THAT(environment.config, AllOf(HasSubstr("<ParticipantIndex>auto<"),
                                        HasSubstr("<MaxAutoParticipantIndex>119<"),
                                        Not(HasSubstr(no_multicast)), Not(HasSubstr("<Peer"))));
  EXPECT_THAT(environment.warnings, IsEmpty());
  // 7400 + 250 * 232 + 11 + 2 * 62 is 65535.
  EXPECT_THAT(read_variables({{"ROS_DOMAIN_ID", "232"}}).config, HasSubstr("Index>62<"));
}

TEST(DdsEnvironment, LocalhostRangeDisablesMulticastAndKeepsStaticPeers) {
  EXPECT_THAT(
      read_variables({{range_name, "LOCALHOST"}, {"ROS_STATIC_PEERS", "127.0.0.2; 127.0.0.3 ;"}})
          .config,
      AllOf(HasSubstr(no_multicast),
            HasSubstr("<Peers><Peer address=\"127.0.0.2\"/><Peer address=\"127.0.0.3\"/>"
                      "<Peer address=\"localhost\"/></Peers>")));
}

TEST(DdsEnvironment, LocalhostOnlyOverridesRangeAndPeersAsEachDistributionDoes) {
  Lines variables = {
      {"ROS_LOCALHOST_ONLY", "1"}, {range_name, "SUBNET"}, {"ROS_STATIC_PEERS", "127.0.0.2"}};
  const DdsEnvironment unknown = read_variables(variables);
  EXPECT_THAT(unknown.config, AllOf(HasSubstr(loopback_interface), Not(HasSubstr("127.0.0.2"))));
  EXPECT_THAT(unknown.warnings, ElementsAre(HasSubstr("ROS_STATIC_PEERS is ignored")));
  EXPECT_THAT(read_variables(variables, "jazzy").config,
              AllOf(HasSubstr(no_multicast), HasSubstr("localhost"), Not(HasSubstr("127.0.0"))));
  variables["ROS_DISTRO"] = "humble";
  EXPECT_THAT(read_variables(variables, "jazzy").config, HasSubstr(loopback_interface));
}

TEST(DdsEnvironment, LocalhostOnlyDoesNotSelectLoopbackInterfaceTwice) {
  const auto read_config = [](const std::string& uri) {
    return read_variables({{"ROS_LOCALHOST_ONLY", "1"}, {"CYCLONEDDS_URI", uri}}).config;
  };
  const Scratch directory;
  for (const char* xml :
       {"<NetworkInterface name=\"lo\"/>", "<NetworkInterface\n address = '127.0.0.1' />",
        "<NetworkInterfaceAddress>lo</NetworkInterfaceAddress>"}) {
    EXPECT_THAT(read_config(xml), Not(HasSubstr(loopback_interface))) << xml;
    EXPECT_THAT(read_config("file://" + directory.write("cyclonedds.xml", xml)),
                Not(HasSubstr(loopback_interface)));
  }
  for (const char* xml : {"<NetworkInterface name='wlo1'/><Peer address='127.0.0.1'/>",
                          "<!-- <NetworkInterface name='lo'/> -->"}) {
    EXPECT_THAT(read_config(xml), HasSubstr(loopback_interface)) << xml;
  }
}

TEST(DdsEnvironment, OffAndSystemDefaultIgnoreStaticPeers) {
  const auto read_config = [](const char* range) {
    return read_variables({{range_name, range}, {"ROS_STATIC_PEERS", "127.0.0.2"}}).config;
  };
  EXPECT_THAT(read_config("OFF"),
              AllOf(HasSubstr(no_multicast), HasSubstr("<Tag>"), Not(HasSubstr("<Peer"))));
  EXPECT_THAT(read_config("SYSTEM_DEFAULT"),
              AllOf(Not(HasSubstr("<ParticipantIndex>")), Not(HasSubstr("<Peer"))));
}

TEST(DdsEnvironment, ReportsInvalidAndUnsupportedVariables) {
  const DdsEnvironment misspelt = read_variables({{range_name, "subnet"}});
  EXPECT_THAT(misspelt.config, HasSubstr(no_multicast));
  EXPECT_THAT(misspelt.warnings, ElementsAre(HasSubstr("Using LOCALHOST")));
  for (const auto& [name, value] : Lines{{"ROS_LOCALHOST_ONLY", "true"},
                                         {"ROS_DISCOVERY_SERVER", "127.0.0.1:11811"},
                                         {"RMW_IMPLEMENTATION", "rmw_zenoh_cpp"}}) {
    EXPECT_THAT(read_variables({{name, value}}).warnings, ElementsAre(HasSubstr(name)));
  }
  EXPECT_THAT(error_of([] { read_variables({{"ROS_STATIC_PEERS", "127.0.0.2,127.0.0.3"}}); }),
              HasSubstr("expected addresses separated by semicolons"));
}

TEST(GidLayout, FollowsOnlyTheReadersOfTheDiscoveryTopic) {
  const Endpoint humble = {.topic = std::string(discovery_topic), .type = ""};
  const Endpoint jazzy = {.topic = humble.topic, .type = "", .has_type_hash = true};
  const Endpoint writer = {.topic = humble.topic, .type = "", .publishes = true};
  const Endpoint other = {.topic = "rt/cmd_vel", .type = "", .has_type_hash = true};
  EXPECT_EQ(detect_gid_layout(std::array{writer, other}), GidLayout::unknown);
  EXPECT_EQ(detect_gid_layout(std::array{humble, other}), GidLayout::bytes_24);
  EXPECT_EQ(detect_gid_layout(std::array{jazzy, writer}), GidLayout::bytes_16);
  EXPECT_THAT(format_findings(judge_wiring(settings_with(), {}, std::array{jazzy, humble})),
              HasSubstr("both Humble nodes and later ones"));
  for (const char* name : {"", "'jazzy'", "'kilted'", "'lyrical'"}) {
    EXPECT_THAT(judge_wiring(settings_with({{"node.distribution", name}}), {}, std::array{jazzy}),
                IsEmpty());
  }
}

}  // namespace
}  // namespace grouser::bridge
