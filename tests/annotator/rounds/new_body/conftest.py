from collections import defaultdict

import pytest

from annotator.jobs.recovery import requeue
from annotator.jobs.running import run_job
from annotator.projects.creation import create_project
from annotator.projects.models import Project
from annotator.rounds import embedding
from tests.annotator.rounds.new_body.scenes import command, run_quick_jobs, teach
from tests.factories import CLASSES, write_photos
from tests.tiny_models import write_tiny_siglip


@pytest.fixture(scope="session")
def tiny_siglip(tmp_path_factory):
    return str(write_tiny_siglip(tmp_path_factory.mktemp("strong")))


@pytest.fixture(scope="session")
def some_photos(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("some"), per_class=12)


@pytest.fixture(autouse=True)
def strong(settings, monkeypatch, tiny_siglip):
    settings.SAMEKIND_STRONG_BODY, settings.SAMEKIND_AUTOMATIC_BODY = tiny_siglip, True
    monkeypatch.setattr("annotator.rounds.new_body.short_list.SHORT_LIST", [])
    monkeypatch.setattr("annotator.core.commands.prepare_data_folder", lambda: None)
    monkeypatch.setattr("annotator.jobs.running.PROGRESS_SECONDS", 0)
    return tiny_siglip


@pytest.fixture
def project(owner):
    """With nothing set, unlike the usual one."""
    return create_project("Fruit", owner=owner, classes=CLASSES, seed=1)


@pytest.fixture
def imported(project, some_photos):
    Project.objects.update(image_size=32)  # For speed, and not as anybody's choice.
    command("import_images", project.slug, some_photos)
    return project


@pytest.fixture
def taught(imported, owner):
    """The small body has a model, and the strong one's job is waiting."""
    teach(imported, owner)
    run_quick_jobs()
    return imported


@pytest.fixture
def embedded(monkeypatch):
    """By source, the images that were embedded and saved, in their order."""
    seen, add_features = defaultdict(list), embedding.add_features

    def record(body, image_ids, matrix):
        seen[body.source] += image_ids
        add_features(body, image_ids, matrix)

    monkeypatch.setattr(embedding, "add_features", record)
    return seen


@pytest.fixture
def midway(monkeypatch):
    """`midway(act)` calls it once, when eight more images have been embedded and saved."""

    def arrange(act):
        embed_shard, calls = embedding.embed_shard, []

        def interrupted(*arguments):
            embed_shard(*arguments)
            calls.append(arguments)
            if len(calls) == 1:
                act()

        monkeypatch.setattr(embedding, "BATCH", 8)
        monkeypatch.setattr(embedding, "SHARD_SECONDS", 0)
        monkeypatch.setattr(embedding, "embed_shard", interrupted)

    return arrange


@pytest.fixture
def kill_worker():
    """`kill_worker(job)` runs it until something raises `SystemExit`, and requeues what is left."""

    def kill(job):
        with pytest.raises(SystemExit):
            run_job(job.pk)
        job.refresh_from_db()
        requeue(job, job.attempts)

    return kill
