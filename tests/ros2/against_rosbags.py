"""Grouser's messages against rosbags' definitions, and the node against Fast DDS."""

import ast
import dataclasses
import os
import random
import signal
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from rosbags.interfaces import Nodetype
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

BUILD = Path(os.environ["GROUSER_BUILD"])
EXAMPLES = Path(__file__).parents[2] / "examples/ros2"
PARTICIPANT = "rmw_dds_common/msg/ParticipantEntitiesInfo"
DISCOVERY_TOPIC = "ros_discovery_info"
GRID_MAP = "grid_map_msgs/msg/GridMap"
JOINTS = [f"{end}_{side}_flipper_j" for end in ("front", "rear") for side in ("left", "right")]
each_distribution = pytest.mark.parametrize("distribution", ["humble", "jazzy", "kilted"])


def store_of(distribution):
    store = get_typestore(Stores[f"ROS2_{distribution.upper()}"])
    # rosbags has no grid_map_msgs. A real bag checks these definitions.
    info = "float64 resolution\nfloat64 length_x\nfloat64 length_y\ngeometry_msgs/Pose pose"
    grid = (
        "std_msgs/Header header\nGridMapInfo info\nstring[] layers\nstring[] basic_layers\n"
        "std_msgs/Float32MultiArray[] data\nuint16 outer_start_index\nuint16 inner_start_index"
    )
    store.register(get_types_from_msg(info, GRID_MAP + "Info") | get_types_from_msg(grid, GRID_MAP))
    # ROS hashes a message's char as uint8, which rosbags does not.
    gid = "rmw_dds_common/msg/Gid"
    [(_, (_, (_, size)))] = store.fielddefs[gid][1]
    store.fielddefs[gid] = get_types_from_msg(f"uint8[{size}] data", gid)[gid]
    return store


def dds_name(name):
    return name.replace("/msg/", "::msg::dds_::") + "_"


def probe(task, lines=""):
    command = [BUILD / "tests/wire_probe", task]
    done = subprocess.run(command, input=lines, text=True, capture_output=True, check=True)
    return done.stdout.splitlines()


def types_of(distribution):
    """The index, name, DDS name and hash of each type that Grouser uses there."""
    rows = [(index, *line.split(" ")) for index, line in enumerate(probe("types"))]
    has_hashes = distribution != "humble"
    return [row for row in rows if row[1] != PARTICIPANT or bool(row[3]) == has_hashes]


def build(store, kind, given=None, chance=None):
    """A value of that kind: as given, or else random, or else zero."""
    node, detail = kind
    if node == Nodetype.NAME:
        fields = store.fielddefs[detail][1]
        given = given or {}
        return store.types[detail](*(build(store, k, given.get(n), chance) for n, k in fields))
    if node == Nodetype.BASE:
        if given is not None:
            return given
        number = chance.randrange(100) if chance else 0
        special = {"string": "abcdefg"[: number % 8], "bool": number % 2 == 1}
        return special.get(detail[0], number / 8 if "float" in detail[0] else number)
    element, size = detail
    if given is None:
        given = [None] * (size if node == Nodetype.ARRAY else chance.randrange(4) if chance else 0)
    values = [build(store, element, value, chance) for value in given]
    numeric = element[0] == Nodetype.BASE and element[1][0] != "string"
    return np.array(values, dtype=element[1][0]) if numeric else values


def plain(value):
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        return {n: plain(getattr(value, n)) for n in names if n.islower() and n[0] != "_"}
    return [plain(each) for each in value] if isinstance(value, list | np.ndarray) else value


@each_distribution
def test_types_have_the_names_hashes_and_fields_of_ros(distribution):
    store = store_of(distribution)
    chance = random.Random(1)
    types = types_of(distribution)
    assert len(types) == 15
    for index, name, on_dds, digest in types:
        assert on_dds == dds_name(name)
        assert digest == store.hash_rihs01(name) or (name, distribution) == (PARTICIPANT, "humble")
        messages = [build(store, (Nodetype.NAME, name), chance=chance) for _ in range(20)]
        sent = [store.serialize_cdr(m, name, little_endian=i < 15) for i, m in enumerate(messages)]
        lines = probe("read", "".join(f"{index} {each.hex()}\n" for each in sent))
        for message, fields, again in zip(messages, lines[::2], lines[1::2], strict=True):
            assert ast.literal_eval(fields) == plain(message)
            assert plain(store.deserialize_cdr(bytes.fromhex(again), name)) == plain(message)


def test_a_real_grid_map_reads_as_rosbags_reads_it():
    folder = Path(os.environ.get("GROUSER_DATA", "/nonexistent")) / "grid_map"
    if not folder.is_dir():
        pytest.skip("GROUSER_DATA has no grid_map")
    with Reader(folder) as bag:
        raw = next(bag.messages())[2]
    [index] = [row[0] for row in types_of("jazzy") if row[1] == GRID_MAP]
    ours = ast.literal_eval(probe("read", f"{index} {raw.hex()}")[0].replace("nan,", "1e999,"))
    theirs = store_of("jazzy").deserialize_cdr(raw, GRID_MAP)
    for layer in theirs.data:
        layer.data = np.where(np.isnan(layer.data), np.inf, layer.data)
    assert ours == plain(theirs)
    assert [(each["label"], each["size"]) for each in ours["data"][0]["layout"]["dim"]] == [
        ("column_index", 120),
        ("row_index", 40),
    ]


class Peer:
    """A ROS 2 robot as far as the wire shows: rosbags' bytes, over Fast DDS."""

    def __init__(self, distribution, domain):
        self.store = store_of(distribution)
        self.has_type_hashes = distribution != "humble"
        self.types = {}
        self.messages = {}
        self.endpoints = {}
        self.done = threading.Event()
        command = [BUILD / "tests/fast_dds_peer", domain]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1)
        assert self.process.stdout.readline() == "ready\n"
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self):
        for line in self.process.stdout:
            kind, topic, *rest = line.rstrip("\n").split(" ")
            if kind == "done":
                self.done.set()
            elif kind == "message":
                self.messages.setdefault(topic, []).append(bytes.fromhex(rest[0]))
            elif kind in ("reader", "writer"):
                self.endpoints[rest[1]] = (kind, topic, rest[0], rest[2])

    def open(self, verb, topic, name, delivery="reliable"):
        self.types[topic] = name if "/msg/" in name else name.replace("/", "/msg/")
        name = self.types[topic]
        user_data = f"typehash={self.store.hash_rihs01(name)};" if self.has_type_hashes else "-"
        print(verb, topic, dds_name(name), delivery, user_data, file=self.process.stdin)

    def list_announcers(self):
        """The GUIDs of the other participants' writers of the discovery topic."""
        endpoints = self.endpoints.copy().items()
        return {guid for guid, found in endpoints if found[:2] == ("writer", DISCOVERY_TOPIC)}

    def send(self, topic, **fields):
        message = build(self.store, (Nodetype.NAME, self.types[topic]), fields)
        raw = self.store.serialize_cdr(message, self.types[topic])
        print("send", topic, raw.hex(), file=self.process.stdin)

    def wait_until_done(self):
        print("echo done now", file=self.process.stdin)
        assert self.done.wait(60)

    def heard(self, topic, start=0):
        raws = self.messages.get(topic, [])[start:]
        return [self.store.deserialize_cdr(raw, self.types[topic]) for raw in raws]

    def last(self, topic, read):
        return next(map(read, self.heard(topic, -1)), None)


def header(frame):
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    return {"stamp": {"sec": seconds, "nanosec": nanoseconds}, "frame_id": frame}


def livox_floor():
    """In the driver's layout of 26 bytes a point, as the example's hanging lidar sees it."""
    layout = [(name, "<f4") for name in ("x", "y", "z", "intensity")]
    points = np.zeros(3000, [*layout, ("tag", "u1"), ("line", "u1"), ("timestamp", "<f8")])
    # Its steepest beam, at 52 degrees, meets the floor 0.35 m away.
    points["x"], points["y"] = np.mgrid[0.35:1.7:100j, -0.3:0.3:30j].reshape(2, -1)
    points["z"] = 0.35 + 0.091
    fields = [{"name": n, "offset": 4 * i, "datatype": 7, "count": 1} for i, n in enumerate("xyz")]
    sizes = {"height": 1, "width": len(points), "point_step": 26, "row_step": points.nbytes}
    return {"fields": fields, "data": list(points.tobytes()), **sizes}


@each_distribution
def test_the_mid360_example_drives_a_robot_on_fast_dds(distribution, tmp_path):
    store = store_of(distribution)
    domain = {"humble": "7", "jazzy": "8", "kilted": "9"}[distribution]
    settings = EXAMPLES / "mid360_fast_lio.toml"
    base, flippers = "rt/diff_drive_controller/cmd_vel", "rt/flipper_controller/commands"
    peer = Peer(distribution, domain)
    peer.open("pub", "rt/cmd_vel", "geometry_msgs/Twist")
    peer.open("pub", "rt/livox/imu", "sensor_msgs/Imu", "best_effort")
    peer.open("pub", "rt/joint_states", "sensor_msgs/JointState", "latched")
    peer.open("pub", "rt/Odometry", "nav_msgs/Odometry")
    peer.open("pub", "rt/cloud_registered_body", "sensor_msgs/PointCloud2")
    peer.open("pub", "rt/grouser/enable", "std_msgs/Bool", "latched")
    peer.open("pub", "rt/grouser/stop", "std_msgs/Bool", "best_effort")
    peer.open("sub", base, "geometry_msgs/TwistStamped", "best_effort")
    peer.open("sub", flippers, "std_msgs/Float64MultiArray")
    peer.open("sub", "rt/grouser/mode", "std_msgs/String")
    peer.open("sub", "rt/grouser/profile", "sensor_msgs/PointCloud2")
    peer.open("sub", "rt/diagnostics", "diagnostic_msgs/DiagnosticArray")
    peer.open("sub", DISCOVERY_TOPIC, PARTICIPANT, "latched")
    # Latched before the node starts, this change would enable it if it were ever delivered.
    for value in (False, True):
        peer.send("rt/grouser/enable", data=value)
    peer.wait_until_done()
    floor = livox_floor()

    def until(condition, each=lambda: None):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, peer.last("rt/diagnostics", plain)
            each()
            up = {"z": -1 + random.gauss(0, 1e-3)}
            imu = {"orientation": {"w": 1.0}, "linear_acceleration": up}
            peer.send("rt/livox/imu", header=header("livox_frame"), **imu)
            angles = [-0.5, -0.5, 0.25, 0.25]
            peer.send("rt/joint_states", header=header(""), name=JOINTS, position=angles)
            # Without noise the profile would repeat to the bit, and count as frozen.
            pose = {"pose": {"position": {"z": random.gauss(0, 1e-4)}, "orientation": {"w": 1.0}}}
            peer.send("rt/Odometry", header=header("camera_init"), child_frame_id="body", pose=pose)
            peer.send("rt/cloud_registered_body", header=header("body"), **floor)
            peer.send("rt/cmd_vel", linear={"x": 0.0625}, angular={"z": 0.125})
            time.sleep(0.03)

    def mode():
        return peer.last("rt/grouser/mode", lambda message: message.data) or ""

    def twist():
        return peer.last(base, lambda m: (m.twist.linear.x, m.twist.angular.z))

    command = [BUILD / "grouser", "drive", "--robot", "nubot", "--ros2", settings]
    confinement = {
        "humble": {"ROS_LOCALHOST_ONLY": "1"},
        "jazzy": {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"},
    }
    environment = {"ROS_DOMAIN_ID": domain, **confinement.get(distribution, {})}
    node = subprocess.Popen([*command, "--record", "none"], env=environment)
    try:
        until(lambda: twist() == (0.0625, 0.125))
        until(lambda: peer.last("rt/grouser/profile", lambda m: m.width > 25))
        profile = peer.last("rt/grouser/profile", lambda m: m.data.view("<f4").reshape(-1, 3))
        assert profile[:, 2] == pytest.approx(-0.091, abs=0.01)
        until(lambda: "grouser: drive" in str(peer.last("rt/diagnostics", plain)))
        assert all(each.data.startswith("manual") for each in peer.heard("rt/grouser/mode"))

        until(lambda: len(peer.heard(DISCOVERY_TOPIC)) == 2)
        names = []
        for info in peer.heard(DISCOVERY_TOPIC):
            [listed] = info.node_entities_info_seq
            names.append(listed.node_namespace + listed.node_name)
            assert bytes(info.gid.data[12:16]) == b"\0\0\x01\xc1"
            for kind in ("reader", "writer"):
                for gid in getattr(listed, f"{kind}_gid_seq"):
                    guid = bytes(gid.data[:16]).hex()
                    until(lambda guid=guid: guid in peer.endpoints)
                    found, _, on_dds, user_data = peer.endpoints[guid]
                    name = on_dds.replace("::msg::dds_::", "/msg/")[:-1]
                    assert (found, user_data) == (kind, f"typehash={store.hash_rihs01(name)};")
        assert sorted(names) == ["/grouser", "/grouser_terrain"]

        def switch_on():
            for value in (False, True):
                peer.send("rt/grouser/enable", data=value)

        until(lambda: mode().startswith("auto"), switch_on)
        until(lambda: peer.heard(flippers))
        assert peer.heard(flippers)[0].data == pytest.approx([-0.5, -0.5, 0.25, 0.25], abs=0.1)
        until(lambda: "stop_requested" in mode(), lambda: peer.send("rt/grouser/stop", data=True))
        until(lambda: twist() != (0, 0), lambda: peer.send("rt/grouser/stop", data=False))
        node.send_signal(signal.SIGINT)
        assert node.wait(60) == 0
        until(lambda: twist() == (0, 0))
    finally:
        for process in (node, peer.process):
            process.kill()
            process.wait()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_announcer(domain: str) -> bool:
    """Asks a new participant, since a Peer keeps the endpoints that have been deleted."""
    peer = Peer("humble", domain)
    try:
        topics = {"rt/grouser/mode", "rt/grouser/profile"}  # One from each of Grouser's nodes.
        wait_until(lambda: topics <= {found[1] for found in peer.endpoints.copy().values()})
        time.sleep(0.3)
        return bool(peer.list_announcers())
    finally:
        peer.process.kill()
        peer.process.wait()


@pytest.mark.parametrize(("task", "domain"), [("check", "11"), ("drive", "12")])
def test_gid_layout_follows_the_graph_and_not_the_settings(task, domain, tmp_path):
    settings = tmp_path / "ros2.toml"
    example = (EXAMPLES / "ros2_control.toml").read_text()
    settings.write_text(example + '[node]\ndistribution = "jazzy"\n')
    humble, jazzy = Peer("humble", domain), Peer("jazzy", domain)
    command = [BUILD / "grouser", task, "--robot", "nubot", "--ros2", settings]
    flags = ["--record", "none", "--dry-run"] if task == "drive" else []
    node = subprocess.Popen(command + flags, env={"ROS_DOMAIN_ID": domain}, stdin=subprocess.PIPE)

    def list_node_names(peer):
        infos = peer.heard(DISCOVERY_TOPIC)
        return [one.node_name for info in infos for one in info.node_entities_info_seq]

    def expect_no_announcement_without_reader() -> None:
        wait_until(
            lambda: any(found[1] == "rt/points" for found in humble.endpoints.copy().values())
        )
        time.sleep(2.6)
        assert not humble.list_announcers(), "no ROS node has shown the layout yet"

        jazzy.open("sub", DISCOVERY_TOPIC, PARTICIPANT, "latched")
        wait_until(lambda: len(list_node_names(jazzy)) == 2)
        print("unsub", DISCOVERY_TOPIC, "-", file=jazzy.process.stdin)
        wait_until(lambda: not has_announcer(domain))

    try:
        # `check` exits after a few seconds without sensors, so it skips the slow stages.
        if task == "drive":
            expect_no_announcement_without_reader()

        # A 16-byte message that was still latched would fail to deserialize here.
        humble.open("sub", DISCOVERY_TOPIC, PARTICIPANT, "latched")
        wait_until(lambda: len(list_node_names(humble)) == 2)
        assert all(name.startswith("grouser") for name in list_node_names(humble))

        # What a mixed graph is sent reads as an empty list in the 16-byte layout.
        for raw in humble.messages[DISCOVERY_TOPIC]:
            assert raw[4 + 16 : 4 + 20] == bytes(4)
    finally:
        for process in (node, humble.process, jazzy.process):
            process.kill()
            process.wait()
