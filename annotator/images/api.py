from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.images.models import Image, screen_url, thumbnail_url
from annotator.projects.access import ProjectAPIView
from annotator.projects.models import Role


class ImageSerializer(serializers.ModelSerializer):
    paths = serializers.SerializerMethodField(help_text="Every path that had these bytes.")
    url = serializers.SerializerMethodField()
    thumbnail_url = serializers.SerializerMethodField()

    class Meta:
        model = Image
        fields = [
            *("id", "path", "paths", "sha256", "width", "height", "url", "thumbnail_url"),
            *("subject", "role", "is_reference", "excluded"),
        ]
        read_only_fields = fields

    def get_paths(self, image: Image) -> list[str]:
        return [image.path, *sorted({row.path for row in image.paths.all()} - {image.path})]

    def get_url(self, image: Image) -> str:
        return screen_url(image.pk)

    def get_thumbnail_url(self, image: Image) -> str:
        return thumbnail_url(image.pk)


class ImagesView(ListModelMixin, ProjectAPIView):
    # Not for annotators: a path can give the class away.
    read_role = Role.REVIEWER
    serializer_class = ImageSerializer
    queryset = Image.objects.none()

    def get_queryset(self) -> QuerySet[Image]:
        return self.access.project.images.prefetch_related("paths")

    def get(self, request: Request, **parts: Any) -> Response:
        """The project's images, with their upright sizes."""
        return self.list(request)
