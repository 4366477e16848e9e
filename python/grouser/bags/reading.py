"""From a bag to a reflex log, or to what the runtime would have commanded."""

import contextlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from grouser import _native
from grouser.bags.output import draft_of
from grouser.bags.source import Bag, merged
from grouser.options import Name, listed


class TopicUse(NamedTuple):
    label: str
    used: int
    refused: int
    problem: str
    """With the last message that was refused."""


@dataclass(frozen=True)
class Summary:
    topics: dict[str, TopicUse]
    """Each that the settings name, whether or not the bag has it."""
    reasons: dict[str, int]
    """The ticks of a replay by their reason. The empty one is plain driving."""

    def __str__(self) -> str:
        lines = [
            f"{name} ({use.label}): {use.used} used"
            + (f", {use.refused} refused; the last because {use.problem}" if use.refused else "")
            for name, use in self.topics.items()
        ]
        ticks = sum(self.reasons.values())
        lines += [f"{count / ticks:7.1%} {why or 'driving'}" for why, count in self.reasons.items()]
        return "\n".join(lines)


def _read(
    bag: Name | Iterable[Name],
    out: Name,
    overwrite: bool,
    other_inputs: list[Name],
    begin: Callable[[dict[str, str]], _native.BagReading],
) -> Summary:
    paths = listed(bag)
    with contextlib.ExitStack() as stack:
        bags = [Bag(Path(path), stack) for path in paths]
        reading = begin({name: kind for one in bags for name, kind in one.topics().items()})
        inputs = [*other_inputs, *(path for one in bags for path in one.list_files())]
        with draft_of(out, overwrite, inputs) as draft, draft.open("wb") as file:
            for nanoseconds, topic, sender, cdr in merged(bags, reading.reads):
                file.write(reading.add(topic, nanoseconds / 1e9, cdr, sender))
            file.write(reading.finish())
            topics = {name: TopicUse(*use) for name, use in reading.report().items()}
    return Summary(topics, reading.reasons())


def to_log(
    bag: Name | Iterable[Name], out: Name, *, robot: Name, ros2: Name, overwrite: bool = False
) -> Summary:
    """Writes a log for `grouser reflex train`. Several bags are merged by time."""
    return _read(
        bag, out, overwrite, [robot, ros2], lambda topics: _native.bag_log(robot, ros2, topics)
    )


def replay(
    bag: Name | Iterable[Name],
    out: Name,
    *,
    robot: Name,
    ros2: Name,
    controller: Name | None = None,
    reflex: Name | None = None,
    overwrite: bool = False,
) -> Summary:
    """Writes the record that `grouser drive --ros2` would have kept, had it heard these messages.

    The robot in the bag does not obey it, so expect the reasons for flippers that do not follow.
    """

    def begin(topics: dict[str, str]) -> _native.BagReading:
        return _native.bag_replay(controller, {"robot": robot, "reflex": reflex}, ros2, topics)

    reflex_source = reflex or os.fsdecode(_native.find_default_reflex(controller or "default"))
    return _read(bag, out, overwrite, [robot, ros2, controller or "default", reflex_source], begin)
