from django.db import models

from annotator.core.filestore import project_folder
from annotator.projects.models import Project


def indexes_folder(project_id: int) -> str:
    return f"{project_folder(project_id)}/indexes"


class BodyQuerySet(models.QuerySet["Body"]):
    def stored(self) -> "BodyQuerySet":
        """With weights. A trained body with no version yet belongs to an unfinished deep round."""
        return self.exclude(folder="").exclude(trained=True, versions=None)


class Body(models.Model):
    """A backbone at an image size. Features and model versions each belong to one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="bodies")
    # The project's settings when it was made. A deep round's body inherits them.
    source = models.CharField(max_length=500)
    image_size = models.PositiveIntegerField()
    trained = models.BooleanField(default=False)  # By a deep round.
    # Where storage keeps the weights. Empty until a worker has fetched them, and once pruned.
    folder = models.CharField(max_length=500, blank=True)
    checksum = models.PositiveBigIntegerField(default=0)
    # Where storage keeps its text tower, if it has one.
    reader_folder = models.CharField(max_length=500, blank=True)
    active = models.BooleanField(default=False)
    # One that was compared with the active body, or prepared to follow it, is not pruned till then.
    kept_until = models.DateTimeField(null=True)
    # Images whose stored file could not be read, so that one bad file does not hold up the rest.
    unreadable_ids = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = BodyQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=models.Q(active=True), name="one_active_body"
            )
        ]

    @property
    def index_folder(self) -> str:
        """Where storage keeps what a large project's rounds work out from its features."""
        return f"{indexes_folder(self.project_id)}/{self.pk}"


class FeatureShard(models.Model):
    """A file of cached backbone features for some images."""

    body = models.ForeignKey(Body, models.CASCADE, related_name="shards")
    file = models.CharField(max_length=500)
    image_count = models.PositiveIntegerField()


class FeaturesForTest(models.Model):
    """A shard of test images' features. Apart from the others, so that no round can read them."""

    body = models.ForeignKey(Body, models.CASCADE, related_name="test_shards")
    file = models.CharField(max_length=500)
    image_count = models.PositiveIntegerField()


class Phrase(models.Model):
    """What a body's text tower makes of a class's name and description."""

    body = models.ForeignKey(Body, models.CASCADE, related_name="phrases")
    text = models.TextField()
    vector = models.BinaryField()  # Little-endian float32.


class VersionKind(models.TextChoices):
    QUICK = "quick"
    DEEP = "deep"


class AuditRoster(models.Model):
    """Sorted audit or test image ids, shared by all the versions that predicted just those."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    image_ids = models.BinaryField()


class ModelVersion(models.Model):
    """A trained model. It never changes, except that its files may be pruned."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=VersionKind)
    body = models.ForeignKey(Body, models.RESTRICT, related_name="versions")
    head = models.CharField(max_length=20)
    # The class behind each of the model's outputs.
    class_ids = models.JSONField()
    # Where storage keeps the weights and the predictions. Empty once they are pruned.
    folder = models.CharField(max_length=500, blank=True)
    pinned = models.BooleanField(default=False)

    # What it was trained on: the tally, and the newest answer, when the round began.
    evidence_revision = models.PositiveBigIntegerField()
    last_answer_id = models.PositiveBigIntegerField()
    answer_count = models.PositiveIntegerField()
    seconds_spent = models.FloatField()
    money_spent = models.FloatField()
    image_count = models.PositiveIntegerField()

    device = models.CharField(max_length=100)
    training_seconds = models.FloatField()
    losses = models.JSONField(default=dict)
    validation_pair_count = models.PositiveIntegerField(default=0)
    validation_pair_accuracy = models.FloatField(null=True)
    # Kept for good, so that a pruned version can be scored again as audit labels arrive.
    audit_roster = models.ForeignKey(AuditRoster, models.RESTRICT, related_name="+")
    audit_outputs = models.BinaryField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="numbered_once"),
            models.UniqueConstraint(
                fields=["project"], condition=models.Q(pinned=True), name="one_pinned_version"
            ),
        ]


class OutputsForTest(models.Model):
    """What a version makes of the test images. It outlasts the version's weights."""

    version = models.OneToOneField(
        ModelVersion, models.CASCADE, primary_key=True, related_name="test_outputs"
    )
    roster = models.ForeignKey(AuditRoster, models.RESTRICT, related_name="+")
    outputs = models.BinaryField()
