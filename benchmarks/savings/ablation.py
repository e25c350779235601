"""python -m benchmarks.savings.ablation FEATURES [--seeds 3] [--rules RULE …]

Each of the learner's rules switched off in turn, in the situation that it is there for. No test
image is used: a quarter of the training images is held out, and scored.
"""

import argparse
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.metrics import adjusted_rand_score, recall_score

from benchmarks.savings.datasets import LABEL_SECONDS, TITLES, load
from training.learning import Pool
from training.planning import Question, Rules
from training.simulation import Dataset, Scenario
from training.simulation.project import SimulatedProject
from training.simulation.run import start_project

Situation = Callable[[Dataset, str, int], float]
pools: dict[tuple[str, int], Pool] = {}


def _pool(data: Dataset, name: str) -> Pool:
    key = name, len(data.train_x)
    if key not in pools:
        pools[key] = Pool.build(data.train_x, np.random.default_rng(0))
    return pools[key]


def _start(data: Dataset, name: str, seed: int, **scenario: Any) -> SimulatedProject:
    setting = Scenario("pairs", [0], LABEL_SECONDS[name], **scenario)
    return start_project(data, setting, np.random.default_rng(seed), _pool(data, name))


def _predicted(project: SimulatedProject, data: Dataset) -> np.ndarray:
    return project.fitted().model.probabilities(data.test_x).argmax(axis=1)


def _accuracy(project: SimulatedProject, data: Dataset, answers: int = 0) -> float:
    project.work_until(np.inf, most_questions=answers)
    return float(np.mean(_predicted(project, data) == data.test_y))


def _draw_pairs(project: SimulatedProject, count: int) -> None:
    for images in project.rng.integers(len(project.pool), size=(count, 2)).tolist():
        project.answer(Question("pair", tuple(images), "random"))


def no_answers(data: Dataset, name: str, seed: int) -> float:
    """Of the pool's own labels, which fill the gallery."""
    return float(np.mean(_start(data, name, seed, cold=True).fitted().label == data.train_y))


def class_list(data: Dataset, name: str, seed: int) -> float:
    return _accuracy(_start(data, name, seed, cold=True), data, 100)


def no_names(data: Dataset, name: str, seed: int) -> float:
    return _accuracy(_start(replace(data, hints=None), name, seed, cold=True), data, 200)


def random_pairs(data: Dataset, name: str, seed: int) -> float:
    _draw_pairs(project := _start(replace(data, hints=None), name, seed), 2000)
    return _accuracy(project, data)


def dominant_class(data: Dataset, name: str, seed: int) -> float:
    """Three classes in five merged, the rest thinned. The mean of plain and balanced accuracy."""
    merged = int(0.6 * data.class_count)
    train_y, test_y = (np.maximum(y - merged + 1, 0) for y in (data.train_y, data.test_y))
    train, test = ((y == 0) | (np.arange(len(y)) % 3 == 0) for y in (train_y, test_y))
    data = Dataset(data.train_x[train], train_y[train], data.test_x[test], test_y[test])
    accuracy = _accuracy(project := _start(data, name, seed), data, 200)
    labels = np.unique(data.test_y)
    recall = recall_score(data.test_y, _predicted(project, data), labels=labels, average="macro")
    return (accuracy + float(recall)) / 2


def _grouping(data: Dataset, name: str, seed: int, planned: int, drawn: int) -> float:
    """The adjusted Rand index of the pool's grouping, with no class list and 5% errors."""
    project = _start(replace(data, hints=None), name, seed, cold=True, error_rate=0.05)
    project.class_count, project.rules = 0, Rules(kinds=["pair"])
    _draw_pairs(project, drawn)
    project.work_until(np.inf, most_questions=planned)
    return float(adjusted_rand_score(data.train_y, project.fitted().belief.argmax(axis=1)))


def no_list(data: Dataset, name: str, seed: int) -> float:
    return _grouping(data, name, seed, 400, 0)


def no_list_random_pairs(data: Dataset, name: str, seed: int) -> float:
    return _grouping(data, name, seed, 0, 3000)


def _no_stand_ins(chances: np.ndarray, answered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return answered[:0], chances[:0]


LEARNING = "training.learning."
# Each rule's situation, and what takes its place.
RULES: dict[str, tuple[Situation, dict[str, Any]]] = {
    "stand-ins": (class_list, {"inference.stand_ins": _no_stand_ins}),
    "evening": (class_list, {"inference.evened": np.array, "names.evened": np.array}),
    "smoothing": (no_answers, {"names._smoothed": lambda pool, own: own}),
    "telling answers": (random_pairs, {"inference._how_telling": lambda x, *_: x[:, 0] * 0 + 1}),
    "first example": (no_names, {"inference.first_example_floor": lambda counts: counts * 0}),
    "dominance": (dominant_class, {"inference.log_frequency": lambda *_: None}),
    "rebalancing": (dominant_class, {"training_set.REBALANCING": 0}),
    "unnamed classes": (no_list, {"quick_round.find_anchors": lambda *_: np.zeros(0, int)}),
    "splitting by appearance": (
        no_list_random_pairs,
        {"unnamed._split_by_appearance": lambda *_: []},
    ),
}


def _split(data: Dataset) -> Dataset:
    order = np.random.default_rng(0).permutation(len(data.train_y))
    held, rest = np.split(order, [len(order) // 4])
    hints = None if data.hints is None else data.hints[rest]
    x, y = data.train_x, data.train_y
    return Dataset(x[rest], y[rest], x[held], y[held], hints=hints)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rules", nargs="+", choices=RULES, default=list(RULES))
    options = parser.parse_args()
    sets = {name: _split(load(options.features, name)) for name in TITLES}

    @cache
    def score(situation: Situation, name: str, without: str) -> float:
        with ExitStack() as stack:
            for target, stand_in in RULES[without][1].items() if without else ():
                stack.enter_context(patch(LEARNING + target, stand_in))
            runs = [situation(sets[name], name, seed) for seed in range(options.seeds)]
        return 100 * float(np.mean(runs))

    print("| With / without |", *(f"{title} |" for title in TITLES.values()))
    print("|---" * (len(TITLES) + 1) + "|")
    for rule in options.rules:
        pairs = ([score(RULES[rule][0], name, off) for off in ("", rule)] for name in TITLES)
        print(f"| {rule} |", *(f"{on:.1f} / {off:.1f} |" for on, off in pairs), flush=True)


if __name__ == "__main__":
    main()
