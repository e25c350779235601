import numpy as np
import pytest

from tests.blobs import blobs, learn, rng, true_labels
from training.goal.mending import Mender, Shown
from training.goal.survey import Beliefs, Survey
from training.planning import Rules
from training.simulation import Dataset, Scenario
from training.simulation.goal import GoalRun


@pytest.mark.parametrize(("strategy", "error_rate"), [("pairs", 0.05), ("grids", 0)])
def test_a_simulated_project_is_certified_for_less_than_naming_it(strategy, error_rate):
    features, truth = blobs(600, 6, spread=0.6)
    scenario = Scenario(strategy, [0], label_seconds=17.6, error_rate=error_rate)
    ending = GoalRun(Dataset(features, truth, features, truth), scenario, 0.95, rng()).run(np.inf)
    assert ending.share_right >= ending.accuracy_low >= 0.95
    assert ending.seconds < 600 * 17.6 / 4


def test_a_rare_class_is_asked_about_though_the_average_is_fine():
    features, truth = blobs(60, 2)
    data = Dataset(features, truth, features, truth)
    run = GoalRun(data, Scenario("pairs", [0]), 0.9, rng(), imported=truth)
    fit = run.look(1).survey.fit
    object.__setattr__(fit.model, "class_count", 3)

    def steps(rival):
        """2,000 held-out images of classes 0 and 1, of which four may be the rival's."""
        classes = np.tile([[0, 1], [1, 0]], (1000, 1))
        chances = np.tile([1.0, 0.0], (2000, 1))
        classes[:8:2, 1], chances[:8:2] = rival, (0.6, 0.4)
        labels = np.append(fit.label, classes[:, 0])
        nowhere = np.zeros(len(labels), bool)
        beliefs = Beliefs(classes, chances, classes[:, 0], chances[:, 0])
        shown = Shown(np.zeros((0, 2), int), nowhere * 0, np.arange(len(labels)) < run.size)
        return Mender(
            Survey(fit, beliefs, labels, ~nowhere, nowhere), shown, Rules(), 0.9
        ).steps_left

    assert (steps(rival=1), steps(rival=2)) == (0, 4)


def test_a_group_that_fits_no_class_has_one_image_named():
    features, truth = blobs(60, 3)
    pairs = [(row, row + 3, True, 0) for row in range(57)]
    pairs += [(row, row + 1, False, 0) for row in range(59)]
    fit = learn(features, 2, true_labels(truth, [0, 1]), pairs, new_classes=True)
    nowhere, none = np.zeros(60, bool), np.zeros((0, 2), int)
    labels = np.where(truth < 2, truth, -1)
    survey = Survey(fit, Beliefs(none, none, none, none), labels, ~nowhere, nowhere)
    mender = Mender(survey, Shown(none, nowhere * 0, np.arange(60) < 2), Rules(), 0.9)
    assert truth[mender.unconfirmed].tolist() == [2]
