import pytest

from annotator.core.errors import Refusal
from annotator.knowledge.consensus import given_labels
from annotator.projects.access import Access
from annotator.projects.classes import class_names, ensure_classes
from annotator.projects.models import Role
from annotator.questions import decisions
from tests.factories import CLASSES, give_label


@pytest.fixture
def access(project, owner):
    return Access(project, owner, Role.OWNER)


def labels(project):
    names = class_names(project)
    return {image: names[class_id] for image, class_id in given_labels(project, "pool").items()}


def test_answers_follow_renames_and_chains_of_merges(access, project, owner, pool):
    apple, lime, plum = project.classes.current()
    give_label(owner, pool[0], "apple")
    decisions.merge_classes(access, apple, lime)
    decisions.merge_classes(access, lime, plum)
    decisions.rename_class(access, plum, "fruit")
    assert labels(project) == {pool[0].pk: "fruit"}
    decisions.remove_class(access, plum)
    assert (labels(project), project.answers.live().count()) == ({}, 1)


def test_an_answer_on_its_way_follows_its_class_and_makes_no_new_one(
    access, desk, project, pool, configure
):
    configure(question_kinds=["label"], allow_new_classes=True)
    questions = desk.lease(3)
    apple, lime, plum = project.classes.current()
    decisions.rename_class(access, apple, "pippin")
    decisions.merge_classes(access, lime, apple)
    decisions.remove_class(access, plum)
    replies = [desk.put(q, classes=[name]) for q, name in zip(questions, CLASSES, strict=True)]
    assert list(labels(project).values()) == ["pippin", "pippin"]
    assert "'plum' was removed" in replies[2].json()["detail"]
    assert [each.name for each in project.classes.current()] == ["pippin"]

    ensure_classes(project, ["apple"])
    desk.put(questions[2], classes=["apple"])
    assert labels(project)[questions[2]["images"][0]["id"]] == "apple"


def test_a_label_that_is_no_longer_allowed_is_refused_for_good(desk_of, annotator, pool, configure):
    configure(question_kinds=["label"])
    [question] = desk_of(annotator).lease()
    configure(private=True)
    assert desk_of(annotator).put(question, classes=["apple"]).status_code == 400


def test_a_refused_decision_leaves_no_trace(access, project):
    apple = project.classes.first()
    with pytest.raises(Refusal, match="Merge the two"):
        decisions.rename_class(access, apple, "lime")
    with pytest.raises(Refusal, match="two different"):
        decisions.merge_classes(access, apple, apple)
    assert not project.decisions.exists()


def test_a_ruling_overrules_only_the_labels_that_disagree(access, project, annotator, pool):
    give_label(annotator, pool[0], "apple")
    give_label(annotator, pool[1], "lime")
    decisions.label_images(access, [pool[0].pk, pool[1].pk], project.classes.get(name="lime"))
    assert set(labels(project).values()) == {"lime"}
    assert [each.image for each in project.statements.exclude(overruled_by=None)] == [pool[0]]


def test_an_excluded_persons_answers_come_back_whole(access, project, annotator, pool):
    give_label(annotator, pool[0], "apple")
    decisions.set_person_excluded(access, annotator.pk, True)
    assert labels(project) == {}
    decisions.set_person_excluded(access, annotator.pk, False)
    assert labels(project) == {pool[0].pk: "apple"}


def test_an_excluded_image_leaves_the_questions_that_people_hold(access, desk, pool):
    gone = desk.lease(20)[0]["images"][0]["id"]
    decisions.set_images_excluded(access, [gone], True)
    assert gone not in {image["id"] for q in desk.lease(50) for image in q["images"]}


def test_a_ruling_keeps_a_label_that_agrees_through_a_merge(access, project, owner, pool):
    apple, lime, _ = project.classes.current()
    give_label(owner, pool[0], "apple")
    decisions.merge_classes(access, apple, lime)
    decisions.label_images(access, [pool[0].pk], lime)
    assert not project.statements.exclude(overruled_by=None).exists()
