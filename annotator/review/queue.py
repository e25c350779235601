"""The review queue: reading it, and the job that refills it, the most harmful first."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotator.images.bulk import in_parts
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import enqueue, latest_job
from annotator.jobs.running import Run
from annotator.knowledge.consensus import Topic, topic_of
from annotator.knowledge.contradictions import Chain, Forest, Word, load_words
from annotator.knowledge.grouping import stored_groups
from annotator.knowledge.labels import ModelView
from annotator.knowledge.statements import in_force
from annotator.knowledge.usable import unfit_images
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project, Tally
from annotator.projects.revisions import lock_tally
from annotator.questions.models import Claim, Outcome, Reason, excluded_user_ids
from annotator.review.job_kinds import FIND_CONFLICTS
from annotator.review.models import Item, ReviewQueue, Trouble
from annotator.rounds.versions import latest_version
from training.constants import TRUSTED

# While people are answering the queue is always behind, and this keeps it from crowding out rounds.
REFRESH_EVERY = timedelta(seconds=30)
ITEMS_KEPT = 200
VOICES_KEPT = 5
# "Can't tell" puts nothing false into the evidence, so it ranks below the rest.
UNSURE_WEIGHT = 0.25
REPEATED = 2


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
    now = Tally.objects.get(project=project).evidence_revision, _judge_number(project)
    return now != (queue.evidence_revision, queue.version_number)


def _judge_number(project: Project) -> int:
    """It changes when a round has judged the answers anew."""
    if project.of_individuals:
        return stored.evidence_revision if (stored := stored_groups(project)) else 0
    return version.number if (version := latest_version(project)) else 0


def _has_rested(queue: ReviewQueue) -> bool:
    return queue.built_at < timezone.now() - REFRESH_EVERY


def _unsettled(project: Project, queue: ReviewQueue) -> list[Item]:
    """The stored items, less any that a ruling, an undo or an exclusion has since overtaken."""
    items: list[Item] = queue.items
    evidence = in_force(project)
    standing: set[int] = set()
    shown: set[int] = set()
    for batch in in_parts(pk for item in items for word in item["chain"] for pk in word):
        statements = evidence.filter(pk__in=batch, image__excluded=False)
        standing.update(statements.exclude(other__excluded=True).values_list("id", flat=True))
    for batch in in_parts(image for item in items for image in item["images"]):
        shown.update(
            project.images.filter(pk__in=batch, excluded=False).values_list("id", flat=True)
        )
    rulings = evidence.filter(answer_id__gt=queue.last_answer_id, answer__reason=Reason.RULING)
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


def refill_queue(run: Run) -> dict[str, int]:
    project = run.project
    as_of = {
        "evidence_revision": Tally.objects.get(project=project).evidence_revision,
        "last_answer_id": project.answers.aggregate(last=Max("id"))["last"] or 0,
        "version_number": _judge_number(project),
    }
    items = find_items(project, ModelView.of(project))
    with transaction.atomic():
        lock_tally(project)
        found = {"items": items[:ITEMS_KEPT], "found": len(items)}
        ReviewQueue.objects.update_or_create(project=project, defaults=as_of | found)
    return {"found": len(items)}


def find_items(project: Project, model: ModelView) -> list[Item]:
    said = load_words(project, model.chance_wrong)
    contested = {topic for topic, words in said.items() if sum(w.definite for w in words) > 1}
    forest = Forest(word for topic in said if topic not in contested for word in said[topic])

    items = [_item(Trouble.DISAGREEMENT, forest, topic, said[topic]) for topic in contested]
    items += _contradictions(forest)
    listed = {tuple(item["images"]) for item in items}
    for word in forest.words:
        if 1 - word.doubt < TRUSTED and word.definite and not (word.ruling or word.topic in listed):
            guess = word.label and model.guess(word.topic[0])
            items.append(_item(Trouble.DOUBT, forest, word.topic, [word], guess, word.doubt))
    items += _unsure(project, said, forest)
    return sorted(items, key=lambda item: (-item["harm"], item["images"]))


def _item(
    trouble: Trouble,
    forest: Forest,
    topic: Topic,
    words: list[Word],
    class_id: int | None = None,
    chance: float = 1,
) -> Item:
    stake = forest.stake(topic)
    return Item(
        trouble=trouble,
        images=list(topic),
        chain=[word.statement_ids[:VOICES_KEPT] for word in words],
        class_id=class_id,
        stake=stake,
        harm=stake * chance,
    )


def _contradictions(forest: Forest) -> Iterator[Item]:
    """One for each suspect answer, as a single slip can spoil hundreds of chains."""
    chains = list(forest.contradictions())
    spoils = Counter(word for chain in chains for word in chain.words)

    def suspicion(word: Word) -> tuple[float, ...]:
        doubt = round(word.doubt, 1)
        return not word.ruling, doubt, -len(word.statement_ids), spoils[word], word.statement_ids[0]

    def urgency(chain: Chain) -> tuple[float, ...]:
        return *max(map(suspicion, chain.words)), -len(chain.words)

    suspects: set[Word] = set()
    for chain in sorted(chains, key=urgency, reverse=True):
        if suspects.isdisjoint(chain.words):
            suspects.add(suspect := max(chain.words, key=suspicion))
            yield _item(Trouble.CONTRADICTION, forest, suspect.topic, chain.words, chain.class_id)


def _unsure(project: Project, said: dict[Topic, list[Word]], forest: Forest) -> Iterator[Item]:
    """A question that got "can't tell" again and again, or an image that mostly does."""
    answers = project.answers.live().filter(outcome=Outcome.UNSURE, question__isnull=False)
    answers = answers.exclude(reason=Reason.CHECK)
    answers = answers.exclude(author__in=excluded_user_ids(project))
    unfit = unfit_images(project)
    questions = Counter(
        tuple(sorted(shown))
        for shown in answers.values_list("question__image_ids", flat=True)
        if len(shown) <= 2 and unfit.isdisjoint(shown)
    )
    doubts = Counter(image for topic in questions.elements() for image in topic)
    told = Counter(image for topic in said for image in topic)
    topics = {topic for topic, count in questions.items() if count >= REPEATED}
    covered = {image for topic in topics for image in topic}
    topics |= {
        (image,)
        for image, count in doubts.items()
        if count >= REPEATED and count > told[image] and image not in covered
    }
    for topic in topics - said.keys():
        yield _item(Trouble.UNSURE, forest, topic, [], chance=UNSURE_WEIGHT)
