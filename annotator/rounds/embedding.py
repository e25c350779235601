"""Running the backbone over images that have no features yet. Workers only: it imports torch."""

import time

import numpy as np
from django.db import transaction
from django.db.models import Sum

from annotator.errors import Refusal
from annotator.images.models import Image
from annotator.images.pixels import model_pixels
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import Run
from annotator.questions.queue import post_notice, reopen
from annotator.rounds.backbones import open_backbone
from annotator.rounds.features import active_body, add_features, unembedded_ids
from annotator.rounds.ids import id_array
from annotator.rounds.job_kinds import EMBEDDING, EMBEDDING_LANE, QUICK_ROUND
from annotator.rounds.lanes import in_lane, share_out
from annotator.rounds.models import Body
from training.devices import reuse_freed_memory
from training.embedding import embed

BATCH = 64
# Features are saved, and a round can use them, at least this often.
SHARD_SECONDS = 5
# After this long the job goes to the back of its queue, so that others get a turn.
TURN_SECONDS = 20
NO_BODY_NOTICE = (
    "The model's weights could not be loaded, so questions are chosen at random for now. "
    "Your answers are saved and will all be used. The dashboard tells an owner what to do."
)


def run(job: Run) -> dict[str, str] | None:
    project = job.project
    body = active_body(project)
    image_ids = share_out(body)
    if not len(image_ids):
        if body.folder:
            post_notice(project, "")
        return None
    job.progress(0, message="Loading the model")
    try:
        backbone = open_backbone(body)
    except Refusal:
        post_notice(project, NO_BODY_NOTICE)
        raise
    post_notice(project, "")
    reopen(project)
    if not embed_missing(body, job, TURN_SECONDS, image_ids):
        enqueue(EMBEDDING, project)
    return {"device": backbone.device.type}


def run_lane(job: Run) -> None:
    body = active_body(job.project)
    image_ids = unembedded_ids(body)
    if not embed_missing(body, job, TURN_SECONDS, image_ids[in_lane(image_ids, job.params)]):
        enqueue(EMBEDDING_LANE, job.project, job.params)


def embed_missing(
    body: Body, job: Run, seconds: float = float("inf"), only: np.ndarray | None = None
) -> bool:
    """Embed these images, or all that need it, for about that long. Say whether it finished."""
    reuse_freed_memory()
    waiting = _answered_first(body, unembedded_ids(body) if only is None else only)
    total = body.project.images.count()
    deadline = time.monotonic() + seconds
    while waiting and time.monotonic() < deadline:
        shard_ends = time.monotonic() + SHARD_SECONDS
        image_ids: list[int] = []
        parts = []
        # Counted afresh, to include other workers' shards.
        done = body.shards.aggregate(done=Sum("image_count", default=0))["done"]
        while waiting and time.monotonic() < shard_ends:
            job.progress(min(done + len(image_ids), total), total, "Embedding images")
            readable, pixels = _read(body, waiting[:BATCH])
            del waiting[:BATCH]
            image_ids += readable
            parts.append(embed(open_backbone(body), pixels))
        add_features(body, image_ids, np.concatenate(parts))
        if body.active:
            enqueue(QUICK_ROUND, body.project)
    return not waiting


def _answered_first(body: Body, image_ids: np.ndarray) -> list[int]:
    """An answer teaches nothing until its images are embedded."""
    pairs = body.project.statements.values_list("image_id", "other_id")
    answered = id_array({image_id for pair in pairs for image_id in pair if image_id})
    return image_ids[np.argsort(~np.isin(image_ids, answered), kind="stable")].tolist()


def _read(body: Body, image_ids: list[int]) -> tuple[list[int], np.ndarray]:
    readable, pixels = model_pixels(list(Image.objects.filter(pk__in=image_ids)), body.image_size)
    if lost := set(image_ids) - set(readable):
        with transaction.atomic():
            row = Body.objects.select_for_update().filter(pk=body.pk)
            row.update(unreadable_ids=sorted(lost.union(row.get().unreadable_ids)))
    return readable, pixels
