from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.core.api import validated
from annotator.jobs.api import JobSerializer
from annotator.jobs.waiting import wait_for
from annotator.predictions.uploads import request_predictions
from annotator.projects.access import ProjectAPIView
from annotator.projects.models import Role

MAX_IMAGES = 50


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

        The reply is a job. Once its `state` is `done`, `result` is `{model, predictions}`, and each
        prediction is `{name, class, confidence, top, uncertain, unfamiliar}` or `{name, error}`.
        A 202 means that it has not ended yet: poll the `Location`.
        """
        given, access = validated(PredictSerializer, request.data), self.access
        job = request_predictions(access.project, access.user, given["image"], given["top"])
        wait_for(job, given["wait"])
        if job.finished:
            return Response(JobSerializer(job).data)
        location = {"Location": reverse("jobs:job", args=[job.pk])}
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED, headers=location)
