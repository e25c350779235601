import csv
from datetime import UTC, datetime

import pytest

from annotator.projects.changes import change_settings
from annotator.questions.models import Answer
from annotator.questions.recording import retract
from annotator.reports.spending import Ledger
from tests.factories import give_pair, make_images


@pytest.fixture
def statement(project, owner, annotator, as_user):
    images = make_images(project, 2)
    change_settings(project, {"hourly_rate": 7, "reviewer_hourly_rate": 11})
    for author, day, fields in [
        (annotator, (1, 31), {"cost": 0.013, "author_role": "annotator"}),
        (annotator, (2, 1), {"cost": 0.02, "author_role": "annotator"}),
        (annotator, (2, 28), {"seconds": 36, "author_role": "annotator"}),
        (owner, (2, 2), {"seconds": 360, "author_role": "owner"}),
        (None, (2, 2), {"seconds": 18, "imported_author": "=Zoë"}),
        (None, (2, 2), {"seconds": None}),
    ]:
        answer = give_pair(author, *images, True, **fields)
        Answer.objects.filter(pk=answer.pk).update(created_at=datetime(2026, *day, 23, tzinfo=UTC))
    retract(project.answers.earliest("id"))

    def read(query=""):
        reply = as_user(owner).get(f"/api/v1/projects/fruit/pay.csv?{query}")
        return list(csv.DictReader(reply.text.splitlines())) if reply.status_code == 200 else reply

    return read


@pytest.mark.parametrize("period", ["month", "week", "day", "all"])
def test_the_statement_adds_up_to_the_dashboards_cost(statement, project, period):
    lines = statement(f"period={period}")
    assert sum(float(line["amount"]) for line in lines) == pytest.approx(Ledger(project).total.cost)


def test_each_person_has_a_line_in_each_period(statement, browse, owner):
    wanted = "person", "first_day", "last_day", "questions", "amount", "estimated"
    assert [
        tuple(line[name] for name in wanted) for line in statement("start=&end=2026-02-28")
    ] == [
        ("'=Zoë (imported)", "2026-02-01", "2026-02-28", "1", "0.035", "0.035"),
        ("andy", "2026-02-01", "2026-02-28", "2", "0.09", "0.07"),
        (owner.username, "2026-02-01", "2026-02-28", "1", "1.1", "1.1"),
        ("andy", "2026-01-01", "2026-01-31", "1", "0.013", "0"),
    ]
    assert [line["amount"] for line in statement("start=2026-02-01&end=2026-02-01")] == ["0.02"]
    assert statement("start=2026-03-01&end=2026-02-01").status_code == 400
    assert 'id="pay-total">$1.24<' in browse(owner).get("/projects/fruit/team/").text
