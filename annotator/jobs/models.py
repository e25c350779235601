from django.contrib.auth.models import User
from django.db import models

from annotator.projects.models import Project


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobState.QUEUED, JobState.RUNNING)


class Job(models.Model):
    """One piece of background work. The row is the truth; a Celery message only wakes a worker."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=40)
    coalesces = models.BooleanField(default=False)
    params = models.JSONField(default=dict)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    state = models.CharField(max_length=10, choices=JobState, default=JobState.QUEUED)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(null=True)
    message = models.TextField(blank=True)
    error = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    cancel_requested = models.BooleanField(default=False)

    attempts = models.PositiveIntegerField(default=0)
    runner = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "kind", "state"]),
            models.Index(fields=["state"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind", "state"],
                condition=models.Q(coalesces=True, state__in=["queued", "running"]),
                name="one_waiting_and_one_running",
            )
        ]

    @property
    def finished(self) -> bool:
        return self.state not in UNFINISHED


class Worker(models.Model):
    """A worker process's last sign of life."""

    name = models.CharField(max_length=300, unique=True)
    queues = models.JSONField(default=list)
    seen_at = models.DateTimeField()
