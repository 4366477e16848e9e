#include "bridge/mapper.hpp"

#include "bridge/cdr.hpp"
#include "bridge/conversions.hpp"
#include "runtime/monitors.hpp"

namespace grouser::bridge {
namespace {

constexpr std::size_t max_waiting_scans = 4;
constexpr std::size_t max_waiting_poses = 100;
constexpr Seconds early = 1e-3;  // A period that is this little short has passed.

void expect_taken(Intake intake) {
  if (intake == Intake::empty) throw InputError("it shows no ground near the robot");
  if (intake == Intake::rejected) throw InputError("its sensor is not on the robot");
}

}  // namespace

Mapper::Mapper(Board& board, Send send)
    : board_(board),
      settings_(board.settings()),
      send_(std::move(send)),
      perception_(board.robot(), settings_.perception) {}

void Mapper::receive(const Arrival& arrival, const Instant& instant) {
  const Moment now = board_.moment(instant);
  if (arrival.topic == Topic::cloud || arrival.topic == Topic::grid_map)
    return waiting_scans_.push_back(read_header(arrival, now));
  if (arrival.topic == Topic::odometry) {
    waiting_odometry_.push_back(read_header(arrival, now));
    return process_odometry(now);
  }
  board_.offer(arrival, now, [&](std::span<const std::byte> bytes) {
    for (const ros::TransformStamped& link : ros::decode<ros::TfMessage>(bytes).transforms) {
      std::optional<Seconds> time;
      if (arrival.topic == Topic::tf) time = board_.convert_stamp(link.header.stamp, now);
      board_.lock()->frames.add(link, time);
    }
  });
}

Mapper::Waiting Mapper::read_header(const Arrival& arrival, const Moment& now) {
  try {
    if (!arrival.bytes) return {arrival, now};
    const auto header = ros::decode<ros::Header>(*arrival.bytes);
    return {arrival, now, date(arrival.topic, header, now),
            arrival.topic == Topic::odometry
                ? ros::decode<ros::Odometry>(*arrival.bytes).child_frame_id
                : header.frame_id};
  } catch (const InputError&) {
    return {arrival, now};  // It is refused, with this reason, when it is processed.
  }
}

bool Mapper::is_transform_pending(const Waiting& message, const Moment& now) {
  if (std::isnan(message.time) || !(abs(now.time - message.arrived.time) < transform_timeout))
    return false;
  const auto is_mount_pending = [&](std::string_view frame) {
    const auto lookup = board_.lock()->frames.find(settings_.base.frame, frame, message.time);
    return lookup && lookup->is_pending;
  };
  if (!settings_.lidar.mount.given && is_mount_pending(settings_.lidar_frame)) return true;
  const std::optional<TransformLookup> world = find_world_frame(message.frame, message.time);
  return world ? world->is_pending : is_mount_pending(message.frame);
}

void Mapper::process_odometry(const Moment& now) {
  for (; !waiting_odometry_.empty(); waiting_odometry_.pop_front()) {
    const Waiting& pose = waiting_odometry_.front();
    if (waiting_odometry_.size() <= max_waiting_poses && is_transform_pending(pose, now)) break;
    board_.offer(pose.arrival, now, [&](std::span<const std::byte> bytes) {
      take_odometry(ros::decode<ros::Odometry>(bytes), pose.arrived);
    });
  }
}

void Mapper::process_scans(const Moment& now) {
  for (; !waiting_scans_.empty(); waiting_scans_.pop_front()) {
    const Waiting& scan = waiting_scans_.front();
    const bool pose_may_come = abs(now.time - scan.time) < max_age && !poses_.at(scan.time) &&
                               poses_.newest().value_or(PoseHistory::Pose{}).time < scan.time;
    if (waiting_scans_.size() <= max_waiting_scans &&
        (pose_may_come || is_transform_pending(scan, now))) {
      break;
    }
    board_.offer(scan.arrival, now, [&](std::span<const std::byte> bytes) {
      scan.arrival.topic == Topic::cloud
          ? take_cloud(ros::decode<ros::PointCloud2>(bytes), scan.arrived)
          : take_map(ros::decode<ros::GridMap>(bytes), scan.arrived);
      news_ = true;
    });
  }
}

void Mapper::run(const Instant& instant) {
  const Moment now = board_.moment(instant);
  process_odometry(now);
  process_scans(now);
  if (news_ && abs(now.time - cut_time_) + early >= cut_period) cut(now);
  if (settings_.has_terrain() && abs(now.time - show_time_) + early >= show_period) show(now);
}

void Mapper::take_odometry(const ros::Odometry& message, const Moment& arrived) {
  const Seconds time = date(Topic::odometry, message.header, arrived);
  const Transform pose = message.pose.pose.transform();
  if (!pose.valid()) throw InputError("its pose is not valid");
  const std::string_view frame = bare(message.header.frame_id);
  followed_frame_ = message.child_frame_id.empty() ? settings_.base.frame : message.child_frame_id;
  odometry_mount_ = board_.mount(settings_.odometry, followed_frame_, time);
  if (frame != odometry_frame_) {
    odometry_frame_ = frame;
    poses_ = {};
    perception_.reset();
  }
  poses_.add({time, pose.normalised() * odometry_mount_.inverse()});
  news_ = true;
}

Seconds Mapper::date(Topic topic, const ros::Header& header, const Moment& arrived) {
  const Seconds max_scan_age = std::max<Seconds>(max_age, settings_.perception.max_age);
  return board_.date(topic, header, arrived, topic == Topic::odometry ? max_age : max_scan_age);
}

Transform Mapper::pose_at(Seconds time) const {
  const std::optional<Transform> pose = poses_.at(time);
  if (!pose) throw InputError("there is no odometry for its time");
  return *pose;
}

std::optional<BodyState> Mapper::body_at(Seconds time, const Transform& pose) {
  const auto distance = [&](const Stance& stance) { return abs(stance.time - time); };
  const Board::Lock state = board_.lock();
  const auto nearest = std::ranges::min_element(state->stances, {}, distance);
  if (nearest == state->stances.end() || distance(*nearest) > sensor_lifetime) return std::nullopt;
  return BodyState{time, pose, nearest->pitch, nearest->roll, nearest->flippers};
}

BodyState Mapper::known_body_at(Seconds time, const Transform& pose) {
  const std::optional<BodyState> body = body_at(time, pose);
  if (!body) throw InputError("there is no IMU sample for its time");
  // Only the first scan fills in the ground under the robot, and it needs them for that.
  if (body->flippers == FourFlippers{} && !settings_.array_order.empty())
    throw InputError("there are no flipper angles for its time");
  return *body;
}

/// Absent unless `frame` stands still in the world: tf joins it to the odometry's frame by a way
/// that does not lead through the robot. Such links are a localiser's corrections, which are
/// published rarely and stay valid, so their users allow extrapolation.
std::optional<TransformLookup> Mapper::find_world_frame(std::string_view frame, Seconds time) {
  return board_.lock()->frames.find(odometry_frame_, frame, time,
                                    {settings_.base.frame, followed_frame_});
}

void Mapper::take_cloud(const ros::PointCloud2& cloud, const Moment& arrived) {
  const Seconds time = date(Topic::cloud, cloud.header, arrived);
  const PointView points = points_of(cloud, storage_);
  const Transform pose = pose_at(time);
  const std::string_view frame = bare(cloud.header.frame_id);
  const std::string_view named = bare(settings_.lidar_frame);
  const std::optional<TransformLookup> world = find_world_frame(frame, time);
  const bool own_frame =
      !world && (named.empty() ? frame != bare(settings_.base.frame) : frame == named);

  // The rays start at the sensor, whichever frame their ends are given in.
  const Point assumed = board_.robot().lidar.position;
  const Transform mount = own_frame || !named.empty() || settings_.lidar.mount.given
                              ? board_.mount(settings_.lidar, own_frame ? frame : named, time)
                              : Transform{{assumed.x, 0, assumed.z}};
  using By = Sighting::By;
  Sighting sighting = {points, mount, mount, By::mount, frame};
  if (world) {
    sighting.body_from_points =
        pose.inverse() * world->get_checked_transform(/*allow_extrapolation=*/true);
    sighting.by = By::odometry;
  } else if (!own_frame) {
    sighting.body_from_points = board_.body_from(frame, time);
    sighting.by = By::tf;
  }
  if (watch_) watch_(sighting);

  Scan scan = {points, pose * mount};
  if (world && frame == odometry_frame_) {
    scan.frame = Scan::Frame::odometry;
  } else if (!own_frame) {
    storage_ = moved_points(points, mount.inverse() * sighting.body_from_points);
    scan.points = {std::as_bytes(std::span(storage_))};
  }
  expect_taken(perception_.add_scan(scan, known_body_at(time, pose)));
}

void Mapper::take_map(const ros::GridMap& map, const Moment& arrived) {
  const Seconds time = date(Topic::grid_map, map.header, arrived);
  // A map that stands still in the world is as good now as when it was made.
  const Seconds latest = std::max(time, pose().value_or(PoseHistory::Pose{}).time);
  const std::optional<TransformLookup> world = find_world_frame(map.header.frame_id, latest);
  const Seconds when = world ? latest : time;
  const Transform pose = pose_at(when);
  const Transform odometry_from_frame =
      world ? world->get_checked_transform(/*allow_extrapolation=*/true)
            : pose * board_.body_from(map.header.frame_id, time);
  expect_taken(perception_.set_elevation_map(
      elevation_of(map, settings_.grid_layer, odometry_from_frame), known_body_at(when, pose)));
}

void Mapper::cut(const Moment& now) {
  news_ = false;
  const std::optional<PoseHistory::Pose> pose = poses_.newest();
  // Scans alone must not keep alive a profile that was cut where the robot no longer is.
  if (!pose || !(abs(now.time - pose->time) <= max_age)) return;
  const std::optional<BodyState> body = body_at(pose->time, pose->transform);
  const std::optional<Profile> profile = body ? perception_.profile(*body) : std::nullopt;
  if (!body || !profile) return;
  cut_time_ = now.time;
  Terrain terrain = {pose->time, profile->x0, profile->dx, {profile->z.begin(), profile->z.end()}};
  board_.lock()->terrain = std::move(terrain);

  const Transform base_from_level =
      settings_.base.centre.pose() *
      Transform{{}, Rotation::about(x_axis, -body->roll) * Rotation::about(y_axis, body->pitch)};
  shown_.clear();
  for (std::size_t i = 0; i < profile->z.size(); ++i) {
    const Position point = {profile->x0 + i * profile->dx, 0, profile->z[i]};
    if (std::isfinite(point.z)) shown_.push_back((base_from_level * point).as<float>());
  }
}

void Mapper::show(const Moment& now) {
  // On the beat, unless a whole one was missed.
  const Seconds next = show_time_ + show_period;
  show_time_ = abs(now.time - next) < show_period ? next : now.time;
  if (!(abs(now.time - cut_time_) <= max_age)) shown_.clear();
  send_(Topic::profile,
        ros::encode(cloud_of({ros::Time::of(now.ros), settings_.base.frame}, shown_)));
}

}  // namespace grouser::bridge
