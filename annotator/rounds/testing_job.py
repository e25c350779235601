"""Embedding the test images, and running every version that keeps its weights on them."""

import logging
import time

from annotator.core.arrays import DamagedFile
from annotator.images.models import images_for_test
from annotator.jobs.kinds import KINDS, Queue
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import Run
from annotator.rounds.embedding import SLICE_SECONDS, embed_shard
from annotator.rounds.job_kinds import TESTING
from annotator.rounds.models import Body, ModelVersion
from annotator.rounds.testing import add_test_features, run_on_test_images, unembedded_test_ids

logger = logging.getLogger(__name__)


def run(job: Run) -> dict[str, bool]:
    """One slice of the work. The newest version's body goes first."""
    stored = job.project.versions.exclude(folder="").select_related("body").order_by("-number")
    by_body: dict[Body, list[ModelVersion]] = {}
    for version in stored.defer("losses", "audit_outputs"):
        if version.class_ids:
            by_body.setdefault(version.body, []).append(version)
    for body, versions in by_body.items():
        try:
            _embed_slice(body, job)
        except DamagedFile as error:
            logger.info("The versions of body %s are not tested: %s", body.pk, error)
            continue
        if not run_on_test_images(body, versions):
            enqueue(TESTING, job.project)
            return {"finished": False}
    return {"finished": True}


def _embed_slice(body: Body, job: Run) -> None:
    waiting, total = unembedded_test_ids(body).tolist(), images_for_test(job.project).count()
    deadline = time.monotonic() + SLICE_SECONDS
    rivals = [name for name, kind in KINDS.items() if kind.queue == Queue.EMBED and kind != TESTING]

    def report(in_shard: int) -> None:
        job.paced_progress(total - len(waiting), total, "Embedding the test images")

    while waiting and time.monotonic() < deadline:
        embed_shard(body, waiting, report, add_test_features)
        if Job.objects.filter(state=JobState.QUEUED, kind__in=rivals).exists():
            break
