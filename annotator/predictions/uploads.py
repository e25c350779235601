"""Handing uploaded images to a worker, as the web process cannot run a model."""

from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from annotator.core.errors import Refusal
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.uploads import keep_uploads
from annotator.predictions.job_kinds import PREDICT
from annotator.predictions.serving import version_to_serve
from annotator.projects.models import Project
from training.imaging.files import SourceFile, storable

RESULTS_KEPT = timedelta(days=1)


def request_predictions(
    project: Project, user: User, uploads: Sequence[UploadedFile], top: int
) -> Job:
    version_to_serve(project)
    files = [SourceFile(storable(upload.name or ""), upload.size or 0) for upload in uploads]
    for file in files:
        if reason := file.reason_not_to_read():
            raise Refusal(f"{file.path}: {reason}")
    project.jobs.filter(kind=PREDICT.name, finished_at__lt=timezone.now() - RESULTS_KEPT).delete()
    stored = [
        {"name": file.path, "stored": name}
        for file, name in zip(files, keep_uploads(project, uploads), strict=True)
    ]
    return enqueue(PREDICT, project, {"files": stored, "top": top}, user=user)
