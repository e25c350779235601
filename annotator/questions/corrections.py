"""An import that contradicts an earlier one corrects it, where both speak for the same person."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from annotator.images.bulk import in_parts
from annotator.projects.classes import class_names
from annotator.projects.models import Project
from annotator.projects.revisions import raise_revision
from annotator.questions.models import Answer, AnswerImport, Claim, Statement
from annotator.questions.recording import forget_examples, record_answers

# An owner's reference images define their classes, so they are all but never wrong.
REFERENCE_NOISE_RATE = 0.001


class Said(NamedTuple):
    images: frozenset[int]
    person: str  # empty where an import names nobody
    claim: str
    classes: frozenset[str | None]  # by today's names

    def contradicts(self, other: "Said") -> bool:
        if {self.claim, other.claim} == {Claim.ONE_OF, Claim.NONE_OF}:
            allowed, denied = (self, other) if self.claim == Claim.ONE_OF else (other, self)
            return allowed.classes <= denied.classes
        if self.claim == other.claim == Claim.ONE_OF:
            return self.classes.isdisjoint(other.classes)
        return self.claim != other.claim


def said_in(
    statements: QuerySet[Statement], names: dict[int, str], *more: str
) -> Iterator[tuple[Said, list[int | None]]]:
    """Each statement, with the values of `more` fields."""
    rows = statements.values_list(
        *("image_id", "other_id", "claim", "class_ids"),
        *("answer__author__username", "answer__imported_author", *more),
    )
    for image, other, claim, class_ids, username, author, *values in rows.iterator():
        images, classes = frozenset({image, other} - {None}), frozenset(map(names.get, class_ids))
        yield Said(images, username or author, claim, classes), values


def corrections(
    project: Project, coming: Iterable[Said], references: bool = False
) -> dict[Said, list[int]]:
    """The imported answers that each of these replaces. Only references correct references."""
    rows, names = set(coming), class_names(project)
    earlier = defaultdict(list)
    imported = Statement.objects.filter(answer__origin__isnull=False, answer__retracted_at=None)
    for part in in_parts({pk for row in rows for pk in row.images}):
        fields = "answer_id", "overruled_by_id", "answer__origin__noise_rate"
        for said, (pk, ruling, rate) in said_in(imported.filter(image__in=part), names, *fields):
            # What the same file says again stands: it holds several votes, not a correction.
            stands = ruling or said in rows or (rate == REFERENCE_NOISE_RATE and not references)
            earlier[said.images, said.person].append((said, None if stands else pk))
    found = {}
    for row in rows:
        rivals = earlier.get((row.images, row.person), [])
        replaced = [pk for said, pk in rivals if pk and row.contradicts(said)]
        if replaced and all(said != row for said, _ in rivals):
            found[row] = replaced
    return found


def replace_answers(origin: AnswerImport, answer_ids: Iterable[int]) -> None:
    """Undo them on behalf of a later import. The caller holds the project's lock."""
    project = origin.project
    for part in in_parts(answer_ids):
        answers = Answer.objects.filter(pk__in=part, retracted_at=None)
        forgotten = forget_examples(project, Statement.objects.filter(answer__in=answers))
        count = answers.update(retracted_at=timezone.now(), replaced_by=origin)
        raise_revision(project, answer_count=-count, classes_revision=int(forgotten))


def restore_replaced(origin: AnswerImport) -> None:
    """For an import that is undone. What it replaced is said anew, at no new time or cost."""
    own = Statement.objects.filter(answer__origin=origin, answer__replaced_by__isnull=False)
    heirs = {said[:2]: heir for said, (heir,) in said_in(own, {}, "answer__replaced_by")}
    origin.answers.update(replaced_by=None)
    entries = []
    for statement in Statement.objects.filter(answer__replaced_by=origin).select_related("answer"):
        answer = statement.answer
        images = frozenset({statement.image_id, statement.other_id or statement.image_id})
        if heir := heirs.get((images, answer.imported_author)):  # corrected once more since
            Answer.objects.filter(pk=answer.pk).update(replaced_by=heir)
        else:
            kept = ("kind", "reason", "outcome", "origin_id", "imported_author")
            statement.pk = None
            entries.append((Answer(**{name: getattr(answer, name) for name in kept}), [statement]))
    Answer.objects.filter(replaced_by=origin).update(replaced_by=None)
    record_answers(origin.project, entries)
