from enum import StrEnum
from typing import TypedDict

from django.db import models

from annotator.projects.models import Project


class Trouble(StrEnum):
    DISAGREEMENT = "disagreement"
    CONTRADICTION = "contradiction"
    DOUBT = "doubt"
    UNSURE = "unsure"


class Item(TypedDict):
    trouble: str
    # The image or pair in question. In a contradiction, the one likeliest to be at fault.
    images: list[int]
    # Statement ids: for each thing said, those who said it. A contradiction's are in chain order.
    chain: list[list[int]]
    # The class that the model, or the rest of the chain, points to.
    class_id: int | None
    # How many images' classes hang on it, and that times the chance that something is wrong.
    stake: int
    harm: float


class ReviewQueue(models.Model):
    """What a worker last found to review, so that the page need not search the answers."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    # The most harmful few, each an `Item` as a dict.
    items = models.JSONField()
    found = models.PositiveIntegerField()
    evidence_revision = models.PositiveBigIntegerField()
    version_number = models.PositiveIntegerField()
    last_answer_id = models.PositiveBigIntegerField()
    built_at = models.DateTimeField(auto_now=True)

    class Meta:
        db_table = "team_reviewqueue"
