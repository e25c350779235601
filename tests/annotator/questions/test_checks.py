from collections import Counter
from random import Random

import pytest

from annotator.asking.checks import draw_check
from annotator.images.models import Image, ImageRole
from annotator.knowledge.consensus import check_counts
from annotator.projects.access import Access
from annotator.projects.models import Role
from annotator.questions.decisions import label_images, merge_classes, set_person_excluded
from annotator.questions.models import Lane, Question, Reason, Turn
from annotator.questions.queue import Draft
from tests.factories import CLASSES, give_label, give_pair, make_images


@pytest.fixture
def andy(project, annotator):
    return Access(project, annotator, Role.ANNOTATOR)


def with_truth(project, count, **fields):
    return [
        image
        for image_class in project.classes.current()
        for image in make_images(project, count, true_class=image_class, **fields)
    ]


def draws(access, kinds, count):
    rng = Random(0)
    return [draw_check(access, kinds, rng) for _ in range(count)]


def ask(project, user, draft):
    question = draft.question(project, Lane.PERSONAL)
    question.save()
    Turn.objects.create(question=question, user=user)
    return question


def test_someone_working_alone_gets_no_checks(project, owner, admin):
    with_truth(project, 3)
    assert draws(Access(project, owner, Role.OWNER), ["pair"], 3) == [None] * 3


def test_with_nothing_known_or_answered_there_is_no_check(project, andy):
    make_images(project, 9)
    assert draws(andy, ["pair", "label", "grid"], 5) == [None] * 5


def test_checks_are_balanced_and_show_only_usable_pool_images(project, andy):
    truth = {image.pk: image.true_class_id for image in with_truth(project, 3)}
    for fields in ({"role": ImageRole.AUDIT}, {"role": ImageRole.VALIDATION}, {"excluded": True}):
        with_truth(project, 2, **fields)
    pairs = [draft.image_ids for draft in draws(andy, ["pair"], 60)]
    assert 22 <= sum(truth[a] == truth[b] for a, b in pairs) <= 38
    assert 20 <= sum(a < b for a, b in pairs) <= 40


def test_there_is_no_check_while_only_one_answer_is_possible(project, andy):
    with_truth(project, 1)
    assert draws(andy, ["pair"], 3) == [None] * 3


def test_nobody_gets_the_same_check_twice(project, andy):
    with_truth(project, 2)
    rng = Random(0)
    while draft := draw_check(andy, ["pair"], rng):
        ask(project, andy.user, draft)
    assert set(Counter(project.questions.values_list("key")).values()) == {1}


def test_checks_come_in_the_kinds_that_the_person_gets(project, andy):
    truth = {image.pk: image.true_class_id for image in with_truth(project, 6)}
    assert {(d.kind, len(d.image_ids)) for d in draws(andy, ["label"], 3)} == {("label", 1)}
    for reference, *others in (draft.image_ids for draft in draws(andy, ["grid"], 5)):
        assert {truth[other] == truth[reference] for other in others} == {True, False}
        assert len({reference, *others}) == 10


def test_reviewers_labels_make_checks_and_annotators_do_not(project, owner, andy, reviewer):
    for image, name in zip(make_images(project, 6), CLASSES * 2, strict=True):
        give_label(andy.user, image, name, author_role=Role.ANNOTATOR)
    assert draws(andy, ["pair"], 2) == [None] * 2
    for image, name in zip(make_images(project, 6), CLASSES * 2, strict=True):
        give_label(reviewer, image, name, author_role=Role.REVIEWER)
    assert {draft.reason for draft in draws(andy, ["pair"], 3)} == {Reason.CHECK}
    set_person_excluded(Access(project, owner, Role.OWNER), reviewer.pk, True)
    assert draws(andy, ["pair"], 2) == [None] * 2


def test_a_second_opinion_repeats_a_colleagues_pool_question(project, andy, reviewer):
    pool, held_out = make_images(project, 2), make_images(project, 2, role=ImageRole.VALIDATION)
    for images in (pool, held_out):
        draft = Draft("pair", [image.pk for image in images], Reason.PLANNED)
        give_pair(andy.user, *images, True, question=ask(project, andy.user, draft))
    assert draws(andy, ["pair"], 2) == [None] * 2
    for draft in draws(Access(project, reviewer, Role.REVIEWER), ["pair"], 4):
        assert draft.reason == Reason.SECOND_OPINION
        assert set(draft.image_ids) == {image.pk for image in pool}


def test_a_check_looks_like_any_other_question(project, annotator, as_user):
    with_truth(project, 9)
    project.check_share, project.question_kinds = 0.5, ["pair"]
    project.save()
    leased = as_user(annotator).post("/api/v1/projects/fruit/questions/lease/", {"count": 20})
    questions = leased.json()["questions"]
    reasons = Question.objects.filter(pk__in=[each["id"] for each in questions]).values("reason")
    assert {each["reason"] for each in reasons} == {Reason.CHECK, Reason.FALLBACK}
    assert len({(*each, *each["images"][0]) for each in questions}) == 1
    assert "check" not in leased.text


def test_drawing_takes_a_few_queries(project, andy, reviewer, django_assert_max_num_queries):
    give_label(reviewer, with_truth(project, 40)[0], "apple", author_role=Role.REVIEWER)
    with django_assert_max_num_queries(25):
        assert draw_check(andy, ["pair"], Random(0))


def test_counts_follow_the_truth_through_rulings_and_merges(project, owner, annotator):
    apple1, apple2, lime, _, plum, _ = with_truth(project, 2)
    check = {"reason": Reason.CHECK, "author_role": Role.ANNOTATOR}
    give_pair(annotator, apple1, apple2, True, **check)
    give_pair(annotator, apple1, lime, True, **check)
    give_pair(annotator, lime, plum, False, **check)
    give_label(annotator, plum, "lime", **check)
    give_pair(annotator, apple2, plum, True)
    assert check_counts(project) == {annotator.pk: ((1, 2, 1), (0, 1, 1))}

    access = Access(project, owner, Role.OWNER)
    label_images(access, [lime.pk], apple1.true_class)
    assert check_counts(project)[annotator.pk] == ((2, 1, 1), (0, 0, 1))
    merge_classes(access, plum.true_class, lime.true_class)
    assert check_counts(project)[annotator.pk] == ((2, 1, 1), (0, 0, 0))
    Image.objects.update(true_class=None)
    assert check_counts(project) == {}
