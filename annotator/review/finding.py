"""The job that fills the review queue, the most harmful first."""

from collections import Counter
from collections.abc import Iterator

from django.db import transaction
from django.db.models import Max

from annotator.gallery.labelling import readable_version
from annotator.jobs.running import Run
from annotator.knowledge.known import Topic
from annotator.knowledge.predictions import Predictions, load_predictions
from annotator.projects.models import Project, Tally
from annotator.projects.revisions import lock_tally
from annotator.questions.models import Outcome, Reason
from annotator.review.chains import Chain, Forest
from annotator.review.items import Item, Trouble
from annotator.review.models import ReviewQueue
from annotator.review.words import Word, load_words, unfit_images
from annotator.rounds.versions import latest_version

ITEMS_KEPT = 200
VOICES_KEPT = 5
DOUBTFUL = 0.5
# "Can't tell" puts nothing false into the evidence, so it ranks below the rest.
UNSURE_WEIGHT = 0.25
REPEATED = 2


def refill_queue(run: Run) -> dict[str, int]:
    project = run.project
    version = latest_version(project)
    as_of = {
        "evidence_revision": Tally.objects.get(project=project).evidence_revision,
        "last_answer_id": project.answers.aggregate(last=Max("id"))["last"] or 0,
        "version_number": version.number if version else 0,
    }
    readable = readable_version(project)
    items = find_items(project, load_predictions(readable) if readable else None)
    with transaction.atomic():
        lock_tally(project)
        found = {"items": items[:ITEMS_KEPT], "found": len(items)}
        ReviewQueue.objects.update_or_create(project=project, defaults=as_of | found)
    return {"found": len(items)}


def find_items(project: Project, predictions: Predictions | None) -> list[Item]:
    doubts = {}
    if predictions:
        ids, chances = predictions.statement_ids.tolist(), predictions.wrong.tolist()
        doubts = dict(zip(ids, chances, strict=True))
    said = load_words(project, doubts)
    contested = {topic for topic, words in said.items() if sum(w.definite for w in words) > 1}
    forest = Forest(word for topic in said if topic not in contested for word in said[topic])

    items = [_item(Trouble.DISAGREEMENT, forest, topic, said[topic]) for topic in contested]
    items += _contradictions(forest)
    listed = {tuple(item["images"]) for item in items}
    items += [
        _item(Trouble.DOUBT, forest, word.topic, [word], _guess(predictions, word), word.doubt)
        for word in forest.words
        if word.doubt > DOUBTFUL and word.definite and not word.ruling and word.topic not in listed
    ]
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


def _guess(predictions: Predictions | None, word: Word) -> int | None:
    if predictions is None or word.label is None:
        return None
    (row,) = predictions.rows(word.topic)
    return int(predictions.class_ids[row]) if row >= 0 else None


def _unsure(project: Project, said: dict[Topic, list[Word]], forest: Forest) -> Iterator[Item]:
    """A question that got "can't tell" again and again, or an image that mostly does."""
    answers = project.answers.live().filter(outcome=Outcome.UNSURE, question__isnull=False)
    answers = answers.exclude(reason=Reason.CHECK)
    answers = answers.exclude(author__in=project.excluded_people.values("user"))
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
