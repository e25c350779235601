"""The page and the routes that classify or match uploaded images."""

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.core.api import validated
from annotator.core.errors import Refusal
from annotator.jobs.api import JobSerializer
from annotator.jobs.models import Job
from annotator.jobs.waiting import wait_for
from annotator.knowledge.grouping import load_groups
from annotator.predictions.serving import (
    request_matches,
    request_predictions,
    serves_groups,
    version_to_serve,
)
from annotator.projects.access import Access, ProjectAPIView, project_page, render_page
from annotator.projects.models import Role
from annotator.rounds.versions import serving_version

MAX_IMAGES = 50
TEMPLATE = "predictions/predict.html"


class PredictSerializer(serializers.Serializer):
    image = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), min_length=1, max_length=MAX_IMAGES
    )
    top = serializers.IntegerField(default=3, min_value=1, max_value=100)
    wait = serializers.IntegerField(
        default=20, min_value=0, max_value=60, help_text="Seconds to wait for the result."
    )


class PredictView(ProjectAPIView):
    # Not for annotators, who could otherwise ask the model about their own questions.
    write_role = Role.REVIEWER
    parser_classes = [MultiPartParser]
    serializer_class = PredictSerializer

    @extend_schema(responses={200: JobSerializer, 202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Classify images with the pinned model, or else the newest. They are not kept.

        The reply is a job. Once its `state` is `done`, `result` is `{model, predictions, warning}`.
        A prediction is `{name, class, confidence, top, uncertain, unfamiliar}` or `{name, error}`.
        `warning` is null unless the images, as a batch, are unlike the project's.
        A 202 means that it has not ended yet: poll the `Location`.
        """
        given, access = validated(PredictSerializer, request.data), self.access
        job = request_predictions(access.project, access.user, given["image"], given["top"])
        return _reply(job, given["wait"])


class MatchView(PredictView):
    @extend_schema(responses={200: JobSerializer, 202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Say which known individual each image shows, or that it is new. They are not kept.

        The reply is a job, as for predict/. Its `result` is `{matches, threshold, warning}`.
        A match is `{file, group, name, new, score, nearest_group, nearest}` or `{file, error}`.
        """
        given, access = validated(PredictSerializer, request.data), self.access
        job = request_matches(access.project, access.user, given["image"], given["top"])
        return _reply(job, given["wait"])


def _reply(job: Job, seconds: int) -> Response:
    wait_for(job, seconds)
    if job.finished:
        return Response(JobSerializer(job).data)
    location = {"Location": reverse("jobs:job", args=[job.pk])}
    return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED, headers=location)


@project_page(Role.REVIEWER)
def predict(request: HttpRequest, access: Access) -> HttpResponse:
    if serves_groups(access.project):
        context = {"known": load_groups(access.project), "max_images": MAX_IMAGES}
        return render_page(request, access, "predictions/match.html", 200, **context)
    try:
        version = version_to_serve(access.project)
    except Refusal as refusal:
        obstacle = str(refusal) if serving_version(access.project) else None
        return render_page(request, access, TEMPLATE, obstacle=obstacle)
    return render_page(request, access, TEMPLATE, version=version, max_images=MAX_IMAGES)
