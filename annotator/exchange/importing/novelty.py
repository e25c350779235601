"""What a file adds: nothing twice, and for each class a label on an image that is learnt from."""

from collections import Counter
from dataclasses import replace

from annotator.exchange.parsing.answers import Entry
from annotator.image_imports.roles import held_aside_ids
from annotator.images.models import ImageRole
from annotator.knowledge.consensus import given_labels
from annotator.knowledge.statements import in_force
from annotator.projects.classes import class_names
from annotator.projects.models import Project
from annotator.questions.corrections import Said, corrections, said_in
from annotator.questions.models import PAIR_CLAIMS, Claim, Lane, Statement


def claim_of(entry: Entry) -> Claim:
    if entry.same is not None:
        return Claim.SAME if entry.same else Claim.DIFFERENT
    if entry.unusable:
        return Claim.UNUSABLE
    return Claim.ONE_OF if entry.classes else Claim.NONE_OF


def new_answers(project: Project, entries: list[Entry]) -> list[Entry]:
    """A row that names its annotator repeats their answer; one that does not repeats anyone's."""
    # Overruled and excluded answers are here too: importing one again must not revive it.
    standing = Statement.objects.filter(project=project, answer__retracted_at=None)
    by_person = Counter(said for said, _ in said_in(standing, class_names(project)))
    by_anyone = {Said(said.images, "", said.claim, said.classes) for said in by_person}
    rows = [
        Said(frozenset(e.images), e.annotator, claim_of(e), frozenset(e.classes or e.not_classes))
        for e in entries
    ]
    corrected = corrections(project, rows) if by_person else {}
    fresh = []
    for entry, said in zip(entries, rows, strict=True):
        if by_person[said] > 0:
            by_person[said] -= 1
        # A correction counts even if somebody has said the same, unless it only reports that.
        elif said not in by_anyone or (said in corrected and not entry.exported):
            fresh.append(replace(entry, replaces=corrected[said]) if said in corrected else entry)
    return with_examples(project, fresh)


def new_truths(project: Project, entries: list[Entry]) -> list[Entry]:
    names = class_names(project)
    told = project.images.filter(true_class__isnull=False).values_list("id", "true_class")
    truth = {pk: names.get(class_id) for pk, class_id in told.iterator()}
    once = {entry.images[0]: entry for entry in entries}
    return [entry for pk, entry in once.items() if truth.get(pk) != entry.classes[0]]


def new_questions(project: Project, entries: list[Entry]) -> list[Entry]:
    """The pairs that are neither answered nor on the owner's list already."""
    answered = in_force(project).filter(claim__in=PAIR_CLAIMS)
    seen = set(map(frozenset, answered.values_list("image_id", "other_id").iterator()))
    listed = project.questions.filter(lane=Lane.REQUESTED)
    seen.update(map(frozenset, listed.values_list("image_ids", flat=True).iterator()))
    fresh = []
    for entry in entries:
        if frozenset(entry.images) not in seen:
            seen.add(frozenset(entry.images))
            fresh.append(entry)
    return fresh


def held_out_ids(project: Project) -> set[int]:
    return set(project.images.exclude(role=ImageRole.POOL).values_list("id", flat=True))


def with_examples(project: Project, entries: list[Entry]) -> list[Entry]:
    """Only labels that can move to the pool stay references, and a class with no other gets one."""
    held_out = held_out_ids(project)
    aside = {each.images[0] for each in entries if len(each.classes) == 1} & held_out
    fixed = held_aside_ids(aside)
    entries = [replace(e, reference=False) if e.images[0] in fixed else e for e in entries]
    moving = {each.images[0] for each in entries if each.reference}
    wanting = classes_without_example(project, entries, held_out - moving)
    for position, each in enumerate(entries):
        if len(each.classes) == 1 and each.classes[0] in wanting and each.images[0] not in fixed:
            wanting.remove(each.classes[0])
            entries[position] = replace(each, reference=True)
    return entries


def classes_without_example(project: Project, entries: list[Entry], held_out: set[int]) -> set[str]:
    """Those that the entries name, and that neither they nor earlier answers name in the pool."""
    labels = [(each.images[0], each.classes[0]) for each in entries if len(each.classes) == 1]
    wanting = {name for _, name in labels} - {name for pk, name in labels if pk not in held_out}
    if wanting:
        names = class_names(project)
        wanting -= {names[pk] for pk in given_labels(project, ImageRole.POOL).values()}
    return wanting
