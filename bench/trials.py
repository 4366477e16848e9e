"""Trained runs, their trials episode by episode, and statistics over them."""

import functools
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from product import BUILD, ROOT, Row, grouser, output_of

RUNS = ROOT / "runs" / "experiments"
PAPER = ("stairs33-up", "stairs33-down", "stairs45-up", "stairs45-down", "continuous-ramp")
SLIPPERY = ("--face-friction", "0.8")
# The 97.5% point of Student's t, by degrees of freedom.
STUDENT = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}

Values = NDArray[np.float64]


@functools.cache
def train(method: str, seed: int, robot: str = "nubot") -> Path:
    """The policy of a run with default settings. A run that is there is finished, not redone."""
    folder = RUNS / f"{robot}-{method}-{seed}"
    print(f"training {folder.name}", file=sys.stderr, flush=True)
    grouser(
        "train", "--robot", robot, "--method", method, "--seed", seed, "--out", folder, "--resume"
    )
    return folder / "policy.json"


@functools.cache
def train_sac(seed: int) -> Path:
    """The policy of the example. An unfinished run is begun again."""
    folder = RUNS / f"nubot-sac-{seed}"
    if not (folder / "policy.json").exists():
        print(f"training {folder.name}", file=sys.stderr, flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        python = BUILD / "environments" / "peers" / "bin" / "python"
        example = ROOT / "examples" / "python" / "sac.py"
        output_of("env", f"PYTHONPATH={BUILD / 'python'}", python, example, folder, "--seed", seed)
    return folder / "policy.json"


@dataclass(frozen=True)
class Trial:
    """Episodes in order, so that those of two controllers on one course pair up."""

    outcomes: NDArray[np.str_]
    metrics: dict[str, Values]
    rejected: int

    @property
    def reached(self) -> NDArray[np.bool_]:
        return np.asarray(self.outcomes == "reached")

    def values(self, metric: str) -> Values:
        return self.metrics[metric][self.reached]

    def mean(self, metric: str) -> float:
        return float(self.values(metric).mean()) if self.reached.any() else float("nan")

    def ratio(self, other: "Trial", metric: str) -> float:
        """Of the sums over the episodes that both finish."""
        both = self.reached & other.reached
        return float(self.metrics[metric][both].sum() / other.metrics[metric][both].sum())


@functools.cache
def trial(controller: str | Path, course: str, *flags: str, episodes: int = 0) -> Trial:
    """On the test split, pooled: by default 2,000 episodes of a random course, or 100 of each."""
    episodes = episodes or (2000 if course.startswith(("random", "hazard")) else 100)
    words = ("eval", controller, "--course", course, "--episodes", episodes, "--each-episode")
    return pooled(grouser(*words, *flags)["results"])


def pooled(rows: Sequence[Row]) -> Trial:
    """Of rows from `eval --each-episode`."""
    for row in rows:
        above = np.array(row["each_episode"]["pitch_travel"], float) - row["pitch_floor"]
        row["each_episode"]["above_floor"] = np.maximum(above, 0)
    columns = {
        key: np.concatenate([row["each_episode"][key] for row in rows])
        for key in rows[0]["each_episode"]
    }
    outcomes = columns.pop("outcome")
    metrics = {key: column.astype(float) for key, column in columns.items()}
    return Trial(outcomes, metrics, sum(row["rejected_courses"] for row in rows))


def interval(trials: Sequence[Trial], metric: str) -> tuple[float, float]:
    """A mean and the half-width of its 95% interval: over seeds, or for one trial over episodes."""
    trials = [one for one in trials if one.reached.sum() > 1]
    if not trials:
        return float("nan"), float("nan")
    several = len(trials) > 1
    values = np.array([one.mean(metric) for one in trials]) if several else trials[0].values(metric)
    factor = STUDENT[len(trials) - 1] if several else 1.96
    return float(values.mean()), float(factor * values.std(ddof=1) / np.sqrt(len(values)))


def plus_minus(trials: Sequence[Trial], metric: str, digits: int = 2) -> str:
    mean, width = interval(trials, metric)
    return "none" if np.isnan(mean) else f"{mean:.{digits}f} ± {width:.{digits}f}"


def reached_share(trials: Sequence[Trial]) -> str:
    return f"{np.mean([one.reached.mean() for one in trials]):.2%}"
