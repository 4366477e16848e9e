"""ROS 1 and ROS 2 bags, through rosbags. They are read with the ROS 2 node's settings file."""

from grouser.bags.reading import Summary, replay, to_log
from grouser.bags.writing import write_mcap

__all__ = ["Summary", "replay", "to_log", "write_mcap"]
