#include "bridge/conversions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "base/error.hpp"
#include "perception/height_map.hpp"
#include "perception/point_reader.hpp"

namespace grouser {
namespace {

bool is_absent(const std::array<double, 9>& covariance) { return covariance[0] == -1; }

std::optional<Vector3> narrow(const std::optional<Position>& vector) {
  if (!vector) return std::nullopt;
  const Vec3<float> floats = vector->as<float>();
  return Vector3{floats.x, floats.y, floats.z};
}

std::size_t size_of(const ros::PointField& field) {
  return field.datatype == ros::PointField::float32 ? sizeof(float) : sizeof(double);
}

const ros::PointField& coordinate(const ros::PointCloud2& cloud, const char* name) {
  const auto field = std::ranges::find(cloud.fields, name, &ros::PointField::name);
  if (field == cloud.fields.end()) throw InputError("the cloud has no field {}", name);
  if (field->datatype != ros::PointField::float32 && field->datatype != ros::PointField::float64)
    throw InputError("the cloud's {} is not a float", name);
  if (field->offset + size_of(*field) > cloud.point_step)
    throw InputError("the cloud's {} lies beyond a point's {} bytes", name, cloud.point_step);
  return *field;
}

template <class Number>
float number_at(const std::byte* place, bool swapped) {
  std::array<std::byte, sizeof(Number)> bytes;
  std::copy_n(place, bytes.size(), bytes.begin());
  if (swapped) std::ranges::reverse(bytes);
  return static_cast<float>(std::bit_cast<Number>(bytes));
}

}  // namespace

ImuSample ImuReading::sample() const {
  ImuSample sample = {std::nullopt, std::nullopt, narrow(accel), narrow(gyro)};
  if (up) {
    sample.pitch = std::atan2(up->x, std::copysign(std::hypot(up->y, up->z), up->z));
    sample.roll = std::atan2(up->y, std::hypot(up->x, up->z));
  }
  return sample;
}

void ImuMean::add(const ImuReading& reading) {
  const auto add_to = [](std::optional<Position>& sum, int& count, const Position& value) {
    sum = sum.value_or(Position{}) + value;
    ++count;
  };
  sum_.up = reading.up;
  if (reading.accel) add_to(sum_.accel, accels_, *reading.accel);
  if (reading.gyro) add_to(sum_.gyro, gyros_, *reading.gyro);
}

ImuReading ImuMean::take() {
  ImuReading mean = sum_;
  if (mean.accel) mean.accel = *mean.accel * (1.0 / accels_);
  if (mean.gyro) mean.gyro = *mean.gyro * (1.0 / gyros_);
  *this = {};
  return mean;
}

ImuReading read_imu(const ros::Imu& message, const RosSettings& settings,
                    const Rotation& body_from_imu) {
  ImuReading reading;
  if (!is_absent(message.linear_acceleration_covariance) && settings.accel_unit != "none") {
    reading.accel =
        body_from_imu * message.linear_acceleration * (settings.accel_unit == "g" ? gravity : 1);
  }
  if (!is_absent(message.angular_velocity_covariance)) {
    reading.gyro =
        body_from_imu * message.angular_velocity * (settings.gyro_unit == "deg/s" ? degree : 1);
  }
  // Drivers that have no orientation, such as Livox's, often leave it as it was made and do not
  // say so. Believing it would hold the robot level on any stairs.
  const Rotation& orientation = message.orientation;
  const bool untouched = orientation.x == 0 && orientation.y == 0 && orientation.z == 0;
  if (settings.use_orientation && !is_absent(message.orientation_covariance) &&
      !(untouched && reading.accel) && Transform{{}, orientation}.valid()) {
    reading.up = body_from_imu * (orientation.normalised().inverse() * z_axis);
  }
  if (!reading.up && !reading.accel)
    throw InputError("it has neither an orientation nor an acceleration");
  return reading;
}

JointGatherer::JointGatherer(const RosSettings& settings, const Robot& robot)
    : joints_(settings.joints), watched_(robot.watched_joints), watched_angles_(watched_.size()) {}

bool JointGatherer::add(const ros::JointState& message) {
  if (message.position.empty()) return false;  // It may hold only velocities or efforts.
  if (message.position.size() != message.name.size()) {
    throw InputError("it has {} names and {} positions", message.name.size(),
                     message.position.size());
  }
  for (std::size_t i = 0; i < message.name.size(); ++i) {
    for (int flipper = 0; flipper < flipper_count; ++flipper) {
      if (joints_[flipper].name.empty() || joints_[flipper].name != message.name[i]) continue;
      latest_[flipper] = joints_[flipper].angle_at(message.position[i]);
      heard_[flipper] = true;
    }
    for (std::size_t j = 0; j < watched_.size(); ++j) {
      if (watched_[j].name == message.name[i]) watched_angles_[j] = message.position[i];
    }
  }
  if (!awaited().empty()) return false;
  heard_ = {};
  complete_ = true;
  return true;
}

void JointGatherer::hand_over(Inputs& inputs) {
  handed_over_ = watched_angles_;
  std::ranges::fill(watched_angles_, std::nullopt);
  inputs.watched_joints = handed_over_;
  if (std::exchange(complete_, false)) inputs.flippers = latest_;
}

std::vector<std::string> JointGatherer::awaited() const {
  std::vector<std::string> names;
  for (int flipper = 0; flipper < flipper_count; ++flipper) {
    const std::string& name = joints_[flipper].name;
    if (!heard_[flipper] && !name.empty() && !std::ranges::contains(names, name))
      names.push_back(name);
  }
  return names;
}

PointView points_of(const ros::PointCloud2& cloud, std::vector<Vec3<float>>& storage) {
  if (cloud.width == 0 || cloud.height == 0) return {};
  const std::array fields = {&coordinate(cloud, "x"), &coordinate(cloud, "y"),
                             &coordinate(cloud, "z")};
  const std::size_t row = std::size_t{cloud.width} * cloud.point_step;
  // Some drivers leave `row_step` at zero.
  const std::size_t row_step = cloud.height == 1 || cloud.row_step == 0 ? row : cloud.row_step;
  if (row_step < row) throw InputError("the cloud's rows overlap");
  if (row > cloud.data.size() || cloud.height - 1 > (cloud.data.size() - row) / row_step) {
    throw InputError("the cloud is cut short: {} by {} points of {} bytes do not fit in {}",
                     cloud.height, cloud.width, cloud.point_step, cloud.data.size());
  }
  const bool swapped = cloud.is_bigendian != (std::endian::native == std::endian::big);
  if (!swapped && std::ranges::all_of(fields, [](auto* field) { return size_of(*field) == 4; })) {
    return {cloud.data.first((cloud.height - 1) * row_step + row),
            cloud.point_step,
            {fields[0]->offset, fields[1]->offset, fields[2]->offset},
            cloud.width,
            row_step};
  }
  storage.clear();
  for (std::size_t line = 0; line < cloud.height; ++line) {
    for (std::size_t start = 0; start < row; start += cloud.point_step) {
      const auto read = [&](const ros::PointField* field) {
        const std::byte* place = &cloud.data[line * row_step + start + field->offset];
        return size_of(*field) == 4 ? number_at<float>(place, swapped)
                                    : number_at<double>(place, swapped);
      };
      storage.push_back({read(fields[0]), read(fields[1]), read(fields[2])});
    }
  }
  return {std::as_bytes(std::span(storage))};
}

ros::PointCloud2 cloud_of(ros::Header header, std::span<const Vec3<float>> points) {
  return {.header = std::move(header),
          .width = static_cast<std::uint32_t>(points.size()),
          .fields = {{"x", 0}, {"y", 4}, {"z", 8}},
          .point_step = sizeof(Vec3<float>),
          .row_step = static_cast<std::uint32_t>(points.size_bytes()),
          .data = std::as_bytes(points)};
}

std::vector<Vec3<float>> moved_points(const PointView& view, const Transform& transform) {
  std::vector<Vec3<float>> points;
  std::array<std::array<float, 256>, 3> block;
  auto& [x, y, z] = block;
  PointReader reader(view);
  while (const int count = reader.read(x.data(), y.data(), z.data(), x.size())) {
    for (int i = 0; i < count; ++i) {
      // Zero is how some lidars say that there was no return.
      if (x[i] != 0 || y[i] != 0 || z[i] != 0)
        points.push_back((transform * Position{x[i], y[i], z[i]}).as<float>());
    }
  }
  return points;
}

ElevationMap elevation_of(const ros::GridMap& map, const std::string& layer,
                          const Transform& odometry_from_frame) {
  const std::size_t index = std::ranges::find(map.layers, layer) - map.layers.begin();
  if (index >= std::min(map.layers.size(), map.data.size())) {
    throw InputError("the map has no layer {}, only: {:.200}", layer,
                     fmt::to_string(fmt::join(map.layers, ", ")));
  }
  const auto& [layout, heights] = map.data[index];
  if (layout.dim.size() != 2 || layout.dim[0].label != "column_index" || layout.data_offset != 0)
    throw InputError("the map's layer is not column-major, as grid_map writes it");
  // grid_map's fromMessage reads only x and y of the pose. Some publishers put the robot's height
  // and orientation in the rest, though their cells are aligned with the header's frame.
  const Position& centre = map.info.pose.position;
  const ElevationMap elevation = {heights,
                                  static_cast<int>(layout.dim[1].size),
                                  static_cast<int>(layout.dim[0].size),
                                  map.info.resolution,
                                  odometry_from_frame * Transform{{centre.x, centre.y, 0}},
                                  map.outer_start_index,
                                  map.inner_start_index};
  if (!is_valid(elevation)) throw InputError("the map's size, start or pose is not valid");
  return elevation;
}

}  // namespace grouser
