"""The learner and the planner together, until they say that everything is settled."""

import numpy as np
import pytest

from tests.blobs import blobs, rng, same_partition, simulated_project
from training.learning import State
from training.planning import Rules, plan


def finish(project):
    project.work_until(3000)
    assert plan(project.fitted(), project.rules, count=1, rng=rng()).settled
    return project.fitted()


@pytest.mark.parametrize("kinds", [("pair", "label"), ("label",), ("grid", "label")])
@pytest.mark.parametrize(("count", "classes", "listed"), [(2, 2, 2), (8, 1, 1), (30, 3, 4)])
def test_a_cold_project_ends_with_every_image_known(kinds, count, classes, listed):
    features, truth = blobs(count, classes)
    project = simulated_project(features, truth, listed, Rules(kinds))
    fit = finish(project)
    assert np.array_equal(fit.label, truth)
    assert (fit.state != State.PREDICTED).all()
    assert project.question_count <= 1.5 * count


@pytest.mark.parametrize("kind", ["pair", "grid"])
@pytest.mark.parametrize(("count", "classes"), [(2, 1), (2, 2), (40, 5)])
def test_without_names_the_groups_are_the_classes(kind, count, classes):
    features, truth = blobs(count, classes)
    assert same_partition(
        finish(simulated_project(features, truth, 0, Rules((kind,)))).group, truth
    )


def test_errors_are_mended_by_the_end():
    features, truth = blobs(90, 3, spread=0.45)
    project = simulated_project(features, truth, 3, error_rate=0.1)
    project.give_examples([(0, 0), (1, 1), (2, 2)])
    assert np.mean(finish(project).label == truth) > 0.97


def test_images_of_a_new_class_reopen_a_settled_project():
    features, truth = blobs(48, 4)
    order = np.argsort(truth == 3, kind="stable")
    features, truth = features[order], truth[order]
    project = simulated_project(features[:36], truth, 0, Rules(("pair",)))
    finish(project)
    project.use_pool(project.pool.extended(features, rng()))
    assert same_partition(finish(project).group, truth)
