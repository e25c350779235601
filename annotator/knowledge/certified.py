"""The certificate in force: its labels, and whether it still describes the project."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db.models import Q
from safetensors.numpy import load, save

from annotator.knowledge.models import Attempt, Certificate, FrozenLabels, Outdated
from annotator.projects.models import Project, Tally
from annotator.questions.models import Reason

NOBODY = -1
UNSAMPLED, CONFIRMED, IN_ERROR = range(3)
# An answer to a question of the product's own may arrive late, and nearly always changes nothing.
UNASKED = Q(reason__in=[Reason.RULING, Reason.BULK]) | Q(origin__isnull=False)


@dataclass(frozen=True, eq=False)
class Sealed:
    """Arrays [N], sorted by image id."""

    image_ids: np.ndarray
    frozen: np.ndarray  # the class ids that the sample tests
    certified: np.ndarray  # the same with the corrections
    by_people: np.ndarray  # the class that answers gave on the day of the certificate, or NOBODY
    verdict: np.ndarray

    def take(self, kept: np.ndarray) -> "Sealed":
        return Sealed(**{name: values[kept] for name, values in vars(self).items()})


def store_sealed(certificate: Certificate, sealed: Sealed) -> None:
    packed = save({name: np.ascontiguousarray(values) for name, values in vars(sealed).items()})
    content = {"digest": hashlib.sha256(packed).hexdigest(), "packed": packed}
    FrozenLabels.objects.update_or_create(certificate=certificate, defaults=content)


def sealed_in(certificate: Certificate) -> Sealed | None:
    return _sealed(certificate=certificate)


def sealed_in_force(project: Project) -> Sealed | None:
    """The labels that hold until people change them, whatever later models guess."""
    if not project.has_goal:
        return None
    return _sealed(certificate__project=project, certificate__state=Attempt.PASSED)


def _sealed(**which: object) -> Sealed | None:
    digest = FrozenLabels.objects.filter(**which).values_list("digest", flat=True).last()
    try:
        return _read(digest) if digest else None
    except FrozenLabels.DoesNotExist:  # A round has just replaced it.
        return _sealed(**which)


@lru_cache(maxsize=4)
def _read(digest: str) -> Sealed:
    rows = FrozenLabels.objects.filter(digest=digest).values_list("packed", flat=True)
    return Sealed(**load(bytes(rows[:1].get())))


def unseal(project: Project, keep: Certificate | None = None) -> None:
    FrozenLabels.objects.filter(certificate__project=project).exclude(certificate=keep).delete()


def forget_erased(project: Project, image_ids: list[int]) -> None:
    """The caller holds the project's lock.

    A check under way keeps their ids until it ends, or erasing its errors would let it pass.
    """
    passed = project.certificates.filter(state=Attempt.PASSED)
    for row in FrozenLabels.objects.filter(certificate__in=passed).defer("packed"):
        sealed = _read(row.digest)
        store_sealed(row.certificate, sealed.take(~np.isin(sealed.image_ids, image_ids)))


def newest_certificate(project: Project) -> Certificate | None:
    return project.certificates.filter(state=Attempt.PASSED).last()


def why_outdated(certificate: Certificate) -> Outdated | None:
    """What the last round found, and what has plainly happened since."""
    project = certificate.project
    tally = Tally.objects.get(project=project)
    if certificate.outdated:
        return Outdated(certificate.outdated)
    if tally.evidence_revision == certificate.reviewed_revision:
        return None
    if tally.image_count != certificate.reviewed_image_count:
        return Outdated.IMAGES
    if not certificate.proves(project.label_goal):
        return Outdated.GOAL
    since, answers = certificate.reviewed_at, project.answers
    changes = (
        project.decisions.filter(created_at__gte=since),
        answers.filter(UNASKED, id__gt=certificate.last_answer_id, created_at__gte=since),
        answers.filter(retracted_at__gte=since),
    )
    return Outdated.UNREAD if any(each.exists() for each in changes) else None
