"""Spreading the embedding of a large import over all the workers that can do it.

With n workers, lane k holds the images whose id leaves k when divided by n. Ids are random, so the
lanes are even. Each lane but the first has a job, and the main job takes whatever is in none. Jobs
work in short turns, so a fast worker that has emptied its lane takes over a slow one's.
"""

import numpy as np

from annotator.jobs.kinds import Queue
from annotator.jobs.models import UNFINISHED, Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.status import online_workers
from annotator.projects.models import Project
from annotator.rounds.features import unembedded_ids
from annotator.rounds.job_kinds import EMBEDDING_LANE
from annotator.rounds.models import Body
from annotator.rounds.triggers import has_just_failed

# Fewer images than this are not worth another worker's loading the model.
SMALLEST_LANE = 256


def lane_jobs(project: Project) -> list[Job]:
    return list(project.jobs.filter(kind=EMBEDDING_LANE.name, state__in=UNFINISHED).order_by("id"))


def in_lane(image_ids: np.ndarray, lane: dict[str, int]) -> np.ndarray:
    return image_ids % lane["lanes"] == lane["lane"]


def share_out(body: Body) -> np.ndarray:
    """Open any lanes that are worth it, and return the images that are left for the main job."""
    project = body.project
    # The lanes first: one that ended in between would have its last images embedded again.
    lanes = [job.params for job in lane_jobs(project)]
    image_ids = unembedded_ids(body)
    workers = sum(Queue.EMBED in worker.queues for worker in online_workers())
    count = lanes[0]["lanes"] if lanes else workers
    # After a lane has failed, the main job does it all: it alone tells annotators what is wrong.
    if not has_just_failed(project, EMBEDDING_LANE):
        for lane in ({"lane": number, "lanes": count} for number in range(1, count)):
            if lane not in lanes and in_lane(image_ids, lane).sum() >= SMALLEST_LANE:
                lanes.append(enqueue(EMBEDDING_LANE, project, lane).params)
    for lane in lanes:
        image_ids = image_ids[~in_lane(image_ids, lane)]
    return image_ids
