#include <fmt/format.h>

#include "bridge/verdicts.hpp"

namespace grouser::bridge {
namespace {

using enum Finding::Level;
using By = Mapper::Sighting::By;

constexpr double imu_tolerance = 3 * degree;    // A floor is not quite level, either.
constexpr double lidar_tolerance = 2 * degree;  // 5 cm at the far end of a NuBot's profile.
constexpr double yaw_tolerance = 15 * degree;   // Nobody lifts a robot squarely.
constexpr double least_tilt = 5 * degree;
constexpr double height_tolerance = 0.04;  // m
constexpr double max_gyro_bias = 0.1;      // rad/s

/// The shortest turn that takes `up` to the z axis, after a half roll if it is upside down.
Rotation levelling(const Position& up) {
  const Rotation flip = up.z < 0 ? Rotation{1, 0, 0, 0} : Rotation{};
  const Position near = flip * up;
  const Position axis = cross(near, z_axis);
  return Rotation{axis.x, axis.y, axis.z, 1 + near.z}.normalised() * flip;
}

/// What turns a sensor's supposed body axes into the true ones, from where it saw up to be on the
/// floor and with the nose raised.
struct Correction {
  Rotation rotation;
  double tilt;
  double yaw = 0;

  Correction(const Position& level, const std::optional<Position>& nose_up)
      : rotation(levelling(level)), tilt(angle_between(level, z_axis)) {
    if (!nose_up || angle_between(level, *nose_up) < least_tilt) return;
    const Position forward = rotation * *nose_up;
    yaw = std::atan2(forward.y, forward.x);
    const double square = rint(yaw / (pi / 2)) * (pi / 2);
    if (abs(yaw - square) < yaw_tolerance) yaw = square;
    rotation = Rotation::about(z_axis, -yaw) * rotation;
  }

  [[nodiscard]] bool within(double tolerance) const { return tilt <= tolerance && yaw == 0; }
  [[nodiscard]] std::string text() const {
    if (tilt > 135 * degree) return "upside down";
    if (yaw == 0) return fmt::format("tilted by {:.1f} degrees", tilt / degree);
    return fmt::format("turned by {:.0f} degrees, and tilted by {:.1f}", abs(yaw) / degree,
                       tilt / degree);
  }
};

std::vector<Change> mount_lines(const std::string& table, const Transform& pose) {
  Mount mount = Mount::of(pose);
  std::vector<Change> changes;
  for (const Field& field : mount.fields(table)) {
    const double scale = field.unit == 1 ? 1000 : 10;  // Millimetres, and tenths of a degree.
    const double value = rint(*std::get<float*>(field.target) / field.unit * scale) / scale;
    changes.push_back({field.key, fmt::to_string(value == 0 ? 0 : value)});
  }
  return changes;
}

class Judge {
 public:
  Judge(const Robot& robot, const RosSettings& settings, const Observations& seen)
      : robot_(robot), settings_(settings), seen_(seen) {}

  Findings run() {
    if (!settings_.lidar.topic.empty()) judge_lidar();
    if (length(seen_.level.up()) > 0) {
      judge_gravity();
      judge_imu_mount();
      judge_gyro();
      if (settings_.has_terrain()) judge_odometry();
    }
    // A profile that rests on a wrong mount would only repeat the news.
    if (settings_.has_terrain() && !std::ranges::contains(findings_, fault, &Finding::level))
      judge_profile();
    return findings_;
  }

 private:
  template <class... Arguments>
  Finding& say(Finding::Level level, fmt::format_string<Arguments...> format,
               Arguments&&... arguments) {
    return findings_.emplace_back(
        Finding{level, fmt::format(format, std::forward<Arguments>(arguments)...)});
  }

  /// What the lines so far will do to a sensor that shares the lidar's mount.
  [[nodiscard]] Rotation inherited(const SensorSettings& sensor) const {
    return sensor.with_lidar && !sensor.mount.given ? lidar_turn_ : Rotation{};
  }

  void judge_lidar() {
    const std::optional<Floor>& floor = seen_.level.floor;
    if (!floor) {
      say(fault, "the lidar shows no floor below it: it may be upside down, or look too high");
      return;
    }
    const bool has_second = seen_.nose_up && seen_.nose_up->floor &&
                            angle_between(floor->up, seen_.nose_up->floor->up) >= least_tilt;
    if (seen_.nose_up && !has_second)
      say(fault,
          "the lidar did not see the floor tilt with the nose raised, so its yaw is unknown");
    const Correction correction(
        floor->up, has_second ? std::optional(seen_.nose_up->floor->up) : std::nullopt);
    // Points in the world's frame are placed by the odometry, so it is that mount which shows.
    const bool by_odometry = seen_.placed_by == By::odometry;
    const Transform& before = by_odometry ? seen_.odometry_mount : seen_.lidar_mount;
    const double depth =
        floor->depth + dot(floor->up, before.translation - seen_.lidar_mount.translation);
    const double error = depth - robot_.ride_height() - before.translation.z;
    const bool straight = correction.within(lidar_tolerance);
    if (straight && abs(error) <= height_tolerance) {
      say(ok,
          "the lidar's mount: the floor is {:.1f} degrees and {:.0f} mm from where it should be",
          correction.tilt / degree, abs(error) * 1000);
      return;
    }
    Finding& finding =
        straight ? say(fault, "the lidar finds the floor {:.2f} m too {}: see also base.centre",
                       abs(error), error > 0 ? "low" : "high")
                 : say(fault, "the lidar is {}, compared with its mount", correction.text());
    if (seen_.placed_by == By::tf) return;
    const bool own =
        !by_odometry || (settings_.odometry.with_lidar && !settings_.odometry.mount.given);
    finding.changes =
        mount_lines(own ? "lidar.mount" : "odometry.mount",
                    {before.translation + z_axis * error, correction.rotation * before.rotation});
    if (!by_odometry && settings_.lidar_frame.empty())
      finding.changes.push_back({"lidar.frame", toml_string(seen_.cloud_frame)});
    if (own) lidar_turn_ = correction.rotation;
    odometry_judged_ = by_odometry;
  }

  void judge_gravity() {
    const ImuReading& imu = seen_.level.imu;
    if (!imu.accel) return;
    const double share = length(*imu.accel) / gravity;
    const double raw = length(*imu.accel) / (settings_.accel_unit == "g" ? gravity : 1);
    if (abs(share - 1) < 0.1) {
      say(ok, "the IMU's unit: gravity is {:.2f} m/s2", share * gravity);
    } else {
      Finding& finding = say(fault, "the IMU gives gravity as {:.2f}, which is not in {}", raw,
                             settings_.accel_unit);
      for (const auto& [unit, size] : {std::pair{"g", 1.F}, {"m/s2", gravity}, {"none", 0.F}}) {
        if (abs(raw - size) < 0.15 * std::max(size, 2.F) && (size > 0 || imu.up))
          finding.changes = {{"imu.accel_unit", fmt::format("\"{}\"", unit)}};
      }
    }
    double worst = 0;
    for (const std::optional<Observation>& pose :
         {std::optional(seen_.level), seen_.nose_up, seen_.left_up}) {
      if (pose && pose->imu.up) worst = std::max(worst, angle_between(*pose->imu.up, pose->up()));
    }
    if (worst > 2 * imu_tolerance) {
      say(fault, "the IMU's orientation is {:.0f} degrees from its own gravity", worst / degree)
          .changes = {{"imu.use_orientation", "false"}};
    }
  }

  /// False, with a finding, if the IMU did not feel it.
  bool felt(const std::optional<Observation>& pose, const char* what) {
    if (!pose) return false;
    const double angle = angle_between(seen_.level.up(), pose->up());
    if (angle < least_tilt) {
      say(fault, "the IMU turned by only {:.1f} degrees with the {} raised", angle / degree, what);
    }
    return angle >= least_tilt;
  }

  void judge_imu_mount() {
    const Rotation turn = inherited(settings_.imu);
    tilted_ = felt(seen_.nose_up, "nose");
    const Correction correction(turn * seen_.level.up(),
                                tilted_ ? std::optional(turn * seen_.nose_up->up()) : std::nullopt);
    if (felt(seen_.left_up, "left side") && tilted_) {
      const Position up = correction.rotation * turn * seen_.left_up->up();
      if (up.y < abs(up.x)) {
        say(fault,
            "the IMU's axes are not right-handed, or the robot was tilted another way than asked. "
            "At rest it must read +1 g on the axis that points up");
        tilted_ = false;
        return;
      }
    }
    if (seen_.imu_mount && correction.within(imu_tolerance)) {
      say(ok, "the IMU's mount: level reads {:.1f} degrees", correction.tilt / degree);
      return;
    }
    const Transform before = seen_.imu_mount.value_or(Transform{});
    (seen_.imu_mount ? say(fault, "the IMU is {}, compared with its mount", correction.text())
                     : say(fault, "the IMU has no mount, in tf or in the settings"))
        .changes = mount_lines("imu.mount",
                               {before.translation, correction.rotation * turn * before.rotation});
  }

  void judge_gyro() {
    const std::optional<Position>& bias = seen_.level.imu.gyro;
    if (!tilted_ || !seen_.nose_up || !bias) return;
    const Observation& pose = *seen_.nose_up;
    const Position axis = cross(pose.up(), pose.up_before);
    const double angle = angle_between(pose.up(), pose.up_before);
    const double share =
        dot(pose.turned - *bias * pose.since_before, axis) / (length(axis) * angle);
    const auto near = [&](double expected) { return abs(share / expected - 1) < 0.5; };
    if (!near(1)) {
      Finding& finding =
          say(fault, "the gyro counted {:.2g} times the tilt that gravity showed", share);
      if (near(1 / degree)) finding.changes = {{"imu.gyro_unit", "\"deg/s\""}};
      if (near(degree)) finding.changes = {{"imu.gyro_unit", "\"rad/s\""}};
    } else if (length(*bias) > max_gyro_bias) {
      say(fault, "the gyro reads {:.2f} rad/s at rest", length(*bias));
    } else {
      say(ok, "the gyro's sign and unit");
    }
  }

  /// Only its turns count, since its own frame need not be level.
  void judge_odometry() {
    const std::optional<Transform>& level = seen_.level.odometry_from_body;
    if (!tilted_ || odometry_judged_ || !level || !seen_.nose_up) return;
    const Rotation turn = inherited(settings_.odometry);
    const auto turned = [&](const std::optional<Observation>& pose) {
      const Transform after = pose ? pose->odometry_from_body.value_or(*level) : *level;
      const Rotation change = level->rotation.inverse() * after.rotation;
      return turn * change * turn.inverse();
    };
    const auto up_in = [&](const std::optional<Observation>& pose) {
      return turned(pose).inverse() * z_axis;
    };
    const Rotation pitching = turned(seen_.nose_up);
    const double felt_angle = angle_between(seen_.level.up(), seen_.nose_up->up());
    const double angle = 2 * std::acos(std::min(abs(pitching.w), 1.0));
    const Position nose_up = up_in(seen_.nose_up);
    const Position left_up = up_in(seen_.left_up);
    const bool rolled = angle_between(left_up, z_axis) > least_tilt / 2;
    if (abs(angle_between(nose_up, z_axis) - felt_angle) < least_tilt / 2 + felt_angle / 10 &&
        abs(nose_up.y) < nose_up.x * std::tan(2 * yaw_tolerance) &&
        (!rolled || left_up.y > abs(left_up.x))) {
      say(ok, "the odometry tilts as the robot does");
    } else if (angle < felt_angle / 2) {
      say(fault, "the odometry stayed level while the robot tilted: stairs need it in 3D");
    } else {
      say(fault, "the odometry tilted another way than the robot: its mount is wrong");
    }
  }

  void judge_profile() {
    int known_ahead = 0;
    double worst = 0;
    const Terrain terrain = seen_.level.terrain.value_or(Terrain{});
    for (std::size_t i = 0; i < terrain.z.size(); ++i) {
      if (std::isnan(terrain.z[i])) continue;
      known_ahead += terrain.x0 + i * terrain.dx > robot_.reach() ? 1 : 0;
      const double error = terrain.z[i] + robot_.ride_height();
      if (abs(error) > abs(worst)) worst = error;
    }
    if (known_ahead == 0) {
      say(fault, "the profile shows no ground from {:.1f} to {:.1f} m ahead", robot_.reach(),
          2.4 * robot_.reach());
    } else if (abs(worst) > 1.5 * height_tolerance) {
      say(fault, "a flat floor does not look flat: its profile is up to {:.2f} m too {}",
          abs(worst), worst > 0 ? "high" : "low");
    } else {
      say(ok, "a flat floor looks flat, to {:.0f} mm", abs(worst) * 1000);
    }
  }

  const Robot& robot_;
  const RosSettings& settings_;
  const Observations& seen_;
  Findings findings_;
  Rotation lidar_turn_;
  bool tilted_ = false;  ///< The IMU felt the nose rise.
  bool odometry_judged_ = false;
};

}  // namespace

Position Observation::up() const {
  // Far less than 1 g in any unit is an acceleration from which gravity was taken out.
  if (imu.accel && length(*imu.accel) > 0.5) return *imu.accel * (1 / length(*imu.accel));
  return imu.up ? *imu.up * (1 / length(*imu.up)) : Position{};
}

Findings judge_sensors(const Robot& robot, const RosSettings& settings, const Observations& seen) {
  return Judge(robot, settings, seen).run();
}

}  // namespace grouser::bridge
