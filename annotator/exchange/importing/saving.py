"""Writes new entries. The caller holds the project's lock, in one transaction."""

import json
from collections import defaultdict
from copy import copy
from functools import cache

from django.db.models import Sum

from annotator.asking.answering import MAX_SECONDS
from annotator.exchange.importing.novelty import claim_of, held_out_ids
from annotator.exchange.parsing.answers import Entry
from annotator.image_imports.roles import make_references
from annotator.images.bulk import in_parts, insert_rows
from annotator.images.models import Image
from annotator.projects.classes import ensure_classes
from annotator.projects.models import Project, QuestionKind, Role
from annotator.projects.revisions import raise_revision
from annotator.questions.corrections import replace_answers
from annotator.questions.models import Answer, AnswerImport, Lane, Outcome, Reason, Statement
from annotator.questions.queue import Draft, add_questions
from annotator.questions.recording import label_statement, offer_examples

# As plain imported labels, these would join the audit, although a model's guess led to them.
KEPT_REASONS = (Reason.CLEANING, Reason.BULK, Reason.CERTIFICATE)


def save_answers(project: Project, entries: list[Entry], file: AnswerImport) -> None:
    class_ids = _class_ids(project, entries)
    # First, while they can still move: a class's only label must not be kept aside for the audit.
    make_references(project, [entry.images[0] for entry in entries if entry.reference])
    by_rate = defaultdict(list)
    for entry in entries:
        by_rate[entry.noise_rate].append(entry)
    for rate, alike in by_rate.items():
        origin = copy(file)
        origin.noise_rate = rate
        origin.save()
        replace_answers(origin, [pk for entry in alike for pk in entry.replaces])
        _insert_answers(origin, alike)
        _insert_statements(origin, alike, class_ids)
    _offer_examples(project, entries, class_ids)


def save_truths(project: Project, entries: list[Entry], file: AnswerImport) -> None:
    class_ids = _class_ids(project, entries)
    members = defaultdict(list)
    for entry in entries:
        members[class_ids[entry.classes[0]]].append(entry.images[0])
    for class_id, image_ids in members.items():
        for part in in_parts(image_ids):
            Image.objects.filter(pk__in=part).update(true_class=class_id)
    raise_revision(project)


def save_questions(project: Project, entries: list[Entry], file: AnswerImport) -> None:
    drafts = (Draft(QuestionKind.PAIR, entry.images, Reason.REQUESTED) for entry in entries)
    add_questions(project, Lane.REQUESTED, drafts)


def _class_ids(project: Project, entries: list[Entry]) -> dict[str, int]:
    names = dict.fromkeys(name for each in entries for name in each.classes + each.not_classes)
    return {name: each.pk for name, each in ensure_classes(project, names).items()}


def _insert_answers(origin: AnswerImport, entries: list[Entry]) -> None:
    """As `record_answers` does, but with no object for each row, which is most of its time."""
    project, rows = origin.project, []
    for entry in entries:
        kind = QuestionKind.LABEL if entry.same is None else QuestionKind.PAIR
        outcome = Outcome.UNUSABLE if entry.unusable else Outcome.ANSWERED
        seconds = None if entry.seconds is None else min(entry.seconds, MAX_SECONDS)
        cost = project.price_of(kind, seconds, Role.ANNOTATOR)
        reason = entry.reason if entry.reason in KEPT_REASONS else Reason.IMPORTED
        rows.append((str(kind), str(outcome), str(reason), entry.annotator, seconds, cost))
    template = Answer(project=project, origin=origin)
    insert_rows(template, ["kind", "outcome", "reason", "imported_author", "seconds", "cost"], rows)
    spent = origin.answers.aggregate(
        seconds_spent=Sum("seconds", default=0), money_spent=Sum("cost", default=0)
    )
    raise_revision(project, answer_count=len(rows), **spent)


def _insert_statements(
    origin: AnswerImport, entries: list[Entry], class_ids: dict[str, int]
) -> None:
    """The import's answers have ids in the order of their entries."""

    @cache
    def ids_of(names: tuple[str, ...]) -> str:
        return json.dumps(sorted(class_ids[name] for name in names))

    answer_ids = origin.answers.order_by("id").values_list("id", flat=True)
    rows = (
        (
            answer_id,
            str(claim_of(entry)),
            entry.images[0],
            None if entry.same is None else entry.images[1],
            ids_of(entry.classes or entry.not_classes),
        )
        for answer_id, entry in zip(list(answer_ids), entries, strict=True)
    )
    columns = ["answer_id", "claim", "image_id", "other_id", "class_ids"]
    insert_rows(Statement(project=origin.project), columns, rows)


def _offer_examples(project: Project, entries: list[Entry], class_ids: dict[str, int]) -> None:
    excluded = project.images.filter(excluded=True).values_list("id", flat=True)
    hidden = held_out_ids(project).union(excluded)
    firsts = {
        entry.classes[0]: entry.images[0]
        for entry in reversed(entries)
        if len(entry.classes) == 1 and entry.images[0] not in hidden
    }
    offer_examples(project, [label_statement(pk, [class_ids[name]]) for name, pk in firsts.items()])
