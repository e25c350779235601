import pytest
from django.db import connection

from annotator.projects.models import Project
from annotator.questions.models import Reason
from annotator.questions.recording import retract
from annotator.reports.spending import Ledger
from tests.annotator.reports.scenes import add_version, change, spend
from tests.factories import give_pair, make_images
from tests.query_cost import grow, work_of


def curve(as_user, owner):
    return as_user(owner).get("/api/v1/projects/fruit/curve/").json()["points"]


def test_every_question_costs_and_is_shown_apart(project, owner, as_user):
    undone, *_ = spend(owner, project, 4, cost=0.1)
    retract(undone)
    spend(owner, project, 2, "label", reason=Reason.AUDIT, seconds=5, cost=0.5)
    spend(owner, project, 1, reason=Reason.CHECK, cost=0.1)
    spend(owner, project, 1, outcome="skipped", seconds=1, cost=0.1)
    add_version(project, {})
    spend(owner, project, 1, reason=Reason.SECOND_OPINION, cost=0.1)

    (point,) = curve(as_user, owner)
    assert (point["seconds"], point["answer_count"]) == (21, 6)
    assert (point["cost"], point["cost_complete"]) == (pytest.approx(1.6), True)
    shown = {row.purpose: (row.count, row.seconds) for row in Ledger(project).by_purpose()}
    assert shown == {
        "training": (3, 6),
        "audit": (2, 10),
        "check": (2, 4),
        "skipped": (1, 1),
        "undone": (1, 2),
    }


def test_the_ledger_keeps_up_with_new_undone_and_erased_answers(project, owner):
    def counts():
        return {row.purpose: row.count for row in Ledger(project).by_purpose()}

    undone, erased, _ = spend(owner, project, 3)
    assert counts() == {"training": 3}
    retract(undone)
    spend(owner, project, 2)
    assert counts() == {"training": 4, "undone": 1}
    erased.delete()
    spend(owner, project, 1, reason=Reason.CHECK)
    assert counts() == {"training": 3, "undone": 1, "check": 1}


def test_imported_answers_are_counted_again_only_when_they_change(project, owner):
    grow(project, owner, 2000)
    first_read = work_of(lambda: Ledger(project))
    spend(owner, project, 1)
    next_read = work_of(lambda: Ledger(project))
    assert next_read < first_read / (3 if connection.vendor == "sqlite" else 1)

    retract(project.answers.earliest("id"))
    assert Ledger(project).untimed_count == 999
    grow(project, owner, 4)
    assert Ledger(project).untimed_count == 1001


def test_without_a_price_the_cost_is_unknown(project, owner, as_user):
    spend(owner, project, 3)
    add_version(project, {})
    assert curve(as_user, owner)[0]["cost"] is None


def test_imported_answers_cost_unknown_not_zero(project, owner, as_user):
    change(project, hourly_rate=36)
    spend(None, project, 5, reason=Reason.IMPORTED, seconds=None)
    add_version(project, {})
    spend(owner, project, 1, cost=0.02)
    add_version(project, {})
    imported, mixed = curve(as_user, owner)
    assert imported["cost"] is None
    assert (mixed["cost"], mixed["cost_complete"]) == (0.02, False)
    row = Ledger(project).by_purpose()[-1]
    assert (row.purpose, row.count, row.seconds, row.cost) == ("imported", 5, None, None)


def test_answers_from_before_any_price_are_estimated_and_paid_ones_keep_theirs(project, owner):
    spend(owner, project, 10, seconds=3)
    spend(owner, project, 1, "label", seconds=10)
    spend(owner, project, 1, seconds=10, author_role="reviewer")
    spend(owner, project, 1, cost=7)
    change(project, hourly_rate=36, label_price=0.5, reviewer_hourly_rate=360)
    ledger = Ledger(project)
    assert ledger.estimated_count == 12
    assert ledger.total.estimated_cost == pytest.approx(0.3 + 0.5 + 1)
    assert ledger.total.cost == pytest.approx(8.8)


def test_a_kind_without_a_price_leaves_the_cost_incomplete(project, owner):
    change(project, pair_price=0.1)
    spend(owner, project, 2)
    spend(owner, project, 1, "label")
    total = Ledger(project).total
    assert (total.cost, total.cost_complete) == (pytest.approx(0.2), False)


def test_each_kind_is_measured_on_the_questions_that_were_answered(project, owner):
    spend(owner, project, 3, seconds=2, cost=0.1)
    spend(owner, project, 1, seconds=6, cost=0.3, outcome="unsure")
    spend(owner, project, 5, seconds=0.1, outcome="skipped")
    spend(owner, project, 9, "label", reason=Reason.RULING, seconds=0, cost=0)
    (pair,) = Ledger(project).by_kind.values()
    assert (pair.count, pair.seconds, pair.unsure_rate) == (4, 3, 0.25)
    assert pair.cost == pytest.approx(0.15)


def test_the_cost_tile_adds_up_when_answers_predate_the_price(project, owner, as_user):
    images = make_images(project, 2)
    give_pair(owner, *images, True)
    give_pair(owner, *images, True, cost=10)
    Project.objects.update(pair_price=10, budget=50)
    page = as_user(owner).get("/projects/fruit/").text
    assert "$10.00 from the budget, and an estimated $10.00 from before the price" in page
    assert "$40.00 left of $50.00" in page
