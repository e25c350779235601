"""Tells a file's new entries from those that the project has, so that nothing counts twice."""

from collections import Counter
from collections.abc import Iterator

from annotator.exchange.importing.examples import with_examples
from annotator.exchange.parsing.answers import Entry
from annotator.projects.classes import class_names
from annotator.projects.models import Project
from annotator.questions.models import PAIR_CLAIMS, Claim, Lane, Statement

# The images in either order, the claim, and its classes.
Said = tuple[frozenset[int], str, frozenset[str | None]]


def claim_of(entry: Entry) -> Claim:
    if entry.same is not None:
        return Claim.SAME if entry.same else Claim.DIFFERENT
    if entry.unusable:
        return Claim.UNUSABLE
    return Claim.ONE_OF if entry.classes else Claim.NONE_OF


def new_answers(project: Project, entries: list[Entry]) -> list[Entry]:
    """A row that names its annotator repeats their answer; one that does not repeats anyone's."""
    by_person: Counter[tuple[Said, str]] = Counter()
    by_anyone = set()
    for said, person in _standing(project):
        by_person[said, person] += 1
        by_anyone.add(said)
    fresh = []
    for entry in entries:
        classes = frozenset(entry.classes or entry.not_classes)
        said = frozenset(entry.images), claim_of(entry).value, classes
        if by_person[said, entry.annotator] > 0:
            by_person[said, entry.annotator] -= 1
        elif entry.annotator or said not in by_anyone:
            fresh.append(entry)
    return with_examples(project, fresh)


def _standing(project: Project) -> Iterator[tuple[Said, str]]:
    """Overruled and excluded answers are here too: importing one again must not revive it."""
    names = class_names(project)
    rows = Statement.objects.filter(project=project, answer__retracted_at=None).values_list(
        *("image_id", "other_id", "claim", "class_ids"),
        *("answer__author__username", "answer__imported_author"),
    )
    for image, other, claim, class_ids, username, imported_author in rows.iterator():
        images = frozenset({image, other} - {None})
        yield (images, claim, frozenset(map(names.get, class_ids))), username or imported_author


def new_truths(project: Project, entries: list[Entry]) -> list[Entry]:
    names = class_names(project)
    told = project.images.filter(true_class__isnull=False).values_list("id", "true_class")
    truth = {pk: names.get(class_id) for pk, class_id in told.iterator()}
    once = {entry.images[0]: entry for entry in entries}
    return [entry for pk, entry in once.items() if truth.get(pk) != entry.classes[0]]


def new_questions(project: Project, entries: list[Entry]) -> list[Entry]:
    """The pairs that are neither answered nor on the owner's list already."""
    answered = Statement.objects.in_force(project).filter(claim__in=PAIR_CLAIMS)
    seen = set(map(frozenset, answered.values_list("image_id", "other_id").iterator()))
    listed = project.questions.filter(lane=Lane.REQUESTED)
    seen.update(map(frozenset, listed.values_list("image_ids", flat=True).iterator()))
    fresh = []
    for entry in entries:
        if frozenset(entry.images) not in seen:
            seen.add(frozenset(entry.images))
            fresh.append(entry)
    return fresh
