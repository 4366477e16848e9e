#pragma once

#include "bridge/board.hpp"
#include "bridge/conversions.hpp"

namespace grouser::bridge {

/// Takes the clock, the IMU and the joints, and keeps what they said for the next tick.
class Instruments {
 public:
  explicit Instruments(Board& board)
      : board_(board),
        joints_(board.settings(), board.robot()),
        joint_check_(board.settings(), board.robot()) {}

  static constexpr bool takes(Topic topic) { return topic <= Topic::joints; }
  void receive(const Arrival& arrival, const Moment& now);

  /// Several IMU messages become their mean, so that a fast sensor's vibration does not alias.
  void hand_over(Inputs& inputs);

  /// The angles, if every one is fresh and finite.
  [[nodiscard]] std::optional<FourFlippers> flippers(const Moment& now) const;

 private:
  void take_imu(const ros::Imu& message, std::uint64_t sender, const Moment& now);
  void take_joints(const ros::JointState& message, std::uint64_t sender, const Moment& now);

  Board& board_;
  JointGatherer joints_;
  JointUnitCheck joint_check_;
  Seconds joints_time_ = -INFINITY;  ///< When all had last been heard of.
  ImuMean imu_;
  AttitudeFilter filter_;
  Seconds imu_time_ = -INFINITY;
  ImuUnitCheck imu_check_;
};

}  // namespace grouser::bridge
