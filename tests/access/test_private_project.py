import pytest

from annotator.images.models import ImageRole
from tests.factories import CLASSES, give_label, make_images

LEASE = "/api/v1/projects/fruit/questions/lease/"


@pytest.fixture
def private(project, owner):
    project.private, project.check_share, project.label_share = True, 0.5, 0.5
    project.save()
    for image_class in project.classes.all():
        example, *_ = make_images(project, 6, true_class=image_class)
        give_label(owner, example, image_class.name)
    make_images(project, 5, role=ImageRole.AUDIT)
    return project


def test_annotators_get_no_label_question_and_reviewers_do(private, annotator, reviewer, as_user):
    def kinds(user):
        questions = as_user(user).post(LEASE, {"count": 20}).json()["questions"]
        return {question["kind"] for question in questions}

    assert kinds(annotator) == {"pair"}
    assert kinds(reviewer) == {"pair", "label"}


def test_replies_do_not_tell_an_annotator_which_classes_exist(private, annotator, as_user):
    client = as_user(annotator)
    leased = client.post(LEASE, {"count": 1})
    url = f"/api/v1/questions/{leased.json()['questions'][0]['id']}/answer/"
    replies = [client.put(url, {"duration_ms": 1, "classes": [name]}) for name in ("apple", "yam")]
    assert replies[0].status_code == 400 and replies[0].json() == replies[1].json()
    replies += [leased, client.put(url, {"duration_ms": 1, "same": True}), client.delete(url)]
    assert not [name for name in CLASSES for reply in replies if name in reply.text]
