import pytest

from annotator.asking.plans import replace_plan
from annotator.projects.access import require
from annotator.projects.classes import names_of
from annotator.projects.models import Project, Role
from annotator.questions.decisions import merge_classes, remove_class, rename_class
from annotator.questions.models import Question, Reason
from annotator.questions.queue import Draft
from tests.factories import make_images


@pytest.fixture
def suggestions(project, annotator, as_user):
    """Those of one planned label question, as it is leased now."""
    Project.objects.update(audit_size=0, question_kinds=["label"])
    (image,) = make_images(project, 1)
    ids = [project.classes.get(name=name).pk for name in ("plum", "apple", "lime")]
    replace_plan(project, [Draft("label", [image.pk], Reason.PLANNED, ids)], settled=True)
    client = as_user(annotator)

    def lease():
        (question,) = client.post("/api/v1/projects/fruit/questions/lease/").json()["questions"]
        return question["suggestions"]

    return lease


def test_suggestions_follow_renames_merges_and_removals(project, owner, suggestions):
    access = require(owner, project, Role.OWNER)
    _, lime, plum = project.classes.current()
    assert suggestions() == ["plum", "apple", "lime"]
    rename_class(access, lime, "citrus")
    merge_classes(access, plum, lime)
    assert suggestions() == ["citrus", "apple"]
    remove_class(access, lime)
    assert suggestions() == ["apple"]


def test_questions_that_measure_have_none(suggestions):
    assert suggestions()
    for reason in (Reason.AUDIT, Reason.VALIDATION, Reason.CHECK, Reason.SECOND_OPINION):
        Question.objects.update(reason=reason)
        assert suggestions() == []


def test_no_suggestions_cost_no_query(project, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert names_of(project, []) == {}
