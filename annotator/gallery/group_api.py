"""Groups over HTTP: the groups, each image's group, the estimates, and reviewers' edits."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers, status
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotator.core.api import KeysetPagination, validated
from annotator.gallery.group_edits import merge_groups, move_images, name_group, undo_edit
from annotator.groups.models import EditKind, GroupEdit
from annotator.images.models import ID_LIMIT, Image
from annotator.knowledge.grouping import (
    KnownGroups,
    Member,
    keeps_groups,
    load_groups,
    required_groups,
)
from annotator.projects.access import Access, ProjectAPIView
from annotator.projects.models import Project, Role
from annotator.reports.groups import group_figures

NEEDED = {
    EditKind.MERGE: ["groups"],
    EditKind.SPLIT: ["images"],
    EditKind.MOVE: ["images", "group"],
    EditKind.NAME: ["group", "name"],
    EditKind.UNDO: ["edit"],
}


def _number(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=ID_LIMIT, **options)


class PageSerializer(serializers.Serializer):
    cursor = _number(required=False, help_text="From `next`.")
    limit = serializers.IntegerField(min_value=1, default=KeysetPagination.page_size)


class MemberPageSerializer(PageSerializer):
    group = _number(required=False, help_text="List only this group's images.")


class GroupSerializer(serializers.Serializer):
    number = serializers.IntegerField(help_text="It lasts, and is never given to another group.")
    name = serializers.CharField(allow_null=True)
    size = serializers.IntegerField()
    answered = serializers.IntegerField(help_text="How many of its images a person has placed.")
    confidence = serializers.FloatField(help_text="The mean of its images'.")


class ImageGroupSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    path = serializers.CharField()
    group = serializers.IntegerField(allow_null=True)
    name = serializers.CharField(allow_null=True)
    source = serializers.CharField(  # type: ignore[assignment]
        allow_null=True, help_text="`answered`, `predicted` or `unusable`."
    )
    confidence = serializers.FloatField(allow_null=True)


def _page_of(name: str, item: type[serializers.Serializer]) -> serializers.Serializer:
    link = serializers.URLField(allow_null=True)
    return inline_serializer(name, {"next": link, "results": item(many=True)})


class GroupsAPIView(ProjectAPIView):
    read_role = write_role = Role.REVIEWER

    def groups(self) -> KnownGroups | None:
        """None while the first round has yet to run."""
        project: Project = self.access.project
        return load_groups(project) if keeps_groups(project) else required_groups(project)

    def page(self, keys: list[int], results: list[dict[str, Any]], limit: int) -> Response:
        """`keys` has one more than the limit if there is a further page."""
        here, more = self.request.build_absolute_uri(), len(keys) > limit
        link = replace_query_param(here, "cursor", keys[limit]) if more else None
        return Response({"next": link, "results": results})


class GroupsView(GroupsAPIView):
    @extend_schema(parameters=[PageSerializer], responses=_page_of("GroupPage", GroupSerializer))
    def get(self, request: Request, slug: str) -> Response:
        """The groups, by number."""
        asked, known = validated(PageSerializer, request.query_params), self.groups()
        limit = min(asked["limit"], KeysetPagination.max_page_size)
        if not known:
            return self.page([], [], limit)
        numbers = known.numbers[known.numbers >= asked.get("cursor", 0)][: limit + 1].tolist()
        groups = map(known.group, numbers[:limit])
        return self.page(numbers, [g._asdict() | {"name": g.name or None} for g in groups], limit)


class MembersView(GroupsAPIView):
    @extend_schema(
        parameters=[MemberPageSerializer],
        responses=_page_of("ImageGroupPage", ImageGroupSerializer),
    )
    def get(self, request: Request, slug: str) -> Response:
        """Each image's group, by image id, as in `groups.csv`. Excluded images are left out."""
        asked, known = validated(MemberPageSerializer, request.query_params), self.groups()
        limit, start = min(asked["limit"], KeysetPagination.max_page_size), asked.get("cursor", 0)
        images: QuerySet[Image] = self.access.project.images.filter(excluded=False).order_by("id")
        if "group" in asked:
            ids = known.members.image_ids[known.rows_of(asked["group"])].tolist() if known else []
            keys = sorted(pk for pk in ids if pk >= start)[: limit + 1]
            rows = list(images.filter(pk__in=keys[:limit]).values_list("id", "path"))
        else:
            rows = list(images.filter(pk__gte=start).values_list("id", "path")[: limit + 1])
            keys = [pk for pk, _ in rows]
        results = []
        for pk, path in rows[:limit]:
            member = known.of(pk) if known else Member(None, "", "", None)
            said = {"name": member.name or None, "source": member.source or None}
            results.append({"id": pk, "path": path} | member._asdict() | said)
        return self.page(keys, results, limit)


class GroupEstimateSerializer(serializers.Serializer):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class GroupEstimatesSerializer(serializers.Serializer):
    groups = serializers.IntegerField()
    images = serializers.IntegerField(help_text="Those in a group.")
    answered = serializers.IntegerField(help_text="Those that a person has placed.")
    sample_size = serializers.IntegerField(help_text="The answers behind the estimates.")
    individuals = GroupEstimateSerializer(allow_null=True)
    precision = GroupEstimateSerializer(allow_null=True)
    recall = GroupEstimateSerializer(allow_null=True)
    weak_features = serializers.BooleanField(allow_null=True)


class GroupEstimatesView(GroupsAPIView):
    serializer_class = GroupEstimatesSerializer

    def get(self, request: Request, slug: str) -> Response:
        """How good the groups are, with 95% intervals. Null until the sample is large enough."""
        return Response(GroupEstimatesSerializer(group_figures(self.groups())).data)


class EditRequestSerializer(serializers.Serializer):
    action = serializers.CharField(help_text="`merge`, `split`, `move`, `name` or `undo`.")
    groups = serializers.ListField(child=_number(), required=False, help_text="To merge.")
    images = serializers.ListField(child=_number(), required=False, help_text="To split or move.")
    group = _number(required=False, help_text="To move the images to, or to name.")
    name = serializers.CharField(required=False, allow_blank=True, help_text="Empty removes it.")
    edit = _number(required=False, help_text="The id of the change to undo.")

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if data["action"] not in NEEDED:
            raise serializers.ValidationError({"action": f"Give one of: {', '.join(NEEDED)}."})
        if missing := [name for name in NEEDED[data["action"]] if name not in data]:
            raise serializers.ValidationError(f"To {data['action']}, give {' and '.join(missing)}.")
        return data


class GroupEditSerializer(serializers.ModelSerializer):
    action = serializers.CharField(source="kind")
    author = serializers.CharField(source="author.username")

    class Meta:
        model = GroupEdit
        fields = ["id", "action", "words", "author", "created_at", "undoes"]


def make_edit(access: Access, asked: dict[str, Any]) -> GroupEdit:
    if asked["action"] == EditKind.MERGE:
        return merge_groups(access, asked["groups"])
    if asked["action"] == EditKind.NAME:
        return name_group(access, asked["group"], asked["name"])
    if asked["action"] == EditKind.UNDO:
        return undo_edit(access, asked["edit"])
    target = asked["group"] if asked["action"] == EditKind.MOVE else None
    return move_images(access, asked["images"], target)


class EditsView(ListModelMixin, GroupsAPIView):
    serializer_class = GroupEditSerializer

    def get_queryset(self) -> QuerySet[GroupEdit]:
        return self.access.project.group_edits.select_related("author").defer("packed_changes")

    def get(self, request: Request, slug: str) -> Response:
        """Reviewers' changes to the groups, oldest first. An undo is a change of its own."""
        return self.list(request)

    @extend_schema(request=EditRequestSerializer, responses={201: GroupEditSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Merge groups, split images off as a new group, move images, name a group, or undo."""
        edit = make_edit(self.access, validated(EditRequestSerializer, request.data))
        return Response(GroupEditSerializer(edit).data, status.HTTP_201_CREATED)
