import numpy as np
from django.contrib.auth.models import User
from django.db import models

from annotator.images.models import Image
from annotator.projects.models import Project
from annotator.questions.models import Decision


class StoredGroups(models.Model):
    """The groups that the last round found. The arrays are in a file."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    file = models.CharField(max_length=500)
    # For a request that read the row just before a round ended, and in case the other is damaged.
    earlier_file = models.CharField(max_length=500, blank=True)
    # Whose features they were found in. Not a foreign key, as rounds depend on groups.
    body_id = models.BigIntegerField()
    evidence_revision = models.PositiveBigIntegerField()
    last_answer_id = models.PositiveBigIntegerField()
    # Edits give out numbers too, so this is raised only under the project's lock.
    next_number = models.PositiveBigIntegerField()
    # `disputed` answers, `sample_size`, and where the sample suffices `estimates` and `weak`.
    measures = models.JSONField(default=dict)
    updated_at = models.DateTimeField(auto_now=True)


class SamplePair(models.Model):
    """A pair that was drawn at random to measure the groups. Its answer does not shape them."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sample_pairs")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    other = models.ForeignKey(Image, models.CASCADE, related_name="+")
    # The inverse of its chance of being drawn, given the first image.
    weight = models.FloatField()


class EditKind(models.TextChoices):
    MERGE = "merge"
    SPLIT = "split"
    MOVE = "move"
    NAME = "name"
    UNDO = "undo"


# What an edit does to an image. `kept` is a number that it shares with those it must stay with.
CHANGE = np.dtype(
    [(name, "<i8") for name in ("image", "group_was", "group", "class_was", "class", "kept")]
)


class GroupEdit(models.Model):
    """A reviewer's change to the groups. Append-only: an undo is another edit.

    Its ruling holds what it says. Its changes let every page show the result before a round does.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="group_edits")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=EditKind)
    words = models.CharField(max_length=500)
    packed_changes = models.BinaryField()
    ruling = models.ForeignKey(Decision, models.CASCADE, null=True, related_name="+")
    answer_ids = models.JSONField(default=list)
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def changes(self) -> np.ndarray:
        return np.frombuffer(self.packed_changes, CHANGE)
