from django.db import models

from annotator.rounds.models import ModelVersion


class LatePredictions(models.Model):
    """What a version makes of the audit images that were imported after it was trained."""

    version = models.OneToOneField(
        ModelVersion, models.CASCADE, primary_key=True, related_name="late_predictions"
    )
    # Little-endian int64 [2, n]: sorted image ids, then their class ids.
    packed = models.BinaryField()
