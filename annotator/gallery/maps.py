"""Reading the map, and asking for a new one when it is out of date."""

from dataclasses import dataclass

import numpy as np

from annotator.core.ids import rows_in
from annotator.gallery.job_kinds import DRAW_MAP
from annotator.gallery.labelling import NONE, excluded_ids, load_labelling, readable_version
from annotator.gallery.models import POINT, EmbeddingMap
from annotator.jobs.models import UNFINISHED, Job, JobState
from annotator.jobs.queueing import enqueue, latest_job
from annotator.projects.models import Project
from annotator.rounds.features import embedded_count
from annotator.rounds.job_kinds import EMBEDDING, EMBEDDING_LANE
from annotator.rounds.models import Body


@dataclass(frozen=True)
class MapPoints:
    """Arrays [N], sorted by image id. The id order is a shuffle, so any prefix is a fair sample."""

    image_ids: np.ndarray
    x: np.ndarray
    y: np.ndarray
    class_ids: np.ndarray


def embedded_so_far(project: Project) -> tuple[Body | None, int]:
    body = project.bodies.filter(active=True).first()
    return body, embedded_count(body) if body else 0


def current_map(project: Project, retry: bool = False) -> tuple[EmbeddingMap | None, Job | None]:
    """The last map drawn and, if it is out of date, the job that draws the next.

    Maps are drawn only when somebody looks, so they cost other projects nothing.
    """
    drawn = EmbeddingMap.objects.filter(project=project).first()
    body, count = embedded_so_far(project)
    if body is None or not count:
        return drawn, None
    if drawn and (drawn.body_id, drawn.feature_count) == (body.pk, count):
        return drawn, None
    params = {"body": body.pk, "count": count}
    job = latest_job(DRAW_MAP, project)
    failed_on_this = job and job.state == JobState.FAILED and job.params == params and not retry
    if job and (not job.finished or failed_on_this):
        return drawn, job
    # An open page asks again and again, and would keep the worker from embedding.
    embedding = project.jobs.filter(kind__in=[EMBEDDING.name, EMBEDDING_LANE.name])
    if drawn and embedding.filter(state__in=UNFINISHED).exists():
        return drawn, None
    return drawn, enqueue(DRAW_MAP, project, params)


def map_points(project: Project) -> MapPoints:
    drawn = EmbeddingMap.objects.filter(project=project).first()
    points = drawn.points if drawn else np.zeros(0, POINT)
    points = points[~np.isin(points["id"], excluded_ids(project))]
    labelling = load_labelling(project, readable_version(project))
    # An image that the labelling lacks has row -1, which is the NONE at the end.
    class_ids = np.append(labelling.class_ids, NONE)[rows_in(labelling.image_ids, points["id"])]
    x, y = (points[axis].astype(float).round(5) for axis in "xy")
    return MapPoints(points["id"], x, y, class_ids)
