import numpy as np
from django.db import models

from annotator.projects.models import Project
from annotator.rounds.models import Body

NEIGHBOURS = 8
# One image on the map. Its neighbours are rows of the same array, nearest first.
POINT = np.dtype([("id", "<i8"), ("x", "<f4"), ("y", "<f4"), ("neighbours", "<i4", NEIGHBOURS)])


class EmbeddingMap(models.Model):
    """Where each embedded image lies in two dimensions, and which images look most like it."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    body = models.ForeignKey(Body, models.CASCADE, related_name="+")
    # How many features the body had, to tell when the map is out of date.
    feature_count = models.PositiveIntegerField()
    packed = models.BinaryField()

    @property
    def points(self) -> np.ndarray:
        """[N] of POINT, sorted by id."""
        return np.frombuffer(self.packed, POINT)

    def neighbours_of(self, image_id: int) -> list[int]:
        points = self.points
        near = points["id"][points["neighbours"][points["id"] == image_id].ravel()]
        return [each for each in near.tolist() if each != image_id]
