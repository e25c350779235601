"""A project's sources: how their files stand, and an administrator's changes to them."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.image_imports.in_place.changing import (
    fault_counts,
    faulty_files,
    move,
    request_check,
    watch,
)
from annotator.image_imports.serializers import watch_field
from annotator.images.models import ImageSource
from annotator.jobs.api import JobSerializer
from annotator.projects.access import Access, ProjectAPIView, project_page
from annotator.projects.models import Role
from annotator.tables import csv_lines


def _count(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(read_only=True, help_text=help_text)


class SourceSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    path = serializers.CharField(
        source="location", help_text="A folder or s3://bucket/prefix. Change it after a move."
    )
    watch_minutes = watch_field()
    checked_at = serializers.DateTimeField(read_only=True, allow_null=True)
    trouble = serializers.CharField(read_only=True, help_text="Why it cannot be read, or empty.")
    images = _count("How many images have their files here.")
    missing = _count("Of them, how many files are gone.")
    changed = _count("How many files now hold something else.")
    unreachable = _count("How many wait for the whole source to come back.")

    def to_representation(self, source: ImageSource) -> dict[str, Any]:
        return super().to_representation(vars(source) | fault_counts(source))


class SourcesView(ListModelMixin, ProjectAPIView):
    read_role = Role.OWNER
    serializer_class = SourceSerializer
    queryset = ImageSource.objects.none()

    def get_queryset(self) -> QuerySet[ImageSource]:
        return self.access.project.sources.order_by("id")

    def get(self, request: Request, slug: str) -> Response:
        """The folders and buckets whose images were imported in place."""
        return self.list(request)


class SourceView(ProjectAPIView):
    serializer_class = SourceSerializer

    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Point to a source that has moved, or watch it. For administrators only."""
        source = get_object_or_404(self.access.project.sources, pk=id)
        sent = SourceSerializer(data=request.data, partial=True)
        sent.is_valid(raise_exception=True)
        if changes := sent.validated_data:
            if not self.access.user.is_superuser:
                raise PermissionDenied("Only an administrator can move or watch a source.")
            if "location" in changes:
                source = move(source, changes["location"])
            request_check(source)
            if "watch_minutes" in changes:
                watch(source, changes["watch_minutes"])
        return Response(SourceSerializer(source).data)


class CheckView(ProjectAPIView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Look now for missing and changed files and, if the source is watched, for new ones."""
        job = request_check(get_object_or_404(self.access.project.sources, pk=id))
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)


@project_page(Role.OWNER)
def faults_table(request: HttpRequest, access: Access, id: int) -> HttpResponseBase:
    rows = faulty_files(get_object_or_404(access.project.sources, pk=id)).iterator()
    return StreamingHttpResponse(
        csv_lines(["path", "fault"], rows, paths=["path"]),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="missing-and-changed.csv"'},
    )
