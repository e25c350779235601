"""Who is paid for what once questions have stopped, and what a screen is told."""

import pytest

from annotator.projects.access import Access
from annotator.projects.models import Role, Tally
from annotator.review.walls import answer_wall

pytestmark = pytest.mark.usefixtures("pool")
EXCLUSION = "/api/v1/projects/fruit/quality/andy/exclusion/"


@pytest.fixture(autouse=True)
def _priced_pairs(configure):
    configure(question_kinds=["pair"], check_share=0, pair_price=1)


def costs(user):
    return list(user.answers.order_by("id").values_list("cost", flat=True))


def test_each_person_is_paid_for_one_answer_over_and_none_is_lost(
    desk_of, owner, annotator, configure
):
    configure(budget=1)
    desks = [desk_of(owner), desk_of(annotator)]
    held = [desk.lease(4) for desk in desks]
    replies = [
        desk.put(question, same=True).json()
        for questions in zip(*held, strict=True)
        for desk, question in zip(desks, questions, strict=True)
    ]
    assert (costs(owner), costs(annotator)) == ([1, 1, 0, 0], [1, 0, 0, 0])
    assert [each["unpaid"] for each in replies] == [False] * 3 + [True] * 5
    assert {each["state"] for each in replies} == {"paused"}
    assert (Tally.objects.get().money_spent, Tally.objects.get().answer_count) == (3, 8)


def test_answering_again_while_paused_is_not_paid(desk, owner, configure):
    configure(budget=1)
    [question] = desk.lease()
    desk.put(question, same=True)
    desk.undo(question)
    desk.put(question, same=False)
    desk.put(question, same=True)
    assert costs(owner) == [1, 0, 0]


def test_a_lease_says_how_many_the_budget_pays_for(desk, configure):
    assert desk.lease_reply(12)["payable"] == 12
    configure(pair_price=0.1, budget=1)
    assert desk.lease_reply(12)["payable"] == 10
    for question in desk.lease(10):
        desk.put(question, same=True)
    assert desk.lease_reply()["state"] == "paused"


def test_an_excluded_person_is_neither_asked_nor_paid(desk, desk_of, annotator, project):
    theirs = desk_of(annotator)
    first, _ = theirs.lease(2)
    desk.client.put(EXCLUSION)
    assert not project.questions.filter(state="leased").exists()
    assert (theirs.lease_reply()["state"], theirs.lease()) == ("excluded", [])
    assert theirs.put(first, same=True).json()["state"] == "excluded"
    assert costs(annotator) == [0]
    desk.client.delete(EXCLUSION)
    assert theirs.lease()


@pytest.mark.parametrize("closed", [{"private": True}, {"labellers": "reviewers"}])
def test_somebody_with_no_kind_of_question_is_told_so(desk_of, annotator, configure, closed):
    configure(question_kinds=["label"], **closed)
    reply = desk_of(annotator).lease_reply()
    assert (reply["not_for_role"], reply["gives_labels"]) == (True, False)
    assert reply["state"] == "finished"  # Programs written for 0.1.0 stop at that.


def test_walls_are_paid_by_the_same_rule(desk, project, reviewer, pool, configure):
    def confirm(image):
        access = Access(project, reviewer, Role.REVIEWER)
        answer_wall(access, project.classes.first().pk, [image.pk], [], seconds=5)

    configure(grid_price=1, budget=1)
    for image in pool[:3]:
        confirm(image)
    configure(budget=None)
    desk.client.put(EXCLUSION.replace("andy", "rita"))
    confirm(pool[3])
    assert costs(reviewer) == [1, 1, 0, 0]
