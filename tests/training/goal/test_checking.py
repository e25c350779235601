from dataclasses import replace

import numpy as np
import pytest

from tests.blobs import rng
from training.goal.check_questions import CheckDrafter
from training.goal.checking import Check, Frozen, Opinion, Verdict
from training.goal.vouching import Name, vouched
from training.planning import Rules

IMAGES = np.arange(400)
CHECK = Check(Frozen(IMAGES, IMAGES % 4, 7), 0.95, 1, Rules(seconds={"label": 17}), [], range(4))


@pytest.mark.parametrize(
    ("said", "verdict", "corrections"),
    [
        ([(0, 1)], Verdict.RIGHT, {}),
        ([(0, 0)], Verdict.DOUBTED, {}),
        ([(0, None)], Verdict.DOUBTED, {}),
        ([(0, 0), (None, 0)], Verdict.RIGHT, {}),
        ([(0, 0), (None, 3)], Verdict.WRONG, {8: 3}),
        ([(0, None), (None, None)], Verdict.WRONG, {}),
        ([(0, 0), (None, 3), (0, 1)], Verdict.WRONG, {8: 3}),
        ([(1, 0)], Verdict.UNSEEN, {}),
    ],
)
def test_a_disagreement_counts_only_after_a_second_opinion(said, verdict, corrections):
    check = replace(CHECK, opinions=[Opinion(8, *each) for each in said])
    assert (check.verdict(8, 0), check.corrections) == (verdict, corrections)


def test_the_sample_ends_at_the_first_label_without_a_verdict():
    order = [(image, index) for image, index in CHECK.frozen.in_order(6)]
    opinions = [Opinion(image, index, 1) for image, index in order[:3] + order[4:]]
    assert replace(CHECK, opinions=opinions).sample == 3


def test_a_label_keeps_its_place_when_others_come():
    fewer = Frozen(IMAGES[:300], IMAGES[:300] % 4, 7)
    assert [row for row in CHECK.frozen.order if row < 300] == fewer.order.tolist()
    assert fewer.order.tolist() != replace(fewer, seed=8).order.tolist()


def test_a_class_without_a_vouched_name_gets_one_blind_name_first():
    check = replace(CHECK, vouched=[0, 1, 2])
    questions = CheckDrafter(check, {}, set(), rng()).questions(0, (), 400)
    ((kind, image),) = [(q.kind, q.images[-1]) for q in questions if q.images[-1] % 4 == 3]
    assert kind == "label"
    assert replace(check, opinions=[Opinion(image, None, 3)]).references[3] == [image]


def test_one_name_that_nothing_bears_out_vouches_for_no_class():
    labels, doubt = np.array([0, 1, 2, 3, 3, 3, 0]), np.zeros(7)
    names = [Name(row, labels[row], row == 1) for row in (0, 1, 2, 2, 3, 4, 5)]
    assert vouched([*names, Name(6, 1, True)], labels, doubt) == [1, 2, 3, 4, 5]


def test_two_images_of_a_removed_class_do_not_confirm_each_other():
    frozen = Frozen(IMAGES, np.where(IMAGES % 4, IMAGES % 4, -1), 7)
    assert (
        replace(CHECK, frozen=frozen, opinions=[Opinion(8, 0, 1)]).verdict(8, -1) is Verdict.UNSEEN
    )


def test_an_image_that_is_no_longer_among_the_labels_corrects_none():
    assert not replace(CHECK, opinions=[Opinion(999, None, 2)]).corrections
