"""Putting a backup in place of whatever the database and the storage hold."""

from pathlib import Path
from zipfile import ZipFile

from django.apps import apps
from django.apps.registry import Apps
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from annotator.backups import files, tables
from annotator.backups.archive import Manifest, reading, verify
from annotator.core.commands import migration_lock, unknown_migrations
from annotator.core.errors import Refusal
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import enqueue
from annotator.jobs.recovery import release_jobs_of, stop_jobs
from annotator.projects.models import Project
from annotator.rounds.job_kinds import QUICK_ROUND
from annotator.rounds.models import ModelVersion
from annotator.rounds.versions import is_intact

PATIENCE_SECONDS = 60


def restore(path: Path, replace: bool = False) -> Manifest:
    """Nothing changes until the whole backup has been checked."""
    with reading(path) as (archive, manifest), migration_lock():
        executor = MigrationExecutor(connection)
        known = set(executor.loader.graph.nodes)
        applied = {(app, name) for app, name in manifest.migrations}
        if newer := unknown_migrations(executor.loader, applied):
            raise Refusal(
                f"This backup was written by a newer SameKind ({manifest.samekind}): this one "
                f"lacks {newer}. Upgrade SameKind to open it."
            )
        if not replace:
            _refuse_to_overwrite()
        names = files.names_in(archive)
        verify(archive)
        if not stop_jobs(Job.objects.filter(state=JobState.RUNNING), PATIENCE_SECONDS):
            raise Refusal("Work is still running here. Stop the workers, then restore again.")
        # Before the rows that name them. Files of the same name are the same, or only exports.
        files.unpack(names, archive)
        if known <= applied:
            _replace_rows(apps, archive)
        else:
            _replace_with_older_rows(executor, applied, archive)
    for name in set(files.walk("projects")).difference(names):
        default_storage.delete(name)
    _resume_work()
    return manifest


def _refuse_to_overwrite() -> None:
    projects, users = Project.objects.count(), User.objects.count()
    advice = "Restore with --replace to lose all that, or into an empty data folder or database."
    if projects or users:
        raise Refusal(
            f"There is data here already (projects: {projects}, users: {users}). {advice}"
        )
    if next(files.walk("projects"), None):
        raise Refusal(f"The database is empty, but the storage holds projects' files. {advice}")


def _replace_rows(models: Apps, archive: ZipFile) -> None:
    try:
        with transaction.atomic():
            tables.empty(models)
            for model in tables.backed_up(models):
                tables.load(model, archive)
    except (DataError, IntegrityError, KeyError) as error:
        raise Refusal(f"The backup's rows do not fit this database: {error}") from error


def _replace_with_older_rows(
    executor: MigrationExecutor, applied: set[tuple[str, str]], archive: ZipFile
) -> None:
    """Take the empty tables back to the backup's shape, so that migrations then see its rows."""
    graph = executor.loader.graph
    everything = executor.migration_plan(graph.leaf_nodes(), clean_start=True)
    later = [step for step, _ in everything if (step.app_label, step.name) not in applied]
    tables.empty(apps)
    state = executor.migrate([], plan=[(step, True) for step in reversed(later)])
    try:
        _replace_rows(state.apps, archive)
    finally:
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _resume_work() -> None:
    running = Job.objects.filter(state=JobState.RUNNING)
    release_jobs_of(list(running.values_list("runner", flat=True)))
    # A version that was pruned in the moment between the snapshot and the copying of its files.
    for version in ModelVersion.objects.exclude(folder="").select_related("project"):
        if not is_intact(version):
            ModelVersion.objects.filter(pk=version.pk).update(folder="", pinned=False)
            enqueue(QUICK_ROUND, version.project)
