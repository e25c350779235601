from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.core.api import KeysetPagination
from annotator.projects.access import ProjectAPIView
from annotator.projects.models import Role
from annotator.reports import rows, serializers
from annotator.reports.breakdown import Breakdown
from annotator.reports.comparison import Axis
from annotator.reports.refresh import request_refresh
from annotator.reports.report import Report
from annotator.reports.scoring import for_scoring
from annotator.reports.summary import summary_of
from annotator.rounds.models import ModelVersion
from annotator.rounds.versions import pin_version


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
