"""Answers needed to clean a data set to 99%, against checking in cleanlab's order.

    pip install cleanlab
    python -m benchmarks.goal.cleaning FEATURES.npz

FEATURES.npz comes from `benchmarks.savings.features`. A tenth of the labels are made wrong: half to
the class with the nearest mean, and half at random. Both ways get the same features, no class
names, and a simulated annotator who never errs. cleanlab gets whichever of its three scores, and of
four penalties for its classifier, turns out best.
"""

import argparse
from pathlib import Path

import numpy as np
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from training.goal.plans import mending_plan
from training.learning.arrays import unit
from training.planning import Asked
from training.simulation import Dataset, Scenario
from training.simulation.goal import GoalRun

WRONG, GOAL = 0.1, 0.99
SCORES = ("self_confidence", "normalized_margin", "confidence_weighted_entropy")
PENALTIES = (1, 10, 100, 1000)
BATCH = 20


def spoil(features: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    count = truth.max() + 1
    centred = features - features.mean(axis=0)
    means = unit(np.stack([centred[truth == k].mean(axis=0) for k in range(count)]))
    lookalike = (means @ means.T - 2 * np.eye(count)).argmax(axis=1)
    rows = rng.permutation(len(truth))[: round(WRONG * len(truth))]
    labels, (near, far) = truth.copy(), np.array_split(rows, 2)
    labels[near] = lookalike[truth[near]]
    labels[far] = (truth[far] + rng.integers(1, count, len(far))) % count
    return labels


def by_cleanlab(features: np.ndarray, labels: np.ndarray, truth: np.ndarray) -> int:
    to_mend = np.sum(labels != truth) - int((1 - GOAL) * len(truth))
    points, needed = unit(features - features.mean(axis=0)), []
    for penalty in PENALTIES:
        model = LogisticRegression(C=penalty, max_iter=200)
        chances = cross_val_predict(model, points, labels, cv=5, method="predict_proba")
        for score in SCORES:
            order = np.argsort(get_label_quality_scores(labels, chances, method=score))
            needed.append(int(np.searchsorted(np.cumsum((labels != truth)[order]), to_mend)) + 1)
    return min(needed)


def by_samekind(data: Dataset, labels: np.ndarray, rng: np.random.Generator) -> int | None:
    """None if the planner would begin the check before the goal is truly met."""
    run = GoalRun(data, Scenario("pairs", [0], label_seconds=17.6), GOAL, rng, labels)
    while questions := mending_plan(mender := run.look(1), Asked(), BATCH, rng):
        served = mender.survey.labels.copy()
        for question in questions:
            (look,) = run.answer(question)
            served[look.image] = look.said
            if np.mean(served == run.truth) >= GOAL:
                return run.answer_count
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    with np.load(options.features) as file:
        features, truth = file["train_x"].astype(np.float32), file["train_y"]
    data = Dataset(features, truth, features, truth)
    for seed in range(options.seeds):
        labels = spoil(features, truth, rng := np.random.default_rng(seed))
        least = np.sum(labels != truth) - int((1 - GOAL) * len(truth))
        print(
            f"Seed {seed}: SameKind {by_samekind(data, labels, rng)}, "
            f"cleanlab {by_cleanlab(features, labels, truth)}, least possible {least}",
            flush=True,
        )


if __name__ == "__main__":
    main()
