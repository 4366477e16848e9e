#pragma once

#include "bridge/board.hpp"
#include "bridge/pose_history.hpp"

namespace grouser::bridge {

/// The slow path: tf, odometry and scans or maps in, the profile out to the Board and to RViz.
class Mapper {
 public:
  /// s; an older pose, scan or map is refused.
  static constexpr Seconds max_age = 1;
  /// Seconds that a message waits for the tf transforms at its stamp.
  static constexpr Seconds transform_timeout = 0.3;
  /// s between profiles for the runtime, at the least, and between those for RViz.
  static constexpr Seconds cut_period = 0.04;
  static constexpr Seconds show_period = 0.1;

  /// A scan as it was placed.
  struct Sighting {
    /// What placed its points: the lidar's mount, the odometry, or tf alone.
    enum class By : std::uint8_t { mount, odometry, tf };

    PointView points;
    Transform body_from_points;
    Transform body_from_sensor;
    By by;
    std::string_view frame;  ///< The cloud's.
  };

  Mapper(Board& board, Send send);

  void receive(const Arrival& arrival, const Instant& instant);
  /// Takes the scans whose poses have come, and cuts a profile. Call it after receiving, and every
  /// `cut_period`.
  void run(const Instant& instant);

  /// `watch` will be shown each scan.
  void show_scans_to(std::function<void(const Sighting&)> watch) { watch_ = std::move(watch); }
  /// Forgets the ground.
  void reset() { perception_.reset(); }
  [[nodiscard]] std::optional<PoseHistory::Pose> pose() const { return poses_.newest(); }
  /// The pose, from the chassis centre, of the frame that the odometry follows.
  [[nodiscard]] const Transform& odometry_mount() const { return odometry_mount_; }

 private:
  struct Waiting {
    Arrival arrival;
    Moment arrived;
    Seconds time = NAN;      ///< When it was made. NaN if it will be refused, and so need not wait.
    std::string frame = {};  ///< The frame whose transform it needs.
  };

  [[nodiscard]] Waiting read_header(const Arrival& arrival, const Moment& now);
  [[nodiscard]] bool is_transform_pending(const Waiting& message, const Moment& now);
  void process_odometry(const Moment& now);
  void process_scans(const Moment& now);
  void take_odometry(const ros::Odometry& message, const Moment& arrived);
  void take_cloud(const ros::PointCloud2& cloud, const Moment& arrived);
  void take_map(const ros::GridMap& map, const Moment& arrived);
  [[nodiscard]] Seconds date(Topic topic, const ros::Header& header, const Moment& arrived);
  [[nodiscard]] Transform pose_at(Seconds time) const;
  [[nodiscard]] std::optional<BodyState> body_at(Seconds time, const Transform& pose);
  [[nodiscard]] BodyState known_body_at(Seconds time, const Transform& pose);
  [[nodiscard]] std::optional<TransformLookup> find_world_frame(std::string_view frame,
                                                                Seconds time);
  void cut(const Moment& now);
  void show(const Moment& now);

  Board& board_;
  const RosSettings& settings_;
  Send send_;
  std::function<void(const Sighting&)> watch_;
  Perception perception_;
  PoseHistory poses_;
  std::string odometry_frame_;
  std::string followed_frame_;
  Transform odometry_mount_;
  std::deque<Waiting> waiting_odometry_;
  std::deque<Waiting> waiting_scans_;
  std::vector<Vec3<float>> storage_;
  bool news_ = false;  ///< Since the last cut.
  Seconds cut_time_ = -INFINITY;
  Seconds show_time_ = -INFINITY;
  std::vector<Vec3<float>> shown_;  ///< The last profile, in the base's frame.
};

}  // namespace grouser::bridge
