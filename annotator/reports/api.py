"""The dashboard's figures over HTTP: as JSON, and every chart and table as a CSV file."""

import math
from collections.abc import Iterable
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from annotator.core.api import KeysetPagination
from annotator.projects.access import ProjectAPIView
from annotator.projects.models import Role
from annotator.reports import headline, rows, serializers
from annotator.reports.breakdown import Breakdown
from annotator.reports.comparison import Axis
from annotator.reports.refresh import request_refresh
from annotator.reports.report import Report
from annotator.reports.rows import Row, projection_rows
from annotator.reports.scoring import for_scoring
from annotator.rounds.models import ModelVersion
from annotator.rounds.versions import pin_version
from annotator.tables import csv_lines

CSV = {(200, "text/csv"): OpenApiTypes.STR}
PROJECT_TABLES: dict[str, type[Serializer]] = {
    "curve": serializers.CurvePointSerializer,
    "forecast": serializers.ProjectionSerializer,
    "costs": serializers.PurposeCostSerializer,
    "kinds": serializers.KindCostSerializer,
    "models": serializers.ModelVersionSerializer,
}
VERSION_TABLES: dict[str, type[Serializer]] = {
    "classes": serializers.ClassScoreSerializer,
    "imports": serializers.ImportScoreSerializer,
    "confusion": serializers.ConfusionSerializer,
    "losses": serializers.LossSerializer,
}


def summary_of(report: Report) -> Row:
    return {
        "sentence": " ".join(headline.lead(report)).strip(),
        "advice": headline.advice(report),
        "lead_measure": report.project.lead_measure,
        "baseline": report.baseline,
        "forecast": _forecast_row(report),
        "projection": projection_rows(report),
        "audit_labels": giver_rows(report),
        "costs": report.ledger.by_purpose(),
        "question_kinds": report.ledger.by_kind.values(),
        "simulated_answer_count": report.simulated_count,
    }


def giver_rows(report: Report) -> list[Row]:
    return [giver._asdict() | {"count": n} for giver, n in report.audit.givers.most_common()]


def _forecast_row(report: Report) -> Row | None:
    if report.forecast is None:
        return None
    target = report.project.target_accuracy
    further = report.forecast.effort_to_reach(target)
    seconds = {"seconds_low": further.low, "seconds": further.middle, "seconds_high": further.high}
    finite = {name: None if math.isinf(value) else value for name, value in seconds.items()}
    return {"target": target, **finite, "plateau": report.forecast.plateau}


class NewestFirst(KeysetPagination):
    ordering = "-number"
    page_size = 100


class ReportAPIView(ProjectAPIView):
    read_role = Role.REVIEWER
    queryset = ModelVersion.objects.none()

    def version(self) -> ModelVersion:
        return get_object_or_404(self.access.project.versions, pk=self.kwargs["id"])

    def axis(self) -> Axis:
        query = serializers.CurveQuerySerializer(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        return Axis(query.validated_data["axis"])


class ModelListView(ReportAPIView):
    serializer_class = serializers.ModelVersionSerializer
    pagination_class = NewestFirst

    @extend_schema(operation_id="models_list", responses=serializer_class(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every model version, newest first, scored on today's audit labels."""
        report = Report(self.access.project)
        page = self.paginate_queryset(for_scoring(report.project)) or []
        found = [rows.version_row(report.point_of(version)) for version in page]
        return self.get_paginated_response(self.serializer_class(found, many=True).data)


class ModelView(ReportAPIView):
    serializer_class = serializers.ModelDetailSerializer

    def get(self, request: Request, slug: str, id: int) -> Response:
        """One version, with its figures by class and import, its confusions and its losses."""
        report, version = Report(self.access.project), self.version()
        breakdown = Breakdown(version, report.audit)
        details = rows.version_row(report.point_of(version)) | {
            "classes": rows.class_rows(breakdown),
            "imports": rows.import_rows(breakdown),
            "confusion": rows.confusion_rows(breakdown),
            "losses": rows.loss_rows(version),
        }
        return Response(self.serializer_class(details).data)


@extend_schema(request=None, responses={204: None})
class PinView(ReportAPIView):
    def put(self, request: Request, slug: str, id: int) -> Response:
        """Make this version the one that predicts, whatever is trained later."""
        pin_version(self.access.project, self.version())
        return Response(status=status.HTTP_204_NO_CONTENT)

    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Unpin this version, so that the newest predicts again."""
        if self.version().pinned:
            pin_version(self.access.project, None)
        return Response(status=status.HTTP_204_NO_CONTENT)


class CurveView(ReportAPIView):
    serializer_class = serializers.CurveSerializer

    @extend_schema(parameters=[serializers.CurveQuerySerializer])
    def get(self, request: Request, slug: str) -> Response:
        """Accuracy against cost, oldest first. Many versions are thinned; the ends always stay."""
        points = rows.curve_rows(Report(self.access.project), self.axis())
        return Response(self.serializer_class({"points": points}).data)


class SummaryView(ReportAPIView):
    serializer_class = serializers.ReportSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The dashboard's sentence, advice, forecast and costs.

        Like opening the dashboard, this has a worker bring the labels-alone curves up to date.
        """
        report = Report(self.access.project)
        request_refresh(report)
        return Response(self.serializer_class(summary_of(report)).data)


def table_parameter(tables: Iterable[str]) -> OpenApiParameter:
    return OpenApiParameter("table", str, OpenApiParameter.PATH, enum=list(tables))


class TableView(ReportAPIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """A client that accepts only text/csv must not be turned away. Errors stay JSON."""
        return super().perform_content_negotiation(request, force=True)

    def reply(self, name: str, shape: type[Serializer], found: Iterable[Any]) -> HttpResponse:
        serializer = shape()
        cells = (list(serializer.to_representation(row).values()) for row in found)
        disposition = f'attachment; filename="{self.access.project.slug}-{name}.csv"'
        return HttpResponse(
            csv_lines(list(serializer.fields), cells),
            content_type="text/csv; charset=utf-8",
            headers={"Content-Disposition": disposition},
        )


class ProjectTableView(TableView):
    @extend_schema(
        operation_id="report_table",
        parameters=[table_parameter(PROJECT_TABLES), serializers.CurveQuerySerializer],
        responses=CSV,
    )
    def get(self, request: Request, slug: str, table: str) -> HttpResponse:
        """One of the dashboard's tables, or every model version, as CSV."""
        if table not in PROJECT_TABLES:
            raise Http404(f"The tables are {', '.join(PROJECT_TABLES)}.")
        return self.reply(table, PROJECT_TABLES[table], self.rows_of(table))

    def rows_of(self, table: str) -> Iterable[Any]:
        report = Report(self.access.project)
        match table:
            case "curve":
                return rows.curve_rows(report, self.axis())
            case "forecast":
                return rows.projection_rows(report)
            case "costs":
                return report.ledger.by_purpose()
            case "kinds":
                return report.ledger.by_kind.values()
        versions = for_scoring(report.project).order_by("number").iterator(200)
        return (rows.version_row(report.point_of(version)) for version in versions)


class VersionTableView(TableView):
    @extend_schema(
        operation_id="models_table", parameters=[table_parameter(VERSION_TABLES)], responses=CSV
    )
    def get(self, request: Request, slug: str, id: int, table: str) -> HttpResponse:
        """One of a model version's tables as CSV."""
        if table not in VERSION_TABLES:
            raise Http404(f"The tables are {', '.join(VERSION_TABLES)}.")
        version = self.version()
        breakdown = Breakdown(version, Report(self.access.project).audit)
        found: Iterable[rows.Row] = rows.loss_rows(version)
        if table != "losses":
            makers = {"classes": rows.class_rows, "imports": rows.import_rows}
            found = makers.get(table, rows.confusion_rows)(breakdown)
        return self.reply(f"model-{version.number}-{table}", VERSION_TABLES[table], found)
