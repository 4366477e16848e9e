// Lets a test in Python see Grouser's side of the wire.
//
// wire_probe isolated COMMAND...  runs the command in a network namespace with only loopback.
// wire_probe types                lists each type's name, DDS name and hash.
// wire_probe read                 for each line "INDEX HEX", prints the fields that it decodes, as
//                                 a Python literal, and then the bytes that it encodes from them.
#include <fmt/format.h>

#include <iostream>

#include "bridge/cdr.hpp"
#include "bridge/types.hpp"
#include "ros2/hex.hpp"
#include "ros2/isolation.hpp"

namespace grouser::ros {
namespace {

constexpr int skipped = 77;

template <class Value>
std::string literal(Value& value) {
  std::string text;
  if constexpr (std::is_same_v<Value, std::string>) {
    return fmt::format("'{}'", value);
  } else if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, const std::byte>) {
    return fmt::to_string(static_cast<double>(value));
  } else if constexpr (std::ranges::range<Value>) {
    for (auto& element : value) text += literal(element) + ",";
    return fmt::format("[{}]", text);
  } else {
    const auto add = [&](const char* name, auto& member) {
      text += fmt::format("'{}':{},", name, literal(member));
    };
    visit_fields(value, add);
    return fmt::format("{{{}}}", text);
  }
}

struct Probe {
  Type type;
  void (*read)(const Bytes&);
};

template <class... Messages>
std::vector<Probe> probes() {
  return {{type_of<Messages>, [](const Bytes& bytes) {
             auto message = decode<Messages>(bytes);
             fmt::print("{}\n{}\n", literal(message), to_hex(encode(message)));
           }}...};
}

int run(std::span<char*> words) {
  const std::string task = words.empty() ? "" : words[0];
  if (task == "isolated") {
    if (!isolate()) return std::puts(no_isolation), skipped;
    return execvp(words[1], &words[1]);
  }
  const std::vector<Probe> all =
      probes<Bool, Float64, Float64MultiArray, String, Clock, Twist, TwistStamped, Imu, JointState,
             PointCloud2, Odometry, TfMessage, GridMap, DiagnosticArray, HumbleParticipant,
             JazzyParticipant>();
  if (task == "types") {
    for (const Probe& probe : all)
      fmt::print("{} {} {}\n", probe.type.ros_name(), probe.type.dds_name(), probe.type.hash());
    return 0;
  }
  for (std::string index, hex; std::cin >> index >> hex;)
    all.at(std::stoi(index)).read(from_hex(hex));
  return 0;
}

}  // namespace
}  // namespace grouser::ros

int main(int count, char** arguments) {
  try {
    return grouser::ros::run(std::span(arguments, count).subspan(1));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
