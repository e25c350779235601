import pytest

from annotator.errors import Refusal
from annotator.projects.access import Access
from annotator.projects.classes import class_names
from annotator.projects.models import Role
from annotator.questions import decisions
from annotator.questions.labels import given_labels
from tests.factories import give_label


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
