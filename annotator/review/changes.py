"""The images whose label is no longer the one that their folder gave: page, route and CSV."""

from dataclasses import dataclass

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.images.bulk import images_with_ids
from annotator.images.models import thumbnail_url
from annotator.knowledge.labels import NONE, Label, load_labelling
from annotator.knowledge.refusals import refused_classes
from annotator.knowledge.statements import follow_merges
from annotator.projects.access import Access, ProjectAPIView, project_page, render_page
from annotator.projects.classes import current_class_ids, last_names
from annotator.projects.models import Project, Role
from annotator.reports.api import CSV, TableView
from annotator.tables import csv_lines

PER_PAGE = 50
COLUMNS = ("path", "imported_class", "class", "source", "confidence", "disputed", "sha256")


@dataclass(frozen=True)
class Change:
    id: int
    path: str
    sha256: str
    imported_class: str
    class_name: str | None
    label: Label

    @property
    def thumbnail_url(self) -> str:
        return thumbnail_url(self.id)


@dataclass(frozen=True)
class Changes:
    # By path. Excluded images are in none of these.
    changed: list[Change]
    imported_count: int
    # Imported labels that stand, though they are in dispute.
    doubted_count: int

    @property
    def disputed_count(self) -> int:
        return sum(each.label.disputed for each in self.changed)


def changes_of(project: Project) -> Changes:
    """A renamed or merged class is no change."""
    named = project.images.filter(named_class__isnull=False, excluded=False).order_by("id")
    image_ids, imported = (
        np.array(named.values_list("id", "named_class"), np.int64).reshape(-1, 2).T
    )
    labels, names = load_labelling(project).at(image_ids), last_names(project)
    today = follow_merges(imported, current_class_ids(project))
    # Any other blank is a label of a large import that no round has read yet.
    decided = (
        (labels.source > 0) | (today == NONE) | np.isin(image_ids, refused_classes(project)[:, 0])
    )
    differs = decided & ((labels.class_ids != today) | (today == NONE))
    was = dict(zip(image_ids[differs].tolist(), imported[differs].tolist(), strict=True))
    changed = []
    for image in images_with_ids(project, was):
        label = labels.of(image.pk)
        classes = names[was[image.pk]], names.get(label.class_id or 0)
        changed.append(Change(image.pk, image.path, image.sha256, *classes, label))
    changed.sort(key=lambda each: (each.path, each.id))
    return Changes(changed, len(image_ids), int(np.sum(labels.disputed & ~differs)))


@project_page(Role.REVIEWER)
@require_safe
def changes_page(request: HttpRequest, access: Access) -> HttpResponse:
    changes = changes_of(access.project)
    page = Paginator(changes.changed, PER_PAGE).get_page(request.GET.get("page"))
    return render_page(request, access, "review/changes.html", changes=changes, page=page)


class LabelChangeSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The image's.")
    path = serializers.CharField()
    sha256 = serializers.CharField()
    thumbnail_url = serializers.CharField()
    imported_class = serializers.CharField(help_text="By today's name.")

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {
            "class": serializers.CharField(source="class_name", allow_null=True),
            "source": serializers.CharField(source="label.source", help_text="Empty for no label."),
            "confidence": serializers.FloatField(source="label.confidence", allow_null=True),
            "disputed": serializers.BooleanField(source="label.disputed"),
        }


class LabelChangesSerializer(serializers.Serializer):
    imported_count = serializers.IntegerField(help_text="Images that were imported with a label.")
    doubted_count = serializers.IntegerField(help_text="Those labels that stand, but in dispute.")
    results = LabelChangeSerializer(many=True, source="changed")


class ChangesView(ProjectAPIView):
    read_role = Role.REVIEWER
    serializer_class = LabelChangesSerializer

    def get(self, request: Request, slug: str) -> Response:
        """Every image whose label differs from the one that its folder gave it, by path."""
        return Response(self.serializer_class(changes_of(self.access.project)).data)


class ChangesTableView(TableView):
    @extend_schema(operation_id="label_changes_table", responses=CSV)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """The changed labels as CSV."""
        rows = (
            (
                *(each.path, each.imported_class, each.class_name, each.label.source),
                *(each.label.confidence, int(each.label.disputed), each.sha256),
            )
            for each in changes_of(self.access.project).changed
        )
        return HttpResponse(
            csv_lines(COLUMNS, rows, paths=["path"]),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{slug}-label-changes.csv"'},
        )
