"""Writes new entries.

Each kind does what it can beforehand, and yields the rest. That is called with the project's lock
held, in one transaction.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy

from annotator.exchange.importing.novelty import held_out_ids
from annotator.exchange.importing.staging import staged
from annotator.exchange.parsing.answers import Entry
from annotator.image_imports.roles import make_references
from annotator.images.bulk import in_parts
from annotator.images.models import Image
from annotator.projects.classes import ensure_classes
from annotator.projects.models import Project, QuestionKind
from annotator.projects.revisions import raise_revision
from annotator.questions.corrections import replace_answers
from annotator.questions.models import AnswerImport, Lane, Reason
from annotator.questions.queue import Draft, add_questions
from annotator.questions.recording import label_statement, offer_examples

Save = Callable[[AnswerImport], object]


@contextmanager
def answers(project: Project, entries: list[Entry]) -> Iterator[Save]:
    def save(file: AnswerImport) -> None:
        class_ids = _class_ids(project, waiting.class_names)
        # First, while they can still move: a class's only label must not be kept for the audit.
        make_references(project, [entry.images[0] for entry in entries if entry.reference])
        waiting.give_classes(class_ids)
        for rate, part in waiting.parts.items():
            origin = copy(file)
            origin.noise_rate = rate
            origin.save()
            replace_answers(origin, [pk for entry in part.entries for pk in entry.replaces])
            waiting.copy_in(part, origin)
            raise_revision(
                project,
                answer_count=len(part.entries),
                seconds_spent=part.seconds,
                money_spent=part.cost,
            )
        if class_ids:
            _offer_examples(project, entries, class_ids)

    with staged(project, entries) as waiting:
        yield save


@contextmanager
def truths(project: Project, entries: list[Entry]) -> Iterator[Save]:
    members = defaultdict(list)
    for entry in entries:
        members[entry.classes[0]].append(entry.images[0])

    def save(file: AnswerImport) -> None:
        for name, class_id in _class_ids(project, list(members)).items():
            for part in in_parts(members[name]):
                Image.objects.filter(pk__in=part).update(true_class=class_id)
        raise_revision(project)

    yield save


@contextmanager
def questions(project: Project, entries: list[Entry]) -> Iterator[Save]:
    drafts = [Draft(QuestionKind.PAIR, entry.images, Reason.REQUESTED) for entry in entries]
    yield lambda file: add_questions(project, Lane.REQUESTED, drafts)


def _class_ids(project: Project, names: list[str]) -> dict[str, int]:
    return {name: each.pk for name, each in ensure_classes(project, names).items()}


def _offer_examples(project: Project, entries: list[Entry], class_ids: dict[str, int]) -> None:
    excluded = project.images.filter(excluded=True).values_list("id", flat=True)
    hidden = held_out_ids(project).union(excluded)
    firsts = {
        entry.classes[0]: entry.images[0]
        for entry in reversed(entries)
        if len(entry.classes) == 1 and entry.images[0] not in hidden
    }
    offer_examples(project, [label_statement(pk, [class_ids[name]]) for name, pk in firsts.items()])
