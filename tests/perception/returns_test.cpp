// Returns that are not the ground, and clouds in every layout.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstring>

#include "perception/point_reader.hpp"
#include "perception/rover.hpp"
#include "support/errors.hpp"

namespace grouser {
namespace {

TEST(Perception, IgnoresReturnsThatAreNotFiniteOrZero) {
  Rover rover({level_floor()});
  rover.body_from_sensor.translation = {0.5, 0, 0.3};  // Clear of the hull, which would hide zeros.
  rover.spoil = [&](Cloud& cloud) {
    const std::array<Vec3<float>, 4> bad = {
        {{0, 0, 0}, {NAN, 1, 0}, {1, -INFINITY, 0}, {3e38, 3e38, 0}}};
    for (Vec3<float>& point : cloud) {
      if (rover.random.chance(0.3)) point = bad[rover.random.below(bad.size())];
    }
  };
  rover.drive(0.5);
  EXPECT_TRUE(all_at(rover.heights(0.4, 1.4), 0));
  for (const float left : {-0.02F, 0.F, 0.02F}) {
    for (const float ahead : {0.48F, 0.5F, 0.52F}) {
      EXPECT_LT(rover.perception.height_at(ahead, left), 0);
    }
  }
}

TEST(Perception, GivesNoProfileOnceTheLidarIsBlindOrSilent) {
  Rover rover({level_floor()});
  rover.scan();
  rover.spoil = [](Cloud& cloud) { std::ranges::fill(cloud, Vec3<float>{0, 0, 0}); };
  EXPECT_EQ(rover.scan(9), Intake::empty);
  EXPECT_TRUE(rover.perception.profile(rover.body()));
  rover.time += 0.2;
  EXPECT_FALSE(rover.perception.profile(rover.body()));
}

/// Of the map around the robot, above the floor.
float highest_cell(const Rover& rover) {
  std::vector<float> heights;
  for (int ahead = -50; ahead <= 50; ++ahead) {
    for (int left = -25; left <= 25; ++left) {
      heights.push_back(rover.perception.height_at(ahead * 0.02F, left * 0.02F));
    }
  }
  return peak(heights) + rover.centre.z;
}

RC_GTEST_PROP(Perception, NeverMapsItsOwnBodyOrFlippers, (std::uint64_t seed)) {
  Random random(seed);
  Rover rover({level_floor()}, std::array{"nubot", "absolem", "marv"}[random.below(3)]);
  const auto angle = [&] { return random.uniform(0, pi); };
  rover.set_flippers({angle(), angle(), angle(), angle()});
  if (random.chance(0.3)) rover.flippers_told[random.below(4)].reset();
  if (random.chance(0.3)) rover.flippers_told[random.below(4)] = NAN;
  rover.scan();
  RC_ASSERT(highest_cell(rover) < 0.03);
}

TEST(Perception, LeavesOutAnArmThatItIsToldOf) {
  for (const bool told : {false, true}) {
    Rover rover({level_floor()});
    rover.arm = {{{0.3, -0.04, 0.16}, {0.95, 0.04, 0.24}}};
    if (told) rover.limbs = {{{0.3, 0, 0.2}, {0.95, 0, 0.2}, 0.04}};
    rover.scan(2);
    EXPECT_EQ(highest_cell(rover) < 0.03, told);
  }
}

TEST(Perception, StrayPointsAboveAndBelowTheGroundLeaveNoMark) {
  Rover rover({level_floor()});
  rover.spoil = [&](Cloud& cloud) {
    for (Vec3<float>& point : cloud) {
      if (rover.random.chance(0.01)) point = point * rover.random.uniform(0.2, 2);
    }
  };
  for (int step = 0; step < 20; ++step) {
    rover.drive(0.05);
    EXPECT_TRUE(between(rover.heights(-2, 2), -0.04, 0.04, 0.1));
  }
  EXPECT_TRUE(between(rover.heights(-0.2, 1.3), -0.04, 0.04));
}

TEST(Perception, TakesPointsInTheOdometryFrame) {
  Rover rover({level_floor(), slab(1, 9, 0, 0.2)});
  rover.odometry_from_world = {{900, -700, 40}, Rotation::about(z_axis, 2)};
  const Transform odometry_from_sensor = rover.body().odometry_from_body * rover.body_from_sensor;
  Cloud cloud = rover.look();
  for (Vec3<float>& point : cloud) point = (odometry_from_sensor * point.as<double>()).as<float>();
  rover.perception.add_scan({view_of(cloud), odometry_from_sensor, Scan::Frame::odometry},
                            rover.body());
  EXPECT_TRUE(all_at(rover.heights(0.7, 0.94), 0, 0.7));
  EXPECT_TRUE(all_at(rover.heights(1.05, 1.4), 0.2, 0.15));  // Two rings cross these 12 samples.
}

Cloud read_all(const PointView& view) {
  PointReader reader(view);
  Cloud cloud;
  std::array<float, 7> x, y, z;
  while (const int count = reader.read(x.data(), y.data(), z.data(), x.size())) {
    for (int i = 0; i < count; ++i) cloud.push_back({x[i], y[i], z[i]});
  }
  return cloud;
}

RC_GTEST_PROP(PointReader, ReadsAnyFieldOrderPaddingAndTruncation, (std::uint64_t seed)) {
  Random random(seed);
  PointView view;
  view.stride = random.between(15, 33);
  view.offsets = {1, 6, view.stride - 4};
  std::swap(view.offsets[0], view.offsets[random.below(3)]);
  view.row_points = random.between(1, 20);
  view.row_stride = view.row_points * view.stride + random.below(40);
  std::vector<std::byte> bytes(3 * view.row_stride);
  view.bytes = std::span(bytes).first(bytes.size() - random.below(view.row_stride));
  Cloud whole;
  for (std::size_t i = 0; i < 3 * view.row_points; ++i) {
    const std::size_t at =
        i / view.row_points * view.row_stride + i % view.row_points * view.stride;
    const std::array point = {random.uniform(), random.uniform(), random.uniform()};
    for (int axis = 0; axis < 3; ++axis) {
      std::memcpy(&bytes[at + view.offsets[axis]], &point[axis], sizeof(float));
    }
    if (at + view.stride <= view.bytes.size()) whole.push_back({point[0], point[1], point[2]});
  }
  RC_ASSERT(std::ranges::equal(view_of(read_all(view)).bytes, view_of(whole).bytes));
}

TEST(PointReader, ReadsNothingFromALayoutThatMakesNoSense) {
  const std::array<std::byte, 240> bytes = {};
  EXPECT_EQ(read_all({bytes}).size(), 20);
  EXPECT_TRUE(read_all({bytes, 0}).empty());
  EXPECT_TRUE(read_all({bytes, 12, {0, 4, 9}}).empty());
  EXPECT_TRUE(read_all({bytes, 12, {0, 4, SIZE_MAX}}).empty());
  EXPECT_TRUE(read_all({bytes, 12, {0, 4, 8}, 5, 48}).empty());
  EXPECT_TRUE(read_all({bytes, 12, {0, 4, 8}, 0, 48}).empty());
}

TEST(Perception, TakesTheStartOfAScanThatIsTooLarge) {
  Rover rover({level_floor()});
  rover.perception = Perception(rover.robot, {.max_points = 2000});
  EXPECT_EQ(rover.scan(), Intake::restarted);
  EXPECT_TRUE(all_unknown(rover.heights(1.2, 2)));
}

TEST(Perception, RefusesASettingThatIsOutOfRange) {
  EXPECT_EQ(error_of([] { return Perception(load_robot("nubot"), {.body_margin = -1}); }),
            "perception's body_margin is -1; expected 0 to 0.5");
}

}  // namespace
}  // namespace grouser
