from django.contrib.auth.models import User
from django.db import models

from annotator.projects.models import Project, Role


class Invitation(models.Model):
    """A link that lets one person join. Only its hash is kept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)
    note = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()
    accepted_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="invitations")
    # Whether accepting it is what made their account.
    made_account = models.BooleanField(default=False)
