import hashlib
import zipfile
from datetime import timedelta
from io import BytesIO
from unittest.mock import patch

import numpy as np
import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Sum
from django.utils import timezone

from annotator.backups.files import walk
from annotator.core import filestore
from annotator.erasing import pages as erasing_project
from annotator.erasing.images import lineage_of
from annotator.erasing.job_kinds import SCRUB
from annotator.exchange.importing import uploads
from annotator.exchange.job_kinds import EXPORT
from annotator.exchange.parsing.options import Options
from annotator.gallery.models import EmbeddingMap
from annotator.image_imports.starting import create_import, start_import
from annotator.image_imports.tables import start_table_import
from annotator.image_imports.uploads import Piece, receive
from annotator.images import storage
from annotator.images.models import Image, ImageRole
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import cancel
from annotator.jobs.recovery import requeue
from annotator.jobs.running import claim, run_job
from annotator.jobs.worker import sweep
from annotator.knowledge.predictions import load_predictions
from annotator.predictions.serving import request_predictions
from annotator.projects.access import Access
from annotator.projects.creation import create_project
from annotator.projects.models import Project, Role, Tally
from annotator.questions.models import Answer, Outcome, Question
from annotator.questions.recording import pair_statement, record_answers
from annotator.reports.models import LatePredictions
from annotator.review.job_kinds import FIND_CONFLICTS
from annotator.rounds.features import load_features
from annotator.rounds.job_kinds import DEEP_ROUND
from annotator.rounds.versions import audit_predictions, latest_version, load_model
from tests.factories import CLASSES, give_label, give_pair, make_images, run_jobs, write_photos


@pytest.fixture
def trained(project, owner, tmp_path, as_user):
    """A project with real files, a model, a map and an export."""
    start_import(project, write_photos(tmp_path, per_class=8), user=owner)
    run_jobs()
    for name in CLASSES:
        first, second = project.images.filter(role=ImageRole.POOL, path__startswith=name)[:2]
        give_label(owner, first, name)
        give_pair(owner, first, second, True)
    run_jobs()
    client = as_user(owner)
    client.get("/api/v1/projects/fruit/map/")
    assert client.post("/api/v1/projects/fruit/exports/", {}).status_code < 300
    run_jobs()
    return project


def files():
    return list(walk("projects"))


def traces(image):
    """Stored files and rows that hold the image's bytes, hash, path or id."""
    signs = [image.pk.to_bytes(8, "little"), image.path.encode(), image.sha256.encode()]
    found = []
    for path in files():
        content = filestore.read(path)
        if zipfile.is_zipfile(BytesIO(content)):
            with zipfile.ZipFile(BytesIO(content)) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        named = image.sha256 in path or hashlib.sha256(content).hexdigest() == image.sha256
        if named or any(sign in content for sign in signs):
            found.append(path.split("/")[2])
    for model in apps.get_models():
        rows = str(list(model.objects.values_list()))
        if any(sign in rows for sign in (str(image.pk), image.path, image.sha256)):
            found.append(model.__name__)
    return set(found)


def leave_uploads(image, owner):
    """Requests of every kind that name the image or hold it, some done and some cancelled."""
    project, original = image.project, storage.read_original(image)
    table = f"path,class\n{image.path},apple\n".encode()
    access = Access(project, owner, Role.OWNER)
    uploads.start_import(access, SimpleUploadedFile("a.csv", table), Options(), preview=True)
    cancel(start_table_import(project, "references", SimpleUploadedFile("a.csv", table), owner))
    cancel(request_predictions(project, owner, [SimpleUploadedFile("a.png", original)], 1))
    stopped = create_import(project, user=owner, name="first try")
    stopped.job = Job.objects.create(project=project, kind="import_images", state="cancelled")
    stopped.save()
    filestore.put(f"{storage.waiting_folder(stopped)}/piece", original)
    unstarted = create_import(project, user=owner, name="never started")
    receive(unstarted, [Piece(image.path, len(original), 0, original)])
    run_jobs()


def test_an_erased_image_leaves_only_its_hash(trained, owner, browse, url):
    client, image = browse(owner), trained.statements.filter(other=None).first().image
    Image.objects.filter(pk=image.pk).update(width=999, height=999)  # Small ones are not cached.
    client.get(f"/images/{image.pk}/thumbnail")
    filestore.put(f"{storage.waiting_folder(image.origin)}/piece", storage.read_original(image))
    before = {"imports", "originals", "renditions", "features", "versions", "exports", "Statement"}
    leave_uploads(image, owner)
    before |= {"uploads", "UploadedPiece", "Job"}
    assert traces(image) >= before and EmbeddingMap.objects.exists()
    version = latest_version(trained)
    assert f"version {version.number}" in client.get(url("image", image.pk)).text

    page = client.post(url("image", image.pk), follow=True)
    assert f"version {version.number}" in page.text
    assert client.get(f"/images/{image.pk}/screen").status_code == 404
    run_jobs(SCRUB)
    assert traces(image) == {"ErasedImage"} and not EmbeddingMap.objects.exists()
    version.refresh_from_db()
    assert load_model(version).class_count == 3
    assert len(load_predictions(version).image_ids) == len(load_features(version.body).matrix) == 23
    run_jobs()
    assert latest_version(trained).image_count == 23
    assert not Job.objects.filter(state=JobState.FAILED).exists()


def test_an_audit_image_trained_no_model_and_loses_its_prediction(trained, owner, browse, url):
    image = trained.images.filter(role=ImageRole.AUDIT).first()
    other = trained.images.exclude(pk=image.pk).first()
    packed = np.array([[image.pk, other.pk], [1, 2]], "<i8").tobytes()
    LatePredictions.objects.create(version=latest_version(trained), packed=packed)
    assert "No model was trained" in browse(owner).post(url("image", image.pk), follow=True).text
    run_jobs(SCRUB)
    image_ids, class_ids = audit_predictions(latest_version(trained))
    assert ((class_ids == -1) == (image_ids == image.pk)).all()
    assert np.frombuffer(LatePredictions.objects.get().packed, "<i8").tolist() == [other.pk, 2]
    (late,) = make_images(trained, 1)
    assert lineage_of(trained, Image.objects.filter(pk=late.pk)) is None


def test_what_killed_workers_left_on_disk_goes(project, owner, browse, url, settings, tmp_path):
    settings.SAMEKIND_HOME = tmp_path
    deep, export, theirs = (
        claim(Job.objects.create(project=each, kind=kind.name).pk)
        for each, kind in ((project, DEEP_ROUND), (project, EXPORT), (create_project("B"), EXPORT))
    )
    names = [f"checkpoints/{project.pk}", f"tmp/job-{export.pk}", f"tmp/job-{theirs.pk}"]
    for name in names:
        (tmp_path / name).mkdir(parents=True)
    browse(owner).post(url("image", make_images(project, 1)[0].pk))
    assert all((tmp_path / name).exists() for name in names)
    for killed in (deep, export):
        requeue(killed, attempts=1)
    run_jobs(SCRUB)
    assert [(tmp_path / name).exists() for name in names] == [False, False, True]


@pytest.mark.parametrize("mishap", ["failed", "cancelled"])
def test_a_scrub_is_tried_again_after_a_rest(trained, owner, browse, url, mishap):
    image = trained.statements.first().image
    browse(owner).post(url("image", image.pk))
    scrub = Job.objects.get(kind=SCRUB.name)
    if mishap == "cancelled":
        cancel(scrub)
    with patch("annotator.erasing.traces.read_arrays", side_effect=PermissionError):
        run_job(scrub.pk)
    sweep([])
    assert Job.objects.get(pk=scrub.pk).state == mishap and "features" in traces(image)

    Job.objects.filter(pk=scrub.pk).update(finished_at=timezone.now() - timedelta(minutes=6))
    sweep([])
    run_jobs(SCRUB)
    assert traces(image) == {"ErasedImage"}


def test_lost_predictions_close_neither_team_nor_review(trained, owner, browse, url):
    trained.versions.update(folder="projects/lost")
    client = browse(owner)
    for page in ("team", "review"):
        assert client.get(f"/projects/fruit/{page}/").status_code == 200
    run_jobs(FIND_CONFLICTS)
    assert Job.objects.get(kind=FIND_CONFLICTS.name).state == JobState.DONE


def test_erasing_a_subject_keeps_the_totals_right(project, owner, browse, url):
    gone, also = make_images(project, 2, subject="patient 7/é")
    kept, other = make_images(project, 2)
    give_pair(owner, gone, also, True, cost=1)
    give_pair(owner, kept, gone, False, cost=1)
    give_pair(owner, kept, other, True, cost=1)
    grid = [pair_statement(kept.pk, each.pk, False) for each in (gone, other)]
    question = Question.objects.create(project=project, image_ids=[also.pk, kept.pk])
    unsure = Answer(kind="pair", author=owner, question=question, outcome=Outcome.UNSURE, seconds=1)
    record_answers(project, [(Answer(kind="grid", author=owner, seconds=9), grid), (unsure, [])])

    client = browse(owner)
    for missing in ("", "?subject=", "?subject=nobody"):
        assert client.post(url("subject") + missing).status_code == 404
    client.post(url("subject"), query_params={"subject": "patient 7/é"})
    tally = Tally.objects.get()
    assert set(project.images.all()) == {kept, other} and tally.image_count == 2
    assert tally.answer_count == project.answers.live().count() == project.statements.count() == 2
    assert tally.seconds_spent == project.answers.aggregate(all=Sum("seconds"))["all"] == 16
    assert tally.money_spent == 3 and not project.questions.exists()


def test_another_projects_image_cannot_be_erased(project, owner, browse, url):
    (theirs,) = make_images(create_project("Other"), 1)
    assert browse(owner).post(url("image", theirs.pk)).status_code == 404


def test_erasing_a_project_needs_its_name_and_leaves_nothing(trained, owner, browse, url):
    neighbour = create_project("Other")
    make_images(neighbour, 1)
    leave_uploads(trained.images.first(), owner)
    client = browse(owner)
    assert "Nothing was erased" in client.post(url("project"), {"slug": "other"}).text
    assert files()
    assert client.post(url("project"), {"slug": "fruit"}, follow=True).status_code == 200
    assert not files() and not Answer.objects.exists()
    assert Project.objects.get() == Image.objects.get().project == neighbour


def test_a_project_is_not_erased_under_a_running_job(project, owner, browse, url, monkeypatch):
    monkeypatch.setattr(erasing_project, "PATIENCE_SECONDS", 0)
    job = claim(Job.objects.create(project=project, kind=SCRUB.name).pk)
    assert "still stopping" in browse(owner).post(url("project"), {"slug": "fruit"}).text
    assert Job.objects.get(pk=job.pk).cancel_requested


def test_the_owner_is_told_before_and_after_what_an_erasure_cancels(project, owner, browse, url):
    client, address = browse(owner), url("image", make_images(project, 1)[0].pk)
    assert "cancels" not in client.get(address).text
    deep = Job.objects.create(project=project, kind=DEEP_ROUND.name)
    assert "again afterwards: Deep training" in client.get(address).text
    assert "started again: Deep training" in client.post(address, follow=True).text
    assert Job.objects.get(pk=deep.pk).state == JobState.CANCELLED
