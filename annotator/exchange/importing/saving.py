"""Writes new entries. The caller holds the project's lock, in one transaction."""

from collections import defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User

from annotator.exchange.importing.novelty import claim_of
from annotator.exchange.parsing.answers import Entry
from annotator.images.bulk import in_parts
from annotator.images.models import Image
from annotator.images.roles import make_references
from annotator.projects.classes import ensure_classes
from annotator.projects.models import Project, QuestionKind, Role
from annotator.projects.revisions import raise_revision
from annotator.questions.answering import MAX_SECONDS
from annotator.questions.models import Answer, AnswerImport, Lane, Outcome, Reason, Statement
from annotator.questions.queue import Draft, add_questions
from annotator.questions.recording import record_answers

BATCH = 5000


@dataclass(frozen=True)
class Provenance:
    file_name: str
    sha256: str
    user: User | None


def save_answers(project: Project, entries: list[Entry], provenance: Provenance) -> None:
    class_ids = _class_ids(project, entries)
    # First, while they can still move: a class's only label must not be kept aside for the audit.
    make_references(project, [entry.images[0] for entry in entries if entry.reference])
    origins = {
        rate: AnswerImport.objects.create(
            project=project,
            name=provenance.file_name[:500],
            sha256=provenance.sha256,
            noise_rate=rate,
            created_by=provenance.user,
        )
        for rate in dict.fromkeys(entry.noise_rate for entry in entries)
    }
    for batch in in_parts(entries, BATCH):
        rows = [
            (_answer(project, entry, origins[entry.noise_rate]), [_statement(entry, class_ids)])
            for entry in batch
        ]
        record_answers(project, rows)


def save_truths(project: Project, entries: list[Entry], provenance: Provenance) -> None:
    class_ids = _class_ids(project, entries)
    members = defaultdict(list)
    for entry in entries:
        members[class_ids[entry.classes[0]]].append(entry.images[0])
    for class_id, image_ids in members.items():
        for part in in_parts(image_ids):
            Image.objects.filter(pk__in=part).update(true_class=class_id)
    raise_revision(project)


def save_questions(project: Project, entries: list[Entry], provenance: Provenance) -> None:
    drafts = (Draft(QuestionKind.PAIR, entry.images, Reason.REQUESTED) for entry in entries)
    add_questions(project, Lane.REQUESTED, drafts)


def _class_ids(project: Project, entries: list[Entry]) -> dict[str, int]:
    names = dict.fromkeys(name for each in entries for name in each.classes + each.not_classes)
    return {name: each.pk for name, each in ensure_classes(project, names).items()}


def _answer(project: Project, entry: Entry, origin: AnswerImport) -> Answer:
    kind = QuestionKind.LABEL if entry.same is None else QuestionKind.PAIR
    seconds = None if entry.seconds is None else min(entry.seconds, MAX_SECONDS)
    return Answer(
        kind=kind,
        reason=Reason.IMPORTED,
        outcome=Outcome.UNUSABLE if entry.unusable else Outcome.ANSWERED,
        origin=origin,
        imported_author=entry.annotator,
        seconds=seconds,
        cost=project.price_of(kind, seconds, Role.ANNOTATOR),
    )


def _statement(entry: Entry, class_ids: dict[str, int]) -> Statement:
    return Statement(
        claim=claim_of(entry),
        image_id=entry.images[0],
        other_id=None if entry.same is None else entry.images[1],
        class_ids=sorted(class_ids[name] for name in entry.classes or entry.not_classes),
    )
