// The simulator and the runtime on stairs, with no terrain but what the lidar finds.
#include "control/controllers.hpp"
#include "model/families.hpp"
#include "perception/rover.hpp"
#include "runtime/runtime.hpp"
#include "sim/simulator.hpp"

namespace grouser {
namespace {

constexpr int risers = 5;
constexpr float tread = 0.3;
constexpr float scale_error = 0.02;  // Of odometry.
constexpr float start = -1.5;
constexpr float goal = (risers - 1) * tread + 1;

Scene staircase(float riser, bool open) {
  Scene scene = {slab(-20, 0, -2, 0), slab(-20, 20, -3, std::min(0.F, risers * riser)),
                 slab(-20, 20, 2.6, 2.7)};
  for (int step = 1; step <= risers; ++step) {
    const double end = step == risers ? 20 : step * tread;
    scene.push_back(slab((step - 1) * tread, end, open ? step * riser - 0.04 : -2, step * riser));
  }
  return scene;
}

/// How the profiles compared with the course.
struct Score {
  int samples = 0;
  int wrong = 0;
  int under_robot = 0;
  int unknown_under_robot = 0;

  void add(const Profile& profile, const Course& course, Point centre) {
    constexpr float blur = 0.05;     // m; a cell, and twice the lidar's noise.
    constexpr float upwards = 0.05;  // m; an open tread's thickness, and noise.
    for (std::size_t i = 0; i < profile.z.size(); ++i) {
      const float ahead = profile.x0 + i * profile.dx;
      const float height = centre.z + profile.z[i];
      if (abs(ahead) < 0.6F && centre.x > 0) {
        ++under_robot;
        unknown_under_robot += std::isnan(height) ? 1 : 0;
      }
      if (std::isnan(height)) continue;
      // An edge is misplaced by odometry's error since it came into the map.
      const float sideways = blur + scale_error * (-profile.x0 - ahead);
      const auto [low, high] = std::minmax({course.height_at(centre.x + ahead - sideways),
                                            course.height_at(centre.x + ahead + sideways)});
      ++samples;
      wrong += height < low - upwards || height > high + upwards ? 1 : 0;
    }
  }
};

void cross(float riser, bool open) {
  Rover rover(staircase(riser, open));
  rover.body_from_sensor = high_mount;
  rover.beams.rings = 48;
  rover.beams.columns = 256;
  rover.odometry_from_world = {{4e5, 5e6, 300}, Rotation::about(y_axis, 0.2)};
  const Course course(Pen().stairs(risers, tread, riser).vertices());
  Simulator<float> simulator(rover.robot);
  simulator.place(0, course, {.x = start, .angles = {45 * degree, 0}});
  Runtime runtime(rover.robot, make_controller("geometric", rover.robot), nullptr);

  Score score;
  for (int tick = 0; simulator.centre().x < goal; ++tick) {
    ASSERT_LT(rover.time, 60) << "stuck at " << simulator.centre().x;
    const Pair<float> angles = simulator.state().angle;
    const Position centre = {simulator.centre().x, 0, simulator.centre().z};
    // Odometry overstates distance, climbs 5 mm a second, and turns and tilts slowly.
    const Transform pivot = {centre};
    const Transform error = {
        (centre - rover.centre) * scale_error + z_axis * (0.005 * physics_step),
        Rotation::about({0, 0.6, 0.8}, 0.1 * degree * physics_step)};
    rover.odometry_from_world = rover.odometry_from_world * pivot * error * pivot.inverse();
    rover.time = tick * double{physics_step};
    rover.centre = centre;
    rover.pitch = simulator.state().pitch;
    // Taking the unseen ground under it for a pit, the robot would rear up as it sets off.
    const bool setting_off = centre.x < start + 0.5F;
    ASSERT_LT(abs(rover.pitch), (setting_off ? 5 : 55) * degree) << "at " << centre.x;
    rover.set_flippers({angles[front], angles[front], angles[rear], angles[rear]});
    if (tick % 10 == 0) {
      ASSERT_EQ(rover.take(rover.look()), tick == 0 ? Intake::restarted : Intake::taken);
    }

    Inputs inputs;
    inputs.speed = rover.robot.tracks.cruise_speed;
    inputs.imu.pitch = rover.pitch + 1e-3F * rover.random.normal();
    inputs.flippers = rover.flippers_told;
    inputs.terrain = rover.perception.profile(rover.body());
    ASSERT_TRUE(inputs.terrain);
    score.add(*inputs.terrain, course, simulator.centre());
    const auto [command, reason, automatic] = runtime.tick(rover.time, inputs);
    ASSERT_NE(reason, Reason::no_terrain);
    simulator.step({command.speed, {*command.flippers[0], *command.flippers[2]}});
  }
  testing::Test::RecordProperty("wrong_per_mille", 1000 * score.wrong / score.samples);
  testing::Test::RecordProperty("unknown_under_robot_per_mille",
                                1000 * score.unknown_under_robot / score.under_robot);
  EXPECT_LT(score.wrong, 0.002 * score.samples);
  EXPECT_LT(score.unknown_under_robot, 0.1 * score.under_robot);
}

TEST(ClosedLoop, ClimbsStairsOnScansAndDriftingOdometry) { cross(0.2, false); }
TEST(ClosedLoop, ClimbsOpenTreadsOnScansAndDriftingOdometry) { cross(0.2, true); }
TEST(ClosedLoop, DescendsStairsOnScansAndDriftingOdometry) { cross(-0.2, false); }

}  // namespace
}  // namespace grouser
