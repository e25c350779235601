"""Every chart and table as a CSV file, for a signed-in browser or a token."""

from collections.abc import Iterable
from typing import Any

from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from annotator.reports import rows, serializers
from annotator.reports.api import ReportAPIView
from annotator.reports.breakdown import Breakdown
from annotator.reports.report import Report
from annotator.reports.scoring import for_scoring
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
