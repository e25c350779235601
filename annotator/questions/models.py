from django.contrib.auth.models import User
from django.db import models

from annotator.images.models import Image, ImageImport
from annotator.projects.models import Project, QuestionKind, Role


class Reason(models.TextChoices):
    """Why a question was asked, or where an answer without a question came from."""

    PLANNED = "planned", "Chosen by the model"
    DISCOVERY = "discovery", "Looking for a class with no example"
    RECHECK = "recheck", "An earlier answer was in doubt"
    RANDOM = "random", "Chosen at random"
    FALLBACK = "fallback", "Asked while the model was busy"
    REQUESTED = "requested", "On the owner's list"
    AUDIT = "audit", "Measures accuracy"
    VALIDATION = "validation", "Compares models"
    CHECK = "check", "A check with a known answer"
    SECOND_OPINION = "second_opinion", "A second opinion"
    RULING = "ruling", "A reviewer's ruling"
    IMPORTED = "imported", "Imported"
    CLEANING = "cleaning", "Its label was in doubt"
    BULK = "bulk", "Confirmed in bulk"
    CERTIFICATE = "certificate", "Checks the labels for a certificate"


# These reach held-out images too, but not by chance or with the model's guess in sight. So they
# mend labels, and never measure or choose a model.
LEADING_REASONS = (Reason.RULING, Reason.CLEANING, Reason.BULK, Reason.CERTIFICATE)


class Lane(models.TextChoices):
    """The queue's parts. A round replaces the waiting questions of the planned lane alone."""

    PLANNED = "planned"
    REQUESTED = "requested"
    VALIDATION = "validation"
    # With a goal for the labels: the audit's comparisons, and the check of the frozen labels.
    AUDIT = "audit"
    CHECKING = "checking"
    # Audits, checks and fallbacks: made for one person at lease time, and never passed on.
    PERSONAL = "personal"


class Stage(models.TextChoices):
    """Of a project with a goal for its labels, once a round has planned for it."""

    LABELLING = "labelling"
    CHECKING = "checking"
    CERTIFIED = "certified"
    BEYOND = "beyond"  # The owner keeps going, on the usual plan.


class QuestionState(models.TextChoices):
    WAITING = "waiting"
    LEASED = "leased"
    CLOSED = "closed"


def key_for(image_ids: list[int]) -> str:
    """The same for a pair in either order."""
    return "-".join(map(str, sorted(image_ids)))


class Question(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="questions", db_index=False)
    kind = models.CharField(max_length=10, choices=QuestionKind)
    # In the order shown. A grid's first image is its reference.
    image_ids = models.JSONField()
    key = models.CharField(max_length=200)
    # For a label that the planner chose: the ids of the likeliest classes, best first.
    suggestions = models.JSONField(default=list)
    # For each image, the ids of a few others that answers have put in its group. Or else empty.
    companions = models.JSONField(default=list)
    reason = models.CharField(max_length=20, choices=Reason)
    lane = models.CharField(max_length=10, choices=Lane)
    state = models.CharField(max_length=10, choices=QuestionState, default=QuestionState.WAITING)
    holder = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    # The question's place among its holder's, so that a reload shows them in the same order.
    turn = models.PositiveBigIntegerField(default=0)
    lease_expires_at = models.DateTimeField(null=True)
    # For a second opinion: the id of whoever gave the first, and so gets it last.
    first_opinion_by = models.IntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "state", "lane", "id"]),
            models.Index(fields=["project", "key"]),
        ]


class Turn(models.Model):
    """One person was given one question. It lets a late answer in, and orders their retries."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="turns", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    revision = models.PositiveBigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "user"], name="one_turn_each")]


class Rota(models.Model):
    """The state that spreads labels, audits and checks evenly through a project's questions."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    asked = models.PositiveBigIntegerField(default=0)
    label_credit = models.FloatField(default=0)
    audit_credit = models.FloatField(default=0)
    # Whether a round has ever filled the queue, and whether the last found nothing more to ask.
    planned = models.BooleanField(default=False)
    settled = models.BooleanField(default=False)
    stage = models.CharField(max_length=10, choices=Stage, blank=True)
    # What annotators should know about the model, such as that its weights are missing.
    notice = models.TextField(blank=True)


class AnswerImport(models.Model):
    """A set of answers that came from a file or from folder names."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="answer_imports")
    name = models.CharField(max_length=500)
    sha256 = models.CharField(max_length=64, blank=True)
    noise_rate = models.FloatField(null=True)
    # Set for labels that came with images, from their folders or as references.
    image_import = models.OneToOneField(ImageImport, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


class DecisionKind(models.TextChoices):
    RENAME_CLASS = "rename_class"
    MERGE_CLASSES = "merge_classes"
    REMOVE_CLASS = "remove_class"
    EXCLUDE_IMAGES = "exclude_images"
    RESTORE_IMAGES = "restore_images"
    EXCLUDE_PERSON = "exclude_person"
    RESTORE_PERSON = "restore_person"
    RULING = "ruling"


class Decision(models.Model):
    """An owner's or reviewer's act, append-only. Flags elsewhere only cache its effect."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="decisions")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=20, choices=DecisionKind)
    details = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)


class ExcludedPerson(models.Model):
    """Someone whose answers are kept but not used."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="excluded_people")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="excluded_once")]


def excluded_user_ids(project: Project) -> set[int]:
    return set(project.excluded_people.values_list("user_id", flat=True))


class Outcome(models.TextChoices):
    ANSWERED = "answered"
    UNUSABLE = "unusable"
    UNSURE = "unsure"
    SKIPPED = "skipped"


class AnswerQuerySet(models.QuerySet["Answer"]):
    def live(self) -> "AnswerQuerySet":
        """What `answer_count` counts: neither undone nor a skip."""
        return self.filter(retracted_at=None).exclude(outcome=Outcome.SKIPPED)


class Answer(models.Model):
    """Who answered, when, and at what cost; its statements hold what was said. Append-only."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="answers")
    question = models.ForeignKey(
        Question, models.SET_NULL, null=True, related_name="answers", db_index=False
    )
    kind = models.CharField(max_length=10, choices=QuestionKind)
    reason = models.CharField(max_length=20, choices=Reason)
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.ANSWERED)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="answers")
    author_role = models.CharField(max_length=10, choices=Role, blank=True)
    origin = models.ForeignKey(AnswerImport, models.CASCADE, null=True, related_name="answers")
    # The name that an imported file gave for whoever answered.
    imported_author = models.CharField(max_length=200, blank=True)
    seconds = models.FloatField(null=True)
    cost = models.FloatField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)
    retracted_at = models.DateTimeField(null=True)
    # The later import whose correction retracted it.
    replaced_by = models.ForeignKey(
        AnswerImport, models.SET_NULL, null=True, related_name="+", db_index=False
    )

    objects = AnswerQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["question", "author"]),
            models.Index(fields=["project", "author", "kind", "id"]),
            # A lease can count the person's live answers, from this index alone.
            models.Index(fields=["project", "author", "retracted_at", "outcome"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["question", "author"],
                condition=models.Q(retracted_at=None),
                name="one_live_answer_each",
            )
        ]


class Claim(models.TextChoices):
    SAME = "same"
    DIFFERENT = "different"
    ONE_OF = "one_of"
    NONE_OF = "none_of"
    UNUSABLE = "unusable"


PAIR_CLAIMS = (Claim.SAME, Claim.DIFFERENT)


class Statement(models.Model):
    """One thing that an answer says. A grid says one thing about each candidate."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="statements")
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="statements")
    claim = models.CharField(max_length=10, choices=Claim)
    image = models.ForeignKey(Image, models.CASCADE, related_name="statements")
    other = models.ForeignKey(
        Image, models.CASCADE, null=True, related_name="statements_as_other", db_index=False
    )
    # The ids at the time of the answer; `current_class_ids` follows later merges.
    class_ids = models.JSONField(default=list)
    overruled_by = models.ForeignKey(
        Decision, models.SET_NULL, null=True, related_name="overruled", db_index=False
    )

    class Meta:
        # Partial, or SQLite would use them to look for nulls, and read nearly every row.
        indexes = [
            models.Index(
                fields=["other"], condition=models.Q(other__isnull=False), name="pair_statements"
            ),
            models.Index(
                fields=["overruled_by"],
                condition=models.Q(overruled_by__isnull=False),
                name="overruled_statements",
            ),
            models.Index(
                fields=["project", "claim"], condition=models.Q(claim="none_of"), name="denials"
            ),
        ]

    def allows(self, class_id: int, today: dict[int, int]) -> bool:
        """Whether this statement about one image leaves that class open to it, after merges."""
        if self.claim == Claim.UNUSABLE:
            return False
        return (class_id in map(today.get, self.class_ids)) == (self.claim == Claim.ONE_OF)
