from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from annotator.asking.plans import replace_plan
from annotator.image_imports.roles import save_with_roles
from annotator.images.models import Image, ImageRole
from annotator.projects.changes import change_settings
from annotator.projects.models import Membership
from annotator.questions.models import Lane, Reason
from annotator.questions.queue import Draft, add_questions
from tests.factories import CLASSES, give_label, give_pair, make_images


def ids(questions):
    return [question["id"] for question in questions]


def shown(question):
    return [image["id"] for image in question["images"]]


def pair_drafts(images, reason=Reason.PLANNED):
    pairs = zip(images[::2], images[1::2], strict=True)
    return [Draft("pair", [first.pk, second.pk], reason) for first, second in pairs]


def expire(project):
    project.questions.update(lease_expires_at=timezone.now() - timedelta(seconds=1))


@pytest.fixture
def with_examples(owner, pool):
    for image, name in zip(pool, CLASSES, strict=False):
        give_label(owner, image, name)


def test_count_is_the_total_to_hold(desk, pool):
    first = desk.lease(3)
    desk.put(first[0], skip=True)
    second = desk.lease(4)
    assert ids(second[:2]) == ids(first[1:])
    assert len(set(ids(second))) == 4


def test_the_plan_comes_first_and_in_order_and_then_fallbacks(desk, project, pool):
    drafts = pair_drafts(pool[:6])
    replace_plan(project, drafts, settled=False)
    questions = desk.lease(4)
    assert [shown(question) for question in questions[:3]] == [d.image_ids for d in drafts]
    assert project.questions.get(pk=questions[3]["id"]).reason == Reason.FALLBACK


def test_a_new_plan_leaves_out_what_was_asked_while_it_was_made(desk, project, pool):
    drafts = pair_drafts(pool[:6])
    replace_plan(project, drafts, settled=False)
    answered, held = desk.lease(2)
    desk.put(answered, same=True)
    replace_plan(project, drafts, settled=True)
    assert [shown(question) for question in desk.lease(5)] == [shown(held), drafts[2].image_ids]


@pytest.mark.django_db(transaction=True)
def test_people_leasing_at_once_never_share_a_question(desk_of, project, pool, configure):
    configure(check_share=0)
    replace_plan(project, pair_drafts(pool), settled=False)
    users = [User.objects.create_user(f"user{number}") for number in range(4)]
    Membership.objects.bulk_create(
        Membership(project=project, user=user, role="annotator") for user in users
    )

    def work(desk):
        try:
            return desk.work(20)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        questions = [q for done in threads.map(work, list(map(desk_of, users))) for q in done]
    assert len({frozenset(shown(question)) for question in questions}) == 80
    assert project.answers.live().count() == 80


def test_an_expired_lease_passes_on_and_its_late_answer_is_kept(desk, desk_of, annotator, pool):
    project = desk.project
    replace_plan(project, pair_drafts(pool[:2]), settled=True)
    question = desk.lease()[0]
    assert desk_of(annotator).lease_reply()["state"] == "held_by_others"
    expire(project)
    assert ids(desk_of(annotator).lease()) == [question["id"]]
    assert desk.put(question, same=True).status_code == 200
    assert desk_of(annotator).put(question, same=True).status_code == 200
    assert project.answers.live().count() == 2


def test_a_late_answer_survives_a_new_plan(desk, desk_of, annotator, project, pool):
    replace_plan(project, pair_drafts(pool[:2]), settled=True)
    question = desk.lease()[0]
    expire(project)
    desk_of(annotator).lease(0)
    replace_plan(project, [], settled=True)
    assert desk.put(question, same=True).status_code == 200


def test_a_new_plan_leaves_out_images_that_were_taken_away_meanwhile(desk, project, pool):
    drafts = pair_drafts(pool[:8])
    replace_plan(project, [Draft("pair", [pool[0].pk, pool[9].pk], Reason.PLANNED)], settled=True)
    desk.put(desk.lease()[0], unusable=[pool[0].pk])
    project.images.filter(pk=pool[2].pk).update(excluded=True)
    project.images.filter(pk=pool[4].pk).update(role=ImageRole.AUDIT)
    replace_plan(project, drafts, settled=True)
    assert [each.image_ids for each in project.questions.filter(state="waiting")] == [
        drafts[3].image_ids
    ]


def test_a_settled_project_is_not_finished_while_a_round_is_due(desk, project, pool):
    replace_plan(project, [], settled=True)
    project.jobs.all().delete()
    assert desk.lease_reply()["state"] == "finished"
    change_settings(project, {"random_pair_share": 0.5})
    assert desk.lease_reply()["state"] == "planning"


def test_new_images_reopen_a_settled_project_before_they_are_embedded(desk, project, pool):
    replace_plan(project, [], settled=True)
    save_with_roles(project, [Image(id=1, project=project, sha256="new", width=8, height=8)])
    assert len(desk.lease(3)) == 3


@pytest.mark.parametrize("kind", ["pair", "label"])
def test_fallbacks_start_with_images_that_no_answer_places(desk, project, owner, configure, kind):
    configure(question_kinds=[kind])
    new, first, *others = make_images(project, 30)
    for other in others:
        give_pair(owner, first, other, True)
    assert new.pk in shown(desk.lease()[0])


@pytest.mark.usefixtures("with_examples")
def test_validation_labels_left_from_labels_only_do_not_pass_the_cap(desk, project):
    held_out = make_images(project, 3, ImageRole.VALIDATION)
    drafts = [Draft("label", [image.pk], Reason.VALIDATION) for image in held_out]
    add_questions(project, Lane.VALIDATION, drafts)
    assert [question["kind"] for question in desk.lease(40)].count("label") == 4


def test_a_small_pool_runs_out_cleanly(desk, project, configure):
    assert desk.lease_reply()["state"] == "no_images"
    configure(question_kinds=["pair"])
    make_images(project, 5)
    assert len({frozenset(shown(question)) for question in desk.work(50)}) == 10
    assert desk.lease_reply()["state"] == "finished"


@pytest.mark.usefixtures("with_examples")
@pytest.mark.parametrize(("share", "labels"), [(0, 0), (0.1, 4), (0.5, 20), (1, 40)])
def test_labels_keep_to_the_owners_share(desk, configure, share, labels):
    configure(label_share=share)
    assert [question["kind"] for question in desk.lease(40)].count("label") == labels


@pytest.mark.usefixtures("with_examples")
def test_the_cap_holds_whatever_the_plan_says(desk, project, pool):
    labels = [Draft("label", [image.pk], Reason.DISCOVERY) for image in pool[3:30]]
    replace_plan(project, labels + pair_drafts(pool), settled=False)
    kinds = [question["kind"] for question in desk.lease(30)]
    assert [turn for turn, kind in enumerate(kinds) if kind == "label"] == [9, 19, 29]


def test_labels_come_more_often_while_a_class_has_no_example(desk, pool):
    assert [question["kind"] for question in desk.lease(9)].count("label") == 3


@pytest.mark.usefixtures("with_examples")
def test_audit_labels_are_spread_out_and_stop_at_the_audit_size(desk, project, configure):
    configure(audit_size=3)
    audit = sorted(image.pk for image in make_images(project, 6, ImageRole.AUDIT))
    asked = [(turn, shown(q)) for turn, q in enumerate(desk.work(40)) if shown(q)[0] in audit]
    assert asked == [(7, audit[:1]), (15, audit[1:2]), (23, audit[2:3])]


def test_ground_truth_spares_an_audit_label_and_a_skip_passes_it_on(desk, desk_of, annotator):
    project = desk.project
    make_images(project, 2, ImageRole.AUDIT, true_class=project.classes.first())
    [unknown] = make_images(project, 1, ImageRole.AUDIT)
    [question] = desk.lease(5)
    desk.put(question, skip=True)
    assert desk.lease(5) == []
    assert list(map(shown, desk_of(annotator).lease(5))) == [[unknown.pk]]


@pytest.mark.parametrize("setting", [{"private": True}, {"labellers": "reviewers"}])
def test_labels_wait_for_a_reviewer(desk_of, annotator, reviewer, configure, pool, setting):
    make_images(pool[0].project, 5, ImageRole.AUDIT)
    desk_of(annotator).lease(10)
    configure(check_share=0, **setting)
    assert {question["kind"] for question in desk_of(annotator).lease(40)} == {"pair"}
    assert {question["kind"] for question in desk_of(reviewer).lease(6)} == {"label"}


def test_the_owners_pairs_come_first_and_outlast_a_skip(desk, desk_of, annotator, project, pool):
    replace_plan(project, pair_drafts(pool[2:8]), settled=False)
    add_questions(project, Lane.REQUESTED, pair_drafts(pool[:2], Reason.REQUESTED))
    question = desk.lease()[0]
    assert shown(question) == [pool[0].pk, pool[1].pk]
    desk.put(question, skip=True)
    assert question["id"] not in ids(desk.lease())
    assert ids(desk_of(annotator).lease()) == [question["id"]]


def test_a_spent_budget_pauses_the_queue_and_loses_no_answer(desk, pool, configure):
    configure(question_kinds=["pair"], pair_price=1, budget=1)
    first, second = desk.lease(2)
    desk.put(first, same=True)
    assert (desk.lease_reply()["state"], desk.lease()) == ("paused", [])
    assert desk.put(second, same=True).status_code == 200
    configure(budget=5)
    assert desk.lease_reply()["state"] == "open"


def test_a_lease_counts_the_persons_answers_on_request(project, owner, as_user):
    make_images(project, 30)
    client, route = as_user(owner), "/api/v1/projects/fruit/questions/lease/"
    first, second = client.post(route, {"count": 2}).json()["questions"]
    for question, reply in ((first, {"unsure": True}), (second, {"skip": True})):
        client.put(f"/api/v1/questions/{question['id']}/answer/", reply | {"duration_ms": 900})
    assert client.post(route, {"with_answered": True}).json()["answered"] == 1
    assert client.post(route, {}).json()["answered"] is None
