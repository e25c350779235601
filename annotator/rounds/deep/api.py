from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.api import JobSerializer
from annotator.projects.access import ProjectAPIView
from annotator.projects.models import Role
from annotator.rounds.deep.triggers import current_round, request_deep_round


class DeepRoundSerializer(serializers.Serializer):
    job = JobSerializer(allow_null=True)


class DeepRoundView(ProjectAPIView):
    read_role = Role.REVIEWER
    serializer_class = DeepRoundSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The deep round that is under way, or else the last one."""
        return Response(DeepRoundSerializer({"job": current_round(self.access.project)}).data)

    @extend_schema(request=None, responses={202: DeepRoundSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Start a deep round, unless one is under way. To cancel it, delete its job."""
        job = request_deep_round(self.access.project, self.access.user)
        return Response(DeepRoundSerializer({"job": job}).data, status.HTTP_202_ACCEPTED)
