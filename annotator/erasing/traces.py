"""The job that removes from a project's files whatever came from images that it no longer has."""

import time
import zlib
from dataclasses import replace
from datetime import datetime

import numpy as np
from django.core.files.storage import default_storage

from annotator.core import filestore
from annotator.core.arrays import DamagedFile, new_name, read_arrays, write_arrays
from annotator.core.ids import id_array
from annotator.erasing.images import drop_views_of_images
from annotator.erasing.leftovers import delete_leftovers
from annotator.exchange.exporting.archives import archive_name, archives_folder, exports_of
from annotator.exchange.job_kinds import IMPORT_ANSWERS
from annotator.gallery.job_kinds import SEARCH
from annotator.image_imports.job_kinds import TABLE
from annotator.images.models import Image
from annotator.jobs.models import JobState
from annotator.jobs.running import Run
from annotator.jobs.uploads import delete_uploads
from annotator.knowledge.labels import SETTLED_FILE, stored_settled
from annotator.knowledge.predictions import (
    BY_IMAGE,
    PREDICTIONS_FILE,
    load_predictions,
    write_predictions,
)
from annotator.predictions.job_kinds import MATCH, PREDICT
from annotator.projects.models import Project
from annotator.reports.models import LatePredictions
from annotator.rounds.models import (
    AuditRoster,
    FeaturesForTest,
    FeatureShard,
    ModelVersion,
    OutputsForTest,
    indexes_folder,
)
from annotator.rounds.versions import pack_outputs

POLL_SECONDS = 0.5


def scrub(run: Run) -> None:
    project, erased_at = run.project, run.job.created_at
    _wait_for_earlier_work(run)
    delete_leftovers(project)
    run.progress(0, message="Removing features and predictions")
    filestore.delete_folder(indexes_folder(project.pk))
    # Listed before the images, so that none can hold an image that is newer than that list.
    shards = list(FeatureShard.objects.filter(body__project=project))
    test_shards = list(FeaturesForTest.objects.filter(body__project=project))
    tested = list(
        OutputsForTest.objects.filter(version__project=project).prefetch_related("roster")
    )
    versions = list(project.versions.exclude(folder=""))
    rosters = list(project.versions.values_list("audit_roster", flat=True).distinct())
    late = list(LatePredictions.objects.filter(version__project=project))
    present = id_array(Image.with_test_set.filter(project=project).values_list("id", flat=True))
    for shard in shards:
        _scrub_shard(project, shard, present)
    for test_shard in test_shards:
        _scrub_shard(project, test_shard, present)
    for outputs in tested:
        _blank_test_outputs(outputs, present)
    for version in versions:
        _scrub_predictions(version, present)
    for roster in rosters:
        _blank_audit_outputs(project, roster, present)
    for each in late:
        _scrub_late_predictions(each, present)
    _delete_exports(project, erased_at)
    _delete_requests(project, erased_at)
    drop_views_of_images(project)


def _wait_for_earlier_work(run: Run) -> None:
    """What began before the erasure may yet write what it read."""
    earlier = run.project.jobs.filter(state=JobState.RUNNING, started_at__lte=run.job.created_at)
    while earlier.exclude(kind=run.job.kind).exists():
        run.progress(0, message="Waiting for other work to stop")
        time.sleep(POLL_SECONDS)


def _scrub_shard(
    project: Project, shard: FeatureShard | FeaturesForTest, present: np.ndarray
) -> None:
    """Under a new name, because processes cache these files by name."""
    try:
        arrays = read_arrays(shard.file)
    except DamagedFile:
        default_storage.delete(shard.file)
        return
    kept = np.isin(arrays["image_ids"], present)
    if kept.all():
        return
    name = f"{new_name(project.pk, 'features')}.safetensors"
    write_arrays(name, {key: array[kept] for key, array in arrays.items()})
    if not type(shard).objects.filter(pk=shard.pk).update(file=name, image_count=int(kept.sum())):
        default_storage.delete(name)
    default_storage.delete(shard.file)


def _scrub_predictions(version: ModelVersion, present: np.ndarray) -> None:
    try:
        predictions = load_predictions(version)
    except DamagedFile:
        default_storage.delete(f"{version.folder}/{PREDICTIONS_FILE}")
        return
    kept = np.isin(predictions.image_ids, present)
    settled = stored_settled(version)
    if kept.all() and (settled is None or np.isin(settled.image_ids, present).all()):
        return
    scrubbed = replace(predictions, **{name: getattr(predictions, name)[kept] for name in BY_IMAGE})
    folder = new_name(version.project_id, "versions")
    write_predictions(folder, scrubbed)
    if settled:
        remaining = settled.at(np.intersect1d(settled.image_ids, present))
        write_arrays(f"{folder}/{SETTLED_FILE}", vars(remaining))
    for name in set(default_storage.listdir(version.folder)[1]) - {PREDICTIONS_FILE, SETTLED_FILE}:
        with default_storage.open(f"{version.folder}/{name}") as file:
            default_storage.save(f"{folder}/{name}", file)
    # It may have been pruned meanwhile.
    if not ModelVersion.objects.filter(pk=version.pk, folder=version.folder).update(folder=folder):
        filestore.delete_folder(folder)
    filestore.delete_folder(version.folder)


def _blank_audit_outputs(project: Project, roster_id: int, present: np.ndarray) -> None:
    """All that stays of an erased audit image is its id, which is a random number."""
    versions = project.versions.filter(audit_roster=roster_id)
    roster = AuditRoster.objects.get(pk=roster_id)
    kept = np.isin(np.frombuffer(roster.image_ids, "<i8"), present)
    if kept.all():
        return
    for pk, packed in list(versions.values_list("id", "audit_outputs")):
        outputs = np.frombuffer(zlib.decompress(packed), "<i4")
        versions.filter(pk=pk).update(audit_outputs=pack_outputs(np.where(kept, outputs, -1)))


def _blank_test_outputs(tested: OutputsForTest, present: np.ndarray) -> None:
    kept = np.isin(np.frombuffer(tested.roster.image_ids, "<i8"), present)
    if not kept.all():
        outputs = np.where(kept, np.frombuffer(zlib.decompress(tested.outputs), "<i4"), -1)
        unchanged = OutputsForTest.objects.filter(pk=tested.pk, roster=tested.roster)
        unchanged.update(outputs=pack_outputs(outputs))


def _scrub_late_predictions(late: LatePredictions, present: np.ndarray) -> None:
    columns = np.frombuffer(late.packed, "<i8").reshape(2, -1)
    kept = np.isin(columns[0], present)
    if not kept.all():
        LatePredictions.objects.filter(pk=late.pk).update(packed=columns[:, kept].tobytes())


def _delete_exports(project: Project, erased_at: datetime) -> None:
    exports_of(project).filter(created_at__lte=erased_at).delete()
    _, archives = filestore.listing(archives_folder(project.pk))
    for name in set(archives).difference(map(archive_name, exports_of(project))):
        default_storage.delete(name)


def _delete_requests(project: Project, erased_at: datetime) -> None:
    """Their uploads may hold the images, and their reports and words can name what was erased."""
    delete_uploads(project, before=erased_at)
    kinds = [kind.name for kind in (IMPORT_ANSWERS, MATCH, PREDICT, TABLE)]
    requests = project.jobs.filter(kind__in=kinds)
    requests.filter(created_at__lte=erased_at, finished_at__isnull=False).delete()
    # Unfinished ones too: a page that still wants one asks again.
    project.jobs.filter(kind=SEARCH.name, created_at__lte=erased_at).delete()
