import hashlib
import zipfile
from io import BytesIO

import pytest
from django.apps import apps
from django.db.models import Sum

from annotator.backups.files import walk
from annotator.gallery.models import EmbeddingMap
from annotator.images import storage
from annotator.images.importing.starting import start_import
from annotator.images.models import Image, ImageRole
from annotator.jobs.models import Job, JobState
from annotator.jobs.running import claim
from annotator.projects.creation import create_project
from annotator.projects.models import Project, Tally
from annotator.questions.models import Answer, Outcome, Question
from annotator.questions.recording import pair_statement, record_answers
from annotator.rounds.features import load_features
from annotator.rounds.predictions import load_predictions
from annotator.rounds.versions import audit_predictions, latest_version, load_model
from annotator.team.erasing import project as erasing_project
from annotator.team.erasing.lineage import lineage_of
from annotator.team.job_kinds import SCRUB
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
        content = storage.read(path)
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


def test_an_erased_image_leaves_only_its_hash(trained, owner, browse, url):
    client, image = browse(owner), trained.statements.filter(other=None).first().image
    Image.objects.filter(pk=image.pk).update(width=999, height=999)  # Small ones are not cached.
    client.get(f"/images/{image.pk}/thumbnail")
    storage.put(f"{storage.waiting_folder(image.origin)}/piece", storage.read_original(image))
    before = {"imports", "originals", "renditions", "features", "versions", "exports", "Statement"}
    assert traces(image) >= before and EmbeddingMap.objects.exists()
    version = latest_version(trained)
    assert f"version {version.number}" in client.get(url("erase-image", image.pk)).text

    page = client.post(url("erase-image", image.pk), follow=True)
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
    assert (
        "No model was trained" in browse(owner).post(url("erase-image", image.pk), follow=True).text
    )
    run_jobs(SCRUB)
    image_ids, class_ids = audit_predictions(latest_version(trained))
    assert ((class_ids == -1) == (image_ids == image.pk)).all()
    (late,) = make_images(trained, 1)
    assert lineage_of(trained, Image.objects.filter(pk=late.pk)) is None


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
        assert client.post(url("erase-subject") + missing).status_code == 404
    client.post(url("erase-subject"), query_params={"subject": "patient 7/é"})
    tally = Tally.objects.get()
    assert set(project.images.all()) == {kept, other} and tally.image_count == 2
    assert tally.answer_count == project.answers.live().count() == project.statements.count() == 2
    assert tally.seconds_spent == project.answers.aggregate(all=Sum("seconds"))["all"] == 16
    assert tally.money_spent == 3 and not project.questions.exists()


def test_another_projects_image_cannot_be_erased(project, owner, browse, url):
    (theirs,) = make_images(create_project("Other"), 1)
    assert browse(owner).post(url("erase-image", theirs.pk)).status_code == 404


def test_erasing_a_project_needs_its_name_and_leaves_nothing(trained, owner, browse, url):
    neighbour = create_project("Other")
    make_images(neighbour, 1)
    client = browse(owner)
    assert "Nothing was erased" in client.post(url("erase-project"), {"slug": "other"}).text
    assert files()
    assert client.post(url("erase-project"), {"slug": "fruit"}, follow=True).status_code == 200
    assert not files() and not Answer.objects.exists()
    assert Project.objects.get() == Image.objects.get().project == neighbour


def test_a_project_is_not_erased_under_a_running_job(project, owner, browse, url, monkeypatch):
    monkeypatch.setattr(erasing_project, "PATIENCE_SECONDS", 0)
    job = claim(Job.objects.create(project=project, kind=SCRUB.name).pk)
    assert "still stopping" in browse(owner).post(url("erase-project"), {"slug": "fruit"}).text
    assert Job.objects.get(pk=job.pk).cancel_requested
