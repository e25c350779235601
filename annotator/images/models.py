from django.contrib.auth.models import User
from django.db import models

from annotator.projects.models import ImageClass, Project


class ImageRole(models.TextChoices):
    POOL = "pool"
    VALIDATION = "validation"
    AUDIT = "audit"


class ImageImport(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=500)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class Image(models.Model):
    # Random, so that an id gives away no folder, and so that id order is a uniform shuffle.
    id = models.BigIntegerField(primary_key=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="images")
    origin = models.ForeignKey(ImageImport, models.SET_NULL, null=True, related_name="images")
    sha256 = models.CharField(max_length=64)
    path = models.TextField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    subject = models.CharField(max_length=500, blank=True)
    role = models.CharField(max_length=10, choices=ImageRole)
    is_reference = models.BooleanField(default=False)
    true_class = models.ForeignKey(ImageClass, models.SET_NULL, null=True, related_name="+")
    excluded = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["project", "role", "id"])]
        constraints = [
            models.UniqueConstraint(fields=["project", "sha256"], name="one_image_for_same_bytes")
        ]


# Ids stay under 15 digits, which JavaScript and spreadsheets hold exactly.
ID_LIMIT = 2**48


def screen_url(image_id: int) -> str:
    return f"/images/{image_id}/screen"


def thumbnail_url(image_id: int) -> str:
    return f"/images/{image_id}/thumbnail"
