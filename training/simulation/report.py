"""A simulation's results as JSON, a table and a plot."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from training.simulation.scenario import Point, Scenario


def summary(scenario: Scenario, curves: Sequence[Sequence[Point]]) -> dict[str, Any]:
    """The settings, and for each budget the mean over the seeds' curves."""
    points = []
    for runs in zip(*curves, strict=True):
        rows = [asdict(run) for run in runs]
        point: dict[str, Any] = {key: float(np.mean([row[key] for row in rows])) for key in rows[0]}
        accuracies = [run.accuracy for run in runs]
        points.append(point | {"seconds": runs[0].seconds, "accuracies": accuracies})
    settings = {key: value for key, value in asdict(scenario).items() if key != "seconds"}
    return settings | {"seeds": len(curves), "points": points}


def table(results: dict[str, Any]) -> str:
    """One line for each budget."""
    lines = ["  Seconds  Answers  Accuracy  Over the seeds  Balanced  Classes found"]
    for point in results["points"]:
        spread = f"{min(point['accuracies']):.1%} to {max(point['accuracies']):.1%}"
        lines.append(
            f"{point['seconds']:>9,.0f}{point['answer_count']:>9,.0f}{point['accuracy']:>10.1%}"
            f"{spread:>16}{point['balanced_accuracy']:>10.1%}{point['classes_found']:>15.0f}"
        )
    return "\n".join(lines)


def write_plot(results: dict[str, Any], path: Path) -> None:
    """Accuracy against time, in the format that the file's name asks for."""
    figure, points = Figure(figsize=(6, 4), layout="constrained"), results["points"]
    axes = figure.subplots()
    seconds = np.array([point["seconds"] for point in points])
    draw_curve(axes, results["strategy"], seconds, np.array([p["accuracies"] for p in points]).T)
    axes.set_title(f"{results['strategy']}, with a simulated annotator")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=150)


def draw_curve(axes: Axes, name: str, seconds: np.ndarray, accuracies: np.ndarray) -> None:
    """The mean of `accuracies` [seeds, T] at `seconds` [T], in a band that spans the seeds."""
    percent = 100 * accuracies
    (line,) = axes.plot(seconds, percent.mean(axis=0), marker="o", markersize=3, label=name)
    axes.fill_between(seconds, percent.min(0), percent.max(0), color=line.get_color(), alpha=0.15)
    if seconds.min() > 0:
        axes.set_xscale("log")
    axes.set(xlabel="Annotator time (assumed seconds)", ylabel="Test accuracy (%)")
    axes.grid(True, alpha=0.3)
