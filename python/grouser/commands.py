"""`grouser train` and `grouser eval`. Both release the GIL, and give way to Ctrl-C."""

import json
from collections.abc import Callable, Iterable
from typing import TypedDict

from grouser import _native
from grouser.options import Name, Option, listed, with_options


class Validation(TypedDict):
    decisions: int
    reached_share: float
    pitch_travel: float
    peak_pitch_rate: float


class Limits(TypedDict):
    """The largest obstacles that the robot crosses with the policy; None if the smallest fails."""

    step_up_m: float | None
    step_down_m: float | None
    gap_m: float | None
    stairs_up_deg: float | None
    stairs_down_deg: float | None
    slope_up_deg: float | None
    slope_down_deg: float | None


class TrainResult(TypedDict):
    decisions: int
    updates: int
    seconds: float
    finished: bool
    too_short: bool
    policy: str
    validation: Validation
    limits: Limits | None


class Spread(TypedDict):
    mean: float
    sd: float


class _Episodes(TypedDict, total=False):
    each_episode: dict[str, list[float] | list[str]]


class ResultRow(_Episodes):
    """A metric is over the episodes that reached the goal, and None if none did."""

    controller: str
    course: str
    episodes: int
    reached: int
    tipped: int
    stuck: int
    timed_out: int
    diverged: int
    simulated_seconds: float
    rejected_courses: int
    pitch_floor: float
    cross_slope_deg: float | None
    left_right_difference_m: float | None
    pitch_travel: Spread | None
    peak_pitch_rate: Spread | None
    height_rate: Spread | None
    time: Spread | None
    flipper_travel: Spread | None
    flipper_torque: Spread | None
    stalled_share: Spread | None
    lifted_share: Spread | None
    roll_travel: Spread | None
    yaw_travel: Spread | None


@with_options(_native.train_options())
def train(
    *,
    course: Name | Iterable[Name] = (),
    progress: Callable[[_native.Progress], object] | None = None,
    **options: Option,
) -> TrainResult:
    """Trains a flipper policy into a run folder. `course` adds CSV files of your own.

    `progress` is called after each validation, on another thread, and stops the run by returning
    False. A run that is stopped, by that or by Ctrl-C, is saved, and goes on with `resume=True`.
    """
    result: TrainResult = json.loads(_native.train(listed(course), options, progress))
    return result


@with_options(_native.evaluate_options())
def evaluate(
    *controllers: Name,
    course: Name | Iterable[Name] = "paper",
    each_episode: bool = False,
    **options: Option,
) -> list[ResultRow]:
    """Drives each controller over each course, through the runtime.

    A controller is a policy file, "default", "fixed", "fixed:FRONT,REAR", "geometric" or "planner".
    `report` and `animation` are paths for the HTML page and the SVG that `grouser eval` writes.
    """
    document = _native.evaluate(list(controllers), listed(course), options, each_episode)
    rows: list[ResultRow] = json.loads(document)["results"]
    return rows
