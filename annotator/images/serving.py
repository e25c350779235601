"""Pixels for a project's members. Nothing in a URL or a header tells of a file's name."""

from typing import Any

from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from annotator.core.api import validated
from annotator.images.faults import report
from annotator.images.models import ID_LIMIT, Image, ImageRole
from annotator.images.renditions import content_type, model_view_of, rendition_of
from annotator.images.storage import FaultyFile
from annotator.projects.access import NO_SUCH_PROJECT, ProjectAPIView
from annotator.projects.models import Project, Role
from training.imaging import UnreadableImage


class SizeSerializer(serializers.Serializer):
    size = serializers.IntegerField(min_value=16, max_value=1024, required=False)


def chosen_size(request: Request, project: Project) -> int:
    return validated(SizeSerializer, request.query_params).get("size", project.image_size)


def picture_response(data: bytes, cache: str = "private, no-cache") -> HttpResponse:
    return HttpResponse(data, content_type(data), headers={"Cache-Control": cache})


@extend_schema(exclude=True)
class PictureView(ProjectAPIView):
    read_role = Role.ANNOTATOR

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # A client that accepts only images must not be refused because errors come as JSON.
        return super().perform_content_negotiation(request, force=True)

    def find_project(self) -> Project:
        images = Image.with_test_set.select_related("project")
        try:
            self.image = images.get(pk=min(self.kwargs["id"], ID_LIMIT))
        except Image.DoesNotExist:
            raise Http404(NO_SUCH_PROJECT) from None
        return self.image.project

    def get(self, request: Request, id: int, rendition: str) -> HttpResponse:
        if self.image.role == ImageRole.TEST and not self.access.can_review:
            raise Http404(NO_SUCH_PROJECT)
        try:
            if rendition == "model":
                size = chosen_size(request, self.access.project)
                return picture_response(model_view_of(self.image, size))
            data = rendition_of(self.image, rendition)
        except UnreadableImage as error:
            if isinstance(error, FaultyFile):
                report([error])
            raise Http404(str(error)) from error
        # An id never gets other pixels, and no shared cache may keep them.
        return picture_response(data, "private, max-age=604800, immutable")
