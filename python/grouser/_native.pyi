from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grouser.options import Name, Option

_Floats: TypeAlias = NDArray[np.float32]
_Numbers: TypeAlias = Sequence[float] | NDArray[np.floating[Any]]
_Flippers: TypeAlias = Sequence[float | None] | NDArray[np.floating[Any]]
_Options: TypeAlias = list[tuple[str, str, str, list[str]]]

__version__: str
LANES: int
"""The robots that one core simulates at a time: 32 with AVX-512, 16 with AVX2."""
METRICS: list[str]
OUTCOMES: tuple[str, ...]
OBSERVATION_BOUND: float

class InputError(ValueError):
    """Something that was given cannot be used. The text names the cause."""

class Progress:
    @property
    def decisions(self) -> int: ...
    @property
    def total(self) -> int: ...
    @property
    def updates(self) -> int: ...
    @property
    def seconds(self) -> float: ...
    @property
    def speed(self) -> float:
        """Decisions per second."""
    @property
    def reached_share(self) -> float:
        """Of the latest training episodes, exploration and all."""

def train(
    courses: list[Name], options: dict[str, Option], progress: Callable[[Progress], object] | None
) -> str: ...
def evaluate(
    controllers: list[Name], courses: list[Name], options: dict[str, Option], each_episode: bool
) -> str: ...
def train_options() -> _Options: ...
def evaluate_options() -> _Options: ...
def environment_options() -> _Options: ...

class Observer:
    """One robot's memory between a policy's decisions. Pairs are front, then rear."""

    def observe(
        self,
        *,
        speed: float,
        pitch: float,
        angles: _Numbers,
        setpoints: _Numbers,
        heights: ArrayLike,
        advance: float = 0,
    ) -> _Floats:
        """`heights` are at the policy's `cells`; `advance` is the distance since the last call."""
    def goals(self, outputs: ArrayLike) -> list[float]:
        """The angles that the network's outputs for the last observation stand for."""

class Policy:
    @property
    def method(self) -> str: ...
    @property
    def robot(self) -> str: ...
    @property
    def period(self) -> float:
        """Seconds between decisions."""
    @property
    def input_names(self) -> list[str]: ...
    @property
    def cells(self) -> list[float]:
        """How far ahead of the chassis centre it reads each height."""
    def __call__(self, observations: ArrayLike) -> _Floats:
        """The network's outputs, for one observation or an array of them."""
    def observer(self) -> Observer: ...
    def to_json(self) -> str:
        """The text of its policy file."""

def load_policy(path: Name = "default", robot: Name | None = None) -> Policy:
    """A policy file, checked against `robot` if given, or the one shipped for that robot."""

class Environments:
    def __init__(self, options: dict[str, Option], count: int, autoreset: str) -> None: ...
    def reset(self, chosen: ArrayLike, seeds: Sequence[int | None]) -> None: ...
    def step(self, actions: ArrayLike) -> int: ...
    def policy(self, layers: Sequence[tuple[ArrayLike, ArrayLike]], method: str) -> Policy: ...
    @property
    def input_names(self) -> list[str]: ...
    @property
    def observations(self) -> _Floats: ...
    @property
    def rewards(self) -> NDArray[np.float64]: ...
    @property
    def terminated(self) -> NDArray[np.bool_]: ...
    @property
    def truncated(self) -> NDArray[np.bool_]: ...
    @property
    def final_observations(self) -> _Floats: ...
    @property
    def outcomes(self) -> NDArray[np.uint8]: ...
    @property
    def metrics(self) -> _Floats: ...

class Decision:
    """What the robot should do for one tick: finite and within its limits, whatever the input."""

    @property
    def speed(self) -> float: ...
    @property
    def turn(self) -> float: ...
    @property
    def flippers(self) -> list[float | None]:
        """Targets. None means: send that servo nothing."""
    @property
    def state(self) -> Literal["driving", "limited", "held", "fault"]: ...
    @property
    def reason(self) -> str: ...
    @property
    def auto(self) -> bool: ...
    @property
    def error(self) -> str:
        """Names an input that was wrong, such as one in the wrong unit, or is empty."""

class Runtime:
    """The runtime of `grouser drive`. It keeps a record only if `record` names a folder."""

    def __init__(
        self,
        controller: Name | None = None,
        *,
        robot: Name,
        reflex: Name | None = None,
        record: Name | None = None,
        record_limit_mb: int | None = None,
    ) -> None: ...
    def tick(
        self,
        t: float,
        *,
        speed: float | None = None,
        turn: float | None = None,
        pitch: float | None = None,
        roll: float | None = None,
        accel: _Numbers | None = None,
        gyro: _Numbers | None = None,
        flippers: _Flippers | None = None,
        terrain: dict[str, Any] | None = None,
        currents: _Numbers | None = None,
        joints: Mapping[str, float | None] | None = None,
        manual_flippers: _Flippers | None = None,
        auto: bool | None = None,
        override: bool | None = None,
        stop: bool | None = None,
        limp: bool = False,
    ) -> Decision:
        """The keywords are the fields of a line of `drive --stdio`. None is no new sample."""
    def close(self) -> None:
        """Ends the drive, once its record is written whole."""
    def __enter__(self) -> Runtime: ...
    def __exit__(self, *exception: object) -> None: ...
    @property
    def record_path(self) -> Path | None: ...

def check_free(path: Name, overwrite: bool, inputs: list[Name]) -> None: ...
def read_record(path: Name, each: Callable[[dict[str, Any]], object]) -> None:
    """Calls `each` with the inputs, the command and the reason of every tick of a drive."""

class BagReading:
    def reads(self, topic: str) -> bool: ...
    def add(self, topic: str, time: float, cdr: bytes, sender: int) -> bytes: ...
    def finish(self) -> bytes: ...
    def reasons(self) -> dict[str, int]: ...
    def report(self) -> dict[str, tuple[str, int, int, str]]: ...

def find_default_reflex(controller: Name) -> bytes: ...
def bag_log(robot: Name, ros2: Name, topics: dict[str, str]) -> BagReading: ...
def bag_replay(
    controller: Name | None, options: dict[str, Option], ros2: Name, topics: dict[str, str]
) -> BagReading: ...
