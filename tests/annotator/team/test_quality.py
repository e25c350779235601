from annotator.knowledge.statements import in_force
from annotator.projects.models import Role
from annotator.questions.models import Reason
from benchmarks.flagging.trial import Yardstick, run_trial
from tests.factories import CLASSES, give_pair, make_images

QUALITY = "/api/v1/projects/fruit/quality/"


def test_five_simulated_annotators_are_told_apart(db):
    assert run_trial(CLASSES * 30, Yardstick.TRUTH, seed=0).passed


def test_someone_who_always_says_same_is_flagged(project, owner, annotator, as_user, url):
    apple, lime, _ = project.classes.current()
    (reference,) = make_images(project, 1, true_class=apple)
    check = {"reason": Reason.CHECK, "author_role": Role.ANNOTATOR, "cost": 0.5}
    for image_class in (apple, lime):
        for image in make_images(project, 10, true_class=image_class):
            give_pair(annotator, reference, image, True, **check)
    andy, olive = as_user(owner).get(QUALITY).json()["results"]
    assert (andy["flag"], andy["checked_count"], andy["cost"]) == ("always_same", 20, 10)
    assert andy["accuracy_low"] < 0.35 < andy["accuracy"] < 0.65 < andy["accuracy_high"]
    assert (olive["flag"], olive["accuracy"], olive["same_error_rate"]) == (None, None, None)
    assert "Always says same" in as_user(owner).get(url("members")).text
    as_user(owner).put(f"{QUALITY}andy/exclusion/")
    page = as_user(owner).get(url("members")).text
    assert "Always says same" in page and "Nobody is flagged" not in page


def test_second_opinions_give_agreement_and_a_reviewers_marks(
    project, owner, annotator, reviewer, as_user
):
    first, *others = make_images(project, 5)
    again = {"reason": Reason.SECOND_OPINION, "author_role": Role.REVIEWER}
    for other, same in zip(others, [True, True, True, False], strict=True):
        give_pair(annotator, first, other, True, author_role=Role.ANNOTATOR)
        give_pair(reviewer, other, first, same, **again)
    andy, _, rita = as_user(owner).get(QUALITY).json()["results"]
    assert andy["agreement"] == rita["agreement"] == 0.75
    assert (andy["checked_count"], rita["checked_count"]) == (4, 0)


def test_answers_are_excluded_and_brought_back(project, owner, annotator, as_user, browse, url):
    give_pair(annotator, *make_images(project, 2), True)
    page = browse(owner).post(url("exclude", annotator.pk), {"excluded": "yes"}, follow=True)
    assert "Answers excluded" in page.text and "They get no questions" in page.text
    assert not in_force(project).exists()
    assert as_user(owner).delete(f"{QUALITY}andy/exclusion/").status_code == 204
    assert in_force(project).count() == 1


def test_a_stranger_to_the_project_cannot_be_excluded(project, owner, outsider, as_user):
    assert as_user(owner).put(f"{QUALITY}oscar/exclusion/").status_code == 404
