"""Each command on a small and on a large input, as a user would wait for it on two cores."""

import contextlib
import json
import math
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from product import BUILD, ROOT, markdown, output_of

RANDOM = np.random.default_rng(9)
TOOLS_PYTHON = BUILD / "environments" / "tools" / "bin" / "python"
WIRING = f"--robot nubot --ros2 '{ROOT / 'examples' / 'ros2' / 'ros2_control.toml'}'"


def course(metres: int) -> str:
    """Steps up and down, about a metre apart."""
    x = np.repeat(np.cumsum(RANDOM.uniform(0.8, 1.2, metres)), 2)
    z = np.repeat(np.cumsum(RANDOM.uniform(-0.15, 0.15, metres + 1)), 2)[1:-1]
    np.savetxt(name := f"course-{metres}.csv", np.stack([x, z], 1), "%.3f", ",")
    return name


def on_the_ground(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.stack([x, y, 0.2 * np.sin(x) * np.cos(y)], -1).astype("<f4")


def cloud(points: int) -> str:
    header = f"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS {points}\nDATA binary\n"
    ground = on_the_ground(RANDOM.uniform(0, 20, points), RANDOM.uniform(0, 5, points))
    Path(name := "cloud.pcd").write_bytes(header.encode() + ground.tobytes())
    return name


def mesh(triangles: int) -> str:
    across = round(math.sqrt(triangles / 8))
    row, column = np.divmod(np.arange(4 * across**2)[:, None], across)
    x, y = (row + np.array([0, 1, 1, 0, 1, 0])), (column + np.array([0, 0, 1, 0, 1, 1]))
    records = np.zeros(8 * across**2, [("normal", "3<f4"), ("corners", "9<f4"), ("spare", "<u2")])
    records["corners"] = on_the_ground(x * 5 / across, y * 5 / across).reshape(-1, 9)
    header = bytes(80) + len(records).to_bytes(4, "little")
    Path(name := "mesh.stl").write_bytes(header + records.tobytes())
    return name


def lines(minutes: int) -> str:
    """At 50 Hz, with a profile in every fifth."""
    floor = json.dumps({"x0": -2, "dx": 0.04, "z": [-0.091] * 101})
    with open(name := "lines.txt", "w", encoding="utf-8") as file:
        for tick in range(minutes * 3000):
            angle = 0.5 + 1e-4 * (tick % 2)
            file.write(
                f'{{"t":{tick / 50},"speed":0.15,"pitch":0,"flippers":{[angle] * 4},'
                f'"terrain":{floor if tick % 5 == 0 else "null"}}}\n'
            )
    return name


def bag(minutes: int) -> str:
    output_of(TOOLS_PYTHON, ROOT / "bench" / "make_bag.py", name := f"bag-{minutes}", minutes)
    return name


def description(triangles: int) -> str:
    """A tracked robot whose body is a mesh."""
    mass = (
        "<inertial><mass value='{}'/>"
        "<inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' iyz='0'/></inertial>"
    )
    shape = "<collision><origin xyz='{} {} {}' rpy='{} 0 0'/><geometry>{}</geometry></collision>"

    def wheel(x: float, y: float) -> str:
        return shape.format(x, y, 0, math.pi / 2, "<cylinder radius='0.09' length='0.04'/>")

    corners = [(x, y) for x in (1, -1) for y in (1, -1)]
    body = f"<mesh filename='{mesh(triangles)}' scale='0.02 0.04 0.1'/>"
    text = f"<link name='body'>{mass.format(30)}{shape.format(-0.2, -0.1, 0.1, 0, body)}"
    text += "".join(wheel(0.28 * x, 0.16 * y) for x, y in corners) + "</link>"
    for i, (x, y) in enumerate(corners):
        text += (
            f"<link name='flipper{i}'>{mass.format(2)}{wheel(0, 0)}{wheel(0.3 * x, 0)}</link>"
            f"<joint name='joint{i}' type='continuous'><parent link='body'/>"
            f"<child link='flipper{i}'/><origin xyz='{0.28 * x} {0.23 * y} 0'/>"
            "<axis xyz='0 1 0'/></joint>"
        )
    Path(name := "robot.urdf").write_text(f"<robot name='mine'>{text}</robot>", "utf-8")
    return name


def replays(minutes: int) -> str:
    return " ".join(f"--replay {part}" for part in sorted(Path(f"record-{minutes}").iterdir()))


# In order: a command may read what one before it wrote. Each has its two sizes, and their unit.
WORK: list[tuple[str, Callable[[int], str], int, int, str]] = [
    ("`eval fixed`", lambda n: f"eval fixed --course random --episodes {n}", 1, 10**6, "episodes"),
    (
        "`eval default --report`",
        lambda n: f"eval default --course random --episodes {n} --report report.html",
        1,
        10**4,
        "episodes",
    ),
    (
        "The same, one episode",
        lambda n: f"eval default --course {course(n)} --episodes 1 --report report.html",
        3,
        1000,
        "m of course",
    ),
    (
        "`import course`",
        lambda n: f"import course {cloud(n)} --out {n}.csv",
        10**5,
        10**7,
        "points",
    ),
    (
        "`import course`",
        lambda n: f"import course {mesh(n)} --out m{n}.csv",
        10**4,
        10**6,
        "triangles",
    ),
    (
        "`import robot`",
        lambda n: f"import robot {description(n)} --out r{n}.toml",
        10**4,
        10**6,
        "triangles",
    ),
    (
        "`reflex collect`",
        lambda n: f"reflex collect --robot vgtv --minutes {n} --out log-{n}.csv",
        1,
        600,
        "minutes",
    ),
    ("`reflex eval LOG`", lambda n: f"reflex eval log-{n}.csv --robot vgtv", 1, 600, "minutes"),
    (
        "`reflex train LOG`, 10 generations",
        lambda n: f"reflex train log-{n}.csv --robot vgtv --generations 10 --out {n}.json",
        1,
        600,
        "minutes",
    ),
    (
        "`drive --stdio`",
        lambda n: f"drive --robot nubot --stdio --record record-{n} < {lines(n)}",
        1,
        600,
        "minutes",
    ),
    ("`drive --replay`", lambda n: f"drive --robot nubot {replays(n)}", 1, 600, "minutes"),
    ("`grouser-bag log`", lambda n: f"bag log {bag(n)} {WIRING} --out l{n}.csv", 1, 60, "minutes"),
    (
        "`grouser-bag replay`",
        lambda n: f"bag replay bag-{n} {WIRING} --out b{n}.csv",
        1,
        60,
        "minutes",
    ),
    ("`grouser-bag mcap`", lambda n: f"bag mcap b{n}.csv --out {n}.mcap", 1, 60, "minutes"),
]
ONCE = {"Start-up": "--version", "`export`": "export default --onnx default.onnx"}


def seconds_of(words: str) -> float:
    command = f"'{BUILD / 'grouser'}' {words}"
    if words.startswith("bag "):
        command = f"PYTHONPATH='{BUILD / 'python'}' '{TOOLS_PYTHON}' -m grouser.bags {words[4:]}"
    start = time.perf_counter()
    run = subprocess.run(command, shell=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    # A replay differs where a record that could not keep up has lost rows.
    if run.returncode not in ((0, 1) if "--replay" in words else (0,)):
        raise SystemExit(f"grouser {words} failed: {run.stderr.decode()}")
    return time.perf_counter() - start


def sizes() -> str:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        rows = [[name, "", f"{seconds_of(words):.3f}", "", ""] for name, words in ONCE.items()]
        for name, words, small, large, unit in WORK:
            quick, slow = (seconds_of(words(size)) for size in (small, large))
            rows.append([name, f"{small:,}", f"{quick:.3f}", f"{large:,} {unit}", f"{slow:.1f}"])
    return markdown(["Command", "Small", "s", "Large", "s"], rows)
