"""Writes a ROS 2 bag of so many minutes on a floor, for examples/ros2/ros2_control.toml."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)
MAKE: dict[str, Any] = {name.split("/")[-1]: kind for name, kind in STORE.types.items()}
JOINTS = [f"{end}_{side}_flipper_j" for end in ("front", "rear") for side in ("left", "right")]
RANDOM = np.random.default_rng(9)
FLOOR = RANDOM.uniform([-2, -0.4, 0], [3, 0.4, 0.005], (2000, 3)).astype("<f4")


def messages_at(tick: int) -> dict[str, Any]:
    """The sensors at 50 Hz, and the operator and the lidar at 10 Hz."""
    stamp = MAKE["Time"](tick // 50, tick % 50 * 20_000_000)
    body, odom = (MAKE["Header"](stamp, frame) for frame in ("base_link", "odom"))
    zero, level = MAKE["Vector3"](0, 0, 0), MAKE["Quaternion"](0, 0, 0, 1)
    up = MAKE["Vector3"](*RANDOM.normal([0, 0, 9.81], 0.01))
    twist = MAKE["Twist"](MAKE["Vector3"](0.15, 0, 0), zero)
    pose = MAKE["Pose"](MAKE["Point"](0.003 * tick, 0, 0), level)
    angles, none, nine, six = RANDOM.normal(0, 1e-4, 4), np.empty(0), np.zeros(9), np.zeros(36)
    motion = MAKE["PoseWithCovariance"](pose, six), MAKE["TwistWithCovariance"](twist, six)
    messages = {
        "/imu_sensor_broadcaster/imu": MAKE["Imu"](body, level, nine, zero, nine, up, nine),
        "/joint_states": MAKE["JointState"](body, JOINTS, angles, none, none),
        "/odometry/filtered": MAKE["Odometry"](odom, "base_link", *motion),
    }
    if tick % 5 == 0:
        fields = [MAKE["PointField"](name, 4 * i, 7, 1) for i, name in enumerate("xyz")]
        data = (FLOOR - np.array([0, 0, 0.091], "<f4")).ravel().view(np.uint8)
        layout = (1, len(FLOOR), fields, False, 12, len(data))
        messages |= {"/points": MAKE["PointCloud2"](body, *layout, data, True), "/cmd_vel": twist}
    return messages


def main() -> None:
    with Writer(Path(sys.argv[1]), version=9, storage_plugin=StoragePlugin.MCAP) as writer:
        connections = {
            topic: writer.add_connection(topic, message.__msgtype__, typestore=STORE)
            for topic, message in messages_at(0).items()
        }
        for tick in range(50, 50 + int(sys.argv[2]) * 3000):
            for topic, message in messages_at(tick).items():
                cdr = STORE.serialize_cdr(message, message.__msgtype__)
                writer.write(connections[topic], tick * 20_000_000, cdr)


if __name__ == "__main__":
    main()
