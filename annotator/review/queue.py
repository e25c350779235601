"""Reading the review queue, and asking for a fresh one when it is out of date."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from annotator.images.bulk import in_parts
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import enqueue, latest_job
from annotator.knowledge.known import topic_of
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project, Tally
from annotator.questions.models import Claim, Reason, Statement
from annotator.review.items import Item
from annotator.review.job_kinds import FIND_CONFLICTS
from annotator.review.models import ReviewQueue
from annotator.rounds.versions import latest_version

# While people are answering the queue is always behind, and this keeps it from crowding out rounds.
REFRESH_EVERY = timedelta(seconds=30)


@dataclass(frozen=True)
class Waiting:
    items: list[Item]
    # Including those beyond the few that are stored.
    count: int
    search: Job | None


def waiting_items(project: Project, search: bool = True) -> Waiting:
    """The queue is searched for only when somebody looks, so it costs other projects nothing."""
    queue = ReviewQueue.objects.filter(project=project).first()
    items = _unsettled(project, queue) if queue else []
    count = len(items) + queue.found - len(queue.items) if queue else 0
    due = queue is None or (_is_behind(project, queue) and (not items or _has_rested(queue)))
    if not (search and due):
        return Waiting(items, count, None)
    job = latest_job(FIND_CONFLICTS, project)
    if job is None or job.state != JobState.RUNNING:
        job = enqueue(FIND_CONFLICTS, project)
    return Waiting(items, count, job)


def _is_behind(project: Project, queue: ReviewQueue) -> bool:
    version = latest_version(project)
    now = (Tally.objects.get(project=project).evidence_revision, version.number if version else 0)
    return now != (queue.evidence_revision, queue.version_number)


def _has_rested(queue: ReviewQueue) -> bool:
    return queue.built_at < timezone.now() - REFRESH_EVERY


def _unsettled(project: Project, queue: ReviewQueue) -> list[Item]:
    """The stored items, less any that a ruling, an undo or an exclusion has since overtaken."""
    items: list[Item] = queue.items
    in_force = Statement.objects.in_force(project)
    standing: set[int] = set()
    shown: set[int] = set()
    for batch in in_parts(pk for item in items for word in item["chain"] for pk in word):
        statements = in_force.filter(pk__in=batch, image__excluded=False)
        standing.update(statements.exclude(other__excluded=True).values_list("id", flat=True))
    for batch in in_parts(image for item in items for image in item["images"]):
        shown.update(
            project.images.filter(pk__in=batch, excluded=False).values_list("id", flat=True)
        )
    rulings = in_force.filter(answer_id__gt=queue.last_answer_id, answer__reason=Reason.RULING)
    ruled = set()
    for image, other, claim in rulings.values_list("image_id", "other_id", "claim"):
        ruled.add(topic_of(image, other))
        if claim == Claim.UNUSABLE:
            shown.discard(image)
    classes = current_class_ids(project)
    return [
        item | {"class_id": classes.get(item["class_id"] or 0)}
        for item in items
        if tuple(item["images"]) not in ruled
        and shown.issuperset(item["images"])
        and all(standing.issuperset(word) for word in item["chain"])
    ]
