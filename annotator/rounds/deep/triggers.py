"""When a deep round runs: on request, and by itself on a GPU as the answers grow."""

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.api import JobSerializer
from annotator.jobs.models import UNFINISHED, Job, JobState
from annotator.jobs.queueing import enqueue, latest_job
from annotator.projects.access import ProjectAPIView
from annotator.projects.models import Project, Role, Tally
from annotator.rounds.job_kinds import DEEP_ROUND, GPU_CHECK
from annotator.rounds.models import ModelVersion, VersionKind

FIRST_ANSWERS = 200
GROWTH = 1.5
SETTINGS = ("body", "image_size", "deep_minutes")


def current_round(project: Project) -> Job | None:
    """The one that is running or waiting, or else the last to end."""
    unfinished = project.jobs.filter(kind=DEEP_ROUND.name, state__in=UNFINISHED).order_by("id")
    return unfinished.first() or latest_job(DEEP_ROUND, project)


def request_deep_round(project: Project, user: User | None = None, automatic: bool = False) -> Job:
    """A round that is already under way serves the request."""
    job = current_round(project)
    if job and not job.finished and not job.cancel_requested:
        return job
    answer_count = Tally.objects.get(project=project).answer_count
    params = {"answer_count": answer_count, "automatic": automatic, "settings": _settings(project)}
    return enqueue(DEEP_ROUND, project, params, user=user)


def _settings(project: Project) -> list[object]:
    return [getattr(project, name) for name in SETTINGS]


def is_outdated(job: Job, project: Project) -> bool:
    """Whether a failed round's cause may have passed, or another round has followed it."""
    if job.params.get("settings", _settings(project)) != _settings(project):
        return True
    answer_count = Tally.objects.get(project=project).answer_count
    answered_since = answer_count > job.params.get("answer_count", 0)
    return (answered_since and "too_few_answers" in job.result) or job != current_round(project)


def consider_deep_round(version: ModelVersion) -> None:
    """After each new version. A round that lost or was cancelled also waits for more answers."""
    if version.answer_count < FIRST_ANSWERS:
        return
    jobs = [latest_job(kind, version.project) for kind in (DEEP_ROUND, GPU_CHECK)]
    last = max((job.params.get("answer_count", 0) for job in jobs if job), default=0)
    if version.kind == VersionKind.QUICK and version.answer_count >= GROWTH * last:
        enqueue(GPU_CHECK, version.project, {"answer_count": version.answer_count})


class DeepRoundSerializer(serializers.Serializer):
    job = JobSerializer(allow_null=True)
    outdated = serializers.BooleanField(
        required=False, help_text="Given where it failed: whether the cause may have passed."
    )


class DeepRoundView(ProjectAPIView):
    read_role = Role.REVIEWER
    serializer_class = DeepRoundSerializer

    def get(self, request: Request, slug: str) -> Response:
        """The deep round that is under way, or else the last one."""
        job = current_round(self.access.project)
        reply: dict[str, object] = {"job": job}
        if job and job.state == JobState.FAILED:
            reply["outdated"] = is_outdated(job, self.access.project)
        return Response(DeepRoundSerializer(reply).data)

    @extend_schema(request=None, responses={202: DeepRoundSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Start a deep round, unless one is under way. To cancel it, delete its job."""
        job = request_deep_round(self.access.project, self.access.user)
        return Response(DeepRoundSerializer({"job": job}).data, status.HTTP_202_ACCEPTED)
