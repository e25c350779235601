from django.db import models

from annotator.projects.models import Project


class ReviewQueue(models.Model):
    """What a worker last found to review, so that the page need not search the answers."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    # The most harmful few, each a `review.items.Item` as a dict.
    items = models.JSONField()
    found = models.PositiveIntegerField()
    evidence_revision = models.PositiveBigIntegerField()
    version_number = models.PositiveIntegerField()
    last_answer_id = models.PositiveBigIntegerField()
    built_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "team_reviewqueue"
