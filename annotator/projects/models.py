import secrets

from django.conf import settings
from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models


class Role(models.TextChoices):
    """In rising order: each role may do all that the ones before it may."""

    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    OWNER = "owner"


class Purpose(models.TextChoices):
    CLASSES = "classes", "Label images with classes that have names, such as species"
    INDIVIDUALS = (
        "individuals",
        "Sort images into groups that need no names: which animal, which product, whose hand",
    )


class QuestionKind(models.TextChoices):
    PAIR = "pair", "Pairs: same class?"
    LABEL = "label", "Labels: name one image"
    GRID = "grid", "Grids: which of these are the same class?"


PRICE_FIELDS = {kind: f"{kind}_price" for kind in QuestionKind.values}


class Head(models.TextChoices):
    MARGINAL = "marginal", "Marginal likelihood"
    CROSS_ENTROPY = "cross_entropy", "Cross-entropy"
    HINGE = "hinge", "Hinge"
    GRRM = "grrm", "GRRM"


class Labellers(models.TextChoices):
    EVERYONE = "everyone", "Everyone"
    AUDIT_BY_REVIEWERS = "audit_by_reviewers", "Everyone, but only reviewers name audit images"
    REVIEWERS = "reviewers", "Only reviewers and owners"


class Measure(models.TextChoices):
    ACCURACY = "accuracy", "Accuracy"
    BALANCED = "balanced", "Balanced accuracy"


def default_question_kinds() -> list[str]:
    return [QuestionKind.PAIR.value, QuestionKind.LABEL.value]


def default_body() -> str:
    return settings.SAMEKIND_BODY


def new_seed() -> int:
    return secrets.randbits(62)


def between(low: float, high: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


MONEY = between(0, 10**9)


class Project(models.Model):
    """An owner's choices. What changes with each answer is in `Tally`."""

    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=60, unique=True)
    instructions = models.TextField(blank=True, max_length=10_000)
    is_demo = models.BooleanField(default=False, editable=False)
    seed = models.BigIntegerField(default=new_seed, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    purpose = models.CharField(max_length=20, choices=Purpose, default=Purpose.CLASSES)
    question_kinds = models.JSONField(default=default_question_kinds)
    label_share = models.FloatField(default=0.1, validators=between(0, 1))
    random_pair_share = models.FloatField(default=0, validators=between(0, 1))
    check_share = models.FloatField(default=0.05, validators=between(0, 0.5))
    audit_size = models.PositiveIntegerField(default=100, validators=between(0, 100_000))
    allow_new_classes = models.BooleanField(default=True)
    labellers = models.CharField(max_length=20, choices=Labellers, default=Labellers.EVERYONE)
    private = models.BooleanField(default=False)

    body = models.CharField(max_length=500, default=default_body)
    image_size = models.PositiveIntegerField(default=112, validators=between(16, 1024))
    # Whether the strong body may take over. Null where nobody has been offered it yet.
    automatic_body = models.BooleanField(null=True)
    head = models.CharField(max_length=20, choices=Head, default=Head.MARGINAL)
    flips = models.BooleanField(default=True)
    deep_minutes = models.FloatField(default=5, validators=between(0.01, 24 * 60))

    currency = models.CharField(max_length=4, default="$")
    hourly_rate = models.FloatField(null=True, blank=True, validators=MONEY)
    reviewer_hourly_rate = models.FloatField(null=True, blank=True, validators=MONEY)
    pair_price = models.FloatField(null=True, blank=True, validators=MONEY)
    label_price = models.FloatField(null=True, blank=True, validators=MONEY)
    grid_price = models.FloatField(null=True, blank=True, validators=MONEY)
    budget = models.FloatField(null=True, blank=True, validators=MONEY)
    # The share of the labels that must be shown to be right. Null where nobody asks for proof.
    label_goal = models.FloatField(null=True, blank=True, validators=between(0.5, 0.9999))
    target_accuracy = models.FloatField(default=0.9, validators=between(0.01, 1))
    lead_measure = models.CharField(max_length=20, choices=Measure, default=Measure.ACCURACY)

    @property
    def of_individuals(self) -> bool:
        return self.purpose == Purpose.INDIVIDUALS

    @property
    def has_goal(self) -> bool:
        """Individuals have groups and no labels, so a goal for labels rests meanwhile."""
        return self.label_goal is not None and self.purpose == Purpose.CLASSES

    @property
    def labels_only(self) -> bool:
        kinds = set(self.question_kinds)
        return QuestionKind.LABEL in kinds and (self.label_share >= 1 or len(kinds) == 1)

    @property
    def asks_annotators_nothing(self) -> bool:
        closed = self.private or self.labellers == Labellers.REVIEWERS
        return closed and set(self.question_kinds) == {QuestionKind.LABEL}

    def price_of(self, kind: str, seconds: float | None, role: str) -> float | None:
        """What one answer costs now, or None if that is unknown.

        The most specific setting wins: the reviewers' rate, the kind's price, the hourly rate.
        """
        if seconds is None:
            return None
        if role != Role.ANNOTATOR and self.reviewer_hourly_rate is not None:
            return self.reviewer_hourly_rate * seconds / 3600
        if (price := getattr(self, PRICE_FIELDS[kind])) is not None:
            return price
        return None if self.hourly_rate is None else self.hourly_rate * seconds / 3600


class Tally(models.Model):
    """A project's running totals, apart from it so that saving settings cannot overwrite them."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    image_count = models.PositiveIntegerField(default=0)
    answer_count = models.PositiveIntegerField(default=0)
    seconds_spent = models.FloatField(default=0)
    money_spent = models.FloatField(default=0)
    evidence_revision = models.PositiveBigIntegerField(default=0)
    classes_revision = models.PositiveBigIntegerField(default=0)
    # It rises with any change that may have touched the images' rows.
    images_revision = models.PositiveBigIntegerField(default=0, db_default=0)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]


class ImageClassQuerySet(models.QuerySet["ImageClass"]):
    def current(self) -> "ImageClassQuerySet":
        return self.filter(retired=False).order_by("id")


class ImageClass(models.Model):
    """A class. Answers refer to it by id, so a merged or removed one is retired, never deleted."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="classes")
    name = models.CharField(max_length=200)
    # What it looks like, for a body that reads text.
    description = models.CharField(max_length=300, blank=True)
    retired = models.BooleanField(default=False)
    # Made by an answer, and so taken back if that answer is undone.
    proposed = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # Not a foreign key, as images depend on projects and not the other way round.
    example_image_id = models.BigIntegerField(null=True)

    objects = ImageClassQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"], condition=models.Q(retired=False), name="one_name_each"
            )
        ]
