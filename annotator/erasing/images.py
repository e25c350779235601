"""Erasing images and what was said about them, and which model versions learned from them."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Min, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.core.arrays import DamagedFile
from annotator.core.errors import Refusal
from annotator.erasing.job_kinds import SCRUB
from annotator.erasing.leftovers import delete_leftovers
from annotator.exchange.exporting.archives import exports_of
from annotator.gallery.models import EmbeddingMap
from annotator.image_imports.starting import never_started
from annotator.images.bulk import in_parts
from annotator.images.models import (
    Image,
    ImageRole,
    Labels,
    images_for_test,
    import_is_running,
)
from annotator.images.storage import delete_files
from annotator.jobs.kinds import KINDS, Queue
from annotator.jobs.models import UNFINISHED, Job, JobState
from annotator.jobs.queueing import cancel, enqueue
from annotator.knowledge.certified import forget_erased
from annotator.knowledge.predictions import load_predictions
from annotator.projects.access import Access
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally, raise_revision
from annotator.questions.models import Answer, Question, Statement
from annotator.review.models import ReviewQueue
from annotator.rounds.features import drop_shard
from annotator.rounds.models import FeaturesForTest, OutputsForTest, VersionKind


def statements_about(images: QuerySet[Image]) -> QuerySet[Statement]:
    return Statement.objects.filter(Q(image__in=images) | Q(other__in=images))


def with_their_photos(project: Project, images: QuerySet[Image]) -> QuerySet[Image]:
    """A box's pixels stay for as long as its photo does, so a photo and its boxes go together."""
    if not project.boxes.exists():
        return images
    files = images.values_list(Coalesce("box__photo_sha256", "sha256"))
    same_file = Q(sha256__in=files) | Q(box__photo_sha256__in=files)
    return Image.with_test_set.filter(same_file, project=project)


@transaction.atomic
def erase_images(access: Access, images: QuerySet[Image]) -> None:
    project = access.project
    lock_tally(project)
    images = with_their_photos(project, images)
    doomed = list(images.select_related("box"))
    image_ids = {image.pk for image in doomed}
    answer_ids = set(statements_about(images).values_list("answer_id", flat=True))
    answer_ids |= _delete_questions(project, image_ids)
    for batch in in_parts(image_ids):
        project.classes.filter(example_image_id__in=batch).update(example_image_id=None)
        Image.with_test_set.filter(pk__in=batch).delete()
    forget_erased(project, list(image_ids))
    emptied = _retract_emptied(answer_ids)
    own_count = sum(image.role != ImageRole.TEST for image in doomed)
    raise_revision(project, image_count=-own_count, answer_count=-emptied, classes_revision=1)
    for job in long_work(project):
        cancel(job)
    drop_views_of_images(project)
    exports_of(project).exclude(state=JobState.RUNNING).delete()
    # Before the commit: a crash then leaves a row to erase again, never a file that nothing lists.
    for sha256 in {image.file_sha256 for image in doomed}:
        project.erased_images.create(sha256=sha256)
    for image in doomed:
        delete_files(image)
    # The whole import, or its sender would start it with some files silently missing.
    never_started(project).delete()
    delete_leftovers(project)
    # Last, because the job waits only for work that began before it was made.
    enqueue(SCRUB, project, user=access.user)


@transaction.atomic
def remove_test_set(project: Project) -> int:
    """Unlike erased images, these may be imported again, for the test or to be labelled."""
    lock_tally(project)
    if import_is_running(project):
        raise Refusal("An import is running. Wait for it, or stop it first.")
    doomed = list(images_for_test(project).select_related("box"))
    OutputsForTest.objects.filter(version__project=project).delete()
    for shard in FeaturesForTest.objects.filter(body__project=project):
        drop_shard(shard)
    for batch in in_parts(image.pk for image in doomed):
        Image.with_test_set.filter(pk__in=batch).delete()
    for image in doomed:
        delete_files(image)
    project.imports.filter(labels=Labels.TEST).exclude(pieces__isnull=False).delete()
    return len(doomed)


def drop_views_of_images(project: Project) -> None:
    """Both are made again when somebody looks."""
    EmbeddingMap.objects.filter(project=project).delete()
    ReviewQueue.objects.filter(project=project).delete()


def _delete_questions(project: Project, image_ids: set[int]) -> set[int]:
    """Returns the ids of their answers."""
    project.questions.exclude(companions=[]).update(companions=[])
    shown = project.questions.values_list("id", "image_ids")
    answer_ids: set[int] = set()
    for batch in in_parts(pk for pk, ids in shown.iterator() if not image_ids.isdisjoint(ids)):
        answer_ids.update(Answer.objects.filter(question__in=batch).values_list("id", flat=True))
        Question.objects.filter(pk__in=batch).delete()
    return answer_ids


def _retract_emptied(answer_ids: set[int]) -> int:
    """An answer with nothing left to say stops counting. Its time and cost stay spent."""
    count = 0
    for batch in in_parts(answer_ids):
        emptied = Answer.objects.live().filter(pk__in=batch, statements=None)
        count += emptied.update(retracted_at=timezone.now())
    return count


def long_work(project: Project) -> list[Job]:
    """Erasing cancels these: a deep round or an export under way may hold the images in memory."""
    slow = [name for name, kind in KINDS.items() if kind.queue == Queue.SLOW]
    both = project.jobs.filter(kind__in=slow), exports_of(project)
    return [job for jobs in both for job in jobs.filter(state__in=UNFINISHED)]


@dataclass(frozen=True)
class Lineage:
    """Every version from `first` to `last`, of which the `deep` ones trained the backbone."""

    first: int
    last: int
    deep: list[int]

    def __str__(self) -> str:
        if self.first == self.last:
            return f"model version {self.first}"
        return f"model versions {self.first} to {self.last}"


def lineage_of(project: Project, images: QuerySet[Image]) -> Lineage | None:
    """A round learns from every pool image that is embedded, answered or not.

    A pruned version no longer says which those were, and counts unless a later one rules it out.
    """
    pool = images.filter(role=ImageRole.POOL)
    image_ids = list(pool.values_list("id", flat=True))
    if not image_ids:
        return None
    versions = project.versions.order_by("number")
    if imported_at := pool.aggregate(first=Min("origin__created_at"))["first"]:
        versions = versions.filter(created_at__gte=imported_at)
    innocent = 0
    for version in versions.exclude(folder="").defer("audit_outputs"):
        try:
            if (load_predictions(version).rows(image_ids) >= 0).any():
                break
        except DamagedFile:
            continue
        innocent = version.number
    kinds = dict(versions.filter(number__gt=innocent).values_list("number", "kind"))
    deep = [number for number, kind in kinds.items() if kind == VersionKind.DEEP]
    return Lineage(min(kinds), max(kinds), deep) if kinds else None
