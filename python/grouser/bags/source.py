"""The messages of any bag, as ROS 2 would have sent them."""

import contextlib
import heapq
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from grouser import InputError

HEADER = "std_msgs/msg/Header"
RENAMED_TYPES = {"tf/msg/tfMessage": "tf2_msgs/msg/TFMessage"}


class Message(NamedTuple):
    nanoseconds: int
    topic: str
    sender: int
    cdr: bytes


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """A damaged bag fails in rosbags, or in a decoder below it, with an error of any kind."""
    try:
        yield
    except Exception as error:
        cause = str(error) or "it is damaged"
        raise InputError(f"cannot read the bag {path}: {cause}") from error


def topic_of(connection: Connection) -> str:
    return "/" + connection.topic.removeprefix("/")


def ros1_converter(connection: Connection) -> Callable[[bytes], bytes]:
    types = get_types_from_msg(connection.msgdef.data, connection.msgtype)
    store = get_typestore(Stores.EMPTY)
    # With ROS 2's header in the store, rosbags drops ROS 1's sequence number.
    latest = get_typestore(Stores.LATEST).fielddefs
    store.register(types | {name: latest[name] for name in (HEADER, "builtin_interfaces/msg/Time")})
    return lambda raw: bytes(store.ros1_to_cdr(raw, connection.msgtype))


class Bag:
    """A .bag, .db3 or .mcap file, or the folder of a ROS 2 bag. It stays open with `stack`."""

    def __init__(self, path: Path, stack: contextlib.ExitStack) -> None:
        self.path = path
        with reading(path):
            is_ros1 = path.suffix == ".bag" and not path.is_dir()
            self.reader = rosbag1.Reader(path) if is_ros1 else rosbag2.Reader(path)
            self.reader.open()
        stack.callback(self.reader.close)

    def list_files(self) -> list[Path]:
        """The file itself, or every file in a ROS 2 bag's directory."""
        return list(self.path.rglob("*")) if self.path.is_dir() else [self.path]

    def topics(self) -> dict[str, str]:
        """The type of each that has messages."""
        return {
            topic_of(one): RENAMED_TYPES.get(one.msgtype, one.msgtype)
            for one in self.reader.connections
            if one.msgcount > 0
        }

    def messages(self, wanted: Callable[[str], bool]) -> Iterator[Message]:
        connections = [one for one in self.reader.connections if wanted(topic_of(one))]
        if not connections:  # To rosbags, none means all.
            return
        with reading(self.path):
            is_ros1 = isinstance(self.reader, rosbag1.Reader)
            known = {
                one.id: (topic_of(one), ros1_converter(one) if is_ros1 else bytes)
                for one in connections
            }
            for connection, nanoseconds, raw in self.reader.messages(connections):
                topic, to_cdr = known[connection.id]
                yield Message(nanoseconds, topic, connection.id, to_cdr(raw))


def merged(bags: list[Bag], wanted: Callable[[str], bool]) -> Iterator[Message]:
    return heapq.merge(*(bag.messages(wanted) for bag in bags), key=lambda one: one.nanoseconds)
