"""An answer given with the model's guess in sight mends a label, and measures nothing."""

import pytest

from annotator.images.models import ImageRole
from annotator.knowledge.consensus import audited, known_about
from annotator.knowledge.labels import load_labelling
from annotator.projects.access import Access
from annotator.projects.classes import current_class_ids
from annotator.questions.decisions import label_images
from annotator.questions.models import Reason
from annotator.reports.audit import load_audit
from annotator.rounds.validation import validation_answers
from tests.factories import give_label, give_pair, make_images


@pytest.mark.parametrize("reason", [Reason.BULK, Reason.CLEANING, Reason.CERTIFICATE])
def test_it_reaches_no_audit_validation_or_check(project, reviewer, annotator, reason):
    unasked, asked = make_images(project, 2, ImageRole.AUDIT)
    one, other = make_images(project, 2, ImageRole.VALIDATION)
    give_label(annotator, asked, "lime", reason=Reason.AUDIT)
    for image in (unasked, asked, one):
        give_label(reviewer, image, "apple", reason=reason, author_role="reviewer")
    give_pair(reviewer, one, other, True, reason=reason, author_role="reviewer")

    audit, lime = load_audit(project), project.classes.get(name="lime").pk
    assert (audit.image_ids.tolist(), audit.class_ids.tolist()) == ([asked.pk], [lime])
    assert not audited(project, [unasked.pk], current_class_ids(project), reviewer.pk)
    answers = validation_answers(project)
    assert (answers.labels, answers.pairs) == ({}, [])
    assert not known_about(project, [unasked.pk, one.pk, other.pk]).reviewed
    assert load_labelling(project).of(unasked.pk).source == "answered"


def test_a_ruling_corrects_a_validation_label_but_adds_none(project, reviewer, annotator):
    asked, picked = make_images(project, 2, ImageRole.VALIDATION)
    give_label(annotator, asked, "apple", reason=Reason.VALIDATION)
    lime = project.classes.get(name="lime")
    label_images(Access(project, reviewer, "reviewer"), [asked.pk, picked.pk], lime)
    assert validation_answers(project).labels == {asked.pk: lime.pk}
