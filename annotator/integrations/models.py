import secrets
from base64 import b64encode

from django.db import models
from django.utils import timezone

from annotator.projects.models import Project

SECRET_PREFIX = "whsec_"
TEST_EVENT = "webhook.test"


class Event(models.TextChoices):
    MODEL = "model.created", "A new model version"
    GOAL = "goal.met", "A goal is met"
    CERTIFICATE = "certificate.issued", "A certificate is issued"
    BUDGET = "budget.spent", "The budget is spent"
    FINISHED = "project.finished", "Nothing is left to ask"
    IMPORT = "import.done", "An import has ended"


def new_secret() -> str:
    return SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()


def new_message_id() -> str:
    return f"msg_{secrets.token_hex(16)}"


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=2000)
    events = models.JSONField(default=list)
    # Signing needs it whole, so it cannot be hashed as tokens are.
    secret = models.CharField(max_length=100, default=new_secret)
    allow_private = models.BooleanField(default=False)
    # False once the receiver has replied 410 Gone.
    active = models.BooleanField(default=True)
    # By event, how the project stood when it was last looked at.
    marks = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)


class Delivery(models.Model):
    """One message. It is waiting while it has a next try, and has failed if it was never taken."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    message_id = models.CharField(max_length=40, default=new_message_id)
    event = models.CharField(max_length=30)
    body = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    next_try_at = models.DateTimeField(null=True, default=timezone.now, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    delivered_at = models.DateTimeField(null=True)
    # Of the last attempt.
    status_code = models.PositiveIntegerField(null=True)
    error = models.TextField(blank=True)

    @property
    def state(self) -> str:
        return "delivered" if self.delivered_at else "waiting" if self.next_try_at else "failed"
