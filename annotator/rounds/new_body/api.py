from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.api import JobSerializer
from annotator.projects.access import Access, ProjectAPIView
from annotator.projects.models import Role
from annotator.rounds.new_body import requests
from annotator.rounds.new_body.short_list import (
    MOST_CONTENDERS,
    Contender,
    check_source,
    others_listed,
)
from annotator.rounds.new_body.status import Stage, body_comparison, body_status


class BodyChoiceSerializer(serializers.Serializer):
    body = serializers.CharField(source="source", max_length=500, help_text="A name or a folder.")
    image_size = serializers.IntegerField(
        min_value=16, max_value=1024, allow_null=True, default=None, help_text="Null for its own."
    )

    def validate_body(self, source: str) -> str:
        access = self.context["access"]
        check_source(source, access.user, access.project)
        return source


class ComparisonChoiceSerializer(serializers.Serializer):
    bodies = serializers.ListField(
        child=BodyChoiceSerializer(),
        max_length=MOST_CONTENDERS,
        required=False,
        help_text="Those to try beside the present one. The short list, if this is left out.",
    )


class BodyStatusSerializer(serializers.Serializer):
    body = serializers.CharField(source="present.source")
    image_size = serializers.IntegerField(source="present.image_size")
    trained = serializers.BooleanField()
    reads_text = serializers.BooleanField()
    image_count = serializers.IntegerField()
    embedded_count = serializers.IntegerField()
    seconds_left = serializers.FloatField(allow_null=True)
    stage = serializers.ChoiceField([stage.value for stage in Stage])
    job = JobSerializer(allow_null=True)


class ComparedBodySerializer(serializers.Serializer):
    body = serializers.CharField(source="source")
    image_size = serializers.IntegerField(allow_null=True)
    in_use = serializers.BooleanField()
    reads_text = serializers.BooleanField(allow_null=True)
    accuracy = serializers.FloatField(source="accuracy.value", allow_null=True)
    accuracy_low = serializers.FloatField(source="accuracy.low", allow_null=True)
    accuracy_high = serializers.FloatField(source="accuracy.high", allow_null=True)
    images_per_second = serializers.FloatField(allow_null=True)
    project_seconds = serializers.FloatField(allow_null=True)
    error = serializers.CharField()


class BodyComparisonSerializer(serializers.Serializer):
    job = JobSerializer(allow_null=True)
    rows = ComparedBodySerializer(many=True)
    answer_count = serializers.IntegerField(help_text="How many answers judged the models.")
    held_out = serializers.BooleanField(help_text="Whether some were training answers.")


def _status(access: Access, code: int = status.HTTP_200_OK) -> Response:
    return Response(BodyStatusSerializer(body_status(access.project)).data, code)


class BodyView(ProjectAPIView):
    read_role = Role.REVIEWER
    serializer_class = BodyStatusSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The pretrained model in use, and how far another has come."""
        return _status(self.access)

    @extend_schema(request=BodyChoiceSerializer, responses={202: BodyStatusSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Switch to this one, with no trial. The present one works until it is ready."""
        choice = BodyChoiceSerializer(data=request.data, context={"access": self.access})
        choice.is_valid(raise_exception=True)
        requests.switch_body(self.access.project, user=self.access.user, **choice.validated_data)
        return _status(self.access, status.HTTP_202_ACCEPTED)

    @extend_schema(responses={200: BodyStatusSerializer})
    def delete(self, request: Request, slug: str) -> Response:
        """Call off any other model, and keep the present one."""
        requests.keep_present_body(self.access.project)
        return _status(self.access)


class StrongBodyView(ProjectAPIView):
    serializer_class = BodyStatusSerializer

    @extend_schema(request=None, responses={202: BodyStatusSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Accept the strong model, or try it again now. It has to pass its trial."""
        requests.accept_strong_body(self.access.project)
        return _status(self.access, status.HTTP_202_ACCEPTED)


class ComparisonView(ProjectAPIView):
    read_role = Role.REVIEWER
    serializer_class = BodyComparisonSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The comparison of pretrained models that is under way, or else the last one."""
        none: dict[str, object] = {"job": None, "rows": [], "answer_count": 0, "held_out": False}
        return Response(BodyComparisonSerializer(body_comparison(self.access.project) or none).data)

    @extend_schema(request=ComparisonChoiceSerializer, responses={202: BodyComparisonSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Start one. To cancel it, delete its job."""
        project = self.access.project
        choices = ComparisonChoiceSerializer(data=request.data, context={"access": self.access})
        choices.is_valid(raise_exception=True)
        given = choices.validated_data.get("bodies")
        bodies = others_listed(project) if given is None else [Contender(**each) for each in given]
        requests.request_comparison(project, bodies, self.access.user)
        reply = BodyComparisonSerializer(body_comparison(project))
        return Response(reply.data, status.HTTP_202_ACCEPTED)
