"""Trains and evaluates all that docs/results.md shows, and writes its tables and plots.

Runs are kept in runs/experiments and are not repeated. Remove that folder to start afresh.
"""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import plots
from product import BUILD, ROOT, markdown, output_of, publish
from trials import (
    PAPER,
    SLIPPERY,
    Trial,
    interval,
    plus_minus,
    reached_share,
    train,
    train_sac,
    trial,
)

PAGE = "results.md"
DEFAULT_SEEDS = (1, 2, 3)
PAPER_SEEDS = (1, 2, 3, 4, 5)
BASELINES = ("fixed", "geometric", "planner")
ROBOTS = ("nubot", "absolem", "marv")
NOISY = ("--noise", "0.1")

Controller = str | Path


def controllers() -> dict[str, Sequence[Controller]]:
    learned: dict[str, Sequence[Controller]] = {
        "default (PPO)": [train("ppo", seed) for seed in DEFAULT_SEEDS],
        "ICM-D3QN": [train("icm-d3qn", seed) for seed in PAPER_SEEDS],
        "D3QN": [train("d3qn", seed) for seed in PAPER_SEEDS],
        "SAC": [train_sac(1)],
    }
    return learned | {name: [name] for name in BASELINES}


def trials_of(group: Sequence[Controller], course: str, *flags: str) -> list[Trial]:
    return [trial(controller, course, *flags) for controller in group]


def side_by_side(course: str) -> str:
    header = [
        "Controller",
        "Reached",
        "At friction 0.8",
        "Pitch travel, rad",
        "Peak pitch rate, rad/s",
    ]
    header += [
        "Height rate, m/s",
        "Time, s",
        "Flipper travel, rad",
        "Torque, share",
        "Lifted, share",
    ]
    digits = {"pitch_travel": 2, "peak_pitch_rate": 2, "height_rate": 3, "time": 1}
    digits |= {"flipper_travel": 1, "flipper_torque": 2, "lifted_share": 2}
    rows = []
    for name, group in controllers().items():
        trials = trials_of(group, course)
        shares = [reached_share(trials), reached_share(trials_of(group, course, *SLIPPERY))]
        rows.append([name, *shares, *(plus_minus(trials, *item) for item in digits.items())])
    return markdown(header, rows)


def seed_by_seed(seeds: Sequence[int], figures: dict[str, Callable[[int], str]]) -> str:
    rows = [[name, *map(figure, seeds)] for name, figure in figures.items()]
    return markdown(["", *(f"Seed {seed}" for seed in seeds)], rows)


def default_by_seed() -> str:
    """Each cell gives the five test courses, then the unseen ones."""

    def both(figure: Callable[[Callable[..., Trial], str, int], str]) -> Callable[[int], str]:
        def cell(seed: int) -> str:
            def own(course: str, *flags: str) -> Trial:
                return trial(train("ppo", seed), course, *flags)

            return " / ".join(figure(own, course, seed) for course in ("paper", "random"))

        return cell

    def reached(*flags: str) -> Callable[[int], str]:
        return both(lambda own, course, _: reached_share([own(course, *flags)]))

    def mean(metric: str, form: str) -> Callable[[int], str]:
        return both(lambda own, course, _: format(own(course).mean(metric), form))

    def against(metric: str, rivals: Sequence[Controller]) -> Callable[[int], str]:
        def worst(own: Callable[..., Trial], course: str, _: int) -> str:
            return f"{max(own(course).ratio(trial(rival, course), metric) for rival in rivals):.2f}"

        return both(worst)

    icm = controllers()["ICM-D3QN"]
    figures = {
        "Reached": reached(),
        "Reached at face friction 0.8": reached(*SLIPPERY),
        "Reached with slick risers": reached("--wall-friction", "0.02"),
        "Reached with ground hidden from the lidar": reached("--conditions", "lidar"),
        "Reached in field conditions": reached("--conditions", "field"),
        "Pitch travel, rad": mean("pitch_travel", ".2f"),
        "Peak pitch rate, rad/s": mean("peak_pitch_rate", ".2f"),
        "Pitch travel above the floor, over the best ICM-D3QN seed's": against("above_floor", icm),
        "Peak pitch rate, over the best ICM-D3QN seed's": against("peak_pitch_rate", icm),
        "Flipper travel, over the stillest ICM-D3QN seed's": against("flipper_travel", icm),
        "Pitch travel above the floor, over the best baseline's": against("above_floor", BASELINES),
        "Peak pitch rate, over the best baseline's": against("peak_pitch_rate", BASELINES),
        "Time, over that of `fixed`": against("time", ["fixed"]),
        "Share of time at the torque limit": mean("stalled_share", ".2%"),
        "RMS torque, share of the limit": mean("flipper_torque", ".2f"),
        "Pitch travel with 10 cm of noise, over that without": both(
            lambda own, course, _: f"{own(course, *NOISY).ratio(own(course), 'pitch_travel'):.3f}"
        ),
    }
    return seed_by_seed(DEFAULT_SEEDS, figures)


def icm_by_seed() -> str:
    def reached(course: str) -> Callable[[int], str]:
        return lambda seed: reached_share([trial(train("icm-d3qn", seed), course)])

    table = seed_by_seed(
        PAPER_SEEDS, {f"`{name}`": reached(name) for name in ("random-paper", *PAPER)}
    )
    drawn = trial("fixed", "random-paper")
    share = drawn.rejected / (drawn.rejected + len(drawn.outcomes))
    return f"{table}\nThe passable rule rejected {share:.1%} of the `random-paper` courses drawn.\n"


def ablations() -> str:
    groups = controllers()
    variants = {"D3QN": (groups["D3QN"], ()), "ICM-D3QN with noise": (groups["ICM-D3QN"], NOISY)}
    rows = []
    for course in ("up33-down45", "up45-down33", "continuous-ramp", "random-paper"):
        base = trials_of(groups["ICM-D3QN"], course)
        runs = {"ICM-D3QN": base} | {
            name: trials_of(group, course, *flags) for name, (group, flags) in variants.items()
        }
        for name, trials in runs.items():
            row = [f"`{course}`", name, reached_share(trials)]
            for metric, digits in (("pitch_travel", 2), ("height_rate", 3)):
                change = interval(trials, metric)[0] / interval(base, metric)[0] - 1
                row += [
                    plus_minus(trials, metric, digits),
                    "" if trials is base else f"{change:+.1%}",
                ]
            rows.append(row)
    header = [
        "Course",
        "Controller",
        "Reached",
        "Pitch travel, rad",
        "Change",
        "Height rate, m/s",
        "Change",
    ]
    return markdown(header, rows)


def other_robots() -> str:
    rows = []
    for robot in ROBOTS[1:]:
        flags = ("--robot", robot)
        for name, controller in {
            "default": train("ppo", 1, robot),
            **{name: name for name in BASELINES},
        }.items():
            trials = [trial(controller, "random", *flags)]
            shares = [
                reached_share([trial(controller, course, *flags, *friction)])
                for course, friction in (("paper", ()), ("random", ()), ("random", SLIPPERY))
            ]
            rows.append(
                [
                    robot,
                    name,
                    *shares,
                    plus_minus(trials, "pitch_travel"),
                    plus_minus(trials, "peak_pitch_rate"),
                ]
            )
    header = ["Robot", "Controller", "Test courses", "Unseen", "At friction 0.8"]
    return markdown([*header, "Pitch travel, rad", "Peak pitch rate, rad/s"], rows)


def look_ahead() -> str:
    rows = []
    cases = [
        ("hazard", "0.15", 0),
        ("hazard", "0.3", 0),
        ("random", "0.15", 0),
        ("paper", "0.15", 0),
        ("hazard", "field", 10_000),
        ("random", "field", 0),
    ]
    for course, speed, episodes in cases:
        conditions = ("field",) if speed == "field" else ("lidar", "--speed", speed)
        bare, guarded = (
            trial(
                "default", course, "--conditions", *conditions, "--reflex", name, episodes=episodes
            )
            for name in ("none", "default")
        )
        falls = [
            f"{np.sum(one.outcomes == 'tipped')} of {len(one.outcomes)}" for one in (bare, guarded)
        ]
        slower = f"{guarded.ratio(bare, 'time') - 1:+.2%}"
        rows.append(
            [f"`{course}`", speed, *falls, reached_share([bare]), reached_share([guarded]), slower]
        )
    header = [
        "Course",
        "Speed, m/s",
        "Falls without",
        "Falls with",
        "Reached without",
        "Reached with",
    ]
    return markdown([*header, "Time"], rows)


def main() -> None:
    for robot in ROBOTS:
        policy = train("ppo", 1, robot)
        shutil.copy(policy, ROOT / "policies" / f"{robot}.json")
        shutil.copy(policy.with_name("reflex.json"), ROOT / "reflexes" / f"{robot}.json")
    output_of("cmake", "--build", BUILD, "--target", "grouser")  # They are compiled in.
    publish(PAGE, "test courses", side_by_side("paper"))
    publish(PAGE, "unseen courses", side_by_side("random"))
    publish(PAGE, "default by seed", default_by_seed())
    publish(PAGE, "other robots", other_robots())
    publish(PAGE, "look-ahead", look_ahead())
    publish(PAGE, "icm by seed", icm_by_seed())
    publish(PAGE, "ablations", ablations())
    groups = controllers()
    plots.learning_curves(
        {name: [Path(policy).parent for policy in groups[name]] for name in ("ICM-D3QN", "D3QN")}
    )
    plots.courses(
        {
            name: {course: trials_of(group, course) for course in PAPER}
            for name, group in groups.items()
        }
    )


if __name__ == "__main__":
    main()
