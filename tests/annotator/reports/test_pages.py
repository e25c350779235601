from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.accounts.simulated import simulated_user
from annotator.image_imports.job_kinds import IMPORT
from annotator.images.models import ImageRole
from annotator.jobs.models import Worker
from annotator.questions.models import Reason
from annotator.questions.queue import rota_of
from annotator.reports.audit import load_audit
from annotator.reports.report import Report
from annotator.rounds.job_kinds import EMBEDDING, QUICK_ROUND
from annotator.rounds.versions import serving_version
from tests.annotator.reports.scenes import add_version, change, learning_curve, spend, with_truth
from tests.factories import give_label, make_images

PAGE = "/projects/fruit/"


@pytest.fixture
def client(as_user, owner, project):
    return as_user(owner)


def text(response):
    assert response.status_code == 200
    return " ".join(response.content.decode().split())


def test_an_annotator_is_sent_to_the_annotation_screen(as_user, annotator):
    assert as_user(annotator).get(PAGE).url == f"{PAGE}annotate/"
    assert as_user(annotator).get(f"{PAGE}models/").status_code == 403


def test_each_empty_state_says_what_comes_next(client, project, owner):
    assert "Import images" in text(client.get(PAGE))
    assert "No model yet" in text(client.get(f"{PAGE}models/"))
    (image,) = make_images(project, 1, ImageRole.AUDIT)
    assert "Start annotating" in text(client.get(PAGE))
    spend(owner, project, 1)
    assert "Waiting for the first model" in text(client.get(PAGE))
    add_version(project, {image: "apple"})
    assert "Keep annotating" in text(client.get(PAGE))
    assert "Keep annotating" in text(client.get(f"{PAGE}models/1/"))
    give_label(owner, image, "apple", reason=Reason.AUDIT)
    page = text(client.get(PAGE))
    assert "That rests on only 1 audit label." in page
    assert "olive (1)" in page


def test_workers_progress_and_faults_are_shown(client, project, owner):
    spend(owner, project, 1)
    add_version(project, {})
    assert "No worker is running" in text(client.get(PAGE))
    Worker.objects.create(name="one", queues=["quick"], seen_at=timezone.now())
    failure = {"state": "failed", "error": "MemoryError: <b>", "finished_at": timezone.now()}
    project.jobs.create(kind=QUICK_ROUND.name, **failure)
    project.jobs.create(kind=EMBEDDING.name, state="running", done=1200, total=5000)
    long_ago = timezone.now() - timedelta(days=1)
    project.jobs.create(kind=IMPORT.name, state="failed", error="Not a zip.", finished_at=long_ago)
    rota = rota_of(project)
    rota.notice = "The weights could not be downloaded."
    rota.save()
    page = text(client.get(PAGE))
    assert "No worker is running" not in page
    for words in ("1 worker online", "MemoryError: &lt;b&gt;", "Version 1 stays in place"):
        assert words in page
    assert "1,200 of 5,000" in page
    assert rota.notice in page
    assert "Not a zip." not in page


def test_simulated_answers_are_marked(client, project, owner):
    spend(owner, project, 2)
    assert "simulated" not in text(client.get(PAGE)).lower()
    spend(simulated_user(), project, 3)
    assert "3 of 5 answers came from a simulated annotator" in text(client.get(PAGE))


def test_simulated_answers_never_outnumber_all_answers(project):
    spend(simulated_user(), project, 2)
    report = Report(project)
    assert report.tally.answer_count == 2
    spend(simulated_user(), project, 1)
    assert report.simulated_count == 2


def test_ordering_audit_labels_skips_images_that_have_one(client, project, owner):
    images = sorted(make_images(project, 10, ImageRole.AUDIT), key=lambda image: image.pk)
    for image in images[:4]:
        give_label(owner, image, "apple")
    change(project, audit_size=2)

    def order(count):
        page = text(client.post(f"{PAGE}audit/order/", {"count": count}, "multipart", follow=True))
        project.refresh_from_db()
        return page

    assert "Ordered 3 more audit labels" in order(3)
    assert (project.audit_size, load_audit(project).on_order(project.audit_size)) == (7, 3)
    assert "Order between 1 and" in order("many")
    assert "Ordered 3 more audit labels" in order(100)
    assert "Import more images" in order(1)
    assert project.audit_size == 10


def test_only_owners_change_anything(as_user, reviewer, project, owner):
    learning_curve(owner, project, [0.2], audit_size=6)
    client = as_user(reviewer)
    for path in ("audit/order/", "lead-measure/", "models/1/pin/", "models/unpin/"):
        assert client.post(PAGE + path).status_code == 403
    for path in ("", "models/", "models/1/"):
        assert "formaction" not in text(client.get(PAGE + path))


def test_a_pruned_version_keeps_its_figures_and_cannot_be_pinned(client, project, owner):
    learning_curve(owner, project, [0.5, 0.2], audit_size=30)
    project.versions.filter(number=1).update(folder="")
    assert "from 30 labels" in text(client.get(f"{PAGE}models/1/"))
    assert "notice error" in text(client.post(f"{PAGE}models/1/pin/", follow=True))
    assert serving_version(project).number == 2
    assert "Version 1<" not in text(client.get(f"{PAGE}models/?kept&page=nonsense"))


def test_two_classes_get_sensitivity_and_specificity(client, project):
    project.classes.filter(name="plum").update(retired=True)
    images = with_truth(project, apple=8, lime=4)
    add_version(project, dict(zip(images, ["apple"] * 9 + ["lime"] * 3, strict=True)))
    sensitivity, specificity = text(client.get(f"{PAGE}models/1/")).split("Specificity")
    assert "3 of 4 images of “lime”" in sensitivity
    assert "8 of 8 images of “apple”" in specificity
