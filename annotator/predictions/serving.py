"""Which model version predicts, and handing it images through a worker."""

from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from annotator.core.errors import Refusal
from annotator.jobs.kinds import JobKind
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.uploads import keep_uploads
from annotator.knowledge.grouping import required_groups, stored_groups
from annotator.predictions.job_kinds import MATCH, PREDICT
from annotator.projects.classes import class_names
from annotator.projects.models import Project
from annotator.rounds.models import ModelVersion
from annotator.rounds.versions import serving_version
from training.imaging.files import SourceFile, storable

RESULTS_KEPT = timedelta(days=1)


def output_names(version: ModelVersion) -> list[str | None]:
    """Today's name for each of the version's outputs, or None where its class was removed."""
    names = class_names(version.project)
    return [names.get(class_id) for class_id in version.class_ids]


def version_to_serve(project: Project) -> ModelVersion:
    """The pinned version, or else the newest. Refuses if it cannot name any class."""
    if project.of_individuals:
        raise Refusal(
            f"{project.name} is a project of individuals, so new images are matched and not "
            f"classified: `samekind match {project.slug} FOLDER`, or the route match/."
        )
    version = serving_version(project)
    if version is None:
        raise Refusal(
            f"{project.name} has no model yet. Answer some questions or import some labels, and "
            f"wait for training or run `samekind train {project.slug}`."
        )
    if not any(output_names(version)):
        advice = "Pin another version" if version.pinned else "Name an image of each class"
        raise Refusal(f"Model {version.number} knows no named class. {advice} first.")
    return version


def serves_groups(project: Project) -> bool:
    """Whether its model matches individuals, as it has no named class to predict."""
    if project.of_individuals:
        return True
    version = serving_version(project)
    return bool(stored_groups(project)) and not (version and any(output_names(version)))


def request_predictions(
    project: Project, user: User, uploads: Sequence[UploadedFile], top: int
) -> Job:
    version_to_serve(project)
    return _hand_over(PREDICT, project, user, uploads, top)


def request_matches(project: Project, user: User, uploads: Sequence[UploadedFile], top: int) -> Job:
    required_groups(project)
    return _hand_over(MATCH, project, user, uploads, top)


def _hand_over(
    kind: JobKind, project: Project, user: User, uploads: Sequence[UploadedFile], top: int
) -> Job:
    files = [SourceFile(storable(upload.name or ""), upload.size or 0) for upload in uploads]
    for file in files:
        if reason := file.reason_not_to_read():
            raise Refusal(f"{file.path}: {reason}")
    project.jobs.filter(kind=kind.name, finished_at__lt=timezone.now() - RESULTS_KEPT).delete()
    stored = [
        {"name": file.path, "stored": name}
        for file, name in zip(files, keep_uploads(project, uploads), strict=True)
    ]
    return enqueue(kind, project, {"files": stored, "top": top}, user=user)
