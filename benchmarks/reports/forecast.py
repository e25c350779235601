"""A back-test: forecast from the start of a simulated project, and compare with what followed.

python -m benchmarks.reports.forecast FEATURES.npz [--label-seconds 4.2] [--curves FOLDER]

`python -m benchmarks.savings.features` makes FEATURES.npz from class folders.
The truth is accuracy on all test images; the forecast sees only an audit drawn from them.
"""

import argparse
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from training.evaluation.forecast import PLATEAU_GAIN, Forecast, Range, fit_forecast
from training.evaluation.scores import NO_SUBJECT, AuditSample
from training.learning import Pool
from training.simulation import Dataset, Scenario, SimulatedAnnotator
from training.simulation.project import SimulatedProject

STEPS_PER_DOUBLING = 2
# From the time of 18 labels to that of 2,304.
LABELS_WORTH = 18 * 2 ** (np.arange(15) / STEPS_PER_DOUBLING)
AUDITS = 40
AUDIT_SIZES = (100, 400)
MULTIPLES = (2, 4)


@dataclass(frozen=True)
class Curve:
    seconds: np.ndarray  # [V]
    right: np.ndarray  # [V, test images]

    @property
    def accuracy(self) -> np.ndarray:
        return self.right.mean(axis=1)


@dataclass(frozen=True)
class Case:
    """One forecast, and what happened by some multiple of the effort."""

    forecast: Forecast
    effort: float
    accuracy: float
    gain: float
    # Two simple rivals: the audit's present figure, and a straight line in log time.
    unchanged: float
    straight: float


def run_project(data: Dataset, label_seconds: float, seed: int) -> Curve:
    """The product's default mix of questions, from a cold start."""
    rng = np.random.default_rng(seed)
    seconds = LABELS_WORTH * label_seconds
    rules = Scenario("pairs", seconds.tolist(), label_seconds=label_seconds).rules()
    annotator = SimulatedAnnotator(data.train_y, data.class_count, rng)
    pool = Pool.build(data.train_x, rng)
    project = SimulatedProject(pool, data.class_count, rules, [annotator], rng)
    right = []
    for budget in seconds:
        project.work_until(budget)
        predicted = project.fitted().model.probabilities(data.test_x).argmax(axis=1)
        right.append(predicted == data.test_y)
    return Curve(seconds, np.array(right))


def cases(curve: Curve, audit_size: int, multiple: int, rng: np.random.Generator) -> Iterator[Case]:
    ahead = round(STEPS_PER_DOUBLING * math.log2(multiple))
    sample = AuditSample(np.zeros(audit_size, int), np.full(audit_size, NO_SUBJECT))
    accuracy, log_time = curve.accuracy, np.log(curve.seconds)
    for _ in range(AUDITS):
        right = curve.right[:, rng.choice(curve.right.shape[1], audit_size, replace=False)]
        for now in range(len(accuracy) - ahead):
            if forecast := fit_forecast(curve.seconds[: now + 1], right[: now + 1], sample):
                seen, recent = right.mean(axis=1), slice(max(0, now - 4), now + 1)
                line = np.polyfit(log_time[recent], seen[recent], 1)
                then = now + ahead
                straight = min(1, float(np.polyval(line, log_time[then])))
                gain = accuracy[then] - accuracy[now]
                yield Case(forecast, curve.seconds[then], accuracy[then], gain, seen[now], straight)


def holds(found: Range, value: float) -> bool:
    return found.low <= value <= found.high


def summarise(found: list[Case]) -> list[str]:
    truth = np.array([case.accuracy for case in found])
    ahead = [case.forecast.accuracy_at(case.effort) for case in found]
    guesses = [(a.middle, c.unchanged, c.straight) for a, c in zip(ahead, found, strict=True)]
    errors = 100 * np.abs(np.array(guesses).T - truth).mean(axis=1)
    # The target is the accuracy that the effort really bought.
    further = [case.forecast.effort_to_reach(case.accuracy) for case in found]
    totals = [
        (f.middle + c.forecast.effort) / c.effort for f, c in zip(further, found, strict=True)
    ]
    return [
        *(f"{error:.1f}" for error in errors),
        f"{np.mean(list(map(holds, ahead, truth))):.0%}",
        f"{np.exp(np.median(np.abs(np.log(totals)))):.1f}",
    ]


def plateau_record(found: list[Case]) -> str:
    gains = np.array([case.gain for case in found if case.forecast.plateau])
    wrong = np.sum(gains > 2 * PLATEAU_GAIN)
    return (
        f"a plateau was called in {len(gains)} of {len(found)}; {wrong} then gained over 2 points"
    )


def load_curves(options: argparse.Namespace) -> Iterator[Curve]:
    arrays = np.load(options.features)
    data = Dataset(*(arrays[name] for name in ("train_x", "train_y", "test_x", "test_y")))
    for seed in range(options.seeds):
        name = f"{options.features.stem}-{options.label_seconds}-{seed}.npz"
        saved = options.curves and options.curves / name
        if saved and saved.exists():
            yield Curve(**np.load(saved))
            continue
        curve = run_project(data, options.label_seconds, seed)
        if saved:
            np.savez_compressed(saved, **vars(curve))
        yield curve


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("--label-seconds", type=float, default=4.2)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--curves", type=Path, help="a folder that keeps the simulated curves")
    curves = list(load_curves(parser.parse_args()))
    for curve in curves:
        print("Test accuracy:", " ".join(f"{100 * each:.1f}" for each in curve.accuracy))
    print(
        "| Audit labels | Effort | Error (points) | No change | Straight line | Range holds "
        "| Time off by a factor of |\n" + "|---" * 7 + "|"
    )
    plateaus = []
    for size in AUDIT_SIZES:
        for multiple in MULTIPLES:
            rng = np.random.default_rng(0)
            found = [case for curve in curves for case in cases(curve, size, multiple, rng)]
            print("|", " | ".join([str(size), f"{multiple}×", *summarise(found)]), "|", flush=True)
            if multiple == 2:
                plateaus.append(f"With {size} audit labels, {plateau_record(found)}.")
    print(*plateaus, sep="\n")


if __name__ == "__main__":
    main()
