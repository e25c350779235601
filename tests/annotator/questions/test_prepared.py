"""A prepared query gives what the ORM gives. It stands here to run on PostgreSQL too."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.core.prepared import FEW_ROWS, insert, prepared, prepared_update
from annotator.questions.models import Lane, Question, QuestionState, Reason
from annotator.questions.queue import Draft

NOW = timezone.now()


def expiring(keys, before, state):
    rows = Question.objects.filter(key__in=keys, lease_expires_at__lt=before, state=state)
    return rows.order_by("id")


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


@pytest.mark.parametrize("length", range(7))
def test_objects_rows_and_single_values_equal_the_orms(project, length):
    make_questions(project, 8)
    given = ([str(n) for n in range(length)], NOW + timedelta(minutes=4), QuestionState.WAITING)
    columns = ("lease_expires_at", "image_ids", "holder", "id")

    objects = prepared(expiring)(*given)
    rows = prepared(lambda *values: expiring(*values).values_list(*columns))(*given)
    keys = prepared(lambda *values: expiring(*values).values_list("key", flat=True))(*given)

    assert [tuple(getattr(each, name) for name in columns) for each in objects] == rows
    assert rows == list(expiring(*given).values_list(*columns))
    assert keys == given[0][:4]


def test_an_update_takes_new_values_each_time_and_counts_its_rows(project):
    make_questions(project, 3)

    @prepared_update
    def set_turn(keys, turn):
        return Question.objects.filter(key__in=keys), {"turn": turn}

    assert [set_turn(["0", "1"], 5), set_turn(["1", "9"], 7), set_turn([], 9)] == [2, 1, 0]
    assert list(Question.objects.order_by("id").values_list("turn", flat=True)) == [5, 7, 0]
