"""One run of one strategy."""

from collections.abc import Callable

import numpy as np

from training.learning import Pool
from training.planning import Question
from training.simulation.annotator import SimulatedAnnotator
from training.simulation.baseline import logistic_regression
from training.simulation.project import SimulatedProject
from training.simulation.scenario import Dataset, Point, Scenario

Retrain = Callable[[SimulatedProject], tuple[np.ndarray, np.ndarray] | None]
"""A deep round: new training and test features, or None to keep the present ones."""


def simulate(
    data: Dataset,
    scenario: Scenario,
    rng: np.random.Generator,
    *,
    pool: Pool | None = None,
    retrain: Retrain | None = None,
    progress: Callable[[float], None] | None = None,
) -> list[Point]:
    """Test accuracy at each budget, smallest first. `progress` is told the seconds spent."""
    annotator_rng, learner_rng = rng.spawn(2)
    annotator = SimulatedAnnotator(
        data.train_y, data.class_count, annotator_rng, scenario.error_rate, data.votes
    )
    pool = pool or Pool.build(data.train_x, learner_rng)
    project = SimulatedProject(pool, data.class_count, scenario.rules(), [annotator], learner_rng)
    if not scenario.cold:
        project.give_examples(annotator.examples())
    train_x, test_x, points = data.train_x, data.test_x, []
    for budget in sorted(set(scenario.seconds)):
        _spend(project, scenario, budget, progress)
        if retrain and (features := retrain(project)):
            train_x, test_x = features
            project.use_pool(Pool.build(train_x, learner_rng))
        labels = project.evidence().labels()
        if scenario.strategy == "random-labels":
            predicted = logistic_regression(train_x, labels[:, 0], labels[:, 1], learner_rng)(
                test_x
            )
        else:
            predicted = project.fitted().model.probabilities(test_x).argmax(axis=1)
        right = predicted == data.test_y
        recalls = [right[data.test_y == index].mean() for index in np.unique(data.test_y)]
        accuracies = float(right.mean()), float(np.mean(recalls))
        points.append(Point(budget, *accuracies, project.question_count, len(set(labels[:, 1]))))
        if progress:
            progress(budget)
    return points


def _spend(
    project: SimulatedProject,
    scenario: Scenario,
    budget: float,
    progress: Callable[[float], None] | None,
) -> None:
    if scenario.strategy == "random-labels":
        _label_at_random(project, budget, until_classes=None)
    elif scenario.strategy == "random-pairs":
        _label_at_random(project, budget, until_classes=project.class_count)
        while len(project.pool) > 1:
            images = project.rng.choice(len(project.pool), 2, replace=False)
            if not project.answer(Question("pair", tuple(images.tolist()), "random"), budget):
                break
    else:
        project.work_until(budget, progress)


def _label_at_random(project: SimulatedProject, budget: float, until_classes: int | None) -> None:
    labelled = [image for image, _, _ in project.labels]
    found = {classes[0] for _, classes, _ in project.labels}
    for image in project.rng.permutation(np.setdiff1d(np.arange(len(project.pool)), labelled)):
        if len(found) == until_classes:
            return
        if not project.answer(Question("label", (int(image),), "random"), budget):
            return
        found.add(project.labels[-1][1][0])
