"""Plain SQL gives what the ORM gives. It stands here to run on PostgreSQL too."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.core.sql import FEW_ROWS, insert, run, select
from annotator.projects.models import Project
from annotator.questions.models import Lane, Question, QuestionState, Reason
from annotator.questions.queue import Draft

NOW = timezone.now()


def make_questions(project, count):
    made = [
        Draft("label", [n], Reason.PLANNED).question(project, Lane.PLANNED) for n in range(count)
    ]
    for minutes, question in enumerate(made):
        question.lease_expires_at = NOW + timedelta(minutes=minutes)
    insert(made)
    return made


@pytest.mark.parametrize("count", [0, 1, FEW_ROWS + 1])
def test_inserted_objects_get_their_ids_and_read_back_the_same(project, count):
    made = make_questions(project, count)
    assert list(Question.objects.order_by("id").values_list("id", "image_ids")) == [
        (each.pk, each.image_ids) for each in made
    ]


def values_of(objects):
    return [{k: (type(v), v) for k, v in vars(each).items() if k != "_state"} for each in objects]


@pytest.mark.parametrize("keys", [[], ["1"], ["0", "2", "5", "' OR 1=1 --", "%s"]])
def test_selected_objects_equal_the_orms(project, keys):
    make_questions(project, 8)
    before, state = NOW + timedelta(minutes=4), QuestionState.WAITING
    where = "key IN (%s) AND lease_expires_at < %s AND state = %s ORDER BY id"
    expected = Question.objects.filter(key__in=keys, lease_expires_at__lt=before, state=state)
    questions = select(Question, where, keys, before, state)
    projects = select(Project, "id = %s", project.pk, lock=True)

    assert values_of(questions) == values_of(expected.order_by("id"))
    assert values_of(projects) == values_of(Project.objects.all())


def test_a_time_is_written_as_the_orm_writes_it(project):
    make_questions(project, 3)
    assert run("UPDATE questions_question SET lease_expires_at = %s WHERE key = %s", NOW, "2") == []
    assert {each.key for each in Question.objects.filter(lease_expires_at=NOW)} == {"0", "2"}
