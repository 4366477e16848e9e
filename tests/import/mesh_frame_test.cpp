#include "import_fixture.hpp"

namespace grouser {
namespace {

Position convert_point(const MeshFrame& frame, const Position& point) {
  const auto [x, y, z] = frame.convert(std::array{point.x, point.y, point.z});
  return {x, y, z};
}

TEST(MeshFrame, EverySignedAxisBecomesUpWithoutMirroring) {
  for (const auto& [name, axis] : {std::pair{"x", x_axis}, {"y", y_axis}, {"z", z_axis}}) {
    for (const int sign : {1, -1}) {
      const MeshFrame frame = {.up = fmt::format("{}{}", sign < 0 ? "-" : "", name)};
      EXPECT_EQ(length(convert_point(frame, axis * sign) - z_axis), 0) << frame.up;
      const Position normal = cross(convert_point(frame, x_axis), convert_point(frame, y_axis));
      EXPECT_EQ(length(normal - convert_point(frame, z_axis)), 0) << frame.up;
    }
  }
}

RC_GTEST_PROP(MeshFrame, RotationFollowsUrdfConvention, (std::uint64_t seed)) {
  Random random(seed);
  const std::array<double, 3> angles = {random.uniform(-180, 180), random.uniform(-90, 90),
                                        random.uniform(-180, 180)};
  const MeshFrame frame = {.rotation = fmt::format("{},{},{}", angles[0], angles[1], angles[2])};
  const double roll = angles[0] * degree;
  const double pitch = angles[1] * degree;
  const double yaw = angles[2] * degree;
  // The first column and the last row of Rz(yaw) Ry(pitch) Rx(roll).
  const Position forward = {std::cos(yaw) * std::cos(pitch), std::sin(yaw) * std::cos(pitch),
                            -std::sin(pitch)};
  RC_ASSERT(length(convert_point(frame, x_axis) - forward) < 1e-5);
  RC_ASSERT(std::abs(convert_point(frame, y_axis).z - std::cos(pitch) * std::sin(roll)) < 1e-5);
}

TEST(MeshFrame, CloudFromHangingLidarGivesAscendingStairs) {
  const auto import_scan = [](double pitch, const Given& frame_flags) {
    const Rotation mount =
        Rotation::about(y_axis, pitch * degree) * Rotation::about(x_axis, std::numbers::pi);
    Points points = stair_cloud(20'000, {0, 0, -1});
    for (Position& point : points) point = mount.inverse() * point;
    Given flags = line("0,0", "3,0");
    flags.append_range(frame_flags);
    return import("scan.pcd", pcd_of(points, "binary"), flags);
  };
  for (const auto& [pitch, frame_flags] : std::vector<std::pair<double, Given>>{
           {0, {flag("up", "-z")}},
           {30, {flag("rotation", "180,30,0")}},
           {30, {flag("rotation", "0.9659,0,-0.2588,0")}},
           {30, {flag("up", "-z"), flag("rotation", "0,30,0")}}}) {
    const Imported result = import_scan(pitch, frame_flags);
    EXPECT_LT(error_from_stairs(result.course, 0.04), 0.012) << frame_flags.back().value;
  }
  EXPECT_THAT(import_scan(0, {}).csv, HasSubstr("upside down"));
  EXPECT_THAT(import("a.pcd", pcd_of(stair_cloud(20'000), "binary")).csv,
              testing::Not(HasSubstr("upside down")));
}

TEST(MeshFrame, InvalidRotationIsRejected) {
  for (const char* rotation : {"180", "1,2,3,4", "a,b,c"}) {
    EXPECT_THAT(refusal_of("a.stl", stl_of(stair_mesh()), {flag("rotation", rotation)}),
                HasSubstr("expected ROLL,PITCH,YAW in degrees"));
  }
}

TEST(MeshFrame, SurfaceInCentimetresIsRejectedUntilItsUnitIsGiven) {
  Points cloud = stair_cloud(20'000);
  for (Position& point : cloud) point = point * 100;
  const Points ramp = {{0, -60, 0}, {300, -60, 45}, {300, 60, 45},
                       {0, -60, 0}, {300, 60, 45},  {0, 60, 0}};
  for (const auto& [name, bytes, rise] :
       {std::tuple{"a.pcd", pcd_of(cloud, "binary"), 0.9}, {"a.stl", stl_of(ramp), 0.45}}) {
    Given flags = line("0,0", "3,0");
    EXPECT_THAT(refusal_of(name, bytes), HasSubstr("try --units cm"));
    EXPECT_THAT(refusal_of(name, bytes, flags), HasSubstr("try --units cm"));
    flags.push_back(flag("units", "cm"));
    EXPECT_NEAR(import(name, bytes, flags).course.last().z, rise, 0.01);
  }
  const Given in_metres = {flag("units", "m"), flag("from", "0,0"), flag("to", "200,0")};
  EXPECT_NEAR(import("a.stl", stl_of(ramp), in_metres).course.last().z, 30, 0.01);
}

}  // namespace
}  // namespace grouser
