// A scan of a wood by MARV's Ouster OS0-128, from github.com/ctu-vras/monoforce. GROUSER_DATA names
// the folder that holds ctu_monoforce/marv_cloud.npz.
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "perception/rover.hpp"

namespace grouser {
namespace {

constexpr std::size_t points = 131072;
constexpr std::size_t record_size = 24;

/// The records, which are the end of the archive's one member.
std::vector<std::byte> read_records() {
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(
      // NOLINTNEXTLINE(bugprone-command-processor): the words are the test's own.
      popen("unzip -p \"$GROUSER_DATA/ctu_monoforce/marv_cloud.npz\" cloud.npy", "r"), pclose);
  std::vector<std::byte> bytes(2 * points * record_size);
  bytes.resize(pipe ? std::fread(bytes.data(), 1, bytes.size(), pipe.get()) : 0);
  if (bytes.size() < points * record_size) return {};
  return {bytes.end() - points * record_size, bytes.end()};
}

TEST(RealScan, ShowsTheGroundAroundTheRobotAndNotTheRobot) {
  if (std::getenv("GROUSER_DATA") == nullptr) GTEST_SKIP() << "GROUSER_DATA is not set";
  const std::vector<std::byte> records = read_records();
  ASSERT_FALSE(records.empty()) << "unzip could not read the scan";

  // The mount is from the data set's calibration. It has no flipper angles and no IMU.
  Rover rover({}, "marv");
  rover.flippers_told = {};
  const Transform body_from_sensor = {{0.065, 0, 0.408}, Rotation::about(z_axis, 135 * degree)};
  const Scan scan = {{records, record_size}, rover.world_from_body() * body_from_sensor};
  ASSERT_EQ(rover.perception.add_scan(scan, rover.body()), Intake::restarted);

  EXPECT_TRUE(all_unknown(rover.heights(-0.6, 0.6)));
  // The bounds are those of the raw points in the strip: ground ahead, then a shrub on one side.
  EXPECT_TRUE(between(rover.heights(0.95, 1.38), 0.04, 0.1));
  EXPECT_GT(peak(rover.heights(1.4, 1.55)), 0.2);
  EXPECT_TRUE(between(rover.heights(-1.5, -0.85), -0.02, 0.2));
}

}  // namespace
}  // namespace grouser
