"""An import is made, is sent its files unless it has a path, and is then started."""

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.core import filestore
from annotator.core.api import validated
from annotator.core.bounded import JSONParser
from annotator.image_imports.estimate import preview_name
from annotator.image_imports.job_kinds import ESTIMATE, SESSIONS
from annotator.image_imports.serializers import (
    CaptureSubjectsSerializer,
    ImportSerializer,
    TableSerializer,
    TotalsSerializer,
    UploadSerializer,
)
from annotator.image_imports.starting import begin, create_import, discard, job_params
from annotator.image_imports.tables import start_table_import
from annotator.image_imports.uploads import receive
from annotator.images.models import ImageImport
from annotator.images.renditions import model_view
from annotator.images.serving import chosen_size, picture_response
from annotator.jobs.api import JobSerializer
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.projects.access import Access, ProjectAPIView

STARTED = {202: JobSerializer}


def _require_administrator(access: Access, source: str) -> None:
    if source and not access.user.is_superuser:
        raise PermissionDenied("Only an administrator can import from a path on the server.")


def _started(job: Job) -> Response:
    return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)


class ImportsView(ProjectAPIView):
    parser_classes = [JSONParser, MultiPartParser]
    serializer_class = ImportSerializer

    @extend_schema(responses={201: ImportSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make an import. Send it files, unless it has a `path`, and then start it."""
        options = validated(ImportSerializer, request.data)
        _require_administrator(self.access, options.get("source", ""))
        origin = create_import(self.access.project, user=self.access.user, **options)
        return Response(ImportSerializer(origin).data, status.HTTP_201_CREATED)


class OneImportView(ProjectAPIView):
    def origin(self) -> ImageImport:
        if origin := self.access.project.imports.filter(pk=self.kwargs["id"]).first():
            return origin
        raise Http404("There is no such import.")


class ImportView(OneImportView):
    serializer_class = ImportSerializer

    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Forget an import and its uploads. Images that have come in stay."""
        discard(self.origin())
        return Response(status=status.HTTP_204_NO_CONTENT)


class FilesView(OneImportView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=UploadSerializer, responses={204: None})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Upload images or archives, up to 100 files and 64 MB a request. Safe to repeat."""
        upload = UploadSerializer(data=request.data)
        upload.is_valid(raise_exception=True)
        receive(self.origin(), upload.pieces())
        return Response(status=status.HTTP_204_NO_CONTENT)


class EstimateView(OneImportView):
    @extend_schema(request=TotalsSerializer, responses=STARTED)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """A dry run. The job's result has the import's disk, time and `classes`."""
        origin = self.origin()
        _require_administrator(self.access, origin.source)
        params = job_params(origin) | validated(TotalsSerializer, request.data)
        return _started(enqueue(ESTIMATE, self.access.project, params, user=self.access.user))


class StartView(OneImportView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Start the import, or carry on after it has failed or been cancelled."""
        origin = self.origin()
        _require_administrator(self.access, origin.source)
        return _started(begin(origin, self.access.user))


@extend_schema(exclude=True)
class PreviewView(OneImportView):
    def get(self, request: Request, slug: str, id: int, number: int) -> HttpResponse:
        try:
            sample = filestore.read(preview_name(self.origin(), min(number, 1000)))
        except FileNotFoundError:
            raise Http404("There is no such preview.") from None
        return picture_response(model_view(sample, chosen_size(request, self.access.project)))


class TableView(ProjectAPIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=TableSerializer, responses=STARTED)
    def post(self, request: Request, slug: str) -> Response:
        """Give imported images their subjects, or make them references, from a table."""
        sent = validated(TableSerializer, request.data)
        job = start_table_import(self.access.project, sent["kind"], sent["file"], self.access.user)
        return _started(job)


class CaptureSubjectsView(ProjectAPIView):
    parser_classes = [JSONParser, MultiPartParser]

    @extend_schema(request=CaptureSubjectsSerializer, responses=STARTED)
    def post(self, request: Request, slug: str) -> Response:
        """Give imported images that have no subject one from their capture time and camera."""
        params = validated(CaptureSubjectsSerializer, request.data)
        return _started(enqueue(SESSIONS, self.access.project, params, user=self.access.user))
