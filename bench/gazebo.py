"""Runs all that docs/gazebo.md shows, and writes its tables.

Results are kept in runs/gazebo, by the programs, the command and its files, so a run can resume.
"""

import functools
import hashlib
import json
import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from product import BUILD, ROOT, grouser, markdown, publish
from trials import PAPER, Trial, pooled, train

PAGE = "gazebo.md"
KEPT = ROOT / "runs" / "gazebo"
NOISY = ("--noise", "0.1")
TRUE_PROFILE = ("--conditions", "lab")
# Pitch travel and height rate of ICM-D3QN, from Tables 3 and 5 of Pan et al.
PUBLISHED = dict(
    zip(
        PAPER,
        [(2.298, 0.057), (2.012, 0.050), (2.856, 0.062), (1.971, 0.054), (4.603, 0.047)],
        strict=True,
    )
)
# The Mid-360 sees from 7 degrees below its plane to 52 above.
MID_360 = "[lidar]\nx_m = 0.2\nz_m = 0.35\ntilt_deg = {}\ndown_angle_deg = {}\nfield_deg = 59\n"

Course = tuple[str, ...]  # Its name or file, and the flags that go with it.


def mesh(name: str, start: str, end: str, *flags: str) -> Course:
    if "GROUSER_DATA" not in os.environ:
        sys.exit("Set GROUSER_DATA to a folder with nubot_terrains; see docs/gazebo.md.")
    file = Path(os.environ["GROUSER_DATA"]) / "nubot_terrains" / f"{name}.stl"
    return (str(file), f"--from={start}", f"--to={end}", *flags)


def open_treads() -> dict[str, Course]:
    return {
        "`stairs_3`, up 33.7° and down 45°": mesh("stairs_3", "0,0.6", "4.5,0.6"),
        "`stairs_3`, up 45° and down 33.7°": mesh("stairs_3", "4.5,0.6", "0,0.6"),
    }


def lanes() -> dict[str, Course]:
    millimetres = ("--units", "mm", "--up", "y")
    built_in = ("rubble", "rubble-back", "stepfield-flat", "stepfield-hill", "stepfield-diagonal")
    return {f"`{name}`": (name,) for name in built_in} | {
        "K-rails, `rails_k_flat`": mesh("rails_k_flat", "0,-0.618", "4.88,-0.618"),
        "Crossing ramps, `ramps_2`": mesh("ramps_2", "-0.04,0.6", "4.7,0.6"),
        "`RandomStep_plate_1`": mesh("RandomStep_plate_1", "0,-0.6", "1.2,-0.6", *millimetres),
        "`RandomStep_linear_1`": mesh("RandomStep_linear_1", "0.6,0", "0.6,-1.2", *millimetres),
    }


def controllers() -> dict[str, str | Path]:
    learned: dict[str, str | Path] = {
        "default": ROOT / "policies" / "nubot.json",
        "ICM-D3QN": train("icm-d3qn", 1),
        "D3QN": train("d3qn", 1),
    }
    return learned | {name: name for name in ("fixed", "geometric", "planner")}


def digest(word: str | Path) -> str:
    """A file stands for its contents."""
    is_file = Path(word).is_absolute() and Path(word).is_file()
    return hashlib.sha256(Path(word).read_bytes()).hexdigest() if is_file else str(word)


@functools.cache
def programs() -> str:
    return digest(BUILD / "grouser") + digest(BUILD / "grouser-gazebo")


def run(name: str, course: Course, *flags: str, engine: str = "gazebo") -> Trial:
    controller = controllers()[name]
    words = ("--course", *course, "--engine", engine, "--episodes", "5", "--each-episode", *flags)
    key = [programs(), *(digest(word) for word in (controller, *words))]
    file = KEPT / f"{hashlib.sha256(' '.join(key).encode()).hexdigest()[:16]}.json"
    if not file.exists():
        print(name, *course, *flags, file=sys.stderr, flush=True)
        file.write_text(json.dumps(grouser("eval", controller, *words)["results"]), "utf-8")
    return pooled(json.loads(file.read_text("utf-8")))


def reached(trial: Trial) -> str:
    return f"{trial.reached.sum()} of {len(trial.reached)}"


def spread(trial: Trial, metric: str, digits: int = 2) -> str:
    values = trial.values(metric)
    if len(values) == 0:
        return ""
    deviation = f" ± {values.std(ddof=1):.{digits}f}" if len(values) > 1 else ""
    return f"{values.mean():.{digits}f}{deviation}"


def figures(trial: Trial) -> list[str]:
    digits = {"pitch_travel": 2, "peak_pitch_rate": 2, "height_rate": 3, "time": 1}
    return [reached(trial), *(spread(trial, *item) for item in digits.items())]


FIGURES = ("Reached", "Pitch travel, rad", "Peak pitch rate, rad/s", "Height rate, m/s", "Time, s")


def table(courses: dict[str, Course], names: Sequence[str], *flags: str) -> str:
    rows = [
        [title if name == names[0] else "", name, *figures(run(name, course, *flags))]
        for title, course in courses.items()
        for name in names
    ]
    return markdown(["Course", "Controller", *FIGURES], rows)


def named(*names: str) -> dict[str, Course]:
    return {f"`{name}`": (name,) for name in names}


def default_against_others() -> str:
    courses = []
    for name in PAPER:
        own, icm = run("default", (name,)), run("ICM-D3QN", (name,))
        true, planar = (
            run("default", (name,), *TRUE_PROFILE, engine=engine) for engine in ("gazebo", "planar")
        )
        pairs = [
            (own.mean("pitch_travel"), PUBLISHED[name][0]),
            (own.mean("height_rate"), PUBLISHED[name][1]),
            (own.mean("above_floor"), icm.mean("above_floor")),
            (own.mean("peak_pitch_rate"), icm.mean("peak_pitch_rate")),
            (true.mean("pitch_travel"), planar.mean("pitch_travel")),
        ]
        courses.append(np.array(pairs))
    columns = [
        [f"{ours / other:.2f}" for ours, other in course]
        for course in (*courses, np.sum(courses, axis=0))
    ]
    titles = [
        "Pitch travel, over the paper's",
        "Height rate, over the paper's",
        "Pitch travel above the floor, over ICM-D3QN's here",
        "Peak pitch rate, over ICM-D3QN's here",
        "Pitch travel with the true profile, over the planar simulator's",
    ]
    return markdown(["", *named(*PAPER), "All five"], zip(titles, *columns, strict=True))


def ablations() -> str:
    variants = [(name, flags) for name in ("D3QN", "ICM-D3QN", "default") for flags in ((), NOISY)]
    rows = [
        [title, name, "10 cm" if flags else "", *figures(run(name, course, *flags))]
        for title, course in named("up33-down45", "up45-down33", "continuous-ramp").items()
        for name, flags in variants
    ]
    return markdown(["Course", "Controller", "Noise", *FIGURES], rows)


def narrow_lidar() -> str:
    courses = named("stairs33-down", "stairs45-down") | open_treads()
    nubot = (ROOT / "robots" / "nubot.toml").read_text("utf-8")
    rows = []
    for tilt in (30, 45):
        robot = KEPT / f"mid-360-{tilt}.toml"
        robot.write_text(nubot + MID_360.format(tilt, tilt + 7), "utf-8")
        for title, course in courses.items():
            flags = ("--robot", str(robot))
            guarded = run("default", course, *flags, "--reflex", "default")
            bare = figures(run("default", course, *flags))[:3]
            rows.append([f"{tilt}°", title, *bare, reached(guarded)])
    return markdown(["Tilt", "Course", *FIGURES[:3], "Reached with the reflex"], rows)


def hazards() -> str:
    rows = []
    for title, course in named("hazard-wall", "hazard-cliff", "hazard-slope").items():
        trials = [run("default", course, "--reflex", name) for name in ("none", "default")]
        counts = [Counter(map(str, trial.outcomes)).most_common() for trial in trials]
        rows.append([title, *(", ".join(f"{n} {how}" for how, n in one) for one in counts)])
    return markdown(["Course", "Without the reflex", "With it"], rows)


def failures(trial: Trial) -> str:
    """How each run ended, and how many metres along."""
    words = []
    for i in np.flatnonzero(~trial.reached):
        sideways = abs(trial.metrics["end_roll"][i]) > abs(trial.metrics["end_pitch"][i])
        how = "rolled" if trial.outcomes[i] == "tipped" and sideways else str(trial.outcomes[i])
        words.append(f"{how.replace('_', ' ')} at {trial.metrics['end_x'][i]:.1f}")
    return ", ".join(words)


def rubble() -> str:
    digits = {"pitch_travel": 2, "roll_travel": 2, "yaw_travel": 2, "height_rate": 3, "time": 1}
    rows = []
    for title, course in named("rubble", "rubble-back").items():
        for name in controllers():
            trial = run(name, course)
            cells = [spread(trial, *item) for item in digits.items()]
            rows.append([title if name == "default" else "", name, reached(trial), *cells])
    header = ["Course", "Controller", "Reached", "Pitch travel, rad", "Roll travel, rad"]
    return markdown([*header, "Yaw travel, rad", "Height rate, m/s", "Time, s"], rows)


def uneven() -> str:
    rows = [
        [
            title,
            *(run(name, course).reached.sum() for name in controllers()),
            failures(run("default", course)),
        ]
        for title, course in lanes().items()
    ]
    return markdown(["Course", *controllers(), "Where default failed, m"], rows)


def main() -> None:
    KEPT.mkdir(parents=True, exist_ok=True)
    publish(PAGE, "test courses", table(named(*PAPER) | open_treads(), list(controllers())))
    publish(PAGE, "ratios", default_against_others())
    publish(PAGE, "ablations", ablations())
    publish(PAGE, "narrow lidar", narrow_lidar())
    publish(PAGE, "hazards", hazards())
    publish(PAGE, "rubble", rubble())
    publish(PAGE, "uneven", uneven())


if __name__ == "__main__":
    main()
