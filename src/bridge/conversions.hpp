// From ROS messages to what the runtime and perception take. These know no clock and no DDS, so a
// bag can use them too. Each throws InputError at a message that it cannot use.
#pragma once

#include "bridge/messages.hpp"
#include "bridge/settings.hpp"

namespace grouser {

/// What an Imu message holds, in SI units, on the axes of the frame that it is turned into.
struct ImuReading {
  std::optional<Position> up;  ///< A unit vector, from the orientation.
  std::optional<Position> accel;
  std::optional<Position> gyro;

  [[nodiscard]] ImuSample sample() const;
};

/// The mean of several readings. The orientation is the newest, since it is filtered already.
class ImuMean {
 public:
  void add(const ImuReading& reading);
  /// Then starts afresh.
  ImuReading take();

 private:
  ImuReading sum_;
  int accels_ = 0;
  int gyros_ = 0;
};

/// A value that is not finite is passed on, for the runtime to report.
ImuReading read_imu(const ros::Imu& message, const RosSettings& settings,
                    const Rotation& body_from_imu);

/// Gathers angles by name from JointState messages, each of which may hold any of the joints.
class JointGatherer {
 public:
  JointGatherer(const RosSettings& settings, const Robot& robot);

  /// True if each flipper has now been heard of anew.
  bool add(const ros::JointState& message);
  /// Sets `watched_joints`, which last until the next call, and `flippers` once each has been heard
  /// of anew. So one joint that falls silent makes them all stale.
  void hand_over(Inputs& inputs);

  /// However old.
  [[nodiscard]] const FourFlippers& latest() const { return latest_; }
  /// The joints that the next sample still lacks.
  [[nodiscard]] std::vector<std::string> awaited() const;

 private:
  std::array<JointSettings, flipper_count> joints_;
  std::vector<WatchedJoint> watched_;
  FourFlippers latest_;
  std::array<bool, flipper_count> heard_ = {};
  bool complete_ = false;
  std::vector<std::optional<float>> watched_angles_;
  std::vector<std::optional<float>> handed_over_;
};

/// A view of the message's own bytes if they are floats in the machine's order, or else of a copy
/// in `storage`.
PointView points_of(const ros::PointCloud2& cloud, std::vector<Vec3<float>>& storage);

/// A message that points into `points`.
ros::PointCloud2 cloud_of(ros::Header header, std::span<const Vec3<float>> points);

/// Every point of `view`, moved by `transform`.
std::vector<Vec3<float>> moved_points(const PointView& view, const Transform& transform);

/// A view of the message's own heights. `odometry_from_frame` places its header's frame.
ElevationMap elevation_of(const ros::GridMap& map, const std::string& layer,
                          const Transform& odometry_from_frame);

}  // namespace grouser
