import pytest

from annotator.knowledge.statements import in_force
from annotator.projects.models import Tally

pytestmark = pytest.mark.usefixtures("pool")


def tally(project):
    return Tally.objects.get(project=project)


def said(project):
    return list(in_force(project).values_list("claim", flat=True))


@pytest.fixture
def pair(desk, configure):
    configure(question_kinds=["pair"])
    return desk.lease()[0]


@pytest.fixture
def label(desk, configure):
    configure(question_kinds=["label"])
    return desk.lease()[0]


def test_an_answer_sent_twice_counts_once(desk, pair, project):
    assert [desk.put(pair, same=True).status_code for _ in range(2)] == [200, 200]
    assert said(project) == ["same"]
    assert (tally(project).answer_count, tally(project).seconds_spent) == (1, 1.5)


def test_a_changed_answer_replaces_the_first_and_both_take_time(desk, pair, project):
    desk.put(pair, same=True)
    desk.put(pair, same=False)
    assert said(project) == ["different"]
    assert (tally(project).answer_count, tally(project).seconds_spent) == (1, 3)


def test_undo_retracts_and_gives_the_question_back_first(desk, pair, project):
    desk.put(pair, same=True)
    later = desk.lease(2)
    assert [desk.undo(pair).status_code for _ in range(2)] == [204, 204]
    assert [q["id"] for q in desk.lease(3)] == [pair["id"], *(q["id"] for q in later)]
    assert said(project) == []
    assert (tally(project).answer_count, tally(project).seconds_spent) == (0, 1.5)


def test_a_late_retry_does_not_revive_an_undone_answer(desk, pair, project):
    desk.put(pair, same=True, revision=1)
    desk.undo(pair, revision=2)
    assert desk.put(pair, same=True, revision=1).status_code == 200
    assert said(project) == []
    assert desk.lease()[0]["revision"] == 2


def test_an_undo_that_overtakes_its_answer_wins(desk, pair, project):
    desk.undo(pair, revision=2)
    desk.put(pair, same=True, revision=1)
    assert said(project) == []


def test_a_late_undo_leaves_a_newer_answer(desk, pair, project):
    desk.put(pair, same=False, revision=3)
    desk.client.delete(f"/api/v1/questions/{pair['id']}/answer/?revision=2")
    assert said(project) == ["different"]


def test_a_refused_answer_does_not_use_up_its_revision(desk, pair, project):
    assert desk.put(pair, classes=["apple"], revision=1).status_code == 400
    desk.put(pair, same=True, revision=1)
    assert said(project) == ["same"]


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"same": "banana"},
        {"same": None},
        {"same": True, "unsure": True},
        {"skip": False},
        {"matches": []},
        {"unusable": []},
        {"unusable": [5]},
        {"same": True, "duration_ms": -1},
        {"same": True, "duration_ms": "NaN"},
    ],
)
def test_a_reply_that_does_not_fit_is_refused(desk, pair, project, body):
    assert desk.put(pair, **body).status_code == 400
    assert not project.answers.exists()


def test_only_its_holder_may_answer_a_question(desk_of, pair, annotator, outsider):
    assert desk_of(annotator).put(pair, same=True).status_code == 404
    assert desk_of(outsider).put(pair, same=True).status_code == 404


def test_answers_left_by_the_last_person_in_a_browser_are_not_taken(desk, pair, owner):
    desk.client.credentials(HTTP_X_EXPECTED_USER=str(owner.pk + 1))
    assert desk.put(pair, same=True).status_code == 403


def test_time_is_capped_and_priced_as_of_the_answer(desk, pair, project, configure):
    configure(hourly_rate=30)
    desk.put(pair, unsure=True, duration_ms=10**9)
    configure(hourly_rate=60)
    answer = project.answers.get()
    assert (answer.seconds, answer.cost, said(project)) == (120, 1, [])


def test_a_skip_costs_time_but_is_no_answer(desk, pair, project):
    desk.put(pair, skip=True)
    assert (tally(project).answer_count, tally(project).seconds_spent) == (0, 1.5)
    assert desk.lease()[0]["id"] != pair["id"]


def test_an_unusable_image_is_not_shown_again(desk, pair):
    unusable = pair["images"][0]["id"]
    desk.lease(30)
    desk.put(pair, unusable=[unusable])
    assert unusable not in {image["id"] for q in desk.lease(100) for image in q["images"]}


def test_a_grid_is_one_answer_and_many_pairs(desk, project, configure):
    configure(question_kinds=["grid"])
    grid = desk.lease()[0]
    reference, match = (image["id"] for image in grid["images"][:2])
    assert desk.put(grid, matches=[reference]).status_code == 400
    desk.put(grid, matches=[match])
    assert sorted(said(project)) == ["different"] * 8 + ["same"]
    assert (tally(project).answer_count, tally(project).seconds_spent) == (1, 1.5)


def test_class_sets_are_stored_by_id(desk, label, project):
    ids = dict(project.classes.values_list("name", "id"))
    desk.put(label, classes=["Lime ", "apple"])
    desk.put(desk.lease()[0], not_classes=["plum"])
    stored = project.statements.order_by("id").values_list("claim", "class_ids")
    assert list(stored) == [("one_of", [ids["apple"], ids["lime"]]), ("none_of", [ids["plum"]])]


def test_an_unknown_class_is_refused_where_the_list_is_closed(desk, label):
    response = desk.put(label, classes=["banana"])
    assert response.status_code == 400
    assert "no class 'banana'" in response.json()["detail"]


def test_a_new_class_comes_with_its_example_and_goes_with_its_undo(desk, label, configure):
    def classes():
        results = desk.client.get("/api/v1/projects/fruit/classes/").json()["results"]
        return {each["name"]: each["example_url"] for each in results}

    configure(allow_new_classes=True)
    desk.put(label, classes=["bananna"])
    desk.put(label, classes=["bananna"])
    assert classes()["bananna"] == f"/images/{label['images'][0]['id']}/thumbnail"
    desk.undo(label)
    assert list(classes()) == ["apple", "lime", "plum"]


def test_undo_keeps_a_new_class_that_another_answer_uses(desk, label, project, configure):
    configure(allow_new_classes=True)
    desk.put(label, classes=["fig"])
    desk.put(desk.lease()[0], classes=["fig"])
    desk.undo(label)
    assert project.classes.current().filter(name="fig").exists()


def test_an_ignored_request_is_a_conflict_on_request_if_something_else_stands(desk, pair, project):
    asking = {"revision": 1, "report_conflict": True}
    desk.put(pair, same=True, revision=3)
    assert desk.put(pair, same=False, revision=1).status_code == 200
    assert desk.put(pair, same=True, **asking).status_code == 200
    for reply in (desk.put(pair, same=False, **asking), desk.undo(pair, **asking)):
        assert (reply.status_code, reply.json()["revision"]) == (409, 3)
    assert said(project) == ["same"]
    desk.undo(pair, revision=4)
    assert desk.undo(pair, **asking).status_code == 204
    assert desk.put(pair, same=True, **asking).status_code == 409


def test_an_ignored_label_makes_no_class(desk, label, project, configure):
    configure(allow_new_classes=True)
    desk.put(label, classes=["lime"], revision=1)
    assert desk.put(label, classes=["fig"], revision=1, report_conflict=True).status_code == 409
    assert project.classes.count() == 3
