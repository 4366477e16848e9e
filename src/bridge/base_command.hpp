// Commands to the base controller.
#pragma once

#include "bridge/cdr.hpp"
#include "bridge/topics.hpp"
#include "runtime/runtime.hpp"

namespace grouser::bridge {

/// `stamp` is ROS time. For 0, diff_drive_controller substitutes its own time.
inline void send_base_command(const RosSettings& settings, const Send& send, float speed,
                              float turn, Seconds stamp) {
  const ros::Twist twist = {{speed, 0, 0}, {0, 0, turn}};
  // The base's timeout counts from the stamp, so there is none if the clocks may differ.
  const ros::Header header = {ros::Time::of(settings.node.check_stamps ? stamp : 0),
                              settings.base.frame};
  send(Topic::base,
       settings.base.stamped ? ros::encode(ros::TwistStamped{header, twist}) : ros::encode(twist));
}

/// The highest speed from which the base can follow the runtime's braking ramp, m/s.
inline float compute_speed_limit(float max_deceleration) {
  return max_deceleration > 0 ? max_deceleration * Runtime::stop_time : INFINITY;
}

}  // namespace grouser::bridge
