// What perception takes in. SI units and radians. The body frame is at the chassis centre, with x
// forward, y left and z up. The odometry frame is any frame in which the ground stands still.
// Every span is read during the call, and not kept.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "perception/transform.hpp"

namespace grouser {

/// A part of the robot outside its hull, such as a link of an arm: a capsule in the body frame.
struct Limb {
  Vec3<float> from;
  Vec3<float> to;
  float radius;
};

/// The robot at one instant.
struct BodyState {
  double time = 0;  ///< s, on any one clock.
  Transform odometry_from_body = {};
  float pitch = 0;  ///< From the IMU, nose-up positive.
  float roll = 0;   ///< From the IMU, left-side-up positive.
  /// Front-left, front-right, rear-left, rear-right, tip-up positive. For one that is absent or
  /// not finite, all that it could sweep counts as robot.
  std::array<std::optional<float>, 4> flippers = {};
  std::span<const Limb> limbs = {};
};

/// Records that hold x, y and z as floats in the machine's byte order, as in a PointCloud2. They
/// need no alignment. Nothing past the end of `bytes` is read, whatever the other fields say.
struct PointView {
  std::span<const std::byte> bytes;
  std::size_t stride = 3 * sizeof(float);
  std::array<std::size_t, 3> offsets = {0, sizeof(float), 2 * sizeof(float)};
  /// Only for rows with padding at their ends: the records in a row, and the bytes.
  std::size_t row_points = 0;
  std::size_t row_stride = 0;
};

struct Scan {
  enum class Frame { sensor, odometry };

  PointView points;
  Transform odometry_from_sensor = {};  ///< Needed in either frame: the rays start there.
  Frame frame = Frame::sensor;          ///< Of the points.
};

/// A layer of a GridMap, in that message's own layout: column-major, with rows running towards -x
/// and columns towards -y, in a ring buffer. A height that is not finite is unknown.
struct ElevationMap {
  std::span<const float> heights;  ///< Along the grid frame's z.
  int rows = 0;
  int columns = 0;
  double cell_size = 0;
  Transform odometry_from_grid = {};  ///< The grid frame is at the middle of the map.
  int start_row = 0;                  ///< The message's `outer_start_index`.
  int start_column = 0;               ///< Its `inner_start_index`.
};

}  // namespace grouser
