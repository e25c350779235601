"""What becomes of a certificate as the project goes on."""

import pytest

from annotator.erasing.images import erase_images
from annotator.knowledge.certified import sealed_in_force
from annotator.projects.access import Access
from annotator.projects.changes import change_settings
from annotator.projects.models import Role
from annotator.questions.models import Reason
from annotator.questions.recording import retract
from tests.factories import give_label


def checked(studio):
    return sum(n for (reason, _), n in studio.asked.items() if reason == Reason.CERTIFICATE)


def test_new_images_outdate_it_and_a_top_up_keeps_the_sample(certified, project):
    first = checked(certified)
    certified.add(40)
    record = certified.certificate()
    assert (record["state"], record["out_of_date"]) == ("labelling", True)
    folder, _, exported = certified.export()
    assert exported["out_of_date"]
    assert "out of date" in (folder / "certificate.html").read_text("utf-8")

    certified.work()
    record = certified.certificate()
    assert (record["state"], record["label_count"], record["attempt"]) == ("certified", 240, 1)
    assert checked(certified) - first < first
    assert certified.export()[2]["state"] == "certified"


def test_a_later_model_changes_no_label_but_a_person_does(certified, project, owner):
    before = certified.export()[1]
    change_settings(project, {"head": "hinge"})
    certified.round()
    assert certified.export()[1] == before
    assert project.certificates.count() == 1

    image_id = next(pk for pk, name in before.items() if name != "ash")
    give_label(owner, certified.images[image_id], "ash", reason=Reason.RULING)
    assert certified.certificate()["out_of_date"]
    _, labels, record = certified.export()
    assert (labels[image_id], record["out_of_date"]) == ("ash", True)
    certified.round()
    assert project.certificates.first().outdated == "labels"


def test_undoing_a_sampled_answer_outdates_it(certified, project):
    retract(project.answers.filter(reason=Reason.CERTIFICATE).first())
    assert certified.certificate()["out_of_date"]
    certified.round()
    assert project.certificates.first().outdated


def test_keep_going_asks_again_until_the_owner_stops_it(certified):
    assert certified.act("keep_going").json()["keep_going"]
    certified.round()
    assert certified.lease()["questions"]
    assert certified.certificate()["state"] == "certified"
    certified.act("check")
    certified.round()
    assert certified.lease()["state"] == "finished"
    assert not certified.certificate()["keep_going"]


def test_a_higher_goal_needs_a_new_sample_and_no_goal_ends_the_check(certified, project):
    change_settings(project, {"label_goal": 0.98})
    assert certified.certificate()["out_of_date_reason"] == "The goal has been raised since."
    certified.work(until="checking")
    assert certified.certificate()["attempt"] == 2
    change_settings(project, {"label_goal": None})
    certified.round()
    assert project.certificates.last().state == "dropped"
    assert not project.questions.filter(lane="checking").exclude(state="closed").exists()
    assert certified.export()[2] is None


def test_an_erased_image_leaves_the_certified_labels(certified, project, owner):
    image_id = next(iter(certified.truth))
    erase_images(Access(project, owner, Role.OWNER), project.images.filter(pk=image_id))
    assert image_id not in sealed_in_force(project).image_ids
    assert certified.certificate()["out_of_date"]


@pytest.mark.parametrize("goal", [0, 0.2, 1, 98, "most"])
def test_a_goal_is_a_fraction(project, owner, as_user, goal):
    url = f"/api/v1/projects/{project.slug}/"
    response = as_user(owner).patch(url, {"label_goal": goal}, format="json")
    assert response.status_code == 400
    assert "label_goal" in response.text


def test_a_new_project_is_offered_a_goal(owner, browse, as_user):
    browse(owner).post("/new-project/", {"name": "Trees", "label_goal": "99.5"})
    client = as_user(owner)
    assert client.get("/api/v1/projects/trees/").json()["label_goal"] == 0.995
    response = client.post("/api/v1/projects/trees/certificate/", {"action": "keep_going"})
    assert (response.status_code, "no certificate yet" in response.text) == (400, True)
