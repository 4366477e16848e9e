// The ROS 2 messages that Grouser reads and writes, as plain structs with ROS's own field names.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "perception/transform.hpp"

namespace grouser::ros {

struct Time {
  std::int32_t sec = 0;
  std::uint32_t nanosec = 0;

  /// Zero, which means no stamp, for a time that a stamp cannot hold.
  static Time of(double seconds) {
    if (!(seconds > 0) || seconds >= INT32_MAX) return {};
    const double whole = std::floor(seconds);
    return {static_cast<std::int32_t>(whole), static_cast<std::uint32_t>((seconds - whole) * 1e9)};
  }
  [[nodiscard]] double seconds() const { return sec + nanosec * 1e-9; }
};

struct Header {
  Time stamp = {};
  std::string frame_id = {};
};

template <class Value>
struct Scalar {
  Value data = {};
};
using Bool = Scalar<bool>;
using Float64 = Scalar<double>;
using String = Scalar<std::string>;

struct MultiArrayDimension {
  std::string label;
  std::uint32_t size = 0;
  std::uint32_t stride = 0;
};

struct MultiArrayLayout {
  std::vector<MultiArrayDimension> dim = {};
  std::uint32_t data_offset = 0;
};

template <class Value>
struct MultiArray {
  MultiArrayLayout layout = {};
  std::vector<Value> data = {};
};
using Float64MultiArray = MultiArray<double>;

struct Clock {
  Time clock;
};

struct Twist {
  Position linear = {};
  Position angular = {};
};

struct TwistStamped {
  Header header;
  Twist twist;
};

/// A covariance that begins with -1 says that its quantity is absent.
struct Imu {
  Header header = {};
  Rotation orientation = {};
  std::array<double, 9> orientation_covariance = {};
  Position angular_velocity = {};
  std::array<double, 9> angular_velocity_covariance = {};
  Position linear_acceleration = {};
  std::array<double, 9> linear_acceleration_covariance = {};
};

struct JointState {
  Header header = {};
  std::vector<std::string> name = {};
  std::vector<double> position = {};
  std::vector<double> velocity = {};
  std::vector<double> effort = {};
};

struct Pose {
  Position position = {};
  Rotation orientation = {};

  [[nodiscard]] Transform transform() const { return {position, orientation}; }
};

struct PoseWithCovariance {
  Pose pose = {};
  std::array<double, 36> covariance = {};
};

struct TwistWithCovariance {
  Twist twist = {};
  std::array<double, 36> covariance = {};
};

struct Odometry {
  Header header = {};
  std::string child_frame_id = {};
  PoseWithCovariance pose = {};
  TwistWithCovariance twist = {};
};

struct TransformStamped {
  Header header;
  std::string child_frame_id;
  Transform transform;
};

struct TfMessage {
  std::vector<TransformStamped> transforms;
};

struct PointField {
  static constexpr std::uint8_t float32 = 7;
  static constexpr std::uint8_t float64 = 8;

  std::string name;
  std::uint32_t offset = 0;
  std::uint8_t datatype = float32;
  std::uint32_t count = 1;
};

struct PointCloud2 {
  Header header = {};
  std::uint32_t height = 1;
  std::uint32_t width = 0;
  std::vector<PointField> fields = {};
  bool is_bigendian = false;
  std::uint32_t point_step = 0;
  std::uint32_t row_step = 0;
  std::span<const std::byte> data = {};  ///< Not owned: a scan is never copied.
  bool is_dense = false;
};

struct GridMapInfo {
  double resolution = 0;
  double length_x = 0;
  double length_y = 0;
  Pose pose = {};
};

struct GridMap {
  Header header = {};
  GridMapInfo info = {};
  std::vector<std::string> layers = {};
  std::vector<std::string> basic_layers = {};
  std::vector<MultiArray<float>> data = {};
  std::uint16_t outer_start_index = 0;
  std::uint16_t inner_start_index = 0;
};

struct KeyValue {
  std::string key;
  std::string value;
};

struct DiagnosticStatus {
  static constexpr std::uint8_t ok = 0;
  static constexpr std::uint8_t warn = 1;
  static constexpr std::uint8_t error = 2;

  std::uint8_t level = ok;
  std::string name;
  std::string message;
  std::string hardware_id;
  std::vector<KeyValue> values = {};
};

struct DiagnosticArray {
  Header header;
  std::vector<DiagnosticStatus> status = {};
};

/// A DDS GUID. Humble pads it with zeros to 24 bytes.
template <std::size_t Size>
using Gid = Scalar<std::array<std::uint8_t, Size>>;

template <std::size_t GidSize>
struct NodeEntitiesInfo {
  std::string node_namespace;
  std::string node_name;
  std::vector<Gid<GidSize>> reader_gid_seq;
  std::vector<Gid<GidSize>> writer_gid_seq;
};

/// What ROS tools list nodes from.
template <std::size_t GidSize>
struct ParticipantEntitiesInfo {
  Gid<GidSize> gid;
  std::vector<NodeEntitiesInfo<GidSize>> node_entities_info_seq;
};
using HumbleParticipant = ParticipantEntitiesInfo<24>;
using JazzyParticipant = ParticipantEntitiesInfo<16>;

}  // namespace grouser::ros
