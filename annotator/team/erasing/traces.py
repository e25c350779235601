"""The job that removes from a project's files whatever came from images that it no longer has."""

import time
import zlib
from dataclasses import replace

import numpy as np
from django.core.files.storage import default_storage

from annotator.exchange.exporting.downloads import archive_name, exports_of
from annotator.exchange.importing.uploads import import_jobs
from annotator.images.job_kinds import TABLE
from annotator.jobs.models import JobState
from annotator.jobs.running import Run
from annotator.predictions.job_kinds import PREDICT
from annotator.predictions.uploads import delete_uploads
from annotator.projects.models import Project
from annotator.reports.models import LatePredictions
from annotator.rounds.ids import id_array
from annotator.rounds.models import AuditRoster, FeatureShard, ModelVersion
from annotator.rounds.predictions import PREDICTIONS_FILE, load_predictions
from annotator.rounds.storage import DamagedFile, new_name, read_arrays, write_arrays
from annotator.rounds.versions import pack_outputs
from annotator.team.erasing.folders import delete_scratch, delete_tree
from annotator.team.erasing.images import drop_views_of_images

POLL_SECONDS = 0.5
BY_IMAGE = ("image_ids", "class_ids", "confidence", "state", "group", "group_class_ids", "unusable")


def run(job: Run) -> None:
    project = job.project
    _wait_for_earlier_work(job)
    delete_scratch(project)
    job.progress(0, message="Removing features and predictions")
    # Listed before the images, so that none can hold an image that is newer than that list.
    shards = list(FeatureShard.objects.filter(body__project=project))
    versions = list(project.versions.exclude(folder=""))
    rosters = list(project.versions.values_list("audit_roster", flat=True).distinct())
    late = list(LatePredictions.objects.filter(version__project=project))
    present = id_array(project.images.values_list("id", flat=True))
    for shard in shards:
        _scrub_shard(project, shard, present)
    for version in versions:
        _scrub_predictions(version, present)
    for roster in rosters:
        _blank_audit_outputs(project, roster, present)
    for each in late:
        _scrub_late_predictions(each, present)
    _delete_exports(job)
    _delete_requests(job)
    drop_views_of_images(project)


def _wait_for_earlier_work(job: Run) -> None:
    """What began before the erasure may yet write what it read."""
    earlier = job.project.jobs.filter(state=JobState.RUNNING, started_at__lte=job.job.created_at)
    while earlier.exclude(kind=job.job.kind).exists():
        job.progress(0, message="Waiting for other work to stop")
        time.sleep(POLL_SECONDS)


def _scrub_shard(project: Project, shard: FeatureShard, present: np.ndarray) -> None:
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
    if not FeatureShard.objects.filter(pk=shard.pk).update(file=name, image_count=int(kept.sum())):
        default_storage.delete(name)
    default_storage.delete(shard.file)


def _scrub_predictions(version: ModelVersion, present: np.ndarray) -> None:
    try:
        predictions = load_predictions(version)
    except DamagedFile:
        default_storage.delete(f"{version.folder}/{PREDICTIONS_FILE}")
        return
    kept = np.isin(predictions.image_ids, present)
    if kept.all():
        return
    scrubbed = replace(predictions, **{name: getattr(predictions, name)[kept] for name in BY_IMAGE})
    folder = new_name(version.project_id, "versions")
    write_arrays(f"{folder}/{PREDICTIONS_FILE}", vars(scrubbed))
    for name in set(default_storage.listdir(version.folder)[1]) - {PREDICTIONS_FILE}:
        with default_storage.open(f"{version.folder}/{name}") as file:
            default_storage.save(f"{folder}/{name}", file)
    # It may have been pruned meanwhile.
    if not ModelVersion.objects.filter(pk=version.pk, folder=version.folder).update(folder=folder):
        delete_tree(folder)
    delete_tree(version.folder)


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


def _scrub_late_predictions(late: LatePredictions, present: np.ndarray) -> None:
    columns = np.frombuffer(late.packed, "<i8").reshape(2, -1)
    kept = np.isin(columns[0], present)
    if not kept.all():
        LatePredictions.objects.filter(pk=late.pk).update(packed=columns[:, kept].tobytes())


def _delete_exports(job: Run) -> None:
    """Exports and uploaded tables from before the erasure hold the images' paths or bytes."""
    project, erased_at = job.project, job.job.created_at
    exports_of(project).filter(created_at__lte=erased_at).delete()
    archives = _files_in(f"projects/{project.pk}/exports")
    for name in archives - {archive_name(export) for export in exports_of(project)}:
        default_storage.delete(name)
    for name in _files_in(f"projects/{project.pk}/answer-uploads"):
        if default_storage.get_modified_time(name) <= erased_at:
            default_storage.delete(name)


def _delete_requests(job: Run) -> None:
    """Their reports quote paths, subjects and classes, and a cancelled one keeps its upload."""
    ended = {"created_at__lte": job.job.created_at, "finished_at__isnull": False}
    import_jobs(job.project).filter(**ended).delete()
    for request in job.project.jobs.filter(kind=PREDICT.name, **ended):
        delete_uploads(request)
        request.delete()
    for request in job.project.jobs.filter(kind=TABLE.name, **ended):
        default_storage.delete(request.params["stored"])
        request.delete()


def _files_in(folder: str) -> set[str]:
    try:
        return {f"{folder}/{name}" for name in default_storage.listdir(folder)[1]}
    except FileNotFoundError:
        return set()
