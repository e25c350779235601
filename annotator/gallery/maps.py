"""The map's page and data, and asking for a new map when it is out of date."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.gallery.job_kinds import DRAW_MAP
from annotator.gallery.models import POINT, EmbeddingMap
from annotator.jobs.models import UNFINISHED, Job, JobState
from annotator.jobs.queueing import enqueue, latest_job
from annotator.knowledge.labels import NONE, load_labelling
from annotator.knowledge.statements import excluded_ids
from annotator.projects.access import Access, ProjectAPIView, project_page, render_page
from annotator.projects.classes import class_names, current_names
from annotator.projects.models import Project, Role
from annotator.reports.api import CSV, TableView
from annotator.rounds.features import embedded_count
from annotator.rounds.job_kinds import EMBEDDING, EMBEDDING_SHARE
from annotator.rounds.models import Body
from annotator.tables.writing import csv_lines

MOST_DRAWN = 20_000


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
    embedding = project.jobs.filter(kind__in=[EMBEDDING.name, EMBEDDING_SHARE.name])
    if drawn and embedding.filter(state__in=UNFINISHED).exists():
        return drawn, None
    return drawn, enqueue(DRAW_MAP, project, params)


def map_points(project: Project) -> MapPoints:
    drawn = EmbeddingMap.objects.filter(project=project).first()
    points = drawn.points if drawn else np.zeros(0, POINT)
    points = points[~np.isin(points["id"], excluded_ids(project))]
    class_ids = load_labelling(project).at(points["id"]).class_ids
    x, y = (points[axis].astype(float).round(5) for axis in "xy")
    return MapPoints(points["id"], x, y, class_ids)


@project_page(Role.REVIEWER)
@require_http_methods(["GET", "HEAD", "POST"])
def map_page(request: HttpRequest, access: Access) -> HttpResponse:
    drawn, job = current_map(access.project, retry=request.method == "POST")
    if request.method == "POST":
        return redirect(request.path)
    return render_page(request, access, "gallery/map.html", drawn=drawn, job=job)


class MapSerializer(serializers.Serializer[Any]):
    total = serializers.IntegerField(help_text="Images on the map. The lists hold 20,000 at most.")
    drawing = serializers.BooleanField(help_text="Whether a newer map is on its way.")
    image_ids = serializers.ListField(child=serializers.IntegerField())
    x = serializers.ListField(child=serializers.FloatField())
    y = serializers.ListField(child=serializers.FloatField())
    class_ids = serializers.ListField(child=serializers.IntegerField(allow_null=True))
    class_names = serializers.DictField(child=serializers.CharField())


class MapView(ProjectAPIView):
    read_role = Role.REVIEWER
    pagination_class = None

    @extend_schema(responses=MapSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The images laid out by likeness. Empty until a worker has drawn it; asking starts one."""
        project = self.access.project
        _, job = current_map(project)
        points = map_points(project)
        class_ids = points.class_ids[:MOST_DRAWN].tolist()
        return Response(
            {
                "total": len(points.image_ids),
                "drawing": bool(job and not job.finished),
                "image_ids": points.image_ids[:MOST_DRAWN].tolist(),
                "x": points.x[:MOST_DRAWN].tolist(),
                "y": points.y[:MOST_DRAWN].tolist(),
                "class_ids": [None if each == NONE else each for each in class_ids],
                "class_names": current_names(project),
            }
        )


class MapTableView(TableView):
    @extend_schema(operation_id="map_table", responses=CSV)
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """Every image on the map as CSV. It too is empty until a worker has drawn the map."""
        project = self.access.project
        current_map(project)
        points, names = map_points(project), class_names(project)
        paths = dict(project.images.values_list("id", "path"))
        columns = (points.image_ids, points.x, points.y, points.class_ids)
        rows = (
            (paths[image_id], x, y, names.get(class_id, ""))
            for image_id, x, y, class_id in zip(*(each.tolist() for each in columns), strict=True)
            if image_id in paths
        )
        disposition = content_disposition_header(True, f"{project.slug}-map.csv") or ""
        return StreamingHttpResponse(
            csv_lines(["path", "x", "y", "class"], rows, paths=["path"]),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": disposition},
        )
