"""One run of one strategy."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from training.learning import Pool
from training.planning import Question
from training.simulation.annotator import SimulatedAnnotator
from training.simulation.baseline import logistic_regression
from training.simulation.project import SimulatedProject
from training.simulation.scenario import Dataset, Point, Scenario

if TYPE_CHECKING:
    from training.simulation.deep_rounds import DeepRounds


def simulate(
    data: Dataset,
    scenario: Scenario,
    rng: np.random.Generator,
    *,
    pool: Pool | None = None,
    deep: "DeepRounds | None" = None,
    progress: Callable[[float], None] = lambda seconds: None,
) -> list[Point]:
    """Test accuracy at each budget, smallest first. `progress` is told the seconds spent.

    `pool` saves building it again for the same features. `deep` retrains the body at each budget.
    """
    project = start_project(data, scenario, rng, pool)
    points = []
    for budget in sorted(set(scenario.seconds)):
        if deep:
            deep.buy_validation(project, budget)
        _spend(project, scenario.strategy, budget, progress)
        if deep:
            deep.retrain(project)
        features = deep or data
        predicted = _predict(project, scenario.strategy, features.train_x, features.test_x)
        points.append(_score(project, budget, predicted, data.test_y))
        progress(budget)
    return points


def start_project(
    data: Dataset, scenario: Scenario, rng: np.random.Generator, pool: Pool | None = None
) -> SimulatedProject:
    """With its annotator, and any free examples."""
    annotator_rng, learner_rng = rng.spawn(2)
    annotator = SimulatedAnnotator(
        data.train_y, data.class_count, annotator_rng, scenario.error_rate, data.votes
    )
    pool = pool or Pool.build(data.train_x, learner_rng)
    project = SimulatedProject(
        pool, data.class_count, scenario.rules(), [annotator], learner_rng, hints=data.hints
    )
    if not scenario.cold:
        project.give_examples(annotator.examples())
    return project


def _spend(
    project: SimulatedProject, strategy: str, budget: float, progress: Callable[[float], None]
) -> None:
    if strategy == "random-labels":
        label_at_random(project, budget)
    elif strategy == "random-pairs":
        label_at_random(project, budget, until_classes=project.class_count)
        while len(project.pool) > 1:
            images = project.rng.choice(len(project.pool), 2, replace=False)
            if not project.answer(Question("pair", tuple(images.tolist()), "random"), budget):
                break
    else:
        project.work_until(budget, progress)


def label_at_random(
    project: SimulatedProject, budget: float, until_classes: int | None = None
) -> None:
    labelled = [image for image, _, _ in project.labels]
    found = {classes[0] for _, classes, _ in project.labels}
    for image in project.rng.permutation(np.setdiff1d(np.arange(len(project.pool)), labelled)):
        if len(found) == until_classes:
            return
        if not project.answer(Question("label", (int(image),), "random"), budget):
            return
        found.add(project.labels[-1][1][0])


def _predict(
    project: SimulatedProject, strategy: str, train_x: np.ndarray, test_x: np.ndarray
) -> np.ndarray:
    if strategy == "random-labels":
        rows, labels, _ = project.evidence().labels().T
        return logistic_regression(train_x, rows, labels, project.rng, project.named())(test_x)
    return project.fitted().model.probabilities(test_x).argmax(axis=1)


def _score(
    project: SimulatedProject, budget: float, predicted: np.ndarray, truth: np.ndarray
) -> Point:
    right = predicted == truth
    recalls = [right[truth == index].mean() for index in np.unique(truth)]
    found = {classes[0] for _, classes, _ in project.labels}
    accuracies = float(right.mean()), float(np.mean(recalls))
    return Point(budget, *accuracies, project.question_count, len(found))
