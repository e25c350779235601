"""From no answers to a certificate, through leases and rounds."""

import hashlib

import pytest

from annotator.images.models import ImageRole
from annotator.knowledge.labels import load_labelling
from annotator.projects.classes import class_names
from annotator.questions.models import Question, Reason
from annotator.rounds.candidates import train_candidate
from annotator.rounds.features import active_body
from tests.factories import give_label

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kinds", [["pair", "label"], ["grid", "label"], ["label"]])
def test_a_project_works_to_its_goal_proves_it_and_stops(make_studio, project, kinds):
    studio = make_studio(question_kinds=kinds)
    assert studio.certificate()["state"] == "labelling"
    studio.work()

    record = studio.certificate()
    assert (record["state"], record["confidence"], record["label_count"]) == (
        "certified",
        0.95,
        200,
    )
    assert studio.share_right() >= record["accuracy_low"] >= 0.9
    assert 0 < record["sample"] < 200
    assert (record["decoys"] >= 8) == (kinds != ["label"])
    assert studio.lease()["state"] == "finished"
    model = studio.client.get(f"{studio.url}/models/").json()["results"][0]
    assert model["audit_count"] == 8
    if kinds != ["label"]:
        assert studio.asked[Reason.AUDIT, "label"] < 4


def test_the_export_holds_the_certified_labels_and_their_record(certified, project, browse, owner):
    folder, labels, record = certified.export()
    shown = certified.certificate()
    assert all(
        record[name] == shown[name] for name in ("state", "accuracy_low", "sample", "errors")
    )
    assert (
        record["table_sha256"] == hashlib.sha256((folder / "labels.csv").read_bytes()).hexdigest()
    )
    assert len((folder / "certificate-sample.csv").read_text().splitlines()) == record["sample"] + 1
    assert "careful annotators would say" in (folder / "certificate.html").read_text("utf-8")
    served, names = load_labelling(project), class_names(project)
    assert labels == {pk: names[served.of(pk).class_id] for pk in labels}

    client = browse(owner)
    assert "Certified: at least" in client.get(f"/projects/{project.slug}/").text
    assert "At least" in client.get(f"/projects/{project.slug}/certificate/").text


def test_held_out_images_are_asked_about_and_teach_nothing(make_studio, project):
    make_studio(spread=0.9, label_goal=0.97, audit_size=0).work(until="checking")
    held_out = set(project.images.exclude(role=ImageRole.POOL).values_list("id", flat=True))
    mending = project.statements.filter(answer__reason=Reason.CLEANING, other__in=held_out)
    assert mending.exists()
    taught = train_candidate(project, active_body(project)).training_set.statement_ids
    assert not mending.filter(pk__in=[pk for part in taught for pk in part]).exists()


def test_the_check_leads_nobody_and_a_disagreement_goes_to_somebody_else(
    make_studio, annotator, as_user
):
    studio = make_studio()
    studio.work(until="checking")
    questions = [
        q
        for q in studio.lease(40)["questions"]
        if Question.objects.get(pk=q["id"]).reason == Reason.CERTIFICATE
    ]
    assert not any(question["suggestions"] for question in questions)
    pairs = [question for question in questions if question["kind"] == "pair"]
    assert {studio.truly(question)["same"] for question in pairs} == {True, False}

    slip = next(question for question in pairs if studio.truly(question)["same"])
    studio.answer(slip, {"same": False})
    studio.round()
    assert studio.certificate()["errors"] == 0
    second = Question.objects.get(first_opinion_by__isnull=False)
    assert (second.kind, second.image_ids) == ("label", [slip["images"][1]["id"]])
    colleague = as_user(annotator)
    theirs = [q for q in studio.lease(12, colleague)["questions"] if q["id"] == second.pk]
    assert theirs


def test_always_saying_same_earns_no_certificate_and_ends(make_studio, project):
    studio = make_studio()
    studio.work(until="checking")
    studio.work(replying=lambda question: {"same": True} if question["kind"] == "pair" else None)
    record = studio.certificate()
    assert (record["state"], record["stalled"], record["accuracy_low"]) == ("labelling", True, None)
    assert project.certificates.get().state == "careless"

    assert studio.act("check").status_code == 200
    studio.round()
    assert (studio.certificate()["state"], studio.certificate()["attempt"]) == ("checking", 2)


def test_after_a_failed_check_the_work_goes_on(make_studio, project):
    studio = make_studio(spread=1.1)
    for question in studio.lease(30)["questions"]:
        studio.answer(question)
    studio.round()
    studio.act("check")
    studio.work()
    assert project.certificates.first().state == "too_many_errors"
    assert studio.certificate()["attempt"] > 1
    assert studio.share_right() >= studio.certificate()["accuracy_low"] >= 0.9


def test_imported_labels_are_cleaned_by_asking_about_the_wrong_ones(make_studio, project, owner):
    studio = make_studio(spread=0.4, label_goal=0.95)
    origin = project.answer_imports.create(name="folders")
    for place, (pk, name) in enumerate(studio.truth.items()):
        wrong = "ash" if name != "ash" else "birch"
        image, fields = studio.images[pk], {"origin": origin, "reason": Reason.IMPORTED}
        give_label(None, image, name if place % 9 else wrong, **fields)
    assert studio.share_right() < 0.9
    studio.work(until="checking")
    assert studio.share_right() >= 0.98
    assert studio.asked[Reason.CLEANING, "label"] < 60
    studio.work()
    assert studio.certificate()["state"] == "certified"


def test_the_dashboard_leads_with_the_labels(make_studio, project):
    studio = make_studio(spread=0.9, hourly_rate=18)
    assert "too early" in studio.certificate()["sentence"]
    for _ in range(2):
        for question in studio.lease(20)["questions"]:
            studio.answer(question)
        studio.round()
    record = studio.certificate()
    assert record["cost_left"] == pytest.approx(record["seconds_left"] * 18 / 3600)
    sentence = studio.client.get(f"{studio.url}/report/").json()["sentence"]
    assert sentence.startswith("About ")
    assert all(words in sentence for words in ("proving 90%", "more answers", "minutes", "$"))
