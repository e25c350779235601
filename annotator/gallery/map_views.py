"""The map's page, and its data as JSON and CSV."""

from typing import Any

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.gallery.labelling import NONE
from annotator.gallery.maps import current_map, map_points
from annotator.projects.access import Access, ProjectAPIView, project_page, render_page
from annotator.projects.classes import class_names
from annotator.projects.models import Role
from annotator.reports.downloads import CSV, TableView
from annotator.tables.writing import csv_lines

MOST_DRAWN = 20_000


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
                "class_names": dict(project.classes.current().values_list("id", "name")),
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
