"""Which images are learnt from, and which only measure.

Three rules hold whatever order images, subjects, references and answers arrive in: a subject's
images share one role, a reference is in the pool, and an image that an answer mentions never
moves, unless it becomes a reference and `held_aside_ids` lets it go. A change that would break one
of them is refused.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.images.bulk import images_with_ids, in_parts, insert_images, save_images
from annotator.images.models import Image, ImageRole, images_for_test
from annotator.images.roles import drawn_role
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally, raise_revision
from annotator.questions.queue import reopen, withdraw_questions_about

# A project's first images are not left to the draw, or a tiny one might have no pair to ask.
FIRST_IN_POOL = 4
# Undone answers count too, since a model may have been trained on them.
ANSWERED = Q(statements__isnull=False) | Q(statements_as_other__isnull=False)


def imbalance(project: Project) -> str | None:
    """A warning where the subjects are so few that the draw left a vital role empty."""
    if not project.images.filter(subject__gt="").exists():
        return None
    purposes = {ImageRole.POOL: "to learn from", ImageRole.AUDIT: "to measure accuracy"}
    for role, purpose in purposes.items():
        if not project.images.filter(role=role).exists():
            return (
                "A subject's images stay together, and with so few subjects none is left "
                f"{purpose}. Add more subjects, or use smaller ones."
            )
    return None


def shared_subjects(project: Project) -> str | None:
    """A warning where test images have subjects that the images to label have too."""
    own = project.images.filter(subject__gt="").values("subject")
    shared = images_for_test(project).filter(subject__gt="").filter(subject__in=own)
    if not (count := shared.count()):
        return None
    subject = min(shared.values_list("subject", flat=True).distinct())
    return (
        f"{count:,} of the test images share a subject, such as “{subject}”, with the images to "
        "label, so the test accuracy may flatter the model."
    )


@transaction.atomic
def make_references(project: Project, image_ids: Iterable[int]) -> list[int]:
    """Move images to the pool for good, with their subjects. Returns those that cannot move."""
    lock_tally(project)
    images = [image for image in images_with_ids(project, image_ids) if not image.is_reference]
    for image in images:
        image.is_reference = True
    return [image.pk for image in save_with_roles(project, images)]


def save_with_roles(project: Project, images: Sequence[Image]) -> list[Image]:
    """Save images that are new, or that have gained a subject or become references.

    The caller holds the project's lock. Returns the images whose change would break a rule, which
    are not saved.
    """
    new = [image for image in images if not image.role]
    known = [image for image in images if image.role]
    refused = _assign_roles(project, images)
    refused_ids = {image.pk for image in refused}
    accepted = [image for image in known if image.pk not in refused_ids]
    if new or accepted:
        insert_images(new)
        save_images(accepted, ["subject", "role", "is_reference"])
        raise_revision(project, image_count=len(new))
    if new:
        reopen(project)  # At once, so that they can be asked about before they are embedded.
    return refused


def held_aside_ids(image_ids: Iterable[int]) -> set[int]:
    """Those that answers keep from becoming references.

    Imported pairs alone do not hold an image with no subject: they measure no accuracy, and a
    dataset's pairs often come in before its few labels.
    """
    holding = (
        Q(subject__gt="")
        | Q(statements__isnull=False, statements__other__isnull=True)
        | Q(statements__isnull=False, statements__answer__origin__isnull=True)
        | Q(statements_as_other__isnull=False, statements_as_other__answer__origin__isnull=True)
    )
    return _ids_where(holding, _ids_where(ANSWERED, image_ids))


def _assign_roles(project: Project, images: Sequence[Image]) -> list[Image]:
    """A subject's stored images move along with its newcomers."""
    before = {image.pk: image.role for image in images if image.role}
    references = {image.pk for image in images if image.is_reference and not image.subject}
    references &= before.keys()
    answered = _ids_where(ANSWERED, before.keys() - references) | held_aside_ids(references)
    groups: dict[str, list[Image]] = defaultdict(list)
    for image in images:
        groups[image.subject or image.sha256].append(image)
    stored_roles = _subject_roles(project, {image.subject for image in images} - {""})
    refused: list[Image] = []
    moved: list[int] = []
    in_pool = project.images.filter(role=ImageRole.POOL)[:FIRST_IN_POOL].count()
    for key, group in groups.items():
        stored_role = stored_roles.get(key)
        members = project.images.filter(subject=key) if stored_role else None
        needed, misfits = _needed_role(group, answered, stored_role, members)
        is_first = not before and in_pool < (1 if group[0].subject else FIRST_IN_POOL)
        drawn = ImageRole.POOL if is_first else drawn_role(project.seed, key)
        role = str(needed or stored_role or drawn)
        in_pool += role == ImageRole.POOL
        refused += misfits
        for image in group:
            image.role = image.role if image.pk in answered else role
        if members is not None and role != stored_role:
            moved += _ids(members)
            members.update(role=role)
    stay = {image.pk for image in refused}
    moved += [i.pk for i in images if before.get(i.pk, i.role) != i.role and i.pk not in stay]
    if moved:
        withdraw_questions_about(project, moved)
    return refused


def _needed_role(
    group: list[Image], answered: set[int], stored_role: str | None, members: QuerySet[Image] | None
) -> tuple[str | None, list[Image]]:
    """The role that a subject has to take, if any, and the newcomers that need another."""
    needs = [(image, image.role) for image in group if image.pk in answered]
    needs += [(image, ImageRole.POOL) for image in group if image.is_reference]
    if not needs:
        return None, []
    role: str | None = needs[0][1]
    if members is not None and role != stored_role and _cannot_move(members):
        role = stored_role
    return role, list({image.pk: image for image, need in needs if need != role}.values())


def _cannot_move(images: QuerySet[Image]) -> bool:
    return images.filter(is_reference=True).exists() or images.filter(ANSWERED).exists()


def _ids_where(condition: Q, image_ids: Iterable[int]) -> set[int]:
    parts = (Image.objects.filter(condition, pk__in=part) for part in in_parts(image_ids))
    return {pk for part in parts for pk in _ids(part)}


def _subject_roles(project: Project, subjects: set[str]) -> dict[str, str]:
    roles: dict[str, str] = {}
    for part in in_parts(subjects):
        roles.update(
            project.images.filter(subject__in=part).values_list("subject", "role").distinct()
        )
    return roles


def _ids(images: QuerySet[Image]) -> list[int]:
    return list(images.values_list("id", flat=True).distinct())
