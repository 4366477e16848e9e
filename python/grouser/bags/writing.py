"""The record of a drive as MCAP, in standard ROS 2 messages, for Foxglove or PlotJuggler."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from grouser import InputError, read_record
from grouser.bags.output import draft_of
from grouser.options import Name, listed

FORMAT = "grouser-mcap 1"
FLIPPERS = ("front_left", "front_right", "rear_left", "rear_right")
BODY, LEVEL = "chassis", "level"
LAST_STAMP = 2**31 - 1

STORE = get_typestore(Stores.ROS2_JAZZY)
MAKE: dict[str, Any] = {name.replace("/msg/", "/"): kind for name, kind in STORE.types.items()}
NO_VALUES = np.empty(0)
UNKNOWN, ABSENT = np.zeros(9), np.array([-1.0, *[0] * 8])
XYZ = [MAKE["sensor_msgs/PointField"](name, 4 * i, 7, 1) for i, name in enumerate("xyz")]


def vector(values: Sequence[float] = (0, 0, 0)) -> Any:
    return MAKE["geometry_msgs/Vector3"](*values)


def twist(header: Any, speed: float | None, turn: float | None) -> Any:
    linear, angular = (math.nan if value is None else value for value in (speed, turn))
    both = MAKE["geometry_msgs/Twist"](vector((linear, 0, 0)), vector((0, 0, angular)))
    return MAKE["geometry_msgs/TwistStamped"](header, both)


def joints(header: Any, angles: Sequence[float | None]) -> Any:
    known = {name: one for name, one in zip(FLIPPERS, angles, strict=True) if one is not None}
    positions = np.array(list(known.values()), float)
    return MAKE["sensor_msgs/JointState"](header, list(known), positions, NO_VALUES, NO_VALUES)


def imu(header: Any, accel: Sequence[float] | None, gyro: Sequence[float] | None) -> Any:
    parts = [MAKE["geometry_msgs/Quaternion"](0, 0, 0, 1), ABSENT]
    for values in (gyro, accel):
        parts += [vector(values), UNKNOWN] if values else [vector(), ABSENT]
    return MAKE["sensor_msgs/Imu"](header, *parts)


def cloud(header: Any, x0: float, dx: float, z: Any) -> Any:
    known = np.flatnonzero(np.isfinite(z))
    points = np.zeros((len(known), 3), "<f4")
    points[:, 0], points[:, 2] = x0 + dx * known, z[known]
    data = points.reshape(-1).view(np.uint8)
    return MAKE["sensor_msgs/PointCloud2"](
        header, 1, len(known), XYZ, False, 12, len(data), data, True
    )


def messages_of(tick: dict[str, Any], nanoseconds: int) -> Iterator[tuple[str, Any]]:
    stamp = MAKE["builtin_interfaces/Time"](*divmod(nanoseconds, 10**9))
    header = MAKE["std_msgs/Header"](stamp, BODY)
    yield "command", twist(header, tick["command_speed"], tick["command_turn"])
    yield "reason", MAKE["std_msgs/String"](tick["reason"] or "driving")
    if tick["speed"] is not None or tick["turn"] is not None:
        yield "request", twist(header, tick["speed"], tick["turn"])
    if tick["accel"] or tick["gyro"]:
        yield "imu", imu(header, tick["accel"], tick["gyro"])
    if tick["terrain"]:
        yield "terrain", cloud(MAKE["std_msgs/Header"](stamp, LEVEL), **tick["terrain"])
    for key in ("flippers", "command_flippers", "manual_flippers"):
        if tick[key]:
            yield key, joints(header, tick[key])
    for key in ("currents", "joints"):
        if tick[key]:
            layout = MAKE["std_msgs/MultiArrayLayout"]([], 0)
            yield key, MAKE["std_msgs/Float64MultiArray"](layout, np.array(tick[key], float))
    for kind, keys in {"Float64": ("pitch", "roll"), "Bool": ("auto", "override", "stop")}.items():
        yield from ((k, MAKE[f"std_msgs/{kind}"](tick[k])) for k in keys if tick[k] is not None)


class _Drive:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.connections: dict[str, Connection] = {}
        self.shift = 0.0
        self.time = 0.0

    def add(self, tick: dict[str, Any]) -> None:
        # A stamp cannot be negative, and a viewer sorts by time, but a sender's clock may do
        # anything. Where it leaves that range or steps back, the drive goes on from where it was.
        if math.isfinite(tick["t"]):
            if not self.time <= tick["t"] + self.shift <= LAST_STAMP:
                self.shift = self.time - tick["t"]
            self.time = max(self.time, tick["t"] + self.shift)
        nanoseconds = round(self.time * 1e6) * 1000
        for name, message in messages_of(tick, nanoseconds):
            kind = message.__msgtype__
            if name not in self.connections:
                topic = f"/grouser/{name}"
                self.connections[name] = self.writer.add_connection(topic, kind, typestore=STORE)
            self.writer.write(
                self.connections[name], nanoseconds, STORE.serialize_cdr(message, kind)
            )


def write_mcap(record: Name | Iterable[Name], out: Name, *, overwrite: bool = False) -> None:
    """Writes a record, or its parts in order, as one MCAP file."""
    parts = listed(record)
    with draft_of(out, overwrite, parts) as draft:
        folder = draft.with_name("bag")
        writer = Writer(folder, version=9, storage_plugin=StoragePlugin.MCAP)
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        writer.set_custom_data("format", FORMAT)
        with writer:
            drive = _Drive(writer)
            for part in parts:
                read_record(part, drive.add)
        if not drive.connections:
            raise InputError("the record has no ticks")
        (folder / "bag.mcap").replace(draft)
