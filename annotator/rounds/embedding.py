"""Running the backbone over images that have no features yet. Workers only: it imports torch."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from django.db import transaction

from annotator.core.errors import Refusal
from annotator.images.models import Image, faulty_images
from annotator.images.pixels import model_pixels
from annotator.jobs.kinds import KINDS, Queue
from annotator.jobs.models import UNFINISHED, Job, JobState
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import Run
from annotator.jobs.status import online_workers
from annotator.projects.models import Project
from annotator.questions.queue import post_notice, reopen
from annotator.rounds.backbones import open_backbone
from annotator.rounds.features import (
    active_body,
    add_features,
    embedded_count,
    reading_body,
    unembedded_ids,
)
from annotator.rounds.job_kinds import EMBEDDING, EMBEDDING_SHARE, QUICK_ROUND, TESTING
from annotator.rounds.models import Body
from annotator.rounds.new_body.requests import consider_strong_body
from annotator.rounds.order import answered_ids
from annotator.rounds.triggers import has_just_failed
from training.bodies.backbone import Backbone
from training.devices import reuse_freed_memory
from training.embedding import embed

# A batch holds at most this many pixels of each colour, so that a slow body soon reports back.
BATCH, BATCH_PIXELS = 64, 32 * 224**2
# Features are saved at least this often.
SHARD_SECONDS = 5
# After this long the job goes to the back of its queue, so that others get a turn.
SLICE_SECONDS = 20
# A round takes cores too, so unanswered images get one only as their number grows by this factor.
ROUND_GROWTH = 1.25
NO_BODY_NOTICE = (
    "The model's weights could not be loaded, so questions are chosen at random for now. "
    "Your answers are saved and will all be used. The dashboard tells an owner what to do."
)
# Fewer images than this are not worth another worker's loading the model.
SMALLEST_SHARE = 256


def run(job: Run) -> dict[str, Any] | None:
    project = job.project
    body = active_body(project)
    image_ids = share_out(body)
    if not len(image_ids):
        if body.folder:
            post_notice(project, "")
        _keep_reader_up(body, job)
        return None
    job.progress(0, message="Loading the model")
    try:
        backbone = open_backbone(body)
    except Refusal:
        post_notice(project, NO_BODY_NOTICE)
        raise
    finally:
        consider_strong_body(project)  # Its download can run beside this.
    post_notice(project, "")
    reopen(project)
    if not _embed_slice(body, image_ids, job) or reading_body(body) not in (body, None):
        enqueue(EMBEDDING, project)
    return job.job.result | {"device": backbone.device.type}


def run_share(job: Run) -> None:
    body = active_body(job.project)
    image_ids = unembedded_ids(body)
    if not _embed_slice(body, image_ids[in_share(image_ids, job.params)], job):
        enqueue(EMBEDDING_SHARE, job.project, job.params)


def _keep_reader_up(body: Body, job: Run) -> None:
    """After a deep round, names and searches still need the features of the body before it."""
    reader = reading_body(body)
    if reader and reader != body and not _embed_slice(reader, unembedded_ids(reader), job):
        enqueue(EMBEDDING, job.project)


def _embed_slice(body: Body, image_ids: np.ndarray, job: Run) -> bool:
    """Say whether these images are all done. An answer teaches nothing until its images are."""
    project, deadline = body.project, time.monotonic() + SLICE_SECONDS
    answered = np.isin(image_ids, answered_ids(project))
    waiting = image_ids[np.argsort(~answered, kind="stable")].tolist()
    total, unanswered = project.images.count(), int(np.sum(~answered))

    def report(in_shard: int) -> None:
        job.paced_progress(min(done + in_shard, total), total, "Embedding images")

    while waiting:
        done = embedded_count(body)  # Counted afresh, to include other workers' shards.
        had_answers = len(waiting) > unanswered
        embed_shard(body, waiting, report)
        if body.active and (had_answers or not waiting or _has_grown(done, embedded_count(body))):
            enqueue(QUICK_ROUND, project)
        if time.monotonic() > deadline or _somebody_waits():
            break
    return not waiting


def _has_grown(before: int, after: int) -> bool:
    """Whether the count has passed a power of `ROUND_GROWTH`."""
    earlier, later = np.log1p([before, after]) // np.log(ROUND_GROWTH)
    return bool(later > earlier)


def _somebody_waits() -> bool:
    """For a prediction or a search, say, which this worker's slice would hold up."""
    kinds = {name for name, kind in KINDS.items() if kind.queue == Queue.EMBED}
    others = kinds - {EMBEDDING.name, EMBEDDING_SHARE.name, TESTING.name}
    return Job.objects.filter(state=JobState.QUEUED, kind__in=others).exists()


def embed_all(body: Body, image_ids: np.ndarray, job: Run, message: str) -> None:
    """Those of these images that lack features, for a body that no other job embeds for."""
    waiting = image_ids[np.isin(image_ids, unembedded_ids(body))].tolist()

    def report(in_shard: int) -> None:
        job.paced_progress(done + in_shard, len(image_ids), message)

    while waiting:
        done = len(image_ids) - len(waiting)
        embed_shard(body, waiting, report)


def embed_shard(
    body: Body,
    waiting: list[int],
    report: Callable[[int], None],
    save: Callable[[Body, list[int], np.ndarray], None] | None = None,
) -> None:
    """Take images off the front of the list for a few seconds, and save their features."""
    reuse_freed_memory()
    backbone = open_backbone(body)
    batch = _batch_size(backbone)
    ends = time.monotonic() + SHARD_SECONDS
    image_ids: list[int] = []
    parts: list[np.ndarray] = []
    while waiting and (not parts or time.monotonic() < ends):
        report(len(image_ids))
        readable, pixels = _read(body, waiting[:batch])
        del waiting[:batch]
        image_ids += readable
        parts.append(embed(backbone, pixels))
    (save or add_features)(body, image_ids, np.concatenate(parts))


def images_per_second(body: Body, image_ids: list[int]) -> float:
    """On one batch, reading included. Kept features say nothing of this machine's speed now."""
    backbone = open_backbone(body)
    batch = image_ids[: _batch_size(backbone)]
    embed(backbone, _read(body, batch)[1])  # The first batch sets things up, and is slower.
    started = time.perf_counter()
    embed(backbone, _read(body, batch)[1])
    return len(batch) / (time.perf_counter() - started)


def _batch_size(backbone: Backbone) -> int:
    if backbone.device.type != "cpu":
        return BATCH
    return max(1, min(BATCH, BATCH_PIXELS // backbone.image_size**2))


def _read(body: Body, image_ids: list[int]) -> tuple[list[int], np.ndarray]:
    readable, pixels = model_pixels(
        list(Image.with_test_set.filter(pk__in=image_ids)), body.image_size
    )
    lost = set(image_ids) - set(readable)
    # A file that is missing from its source may come back, and is embedded then.
    faulty = faulty_images(body.project).filter(pk__in=lost).values_list("id", flat=True)
    if lost := lost.difference(faulty):
        with transaction.atomic():
            row = Body.objects.select_for_update().filter(pk=body.pk)
            row.update(unreadable_ids=sorted(lost.union(row.get().unreadable_ids)))
    return readable, pixels


def share_jobs(project: Project) -> list[Job]:
    return list(project.jobs.filter(kind=EMBEDDING_SHARE.name, state__in=UNFINISHED).order_by("id"))


def in_share(image_ids: np.ndarray, share: dict[str, int]) -> np.ndarray:
    return image_ids % share["lanes"] == share["lane"]


def share_out(body: Body) -> np.ndarray:
    """Open any shares that are worth it, and return the images that are left for the main job."""
    project = body.project
    # The shares first: one that ended in between would have its last images embedded again.
    shares = [job.params for job in share_jobs(project)]
    image_ids = unembedded_ids(body)
    workers = sum(Queue.EMBED in worker.queues for worker in online_workers())
    count = shares[0]["lanes"] if shares else workers
    # After a share has failed, the main job does it all: it alone tells annotators what is wrong.
    if not has_just_failed(project, EMBEDDING_SHARE):
        for share in ({"lane": number, "lanes": count} for number in range(1, count)):
            if share not in shares and in_share(image_ids, share).sum() >= SMALLEST_SHARE:
                shares.append(enqueue(EMBEDDING_SHARE, project, share).params)
    for share in shares:
        image_ids = image_ids[~in_share(image_ids, share)]
    return image_ids
