from random import Random

from annotator.asking.leases import lease
from annotator.images.models import ImageRole
from annotator.projects.access import require
from annotator.projects.models import Labellers, Role
from annotator.questions.models import Reason
from tests.factories import make_images


def test_audit_labels_alone_can_be_kept_for_reviewers(project, annotator, reviewer):
    project.labellers, project.label_share = Labellers.AUDIT_BY_REVIEWERS, 0.5
    project.save()
    make_images(project, 60)
    make_images(project, 5, role=ImageRole.AUDIT)
    theirs, reviewers = (
        lease(require(user, project, Role.ANNOTATOR), 20, Random(0)).questions
        for user in (annotator, reviewer)
    )
    assert {question.kind for question in theirs} == {"pair", "label"}
    assert Reason.AUDIT not in {question.reason for question in theirs}
    assert Reason.AUDIT in {question.reason for question in reviewers}
