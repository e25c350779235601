"""Which model versions learned from some images."""

from dataclasses import dataclass

from django.db.models import Min, QuerySet

from annotator.core.arrays import DamagedFile
from annotator.images.models import Image, ImageRole
from annotator.knowledge.predictions import load_predictions
from annotator.projects.models import Project
from annotator.rounds.models import VersionKind


@dataclass(frozen=True)
class Lineage:
    """Every version from `first` to `last`, of which the `deep` ones trained the backbone."""

    first: int
    last: int
    deep: list[int]

    def __str__(self) -> str:
        if self.first == self.last:
            return f"model version {self.first}"
        return f"model versions {self.first} to {self.last}"


def lineage_of(project: Project, images: QuerySet[Image]) -> Lineage | None:
    """A round learns from every pool image that is embedded, answered or not.

    A pruned version no longer says which those were, and counts unless a later one rules it out.
    """
    pool = images.filter(role=ImageRole.POOL)
    image_ids = list(pool.values_list("id", flat=True))
    if not image_ids:
        return None
    versions = project.versions.order_by("number")
    if imported_at := pool.aggregate(first=Min("origin__created_at"))["first"]:
        versions = versions.filter(created_at__gte=imported_at)
    innocent = 0
    for version in versions.exclude(folder="").defer("audit_outputs"):
        try:
            if (load_predictions(version).rows(image_ids) >= 0).any():
                break
        except DamagedFile:
            continue
        innocent = version.number
    kinds = dict(versions.filter(number__gt=innocent).values_list("number", "kind"))
    deep = [number for number, kind in kinds.items() if kind == VersionKind.DEEP]
    return Lineage(min(kinds), max(kinds), deep) if kinds else None
