from collections import Counter

import numpy as np
import pytest

from tests.blobs import blobs, learn, rng, true_labels
from training.evidence import ErrorRates
from training.learning import Pool
from training.planning import Asked, Rules, plan
from training.planning.value import comparison_gain, label_gain

FEATURES, TRUTH = blobs(200, 4, spread=0.6)
POOL = Pool.build(FEATURES, rng())
LABELS = true_labels(TRUTH, range(16))
FIT = learn(POOL, 4, LABELS)
PAIRS_ONLY = Rules(("pair",))


def questions(rules=PAIRS_ONLY, asked=None, fit=FIT, count=60):
    return plan(fit, rules, asked, count=count, rng=rng()).questions


def candidates(planned):
    return [max(question.images) for question in planned]


def test_gains_equal_the_expected_squared_change_in_belief():
    belief, rates = np.array([[0.5, 0.3, 0.2]]), ErrorRates(*np.array([[0.1], [0.2], [0.3]]))

    def expected_change(table):
        joint = table * belief
        chance = joint.sum(axis=1, keepdims=True)
        return np.sum(chance * (joint / chance - belief) ** 2)

    says_same = np.array([0.2, 0.9, 0.2])
    compared = expected_change(np.array([says_same, 1 - says_same]))
    assert comparison_gain(belief, rates)[0, 1] == pytest.approx(compared)
    assert label_gain(belief, 3, rates)[0] == pytest.approx(
        expected_change(0.15 + 0.55 * np.eye(3))
    )


def test_pairs_set_a_doubtful_image_beside_varied_references_on_either_side():
    planned = questions()
    references = [min(question.images) for question in planned]
    assert max(references) < 16 <= min(candidates(planned))
    assert len(set(candidates(planned))) == 60
    assert set(TRUTH[references[:12]]) == {0, 1, 2, 3} and len(set(references)) > 6
    assert 15 < sum(question.images[0] < 16 for question in planned) < 45
    assert FIT.confidence[candidates(planned)[:20]].mean() < FIT.confidence[16:].mean() - 0.1


@pytest.mark.parametrize("kind", ["pair", "grid"])
def test_same_is_not_a_safe_guess_when_the_model_is_sure(kind):
    features, truth = blobs(120, 3, spread=0.1)
    planned = questions(Rules((kind,)), fit=learn(features, 3, true_labels(truth, range(30))))
    same = [truth[q.images[0]] == truth[other] for q in planned for other in q.images[1:]]
    assert 0.5 < np.mean(same) < 0.8


def test_cheap_labels_fill_the_cap_in_every_prefix_and_dear_ones_are_not_asked():
    labels = np.cumsum([q.kind == "label" for q in questions(Rules(seconds={"label": 0.5}))])
    assert np.array_equal(labels, np.arange(1, 61) // 10)
    assert {q.kind for q in questions(Rules(seconds={"label": 100}))} == {"pair"}


def test_labels_already_over_the_cap_are_paid_back():
    planned = questions(Rules(seconds={"label": 0.5}), Asked(question_count=20, label_count=20))
    assert {question.kind for question in planned} == {"pair"}


def test_a_share_of_one_means_labels_only():
    assert {question.kind for question in questions(Rules(label_share=1))} == {"label"}


def test_a_grid_has_one_reference_and_up_to_nine_fresh_candidates():
    planned = questions(Rules(("pair", "grid")), count=5)
    assert all(q.kind == "grid" and q.images[0] < 16 and len(q.images) == 10 for q in planned)
    assert len({image for question in planned for image in question.images[1:]}) == 45


def test_slow_grids_give_way_to_pairs():
    assert {q.kind for q in questions(Rules(("pair", "grid"), {"grid": 200}), count=10)} == {"pair"}


def test_the_owners_references_are_preferred():
    planned = questions(Rules(("pair",), references=[12, 13, 14, 15]))
    assert {min(question.images) for question in planned} == {12, 13, 14, 15}


@pytest.mark.parametrize("kind", ["pair", "grid"])
def test_no_comparison_stays_within_a_subject(kind):
    subjects = np.arange(200) // 4 % 3
    for question in questions(Rules((kind,), subjects=subjects), count=15):
        assert subjects[question.images[0]] not in subjects[list(question.images[1:])]


def test_leased_skipped_and_unusable_images_are_left_alone():
    first = questions()
    skipped, busy, bad = (
        [q.images for q in first[:10]],
        *np.split(np.array(candidates(first[10:20])), 2),
    )
    again = questions(asked=Asked(skipped, busy=busy), fit=learn(POOL, 4, LABELS, unusable=bad))
    assert not {frozenset(pair) for pair in skipped} & {frozenset(q.images) for q in again}
    assert not {*busy, *bad} & set(candidates(again))


def test_a_share_of_pairs_can_be_uniformly_random():
    planned = questions(Rules(("pair",), random_share=0.5), count=200)
    random = np.array([question.images for question in planned if question.reason == "random"])
    assert 80 < len(random) < 120
    assert 0.12 < np.mean(TRUTH[random[:, 0]] == TRUTH[random[:, 1]]) < 0.4


def test_a_suspect_same_is_asked_again_with_another_reference():
    sure = 16 + int(np.argmax(FIT.belief[16:, 0]))
    fit = learn(POOL, 4, LABELS, [(1, sure, True, 0)])
    (recheck,) = [q for q in questions(fit=fit, count=200) if sure in q.images]
    assert 1 not in recheck.images


def test_a_cold_start_names_typical_images_of_every_class():
    features, truth = blobs(80, 4)
    planned = questions(Rules(), fit=learn(features, 4), count=30)
    assert {(question.kind, question.reason) for question in planned[:4]} == {
        ("label", "discovery")
    }
    assert len({truth[question.images[0]] for question in planned[:4]}) == 4
    assert len(planned) == 30


def test_discovery_backs_off_when_a_listed_class_never_shows():
    def discoveries(labelled):
        fit = learn(POOL, 5, true_labels(TRUTH, range(labelled)))
        asked = Asked(question_count=labelled, label_count=labelled)
        return Counter(q.reason for q in questions(Rules(), asked, fit, count=8))["discovery"]

    assert discoveries(5) == 4
    assert discoveries(130) == 0


def test_a_project_is_not_settled_while_its_last_image_is_leased():
    features, truth = blobs(9, 2)
    fit = learn(features, 2, true_labels(truth, range(8)))
    waiting = plan(fit, Rules(), Asked(busy=[8]), count=5, rng=rng())
    assert (waiting.questions, waiting.settled) == ([], False)
    assert plan(
        learn(features, 2, true_labels(truth, range(9))), Rules(), count=5, rng=rng()
    ).settled


@pytest.mark.parametrize("options", [{"kinds": ()}, {"kinds": ("quiz",)}, {"label_share": 2}])
def test_impossible_rules_are_refused(options):
    with pytest.raises(ValueError, match=r"Choose|between"):
        Rules(**options)


def test_doubtful_labels_do_not_crowd_out_the_images_still_to_name(monkeypatch):
    monkeypatch.setattr("training.planning.shortlist.SIZE", 4)
    features, truth = blobs(60, 2)
    disputed = [(row, [1 - truth[row]], 1) for row in range(20)]
    fit = learn(features, 2, [*true_labels(truth, range(40)), *disputed])
    fit.belief[:20] = 0.5
    assert len(questions(Rules(label_share=1), fit=fit, count=2)) == 2
