"""The list of a project's images, in id order or ranked by words."""

import math
import re
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import APIException, NotFound
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotator.core.api import KeysetPagination, validated
from annotator.gallery.search import (
    MAX_TEXT_LENGTH,
    NO_WORKER,
    Ranking,
    TooEarly,
    earlier_ranking,
    search,
    worker_is_online,
)
from annotator.images.models import Image, screen_url, thumbnail_url
from annotator.knowledge.labels import load_labelling
from annotator.projects.access import ProjectAPIView
from annotator.projects.classes import class_names
from annotator.projects.models import Role

# A worker's first search also loads the text tower.
WAIT_SECONDS = 30
# A search's job, and a place in its ranking.
CURSOR = re.compile(r"([0-9]{1,18})-([0-9]{1,9})")
LABEL_FIELDS: dict[str, tuple[type[serializers.Field], bool, str]] = {
    "class": (serializers.CharField, True, "Its class today, as in `labels.csv`."),
    "source": (serializers.CharField, True, "`answered`, `inferred`, `predicted` or `unusable`."),
    "confidence": (serializers.FloatField, True, "The chance that `class` is right."),
    "disputed": (serializers.BooleanField, False, "Whether it rests on an answer in doubt."),
}


class Unavailable(APIException):
    status_code = status.HTTP_503_SERVICE_UNAVAILABLE
    wait = 5  # Sent as Retry-After.


class SearchSerializer(serializers.Serializer):
    text = serializers.CharField(
        required=False,
        max_length=MAX_TEXT_LENGTH,
        help_text="Words to search by. The images that fit them best come first.",
    )


class ImageSerializer(serializers.ModelSerializer):
    paths = serializers.SerializerMethodField(help_text="Every path that had these bytes.")
    url = serializers.SerializerMethodField()
    thumbnail_url = serializers.SerializerMethodField()

    class Meta:
        model = Image
        fields = [
            *("id", "path", "paths", "sha256", "width", "height", "url", "thumbnail_url"),
            *("subject", "role", "is_reference", "excluded", "fault"),
        ]
        read_only_fields = fields

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {
            name: field(read_only=True, source=f"label.{name}", help_text=text, allow_null=nullable)
            for name, (field, nullable, text) in LABEL_FIELDS.items()
        }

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

    def get_serializer(self, *args: Any, **options: Any) -> serializers.BaseSerializer:
        if images := args and args[0]:
            project = self.access.project
            labelling = load_labelling(project, among=[image.pk for image in images])
            names = class_names(project)
            for image in images:
                label = labelling.of(image.pk)
                named = {"class": names.get(label.class_id or 0), "source": label.source or None}
                image.label = label._asdict() | named
        return super().get_serializer(*args, **options)

    @extend_schema(parameters=[SearchSerializer])
    def get(self, request: Request, **parts: Any) -> Response:
        """The project's images, with their upright sizes and their labels.

        With `text`, the 2,000 that fit it best. A 400 then means that the project's model reads no
        text, and a 503 that there is no ranking yet: ask again after its `Retry-After`.
        """
        # As a plain dict, or a blank `text` would count as none.
        text = validated(SearchSerializer, request.query_params.dict()).get("text")
        return self._ranked_page(request, text) if text else self.list(request)

    def _ranked_page(self, request: Request, text: str) -> Response:
        cursor = request.query_params.get("cursor")
        ranking, start = self._resume(text, cursor) if cursor else (self._rank(text), 0)
        end = start + (KeysetPagination().get_page_size(request) or 0)
        ids = ranking.image_ids[start:end]
        found = self.get_queryset().in_bulk(ids)
        images = [found[image_id] for image_id in ids if image_id in found]
        link = replace_query_param(
            request.build_absolute_uri(), "cursor", f"{ranking.job_id}-{end}"
        )
        return Response(
            {
                "next": link if end < len(ranking.image_ids) else None,
                "results": self.get_serializer(images, many=True).data,
            }
        )

    def _resume(self, text: str, cursor: str) -> tuple[Ranking, int]:
        place = CURSOR.fullmatch(cursor)
        if place and (ranking := earlier_ranking(self.access.project, text, int(place[1]))):
            return ranking, int(place[2])
        raise NotFound("These results are no longer kept. Search again, without the cursor.")

    def _rank(self, text: str) -> Ranking:
        try:
            found = search(self.access.project, text, retry_up_to=math.inf)
        except TooEarly as refusal:
            raise Unavailable(str(refusal)) from refusal
        found = found.after_waiting(WAIT_SECONDS)
        if found.ranking:
            return found.ranking
        if found.error:
            raise Unavailable(f"The search failed. {found.error}")
        late = "The search is not ready yet. Ask again shortly."
        raise Unavailable(late if worker_is_online() else NO_WORKER)
