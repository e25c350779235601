from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.core.api import KeysetPagination, validated
from annotator.exchange.exporting.archives import download, exports_of, is_ready, start_export
from annotator.exchange.exporting.options import ExportOptions, Format
from annotator.exchange.importing.uploads import start_import
from annotator.exchange.parsing.options import Options, Use
from annotator.jobs.api import JobSerializer
from annotator.jobs.models import Job
from annotator.projects.access import ProjectAPIView


class AnswerUploadSerializer(serializers.Serializer):
    file = serializers.FileField()
    use = serializers.ChoiceField([use.value for use in Use], required=False)
    noise_rate = serializers.FloatField(required=False)
    dry_run = serializers.BooleanField(default=False)
    image_columns = serializers.ListField(child=serializers.CharField(), required=False)
    answer_column = serializers.CharField(required=False)
    same_word = serializers.CharField(required=False)


class ExportRequestSerializer(serializers.Serializer):
    format = serializers.ChoiceField(Format.choices, required=False)
    inferred = serializers.BooleanField(required=False)
    max_inferred = serializers.IntegerField(required=False)
    same_share = serializers.FloatField(required=False)
    splits = serializers.ListField(child=serializers.FloatField(), required=False)
    disjoint = serializers.BooleanField(required=False)
    seed = serializers.IntegerField(required=False)
    accept_exposure = serializers.BooleanField(
        default=False,
        help_text="Without this or `disjoint`, a private project's pair export only reports "
        "what it would give away.",
    )


class ExportSerializer(JobSerializer):
    url = serializers.SerializerMethodField()

    class Meta(JobSerializer.Meta):
        fields = [*JobSerializer.Meta.fields, "url"]

    def get_url(self, job: Job) -> str | None:
        address = reverse("exchange:download", args=[job.project.slug, job.pk])
        return address if is_ready(job) else None


class NewestFirst(KeysetPagination):
    ordering = "-id"


class AnswerImportsView(ProjectAPIView):
    parser_classes = [MultiPartParser]
    serializer_class = AnswerUploadSerializer

    @extend_schema(responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Import or preview a table in the background. The job's result is the report."""
        options = validated(AnswerUploadSerializer, request.data)
        upload, preview = options.pop("file"), options.pop("dry_run")
        job = start_import(self.access, upload, Options(**options), preview)
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)


class ExportsView(ProjectAPIView):
    serializer_class = ExportSerializer
    pagination_class = NewestFirst

    @extend_schema(operation_id="exports_list", responses=ExportSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The exports that are kept, newest first."""
        page = self.paginate_queryset(exports_of(self.access.project))
        return self.get_paginated_response(ExportSerializer(page, many=True).data)

    @extend_schema(request=ExportRequestSerializer, responses={202: ExportSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Start an export in the background."""
        options = validated(ExportRequestSerializer, request.data)
        accepted = options.pop("accept_exposure")
        job = start_export(self.access, ExportOptions(**options), accepted)
        return Response(ExportSerializer(job).data, status.HTTP_202_ACCEPTED)


class ExportView(ProjectAPIView):
    serializer_class = ExportSerializer

    def get(self, request: Request, slug: str, id: int) -> Response:
        """An export's progress and, once it is ready, its `url`."""
        job = get_object_or_404(exports_of(self.access.project), pk=id)
        return Response(ExportSerializer(job).data)


class AnyAccept(BaseContentNegotiation):
    """A client may well ask for `text/csv`, which no JSON renderer offers."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class DownloadView(ProjectAPIView):
    content_negotiation_class = AnyAccept
    table_only = False

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, id: int) -> HttpResponseBase:
        """The export as a zip or, where it is a single table, that table alone."""
        job = get_object_or_404(exports_of(self.access.project), pk=id)
        return download(job, self.table_only)
