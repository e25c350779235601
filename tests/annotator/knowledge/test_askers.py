"""The dealer, the learner, validation and the audit take the labels' view of the answers."""

from random import Random
from types import SimpleNamespace

import numpy as np

from annotator.asking.fallback import Fallback
from annotator.knowledge.consensus import Labels, audit_votes
from annotator.knowledge.groups import find_groups
from annotator.knowledge.pairs import PairSet
from annotator.knowledge.usable import showable
from annotator.projects.classes import current_class_ids
from annotator.questions import decisions
from annotator.questions.models import Answer, Reason, Statement
from annotator.questions.recording import label_statement, pair_statement, record_answers
from annotator.rounds.evidence import load_evidence
from annotator.rounds.validation import validation_answers
from tests.annotator.knowledge.test_labels import mark_unusable
from tests.factories import give_label, give_pair, make_images


def test_only_an_image_labelled_unusable_is_hidden_or_learnt_as_such(
    project, access, owner, annotator, labels
):
    renamed, forgiven, spoilt, ruled, plain = images = make_images(project, 5)
    give_label(owner, spoilt, "lime")
    decisions.rule(access, [Statement(claim="unusable", image=ruled)])
    for image in (renamed, spoilt, plain):
        mark_unusable(owner, image)
    for image in (renamed, ruled):
        give_label(owner, image, "lime")
    mark_unusable(annotator, forgiven)
    decisions.set_person_excluded(access, annotator.pk, True)

    ids, found = [image.pk for image in images], labels()
    assert [found[each.path][1] for each in images] == ["answered", "", *["unusable"] * 3]
    assert showable(project, ids).keys() == {renamed.pk, forgiven.pk}
    assert set(Fallback(project, Random(0)).draw("pair").image_ids) == {renamed.pk, forgiven.pk}
    training_set = load_evidence(project, SimpleNamespace(image_ids=np.array(ids)))
    assert list(training_set.evidence.unusable) == [2, 3, 4]


def test_a_name_that_is_not_in_force_does_not_stop_a_fallback(project, access, annotator):
    (image,) = make_images(project, 1)
    give_label(annotator, image, "lime")
    assert Fallback(project, Random(0)).draw("label") is None
    decisions.set_person_excluded(access, annotator.pk, True)
    assert list(Fallback(project, Random(0)).draw("label").image_ids) == [image.pk]


def test_a_validation_pair_is_what_people_agreed_not_the_last_word(project, access, annotator):
    one, other = sorted(make_images(project, 2, role="validation"), key=lambda image: image.pk)
    decisions.rule(access, [pair_statement(other.pk, one.pk, True)])
    give_pair(annotator, one, other, False)
    assert validation_answers(project).pairs == [(one.pk, other.pk, True)]


def test_one_of_two_classes_is_no_audit_label_once_one_is_removed(project, access, owner):
    (image,), (apple, lime, _) = make_images(project, 1, role="audit"), project.classes.current()
    answer = Answer(kind="label", reason=Reason.IMPORTED, author=owner)
    record_answers(project, [(answer, [label_statement(image.pk, [apple.pk, lime.pk])])])
    decisions.remove_class(access, lime)
    assert audit_votes(project, current_class_ids(project))[0] == {}


def test_groups_do_not_depend_on_the_order_of_the_rows():
    """Rows 0 to 2 are a chain with two classes, said to differ from a smaller, sound chain."""
    first, second = np.array([[0, 1, 3, 1], [1, 2, 4, 4]])
    pairs = PairSet.unasked(first, second, np.array([True, True, True, False]), np.full(4, 0.99))
    one, other = (
        find_groups(pairs, Labels(np.array([a, -1, b, 0, -1]), np.full(5, 0.99), 2))[0].of[4]
        for a, b in ((0, 1), (1, 0))
    )
    assert one == other
