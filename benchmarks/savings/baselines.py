"""Ways to choose full labels that owe nothing to our planner.

`margin` and `typiclust` are scikit-activeml's, with logistic regression. `random-labels-ours` gives
random labels to our learner. All get the body and the class names that our strategies get.
"""

import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression

from training.learning import Pool
from training.learning.arrays import unit
from training.planning import Question
from training.simulation import Dataset, Scenario
from training.simulation.baseline import USUAL_STRENGTH, logistic_regression, with_named_examples
from training.simulation.project import SimulatedProject
from training.simulation.run import label_at_random, start_project

INDEPENDENT = ("margin", "typiclust")
BASELINES = (*INDEPENDENT, "random-labels-ours")
GROWTH = 0.1  # margin sampling refits twice as often as our strategies do


def simulate_baseline(
    name: str, data: Dataset, scenario: Scenario, rng: np.random.Generator, pool: Pool
) -> list[float]:
    """Test accuracy at each of the scenario's budgets."""
    project, accuracies = start_project(data, scenario, rng, pool), []
    points = unit(data.train_x - data.train_x.mean(axis=0))
    for budget in scenario.seconds:
        if name in INDEPENDENT:
            _label_by(name, project, points, budget)
            rows, labels, _ = project.evidence().labels().T
            predict = logistic_regression(data.train_x, rows, labels, project.rng, project.named())
            predicted = predict(data.test_x)
        else:
            label_at_random(project, budget)
            predicted = project.fitted().model.probabilities(data.test_x).argmax(axis=1)
        accuracies.append(float(np.mean(predicted == data.test_y)))
    return accuracies


def _label_by(name: str, project: SimulatedProject, points: np.ndarray, budget: float) -> None:
    while count := min(
        int((budget - project.seconds) / project.rules.price("label") + 1e-6),
        len(points) - len(project.labels),
    ):
        if name == "margin":  # TypiClust does not look at the answers, and does best in one batch.
            count = min(count, max(2, int(GROWTH * len(project.labels))))
        with warnings.catch_warnings(action="ignore"):
            chosen = _choose(name, project, points, count)
        for image in chosen:
            project.answer(Question("label", (int(image),), name))


def _choose(name: str, project: SimulatedProject, points: np.ndarray, count: int) -> np.ndarray:
    from skactiveml.pool import TypiClust, uncertainty_scores

    rows, labels, _ = project.evidence().labels().T
    named = project.named()
    if name == "typiclust" or (named is None and len(np.unique(labels)) < 2):
        known = np.full(len(points), np.nan)
        known[rows] = labels
        seed = int(project.rng.integers(2**31))
        return TypiClust(random_state=seed).query(points, known, batch_size=count)
    taught, classes, weights = with_named_examples(rows, labels, named)
    model = LogisticRegression(C=USUAL_STRENGTH).fit(points[taught], classes, weights)
    scores = uncertainty_scores(model.predict_proba(points), method="margin_sampling")
    scores[rows] = -np.inf
    return np.argsort(-scores)[:count]
