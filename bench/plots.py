"""The plots of docs/results.md."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from product import ROOT
from trials import Trial, interval

IMAGES = ROOT / "docs" / "images"


def save(figure: Figure, name: str) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    IMAGES.mkdir(exist_ok=True)
    figure.savefig(IMAGES / name, dpi=100, metadata={"Software": None})


def learning_curves(runs: Mapping[str, Sequence[Path]]) -> None:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = {
        "episode_reward": "Episode reward, without curiosity's",
        "reached_share": "Share reached",
    }
    for axes, (column, title) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for name, folders in runs.items():
            curves = [
                np.genfromtxt(folder / "curve.csv", delimiter=",", names=True) for folder in folders
            ]
            decisions = curves[0]["decisions"]
            values = np.array(
                [np.interp(decisions, curve["decisions"], curve[column]) for curve in curves]
            )
            axes.plot(decisions / 1e6, values.mean(axis=0), label=name)
            axes.fill_between(decisions / 1e6, values.min(axis=0), values.max(axis=0), alpha=0.2)
        axes.set(title=title, xlabel="Decisions, millions")
        axes.legend(frameon=False, loc="lower right")
    save(figure, "learning-curves.png")


def courses(results: Mapping[str, Mapping[str, Sequence[Trial]]]) -> None:
    figure = Figure(figsize=(10, 5.4), layout="constrained")
    panels = {"pitch_travel": "Pitch travel, rad", "peak_pitch_rate": "Peak pitch rate, rad/s"}
    width = 0.85 / len(results)
    for axes, (metric, title) in zip(figure.subplots(2, 1), panels.items(), strict=True):
        for index, (name, by_course) in enumerate(results.items()):
            means, errors = np.array([interval(trials, metric) for trials in by_course.values()]).T
            places = np.arange(len(by_course)) + (index - (len(results) - 1) / 2) * width
            axes.bar(places, means, width, yerr=errors, label=name)
            for place in places[np.isnan(means)]:
                axes.text(place, 0, " never reached", rotation=90, ha="center", va="bottom", size=8)
            axes.set_xticks(range(len(by_course)), list(by_course))
        axes.set(ylabel=title, ylim=(0, None))
    figure.axes[0].legend(ncols=3, frameon=False, loc="upper left")
    save(figure, "test-courses.png")
