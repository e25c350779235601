from datetime import timedelta

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from annotator.jobs.models import UNFINISHED, Job
from annotator.projects.models import ImageClass, Project

MAX_SUBJECT_LENGTH = 500
RETRY_SOURCE_MINUTES = 1


class ImageRole(models.TextChoices):
    POOL = "pool"
    VALIDATION = "validation"
    AUDIT = "audit"
    # Given by an import, never by the draw. `project.images` leaves these out.
    TEST = "test"


class Labels(models.TextChoices):
    """What an import makes of folder and file names."""

    NONE = "none", "Nothing: ignore them"
    FOLDERS = "folders", "Folders are classes: learn from them"
    TRUTH = "truth", "Folders are classes: use them only to measure accuracy"
    REFERENCES = "references", "Each file is a reference image, named after its class"
    TEST = "test", "Folders are classes: keep these images wholly apart, to test the model"


FOLDERS_ARE_CLASSES = (Labels.FOLDERS, Labels.TRUTH, Labels.TEST)


class Categories(models.TextChoices):
    """What an import makes of its boxes' categories."""

    HINTS = "hints", "Hints for the model"
    CLASSES = "classes", "Hints, and new classes"
    NONE = "none", "Nothing: ignore them"


class Fault(models.TextChoices):
    """What keeps an image that stays in place from being read."""

    MISSING = "missing", "Its file is missing from its source."
    CHANGED = "changed", "Its file has changed since it was imported."
    UNREACHABLE = "unreachable", "Its source cannot be reached."


class ImageSource(models.Model):
    """A folder or a bucket whose images stay where they are."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    location = models.TextField()
    watch_minutes = models.FloatField(null=True, blank=True)
    # Null asks for a check.
    checked_at = models.DateTimeField(null=True, default=timezone.now)
    # A digest of its files at the last check, which the next one skips if it is the same.
    listing = models.CharField(max_length=64, blank=True)
    # Why it could not be read.
    trouble = models.TextField(blank=True)

    def all_images(self) -> models.QuerySet["Image"]:
        return Image.with_test_set.filter(kept_in=self)

    def has_faults(self) -> bool:
        return bool(self.trouble) or self.all_images().filter(fault__gt="").exists()

    def is_due(self) -> bool:
        if self.checked_at is None:
            return True
        minutes = RETRY_SOURCE_MINUTES if self.trouble else self.watch_minutes
        return minutes is not None and timezone.now() >= self.checked_at + timedelta(
            minutes=minutes
        )


class ImageImport(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    name = models.CharField(max_length=500)
    # A path on the server or in a bucket, or empty where the files were uploaded.
    source = models.TextField(blank=True)
    labels = models.CharField(max_length=10, choices=Labels, default=Labels.NONE)
    # Folder levels: 1 is the outermost, -1 holds the file.
    class_level = models.SmallIntegerField(null=True, blank=True)
    subject_level = models.SmallIntegerField(null=True, blank=True)
    has_subject_table = models.BooleanField(default=False)
    # For subjects from capture times: the minutes of pause that end one.
    capture_gap = models.FloatField(null=True, blank=True)
    in_place = models.BooleanField(default=False)
    watch_minutes = models.FloatField(null=True, blank=True)
    has_boxes = models.BooleanField(default=False)
    min_confidence = models.FloatField(null=True, blank=True)
    categories = models.CharField(max_length=10, choices=Categories, blank=True)
    # Frames a second to take from videos, which are skipped without it.
    frame_rate = models.FloatField(null=True, blank=True)
    # The latest run. There is none until the owner starts the import.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Each box and frame counts as one.
    file_count = models.PositiveIntegerField(default=0)
    photos_without_boxes = models.PositiveIntegerField(default=0)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


def import_is_running(project: Project) -> bool:
    return project.imports.filter(job__state__in=UNFINISHED).exists()


class UploadedPiece(models.Model):
    """An uploaded file, or a part of a large one, waiting in storage for its import."""

    origin = models.ForeignKey(ImageImport, models.CASCADE, related_name="pieces")
    path = models.TextField()
    file_size = models.PositiveBigIntegerField()
    offset = models.PositiveBigIntegerField()
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64)


class OwnImages(models.Manager["Image"]):
    """The images to label. Test images are in no query but one that asks for them by name."""

    def get_queryset(self) -> models.QuerySet["Image"]:
        return super().get_queryset().exclude(role=ImageRole.TEST)


class Image(models.Model):
    # Random, so that an id gives away no folder, and so that id order is a uniform shuffle.
    id = models.BigIntegerField(primary_key=True)
    project = models.ForeignKey(Project, models.CASCADE, related_name="images")
    origin = models.ForeignKey(ImageImport, models.SET_NULL, null=True, related_name="images")
    sha256 = models.CharField(max_length=64)
    # The first of its `paths`.
    path = models.TextField()
    format = models.CharField(max_length=10, blank=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    subject = models.CharField(max_length=MAX_SUBJECT_LENGTH, blank=True)
    role = models.CharField(max_length=10, choices=ImageRole)
    is_reference = models.BooleanField(default=False)
    true_class = models.ForeignKey(ImageClass, models.SET_NULL, null=True, related_name="+")
    # The label that an import has already given it, so that importing again gives none twice.
    named_class = models.ForeignKey(
        ImageClass, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    excluded = models.BooleanField(default=False)
    # When it was taken and with which camera, where its file says: "2024-05-01T10:03:22 Make".
    capture = models.TextField(blank=True, default="")
    # A test image's class by name. It has no `true_class` if the project lacked that class.
    test_class = models.TextField(blank=True, default="")
    # Where its file lies, if no copy is stored.
    kept_in = models.ForeignKey(
        ImageSource, models.RESTRICT, null=True, related_name="+", db_index=False
    )
    file_path = models.TextField(blank=True, default="")
    fault = models.CharField(max_length=12, choices=Fault, blank=True, default="")

    objects = OwnImages()
    with_test_set = models.Manager()  # noqa: DJ012 (a manager, not a field)

    class Meta:
        indexes = [
            models.Index(fields=["project", "role", "id"]),
            models.Index(fields=["project", "id"]),
            models.Index(fields=["project", "subject", "role"]),
            # With the class in it, SQLite prefers this to the first, and does not scan the pool.
            models.Index(
                fields=["project", "role", "id", "true_class"],
                condition=models.Q(true_class__isnull=False),
                name="images_with_truth",
            ),
            models.Index(
                fields=["project", "id"], condition=models.Q(excluded=True), name="excluded_images"
            ),
            models.Index(
                fields=["kept_in", "fault"],
                condition=models.Q(kept_in__isnull=False),
                name="images_in_place",
            ),
            models.Index(
                fields=["project", "id"], condition=models.Q(fault__gt=""), name="faulty_images"
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["project", "sha256"], name="one_image_for_same_bytes")
        ]

    @property
    def may_be_box(self) -> bool:
        """A look at the path spares other images a query."""
        return "#xywh=" in self.path

    @property
    def its_box(self) -> "Box | None":
        return getattr(self, "box", None) if self.may_be_box else None

    @property
    def file_sha256(self) -> str:
        return box.photo_sha256 if (box := self.its_box) else self.sha256


class Box(models.Model):
    """Makes its image a part of a photo. The image's hash is of the photo's and of this place."""

    image = models.OneToOneField(Image, models.CASCADE, primary_key=True, related_name="box")
    # Its image's, so that finding a project's boxes takes no scan of its images.
    project = models.ForeignKey(Project, models.CASCADE, related_name="boxes", db_index=False)
    photo_sha256 = models.CharField(max_length=64)
    # All in pixels of the upright photo. The box's own size is its image's.
    photo_width = models.PositiveIntegerField()
    photo_height = models.PositiveIntegerField()
    left = models.PositiveIntegerField()
    top = models.PositiveIntegerField()
    orientation = models.PositiveSmallIntegerField()
    confidence = models.FloatField(null=True)
    category = models.TextField(blank=True)
    category_confidence = models.FloatField(null=True)

    class Meta:
        indexes = [models.Index(fields=["project", "photo_sha256"], name="boxes_of_photo")]


def faulty_images(project: Project) -> models.QuerySet[Image]:
    return Image.with_test_set.filter(project=project, fault__gt="")


def images_for_test(project: Project) -> models.QuerySet[Image]:
    return Image.with_test_set.filter(project=project, role=ImageRole.TEST)


class ImagePath(models.Model):
    """One of the paths at which an image's bytes were found."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="paths", db_index=False)
    path = models.TextField()
    # Of the file as it was then. A later import does not read a file whose fingerprint is here.
    fingerprint = models.BigIntegerField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "path"], name="each_path_once")]


class ErasedImage(models.Model):
    """All that is kept of an erased image, so that importing its folder does not bring it back."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="erased_images")
    sha256 = models.CharField(max_length=64)


class FileNote(models.Model):
    """Why a file was skipped or, where it has an image, what its owner should know."""

    origin = models.ForeignKey(ImageImport, models.CASCADE, related_name="notes")
    image = models.ForeignKey(Image, models.CASCADE, null=True, related_name="+")
    path = models.TextField()
    text = models.TextField()


# Ids stay under 15 digits, which JavaScript and spreadsheets hold exactly.
ID_LIMIT = 2**48


def screen_url(image_id: int) -> str:
    return f"/images/{image_id}/screen"


def thumbnail_url(image_id: int) -> str:
    return f"/images/{image_id}/thumbnail"
