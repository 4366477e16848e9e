import csv
import functools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, program
from rosbags import rosbag1, rosbag2
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

import grouser
from grouser import bags

SETTINGS = ROOT / "examples/ros2/ros2_control.toml"
WIRING = {"robot": "nubot", "ros2": SETTINGS}
IMU = "/imu_sensor_broadcaster/imu"
START = 1_700_000_000
TIMES = np.arange(150) / 50
JOINTS = [f"{end}_{side}_flipper_j" for end in ("front", "rear") for side in ("left", "right")]


class Recorder:
    """Writes messages from only the fields that matter, for either ROS."""

    def __init__(self, kind, start=START, nanosec_scale=1):
        self.start = start
        self.nanosec_scale = nanosec_scale
        self.ros1 = kind == "bag"
        self.path = Path("drive.bag" if self.ros1 else f"drive-{kind}")
        self.store = get_typestore(Stores.ROS1_NOETIC if self.ros1 else Stores.ROS2_JAZZY)
        if self.ros1:
            tf = "geometry_msgs/TransformStamped[] transforms"
            self.store.register(get_types_from_msg(tf, "tf2_msgs/msg/TFMessage"))
            self.writer = rosbag1.Writer(self.path)
        else:
            plugin = rosbag2.StoragePlugin["MCAP" if kind == "mcap" else "SQLITE3"]
            self.writer = rosbag2.Writer(self.path, version=9, storage_plugin=plugin)
        self.writer.open()
        self.connections = {}

    def value(self, field, given):
        kind, detail = field
        if kind.name == "BASE":
            return given or ("" if detail[0] == "string" else 0)
        if kind.name == "NAME":
            given = given or ({"w": 1} if detail.endswith("Quaternion") else {})
            fields = self.store.fielddefs[detail][1]
            return self.store.types[detail](*(self.value(f, given.get(key)) for key, f in fields))
        item, count = detail
        if item[0].name == "BASE" and item[1][0] != "string":
            return np.asarray(np.zeros(count) if given is None else given, item[1][0])
        return [self.value(item, one) for one in given or []]

    def write(self, topic, name, time, /, frame="", late=0, **given):
        name, nanoseconds = name.replace("/", "/msg/"), self.start * 10**9 + round(time * 1e9)
        sec, nanosec = divmod(nanoseconds - late * 10**9, 10**9)
        nanosec = round(nanosec * self.nanosec_scale)
        given["header"] = {"stamp": {"sec": sec, "nanosec": nanosec}, "frame_id": frame}
        fields = self.store.fielddefs[name][1]
        message = self.store.types[name](*(self.value(f, given.get(key)) for key, f in fields))
        if topic not in self.connections:
            self.connections[topic] = self.writer.add_connection(topic, name, typestore=self.store)
        serialise = self.store.serialize_ros1 if self.ros1 else self.store.serialize_cdr
        self.writer.write(self.connections[topic], nanoseconds, serialise(message, name))


def mount(frame, **transform):
    return {"header": {"frame_id": "base_link"}, "child_frame_id": frame, "transform": transform}


def drive_at_a_step(kind, times=TIMES, late=0, enable=False):
    """At 0.15 m/s towards a step of 0.2 m at x = 1.1, with an IMU that is upside down."""
    bag, random = Recorder(kind), np.random.default_rng(0)
    mounts = [mount("imu", rotation={"x": 1}), mount("lidar", translation={"z": 0.5})]
    bag.write("/tf_static", "tf2_msgs/TFMessage", 0, transforms=mounts)
    x, y = (one.ravel() for one in np.meshgrid(np.arange(-2, 3, 0.02), np.arange(-0.4, 0.4, 0.04)))
    axes = [
        {"name": name, "offset": 4 * i, "datatype": 7, "count": 1} for i, name in enumerate("xyz")
    ]
    for tick, time in enumerate(times):
        accel = dict(zip("xyz", random.normal([0, 0, -9.81], 0.01), strict=True))
        readings = {"linear_acceleration": accel, "orientation_covariance": [-1] + [0] * 8}
        bag.write(IMU, "sensor_msgs/Imu", time, "imu", late, **readings)
        angles = random.normal([-0.1, -0.1, 0.2, 0.2], 1e-4)
        bag.write("/joint_states", "sensor_msgs/JointState", time, name=JOINTS, position=angles)
        pose = {"pose": {"position": {"x": 0.15 * tick / 50, "z": 0.091}}}
        bag.write("/odometry/filtered", "nav_msgs/Odometry", time, "odom", pose=pose)
        if tick % 5 == 2:
            points = np.stack([x - 0.15 * tick / 50, y, 0.2 * (x > 1.1) - 0.591], 1).astype("<f4")
            layout = {"height": 1, "width": len(x), "point_step": 12, "row_step": points.nbytes}
            layout |= {"fields": axes, "data": points.ravel().view(np.uint8)}
            bag.write("/points", "sensor_msgs/PointCloud2", time, "lidar", **layout)
            bag.write("/cmd_vel", "geometry_msgs/Twist", time + 0.001, linear={"x": 0.15})
            if enable:
                bag.write("/grouser/enable", "std_msgs/Bool", time, data=True)
            base = "/diff_drive_controller/cmd_vel"
            bag.write(base, "geometry_msgs/Twist", time + 0.002, linear={"x": 0.125})
    bag.writer.close()
    return bag.path


def ticks_of(record):
    ticks = []
    grouser.read_record(record, ticks.append)
    return ticks


def columns_of(log):
    rows = list(csv.DictReader(Path(log).read_text().splitlines()[1:]))
    return {key: np.array([float(row[key]) for row in rows if row[key]]) for key in rows[0]}


def test_an_enable_that_was_on_before_the_recording_counts():
    bags.replay(drive_at_a_step("bag", enable=True), "record.csv", **WIRING)
    assert [tick["auto"] for tick in ticks_of("record.csv") if tick["auto"] is not None][-1]


def test_a_log_counts_the_orders_is_no_record_and_replaces_no_input():
    bag = drive_at_a_step("bag")
    summary = bags.to_log(bag, "log.csv", **WIRING)
    assert summary.topics["/diff_drive_controller/cmd_vel"].used == 30
    with pytest.raises(grouser.InputError, match="a reflex log"):
        bags.write_mcap("log.csv", "log.mcap")
    with pytest.raises(grouser.InputError, match="is also an input"):
        bags.to_log(bag, bag, overwrite=True, **WIRING)


def test_no_input_is_overwritten():
    bag = drive_at_a_step("db3", TIMES[:10])
    Path("run").mkdir()
    sources = {
        "ros2.toml": SETTINGS,
        "robot.toml": ROOT / "robots/nubot.toml",
        "run/policy.json": ROOT / "policies/nubot.json",
        "run/reflex.json": ROOT / "reflexes/nubot.json",
        "other.json": ROOT / "reflexes/nubot.json",
    }
    for name, source in sources.items():
        Path(name).write_bytes(source.read_bytes())
    Path("link.toml").symlink_to("ros2.toml")
    bags.replay(bag, "record.csv", **WIRING)
    wiring = {"robot": "robot.toml", "ros2": "ros2.toml", "overwrite": True}
    replay = functools.partial(bags.replay, bag, controller="run/policy.json", **wiring)
    shared = ["ros2.toml", "./link.toml", "robot.toml", *bag.iterdir()]
    for write, inputs in [
        (functools.partial(bags.to_log, bag, **wiring), shared),
        (replay, [*shared, "run/policy.json", "run/reflex.json"]),
        (functools.partial(replay, reflex="other.json"), ["other.json"]),
        (functools.partial(bags.write_mcap, "record.csv", overwrite=True), ["record.csv"]),
    ]:
        for path in inputs:
            contents = Path(path).read_bytes()
            with pytest.raises(grouser.InputError, match="is also an input"):
                write(path)
            assert Path(path).read_bytes() == contents


def record_rocking_robot(joint_scale=1, gyro_scale=1, nanosec_scale=1, time_scale=1, manual=0):
    """Six seconds at 0.15 m/s, pitching by 6 degrees, with all flippers at 0.5 rad."""
    bag = Recorder("mcap", 1000, nanosec_scale)
    bag.write("/tf_static", "tf2_msgs/TFMessage", 0, transforms=[mount("imu")])
    for tick in range(300):
        phase, time = tick / 25, tick / 50 * time_scale
        pitch, pitch_rate = 0.1 * np.sin(phase), 0.2 * np.cos(phase)
        accel = {"x": 9.81 * np.sin(pitch), "z": 9.81 * np.cos(pitch)}
        imu = {"linear_acceleration": accel, "angular_velocity": {"y": -pitch_rate * gyro_scale}}
        bag.write(IMU, "sensor_msgs/Imu", time, "imu", **imu)
        joints = {"name": JOINTS, "position": [0.5 * joint_scale] * 4}
        bag.write("/joint_states", "sensor_msgs/JointState", time, **joints)
        bag.write("/cmd_vel", "geometry_msgs/Twist", time, linear={"x": 0.15})
        bag.write("/grouser/manual_flippers", "std_msgs/Float64MultiArray", time, data=[manual] * 4)
    bag.writer.close()
    return bag.path


@pytest.mark.parametrize(
    ("fault", "topic", "cause"),
    [
        ({}, IMU, ""),
        ({"joint_scale": 57.3}, "/joint_states", "seems to be in degrees"),
        ({"gyro_scale": 57.3}, IMU, "imu.gyro_unit"),
        ({"nanosec_scale": 1e-3}, IMU, "milliseconds or microseconds"),
        ({"manual": 20}, "/grouser/manual_flippers", "seems to be in deg/s"),
    ],
)
def test_wrong_unit_stops_replay_and_fails_log(fault, topic, cause):
    bag = record_rocking_robot(**fault)
    summary = bags.replay(bag, "record.csv", controller="manual", reflex="none", **WIRING)
    speeds = [tick["command_speed"] for tick in ticks_of("record.csv")[-100:]]
    assert cause in summary.topics[topic].problem
    assert max(speeds) == pytest.approx(0 if fault else 0.15)
    if fault and "manual" not in fault:
        with pytest.raises(grouser.InputError, match=cause):
            bags.to_log(bag, "log.csv", **WIRING)
        assert not Path("log.csv").exists()


@pytest.mark.parametrize("time_scale", [1e-3, 1e3])
def test_bag_time_in_wrong_unit_is_rejected(time_scale):
    with pytest.raises(grouser.InputError, match="timestamps are not in nanoseconds"):
        bags.replay(record_rocking_robot(time_scale=time_scale), "record.csv", **WIRING)


def test_repeated_enable_counts_once_and_later_one_shot_counts_again():
    bag = Recorder("mcap")
    for time in (0, 2, 4, 6, 12):
        bag.write("/grouser/enable", "std_msgs/Bool", time, data=True)
    for time in np.arange(0, 13, 0.05):
        bag.write("/tf_static", "tf2_msgs/TFMessage", time, transforms=[mount("imu")])
        bag.write(IMU, "sensor_msgs/Imu", time, "imu", linear_acceleration={"z": 9.81})
        bag.write("/joint_states", "sensor_msgs/JointState", time, name=JOINTS, position=[0] * 4)
    bag.write("/grouser/manual_flippers", "std_msgs/Float64MultiArray", 1, data=[0.1] * 4)
    bag.writer.close()
    bags.replay(bag.path, "record.csv", **WIRING)
    enables = [tick["t"] - START for tick in ticks_of("record.csv") if tick["auto"]]
    assert enables == pytest.approx([0, 12], abs=0.05)


def test_a_replay_sees_the_step_and_raises_the_flippers_in_any_format():
    summary = bags.replay(drive_at_a_step("bag"), "ros1.csv", **WIRING)
    assert all(use.refused == 0 for use in summary.topics.values()), summary
    assert summary.topics["/points"].used == 30
    last = [tick for tick in ticks_of("ros1.csv") if tick["terrain"]][-1]
    terrain = last["terrain"]
    step = terrain["x0"] + terrain["dx"] * np.argmax(terrain["z"] > 0)
    assert step == pytest.approx(1.1 - 0.15 * (last["t"] - START), abs=0.05)
    assert last["command_speed"] > 0
    bags.replay("drive.bag", "geometric.csv", controller="geometric", **WIRING)
    assert max(tick["command_flippers"][0] or 0 for tick in ticks_of("geometric.csv")) > 0.15
    assert program("drive", "--robot=nubot", "--replay=ros1.csv").returncode == 0

    for kind in ("db3", "mcap"):
        folder = drive_at_a_step(kind)
        for source in (folder, *folder.glob(f"*.{kind}")):
            bags.replay(source, "ros2.csv", overwrite=True, **WIRING)
            assert Path("ros2.csv").read_text() == Path("ros1.csv").read_text(), source


@pytest.mark.parametrize("kind", ["bag", "db3", "mcap"])
def test_a_log_is_in_the_robots_axes_with_what_the_tracks_were_told(kind):
    bags.to_log(drive_at_a_step(kind), "log.csv", **WIRING)
    log = columns_of("log.csv")
    expected = {"accel_z": 9.81, "flipper_fl": 0.1, "flipper_rr": 0.2}
    for key, value in (expected | {"speed": 0.15, "command_speed": 0.125}).items():
        assert len(log[key]) >= 29
        np.testing.assert_allclose(log[key], value, rtol=0.01)
    done = program("reflex", "eval", "--robot=nubot", "log.csv", "--threads=1")
    assert done.returncode == 0, done.stderr


def test_a_long_silence_parts_the_log_and_costs_nothing():
    bag = drive_at_a_step("db3", np.r_[np.arange(20) / 50, 1e8 + np.arange(20) / 50])
    bags.to_log(bag, "log.csv", **WIRING)
    assert np.sum(np.diff(columns_of("log.csv")["t"]) > 1) == 1
    assert sum(bags.replay(bag, "record.csv", **WIRING).reasons.values()) < 400


def test_what_cannot_be_used_is_named_and_no_file_is_left():
    Path("other.toml").write_text(SETTINGS.read_text().replace(IMU, "/imu"))
    Path("type.toml").write_text(
        SETTINGS.read_text()
        .replace("/odometry/filtered", "/odom")
        .replace("/points", "/odometry/filtered")
    )
    late = drive_at_a_step("bag", np.arange(10) / 50, late=100)
    Path("cut.bag").write_bytes(late.read_bytes()[:20_000])
    Path("noise.mcap").write_bytes(os.urandom(1000))
    before = set(os.listdir())
    for bag, settings, cause in [
        (late, "other.toml", f"no /imu, .* its IMU topics: {IMU}"),
        (late, "type.toml", "expected sensor_msgs/msg/PointCloud2"),
        (late, SETTINGS, "its stamp is 100.00 s old"),
        ("cut.bag", SETTINGS, "cannot read the bag cut.bag"),
        ("noise.mcap", SETTINGS, "cannot read the bag noise.mcap"),
        ("absent", SETTINGS, "does not exist"),
    ]:
        with pytest.raises(grouser.InputError, match=cause):
            bags.replay(bag, "out.csv", robot="nubot", ros2=settings)
    assert set(os.listdir()) == before


@pytest.mark.skipif("GROUSER_DATA" not in os.environ, reason="it needs real bags")
@pytest.mark.parametrize(("name", "height"), [("grid_map.bag", 0.1), ("grid_map_bag.db3", 1)])
def test_a_real_elevation_map_becomes_the_profile(name, height):
    """These bags hold maps alone, so a second one has a robot that stands at their origin."""
    real = Path(os.environ["GROUSER_DATA"], "grid_map", name)
    with AnyReader([real], default_typestore=get_typestore(Stores.EMPTY)) as reader:
        start, seconds = reader.start_time // 10**9 - 1, reader.duration / 1e9 + 3
    bag = Recorder("mcap", start)
    bag.write("/tf_static", "tf2_msgs/TFMessage", 0, late=start, transforms=[mount("imu")])
    for time in np.arange(0, seconds, 0.05):
        bag.write(IMU, "sensor_msgs/Imu", time, "imu", start, linear_acceleration={"z": 9.81})
        bag.write("/odometry/filtered", "nav_msgs/Odometry", time, "map", start)
        joints = {"name": JOINTS, "position": [0] * 4}
        bag.write("/joint_states", "sensor_msgs/JointState", time, "", start, **joints)
    bag.writer.close()
    text = SETTINGS.read_text() + "[node]\ncheck_stamps = false"
    Path("map.toml").write_text(
        text.replace("[lidar]", "[grid_map]").replace("/points", "/grid_map")
    )
    use = bags.replay([real, bag.path], "out.csv", robot="nubot", ros2="map.toml").topics[
        "/grid_map"
    ]
    assert (use.used > 0, use.refused) == (True, 0), use
    terrain = next(tick["terrain"] for tick in ticks_of("out.csv") if tick["terrain"])
    known = np.flatnonzero(np.isfinite(terrain["z"]))
    np.testing.assert_allclose(terrain["z"][known], height, atol=1e-3)
    # Along the x axis, the maps know the cells from 12 to 23 of 40, which are 3 cm wide.
    assert terrain["x0"] + terrain["dx"] * known[[0, -1]] == pytest.approx([-0.24, 0.12], abs=0.03)


def test_a_record_becomes_mcap_with_every_command():
    bags.replay(drive_at_a_step("db3"), "record.csv", **WIRING)
    command = [sys.executable, "-m", "grouser.bags", "mcap", "record.csv", "--out=drive.mcap"]
    assert subprocess.run(command, check=False).returncode == 0
    assert subprocess.run(command, check=False).returncode == 2  # It is there now.
    found = {}
    with AnyReader([Path("drive.mcap")]) as reader:
        for connection, time, raw in reader.messages():
            message = reader.deserialize(raw, connection.msgtype)
            found.setdefault(connection.topic, []).append((time / 1e9, message))
    ticks = ticks_of("record.csv")
    times, commands = zip(*found["/grouser/command"], strict=True)
    np.testing.assert_allclose(times, [tick["t"] for tick in ticks], rtol=0, atol=1e-6)
    assert [one.twist.linear.x for one in commands] == [tick["command_speed"] for tick in ticks]
    targets = found["/grouser/command_flippers"][-1][1]
    assert targets.position.tolist() == ticks[-1]["command_flippers"]
    heights = found["/grouser/terrain"][-1][1].data.view("<f4")[2::3]
    assert (heights.min(), heights.max()) == pytest.approx((-0.091, 0.109), abs=0.01)


def test_a_clock_that_is_negative_or_steps_back_still_gives_ordered_mcap():
    runtime = grouser.Runtime(robot="nubot", record="records")
    for time in (-2, -1.5, float("nan"), 7, 1, 1.25):
        runtime.tick(time)
    path = runtime.record_path
    del runtime
    bags.write_mcap(path, "drive.mcap")
    with AnyReader([Path("drive.mcap")]) as reader:
        times = [time / 1e9 for one, time, _ in reader.messages() if one.topic.endswith("reason")]
    assert times == [0, 0.5, 0.5, 9, 9, 9.25]
