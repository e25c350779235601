"""What owners and annotators do meanwhile must neither flatter a figure nor stall the work."""

from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from annotator.erasing.images import erase_images
from annotator.exchange.exporting.log import TABLE, write_log
from annotator.image_imports.starting import start_import
from annotator.images.models import ImageRole
from annotator.jobs.running import run_job
from annotator.knowledge.certified import sealed_in
from annotator.knowledge.models import Certificate
from annotator.projects.access import Access
from annotator.projects.changes import change_settings
from annotator.projects.classes import ensure_classes
from annotator.projects.models import Role
from annotator.questions.decisions import label_images, merge_classes, set_images_excluded
from annotator.questions.models import Lane, Question, Reason
from annotator.reports.audit import load_audit
from annotator.rounds.job_kinds import QUICK_ROUND
from tests.factories import give_label, make_images
from training.goal.checking import Frozen


@pytest.fixture
def access(project, owner):
    return Access(project, owner, Role.OWNER)


@pytest.fixture
def checking(make_studio):
    studio = make_studio(count=80, spread=0.3)
    studio.work(until="checking")
    return studio


def in_order(project):
    """The images of the newest check, in the order of its sample."""
    certificate = project.certificates.last()
    sealed = sealed_in(certificate)
    order = Frozen(sealed.image_ids, sealed.frozen, certificate.seed).order
    return sealed.image_ids[order].tolist()


def spoil_a_sampled_label(studio):
    named = set(studio.project.statements.values_list("image", flat=True))
    image_id = next(pk for pk in in_order(studio.project) if pk not in named)
    studio.truth[image_id] = "ash" if studio.truth[image_id] != "ash" else "birch"
    return image_id


def test_the_audit_scores_the_model_and_not_its_own_answers(make_studio, project, owner):
    studio = make_studio(count=80, spread=0.3)
    studio.work(until="checking")
    for image in project.images.filter(role=ImageRole.AUDIT):
        other = "ash" if studio.truth[image.pk] != "ash" else "birch"
        project.answers.filter(statements__other=image).delete()
        for _ in range(2):
            origin = project.answer_imports.create(name="sure", noise_rate=0.0001)
            give_label(None, image, other, origin=origin, reason=Reason.IMPORTED)
    studio.round()
    model = studio.client.get(f"{studio.url}/models/").json()["results"][0]
    assert (model["audit_count"], model["accuracy"]) == (8, 0)


@pytest.mark.parametrize("removal", ["erased in the check", "excluded afterwards"])
def test_an_error_stays_in_the_sample_when_its_image_goes(checking, project, access, removal):
    image_id = spoil_a_sampled_label(checking)
    if removal == "erased in the check":
        erase_images(access, project.images.filter(pk=image_id))
    else:
        checking.work()
        set_images_excluded(access, [image_id], True)
    checking.work()
    record = checking.certificate()
    assert (record["state"], record["errors"], record["label_count"]) == ("certified", 1, 79)
    assert (record["attempt"], checking.share_right()) == (1, 1)
    assert record["accuracy_low"] >= 0.9


def test_excluding_the_examples_makes_nobody_careless(checking, project, access):
    checking.work()
    asked = project.answers.filter(reason=Reason.CERTIFICATE, kind="pair")
    examples = {shown[0] for shown in asked.values_list("question__image_ids", flat=True)}
    set_images_excluded(access, list(examples), True)
    checking.work()
    assert not project.certificates.filter(state="careless").exists()
    assert checking.certificate()["state"] == "certified"


def test_names_given_during_the_check_are_not_certified_unseen(checking, project, access):
    named = set(project.statements.values_list("image", flat=True))
    unsampled = [pk for pk in in_order(project) if checking.truth[pk] != "ash" and pk not in named]
    unsampled = unsampled[-2:]
    label_images(access, unsampled, project.classes.get(name="ash"))
    checking.truth |= dict.fromkeys(unsampled, "ash")
    checking.work()
    first, renewed = project.certificates.order_by("id")[0], project.certificates.last()
    assert (first.state, first.outdated, renewed.state) == ("passed", "labels", "passed")
    assert renewed != first


def test_a_merge_keeps_the_sample(checking, project, access):
    checking.work()
    before = in_order(project)
    merge_classes(access, project.classes.get(name="birch"), project.classes.get(name="ash"))
    checking.truth = {pk: name.replace("birch", "ash") for pk, name in checking.truth.items()}
    checking.work()
    assert (checking.certificate()["state"], in_order(project)) == ("certified", before)


def test_a_mark_that_a_ruling_outweighs_is_not_asked_for_again(checking, project, access):
    image_id = in_order(project)[0]
    alike = [pk for pk, name in checking.truth.items() if name == checking.truth[image_id]]
    label_images(access, alike, project.classes.get(name=checking.truth[image_id]))

    def marking(question):
        shown = [image["id"] for image in question["images"]]
        return {"unusable": [image_id]} if image_id in shown else None

    checking.work(replying=marking)
    assert checking.certificate()["state"] == "certified"


def test_a_lower_goal_ends_the_wait_after_a_failed_check(checking, project):
    failure = {"state": "too_many_errors", "last": True, "ended_at": timezone.now()}
    project.certificates.update(last_answer_id=project.answers.latest("id").pk, **failure)
    change_settings(project, {"label_goal": 0.8})
    checking.round()
    assert (checking.certificate()["state"], checking.certificate()["attempt"]) == ("checking", 2)


def test_a_goal_that_is_just_met_is_not_taken_for_raised():
    assert Certificate(accuracy_low=1 - 14 / 200).proves(0.93)
    assert not Certificate(accuracy_low=0.9299).proves(0.93)


def test_annotators_get_no_random_pairs_while_names_wait(make_studio, annotator, as_user):
    studio, client = make_studio(count=60, private=True), as_user(annotator)
    for _ in range(4):
        studio.round()
        for question in studio.lease(40, client)["questions"]:
            studio.answer(question, client=client)
    assert not studio.asked[Reason.FALLBACK, "pair"]


def test_the_sentence_says_when_no_class_can_be_named(make_studio):
    sentence = make_studio(count=20, question_kinds=["pair"]).certificate()["sentence"]
    assert "Allow label questions" in sentence


def test_an_abandoned_question_brings_a_round(make_studio, project, annotator):
    studio = make_studio(count=20)
    studio.round()
    Question.objects.create(
        project=project,
        kind="pair",
        image_ids=list(studio.truth)[:2],
        lane=Lane.VALIDATION,
        state="leased",
        holder=annotator,
        lease_expires_at=timezone.now() - timedelta(minutes=1),
    )
    studio.lease(1)
    assert project.jobs.filter(kind=QUICK_ROUND.name, finished_at=None).exists()


def test_the_end_of_an_import_brings_a_round(make_studio, project, tmp_path):
    make_studio(count=20).round()
    (tmp_path / "broken.jpg").write_text("no picture")
    run_job(start_import(project, tmp_path, wake_worker=False).pk)
    assert project.jobs.filter(kind=QUICK_ROUND.name, finished_at=None).exists()


def test_led_answers_stay_out_of_the_audit_when_a_log_is_imported(
    project, owner, tmp_path, monkeypatch
):
    monkeypatch.setattr("annotator.core.commands.prepare_data_folder", lambda: None)
    reasons = [Reason.AUDIT, Reason.BULK, Reason.CERTIFICATE, Reason.CLEANING]
    ensure_classes(project, ["ash"])
    give_label(owner, make_images(project, 1)[0], "ash")
    images = sorted(make_images(project, 4, ImageRole.AUDIT), key=lambda image: image.pk)
    for image, reason in zip(images, reasons, strict=True):
        give_label(owner, image, "ash", reason=reason)
    write_log(tmp_path, project)
    project.answers.all().delete()
    call_command("import_answers", project.slug, str(tmp_path / TABLE))
    assert project.answers.count() == 5
    assert load_audit(project).image_ids.tolist() == [images[0].pk]
