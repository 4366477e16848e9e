// Times a command from the teleop's publisher to the base's subscriber, through `grouser drive
// --ros2`, while the stand-in climbs stairs and scans arrive at 10 Hz. Both DDS hops count.
#include "bridge/conversions.hpp"
#include "cli/program.hpp"
#include "ros2/isolation.hpp"
#include "ros2/live_robot.hpp"

namespace grouser::bridge {
namespace {

constexpr int commands = 2000;
constexpr double target = 2e-3;  // s, at the 99th percentile.

struct Lidar {
  const char* name;
  std::uint32_t points;
  std::uint32_t point_size;
};

/// The same scan, with its points repeated and padded to a real lidar's size.
void enlarge(ros::Bytes& bytes, const Lidar& lidar, ros::Bytes& data) {
  auto cloud = ros::decode<ros::PointCloud2>(bytes);
  data.resize(lidar.points * lidar.point_size);
  for (std::size_t i = 0; i < lidar.points; ++i) {
    std::memcpy(&data[i * lidar.point_size], &cloud.data[i % cloud.width * cloud.point_step],
                cloud.point_step);
  }
  cloud.width = lidar.points;
  cloud.point_step = lidar.point_size;
  cloud.row_step = data.size();
  cloud.data = data;
  bytes = ros::encode(cloud);
}

/// Each command is known by its turn, which the node passes on as it is.
std::vector<Seconds> time_commands(Participant& teleop) {
  std::vector<Seconds> delays;
  Random random(1);
  for (int i = 1; i <= commands; ++i) {
    const double turn = i * 0x1p-20;
    const Seconds start = instant_now().steady;
    teleop.send(Topic::command, ros::encode(ros::Twist{{0.15, 0, 0}, {0, 0, turn}}));
    Seconds delay = INFINITY;
    // At about 100 Hz, and out of step with every timer.
    const Seconds next = start + random.uniform(0.005, 0.015);
    const auto deadline = [&] { return std::isinf(delay) ? start + 0.2 : next; };
    while (instant_now().steady < deadline()) {
      teleop.receive(deadline(), [&](const Arrival& arrival) {
        if (ros::decode<ros::TwistStamped>(*arrival.bytes).twist.angular.z == turn)
          delay = std::min(delay, instant_now().steady - start);
      });
    }
    delays.push_back(delay);
  }
  std::ranges::sort(delays);
  return delays;
}

bool measure(const Lidar& lidar) {
  const Scratch folder;
  write_file(folder / "ros2.toml", toml_with());
  const RosSettings settings = settings_with();
  Program node(folder, "drive --robot nubot --ros2 ros2.toml --record records");
  Participant teleop(settings.node, Participant::Sockets::own);
  for (Channel channel : channels_of(settings)) {
    channel.depth = 8;
    if (channel.topic == Topic::command) teleop.advertise(channel);
    if (channel.topic == Topic::base) teleop.subscribe(channel);
  }
  LiveRobot robot(settings);
  robot.spoil([&, data = ros::Bytes(), first = true](Topic topic, ros::Bytes& bytes) mutable {
    // Under `chrt`, the simulator must not outrank the node's own mapper.
    const sched_param ordinary = {};
    if (std::exchange(first, false)) sched_setscheduler(0, SCHED_BATCH, &ordinary);
    if (topic == Topic::cloud) enlarge(bytes, lidar, data);
  });
  robot.with([](StandIn& it) { it.request = 0; });
  if (!robot.until(
          [](StandIn& it) { return it.mode == "manual driving" && !it.profile.empty(); })) {
    fmt::print("{}: no scan got through; see net.core.rmem_max\n", lidar.name);
    return false;
  }
  for (const bool value : {false, true}) robot.say(Topic::enable, value);
  robot.until_mode("auto");
  robot.with([](StandIn& it) { it.request.reset(); });

  const std::vector<Seconds> delays = time_commands(teleop);
  const Seconds tail = delays[commands * 99 / 100];
  const bool climbed = robot.with([](StandIn& it) { return it.x() > StandIn::goal; });
  const bool blind = node.stop(SIGINT).err.find("no_terrain") != std::string::npos;
  fmt::print(
      "{}, {:.1f} MB a scan: median {:.2f} ms, 99th percentile {:.2f} ms, most {:.2f} ms{}{}\n",
      lidar.name, lidar.points * lidar.point_size * 1e-6, delays[commands / 2] * 1e3, tail * 1e3,
      delays.back() * 1e3, climbed ? "" : "; it did not reach the top",
      blind ? "; scans were lost" : "");
  return tail < target && climbed && !blind;
}

}  // namespace
}  // namespace grouser::bridge

int main() {
  if (!grouser::isolate()) return std::puts(grouser::no_isolation), 2;
  const bool small = grouser::bridge::measure({"Mid-360", 20'000, 26});
  const bool large = grouser::bridge::measure({"128 by 1024 beams", 131'072, 48});
  return small && large ? 0 : 1;
}
