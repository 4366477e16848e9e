#include "gazebo/instruments.hpp"

#include <utility>

#include "control/terrain_view.hpp"

namespace grouser {
namespace {

// Deviations.
constexpr double tilt_bias = 0.3 * degree;
constexpr double tilt_noise = 0.05 * degree;
constexpr double gyro_noise = 0.002;              // rad/s
constexpr double accel_noise = 0.05;              // m/s²
constexpr float range_noise = 0.015;              // m
constexpr double odometry_scale = 0.015;          // Of the distance driven.
constexpr double odometry_creep = 0.002;          // m/s along each axis.
constexpr double odometry_twist = 0.05 * degree;  // A second, about each axis.

Position position_of(const std::array<double, 3>& values) {
  return {values[0], values[1], values[2]};
}

Vector3 single_precision(const Position& position) {
  const auto [x, y, z] = position.as<float>();
  return {x, y, z};
}

}  // namespace

Stance stance_of(const wire::Report& report) {
  const auto [x, y, z, w] = report.rotation;
  const Rotation rotation = {x, y, z, w};
  // From the axles, which stay near level however the robot pitches.
  const Position left = rotation * y_axis;
  return {{position_of(report.position), rotation},
          static_cast<float>(std::atan2((rotation * x_axis).z, (rotation * z_axis).z)),
          static_cast<float>(std::asin(std::clamp(left.z, -1., 1.))),
          static_cast<float>(std::atan2(-left.x, left.y))};
}

Instruments::Instruments(const Robot& robot, const Grid& grid, const Scenario& scenario)
    : scenario_(scenario),
      grid_(grid),
      mount_(lidar_mount(robot)),
      random_(scenario.noise),
      tilt_bias_(noise(tilt_bias)),
      scale_error_(odometry_scale * random_.normal()),
      creep_(noise(odometry_creep)),
      twist_(noise(odometry_twist)) {
  if (scenario.errors.lidar && grid.count > 0) perception_ = std::make_unique<Perception>(robot);
  true_terrain_.start(grid, scenario.placement.x);
}

float Instruments::scan_phase() {
  return perception_ && samples_++ % samples_per_scan == 0 ? random_.uniform() : -1;
}

Inputs Instruments::read(Engine& engine, Seconds now, bool with_terrain) {
  const wire::Report& report = engine.report();
  const Stance stance = stance_of(report);
  Inputs inputs;
  inputs.imu = read_imu(report, stance);
  inputs.flippers.emplace();
  std::ranges::copy(report.angles, inputs.flippers->begin());

  if (perception_) {
    follow(stance.pose);
    const BodyState body = {now, odometry_from_world_ * stance.pose, *inputs.imu.pitch,
                            *inputs.imu.roll, *inputs.flippers};
    if (!engine.points().empty()) take_scan(engine.points(), body);
    if (with_terrain) inputs.terrain = mapped_terrain(body);
  } else if (with_terrain) {
    const auto [x, y, z] = stance.pose.translation.as<float>();
    inputs.terrain = true_terrain_.sense(*scenario_.course, {{x, z}, {0, 0}, stance.pitch, 0},
                                         scenario_.errors, random_);
  }
  return inputs;
}

/// Its angles are roll about x after pitch about y, as an IMU gives them.
ImuSample Instruments::read_imu(const wire::Report& report, const Stance& stance) {
  const Rotation body_from_world = stance.pose.rotation.inverse();
  const Position velocity = position_of(report.velocity);
  const Position felt =
      (velocity - std::exchange(velocity_, velocity)) * (1 / sample_period) + z_axis * gravity;
  const Position up = body_from_world * z_axis;
  const Position error = tilt_bias_ + noise(tilt_noise);
  return {std::asin(std::clamp(up.x, -1., 1.)) + error.x, std::atan2(up.y, up.z) + error.y,
          single_precision(body_from_world * felt + noise(accel_noise)),
          single_precision(body_from_world * position_of(report.spin) + noise(gyro_noise))};
}

/// Odometry misjudges distance, creeps, and turns slowly about the robot.
void Instruments::follow(const Transform& pose) {
  const Position moved = pose.translation - last_place_.value_or(pose.translation);
  last_place_ = pose.translation;
  const Transform pivot = {pose.translation};
  const Transform error = {
      moved * scale_error_ + creep_ * sample_period,
      Rotation::about(twist_ * (1 / length(twist_)), length(twist_) * sample_period)};
  odometry_from_world_ = odometry_from_world_ * pivot * error * pivot.inverse();
}

void Instruments::take_scan(std::span<wire::Triple> points, const BodyState& body) {
  std::vector<float> errors(points.size());
  random_.add_normal(errors, range_noise);
  for (std::size_t i = 0; i < points.size(); ++i) {
    auto& [x, y, z] = points[i];
    const float stretch = 1 + errors[i] / length(Vec3<float>{x, y, z});
    points[i] = {x * stretch, y * stretch, z * stretch};
  }
  perception_->add_scan({{std::as_bytes(points)}, body.odometry_from_body * mount_}, body);
}

/// Height noise is added to each of the controller's cells, as in the planar simulator.
std::optional<Profile> Instruments::mapped_terrain(const BodyState& body) {
  const std::optional<Profile> profile = perception_->profile(body);
  if (!profile) return std::nullopt;
  resample(*profile, grid_, heights_);
  const std::span<float> cells = std::span(heights_).first(grid_.count);
  random_.add_normal(cells, scenario_.errors.height_noise);
  return Profile{grid_.x(0), grid_.dx, cells};
}

Position Instruments::noise(double deviation) {
  return Position{random_.normal(), random_.normal(), random_.normal()} * deviation;
}

}  // namespace grouser
