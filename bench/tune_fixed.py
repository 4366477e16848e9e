"""Finds the constant flipper angles that serve a robot best, and prints them for its file."""

import argparse
import itertools
import json
import math
import statistics
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

FAILURE_COST = 50
FRICTIONS = ((), ("--face-friction", "0.8"))
SECTIONS = ("front_flipper", "rear_flipper")
COARSE_ANGLES = range(-45, 76, 15)
FINE_STEPS = (8, 4, 2)
FINALISTS = 3
COARSE_SHARE = 5  # The coarse grid gets this many times fewer episodes.

Angles = tuple[int, int]


def cost_of(row: dict[str, Any]) -> float:
    if row["reached"] == 0:
        return math.inf
    failed = 1 - row["reached"] / row["episodes"]
    return float(
        FAILURE_COST * failed + row["pitch_travel"]["mean"] + row["peak_pitch_rate"]["mean"]
    )


@dataclass(frozen=True)
class Judge:
    """Scores angles by `grouser eval`. All angles meet the same validation courses."""

    program: str
    robot: str
    threads: int

    def costs(self, candidates: Iterable[Angles], episodes: int) -> dict[Angles, float]:
        """The mean cost over both frictions. Angles beyond a flipper's range are left out."""
        costs = {}
        for angles in candidates:
            rows = [self._evaluate(angles, episodes, friction) for friction in FRICTIONS]
            if all(rows):
                costs[angles] = statistics.fmean(map(cost_of, rows))
        return costs

    def _evaluate(self, angles: Angles, episodes: int, friction: Iterable[str]) -> dict[str, Any]:
        command = [self.program, "eval", f"fixed:{angles[0]},{angles[1]}", "--robot", self.robot]
        command += ["--course", "random", "--split", "validation", "--json", *friction]
        command += ["--episodes", str(episodes), "--threads", str(self.threads)]
        try:
            run = subprocess.run(command, capture_output=True, text=True, check=False)
        except OSError as error:
            sys.exit(f"error: cannot run {self.program}: {error.strerror}")
        if "outside the flipper's range" in run.stderr:
            return {}
        if run.returncode != 0:
            sys.exit(run.stderr.strip())
        return dict(json.loads(run.stdout)["results"][0])


def ranked(costs: dict[Angles, float]) -> list[Angles]:
    """Cheapest first. Ties go to the angles nearer zero, as for a flipper that is absent."""
    return sorted(costs, key=lambda angles: (costs[angles], math.hypot(*angles)))


def descend(judge: Judge, start: Angles, episodes: int) -> dict[Angles, float]:
    """A pattern search with ever smaller steps. Returns all that it tried."""
    costs = judge.costs([start], episodes)
    for step in FINE_STEPS:
        centre = None
        while centre != ranked(costs)[0]:
            front, rear = centre = ranked(costs)[0]
            around = {(front + step, rear), (front - step, rear)}
            around |= {(front, rear + step), (front, rear - step)}
            costs |= judge.costs(around - costs.keys(), episodes)
    return costs


def search(judge: Judge, episodes: int) -> tuple[Angles, float]:
    """The cost has several valleys, so the best few points of a coarse grid each get a descent."""
    grid = itertools.product(COARSE_ANGLES, COARSE_ANGLES)
    coarse = judge.costs(grid, max(episodes // COARSE_SHARE, 1))
    if not coarse:
        sys.exit("error: no angles of the coarse grid are within the flippers' range")
    costs: dict[Angles, float] = {}
    for start in ranked(coarse)[:FINALISTS]:
        costs |= descend(judge, start, episodes)
    best = ranked(costs)[0]
    return best, costs[best]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("robot", help="a built-in name or a TOML file")
    parser.add_argument("--grouser", default="build/grouser", help="the program to run")
    parser.add_argument("--episodes", type=int, default=1000, help="at each friction")
    parser.add_argument("--threads", type=int, default=0, help="0 is one a core")
    options = parser.parse_args()

    angles, cost = search(Judge(options.grouser, options.robot, options.threads), options.episodes)
    print(f"# Cost {cost:.2f}. Leave out the section of a flipper that the robot lacks.")
    for section, angle in zip(SECTIONS, angles, strict=True):
        print(f"[{section}]\nfixed_angle_deg = {angle}")


if __name__ == "__main__":
    main()
