from django.db import models

from annotator.projects.models import Project


class Attempt(models.TextChoices):
    CHECKING = "checking", "Under way"
    PASSED = "passed", "Passed"
    TOO_MANY_ERRORS = "too_many_errors", "Found too many errors"
    CARELESS = "careless", "Too many known “different” pairs were called the same"
    DROPPED = "dropped", "Ended by a change of the goal"


class Outdated(models.TextChoices):
    IMAGES = "images", "Images have been added or taken out since."
    LABELS = "labels", "Labels have changed since."
    ANSWERS = "answers", "Answers in its sample have been undone or set aside since."
    GOAL = "goal", "The goal has been raised since."
    UNREAD = "unread", "There are changes that SameKind has yet to compare with it."


class Certificate(models.Model):
    """One attempt to prove the goal. Only one that has passed is shown as a certificate."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="certificates")
    state = models.CharField(max_length=20, choices=Attempt, default=Attempt.CHECKING)
    goal = models.FloatField()
    # A top-up keeps its parent's number, seed and first answer, and so its sample.
    attempt = models.PositiveIntegerField()
    seed = models.BigIntegerField()
    after_answer_id = models.BigIntegerField()
    is_top_up = models.BooleanField(default=False)
    # Nothing was left to mend, so it goes on however many errors it finds.
    last = models.BooleanField(default=False)
    # The share of wrong labels that the beliefs foretold at the freeze.
    foretold = models.FloatField()
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)
    last_answer_id = models.BigIntegerField(default=0)

    label_count = models.PositiveIntegerField()
    sample = models.PositiveIntegerField(default=0)
    errors = models.PositiveIntegerField(default=0)
    corrected = models.PositiveIntegerField(default=0)
    decoys = models.PositiveIntegerField(default=0)
    decoys_missed = models.PositiveIntegerField(default=0)
    look_count = models.PositiveIntegerField(default=0)
    checker_count = models.PositiveIntegerField(default=0)
    accuracy_low = models.FloatField(null=True)

    # What the last round found on comparing it with the project, and the project's state then.
    outdated = models.CharField(max_length=10, choices=Outdated, blank=True)
    reviewed_revision = models.PositiveBigIntegerField(default=0)
    reviewed_at = models.DateTimeField(null=True)
    reviewed_image_count = models.PositiveIntegerField(default=0)

    def proves(self, goal: float | None) -> bool:
        """With the slack that `Bound.allowed` gives to a goal's last binary digits."""
        return (self.accuracy_low or 0) >= (goal or 0) - 1e-6


class FrozenLabels(models.Model):
    """A certificate's arrays, kept while it is being checked or is the one in force."""

    certificate = models.OneToOneField(Certificate, models.CASCADE, related_name="+")
    # Names the content, which processes cache.
    digest = models.CharField(max_length=64)
    packed = models.BinaryField()


class GoalProgress(models.Model):
    """The last round's view of the way to the goal, and the owner's wishes."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    share_right = models.FloatField(null=True)
    answers_left = models.FloatField(null=True)
    names_left = models.FloatField(null=True)
    name_seconds = models.FloatField(default=0)
    seconds_left = models.FloatField(null=True)
    # Whether the last check failed, and nothing is left to ask that could help the next.
    stalled = models.BooleanField(default=False)
    keep_going = models.BooleanField(default=False)
    check_wanted = models.BooleanField(default=False)
