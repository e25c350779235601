"""A simulation's results as JSON, a table and a plot."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from training.simulation.goal import Ending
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


def goal_summary(goal: float, endings: Sequence[Ending], naming_seconds: float) -> dict[str, Any]:
    """The mean time to a certificate, against naming every image."""
    seconds = float(np.mean([each.seconds for each in endings]))
    certified = all(each.certified for each in endings)
    return {
        "goal": goal,
        "certified": certified,
        "seconds": seconds,
        "naming_seconds": naming_seconds,
        "saving": naming_seconds / seconds if certified and seconds else None,
        "runs": [asdict(each) for each in endings],
    }


def goal_table(results: dict[str, Any]) -> str:
    """One line for each seed, and the saving in words."""
    lines = ["  Seconds  Answers  Attempts  Sample  Errors  Certified  Truly right"]
    for run in results["runs"]:
        low = f"{run['accuracy_low']:.2%}" if run["certified"] else "no"
        lines.append(
            f"{run['seconds']:>9,.0f}{run['answer_count']:>9,}{run['attempts']:>10}"
            f"{run['sample']:>8,}{run['errors']:>8,}{low:>11}{run['share_right']:>13.2%}"
        )
    naming = f"Naming every image would take {results['naming_seconds']:,.0f} s"
    saving = f": {results['saving']:.1f} times as long." if results["saving"] else "."
    return "\n".join([*lines, naming + saving])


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
