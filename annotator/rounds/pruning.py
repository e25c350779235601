"""Deleting old weights. A pruned version keeps its row, its figures and its audit predictions."""

from functools import partial

from django.db import transaction
from django.db.models import Q

from annotator.filestore import delete_folder
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.rounds.features import drop_shard, reading_body
from annotator.rounds.models import Body, VersionKind

NEWEST_KEPT = 10
NEWEST_DEEP_KEPT = 3
RULE = (
    f"Weights are kept for the newest {NEWEST_KEPT} versions, the newest {NEWEST_DEEP_KEPT} deep "
    "ones, the pinned one, and versions 1, 2, 4, 8 and so on. All figures are kept."
)


@transaction.atomic
def prune(project: Project) -> None:
    lock_tally(project)
    stored = list(project.versions.exclude(folder="").order_by("-number").defer("audit_outputs"))
    deep = [version for version in stored if version.kind == VersionKind.DEEP]
    kept = stored[:NEWEST_KEPT] + deep[:NEWEST_DEEP_KEPT]
    kept += [version for version in stored if version.pinned or version.number.bit_count() == 1]
    for version in set(stored) - set(kept):
        project.versions.filter(pk=version.pk).update(folder="")
        transaction.on_commit(partial(delete_folder, version.folder))
    needed = {version.body_id for version in kept}
    needed.update(each.pk for each in map(reading_body, project.bodies.filter(active=True)) if each)
    for body in (
        project.bodies.filter(active=False, contending=False).stored().exclude(pk__in=needed)
    ):
        delete_body_files(body)


def delete_body_files(body: Body) -> None:
    """Its features and its weights, once the transaction commits."""
    for shard in body.shards.all():
        drop_shard(shard)
    body.phrases.all().delete()
    Body.objects.filter(pk=body.pk).update(folder="", reader_folder="")
    for folder in filter(None, (body.folder, body.reader_folder)):
        transaction.on_commit(partial(delete_unused_weights, folder))


def delete_unused_weights(folder: str) -> None:
    """A pretrained model's folder may serve other bodies, of any project."""
    if not Body.objects.filter(Q(folder=folder) | Q(reader_folder=folder)).exists():
        delete_folder(folder)
