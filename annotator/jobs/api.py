from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.kinds import KINDS
from annotator.jobs.models import Job
from annotator.jobs.queueing import cancel
from annotator.jobs.status import worker_status
from annotator.projects.access import ProjectAPIView
from annotator.projects.models import Project, Role


class JobSerializer(serializers.ModelSerializer):
    title = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "title", "state", "done", "total", "message", "error", "result"),
            *("created_at", "started_at", "finished_at"),
        ]
        read_only_fields = fields

    def get_title(self, job: Job) -> str:
        return KINDS[job.kind].label


class WorkerStatusSerializer(serializers.Serializer):
    online = serializers.IntegerField()
    unserved_queues = serializers.ListField(child=serializers.CharField())
    active = JobSerializer(many=True)
    failures = JobSerializer(many=True)


class JobView(ProjectAPIView):
    read_role = Role.REVIEWER
    serializer_class = JobSerializer

    def find_project(self) -> Project:
        self.job = get_object_or_404(Job, pk=self.kwargs["id"])
        return self.job.project

    def get(self, request: Request, id: int) -> Response:
        """A background job's progress."""
        return Response(JobSerializer(self.job).data)

    @extend_schema(responses={200: JobSerializer})
    def delete(self, request: Request, id: int) -> Response:
        """Cancel a job."""
        cancel(self.job)
        return Response(JobSerializer(self.job).data)


class WorkersView(ProjectAPIView):
    read_role = Role.REVIEWER
    serializer_class = WorkerStatusSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The workers online, the project's unfinished jobs, and its latest failures."""
        return Response(WorkerStatusSerializer(worker_status(self.access.project)).data)
