"""Deleting old weights. A pruned version keeps its row, its figures and its audit predictions."""

from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotator.core.filestore import delete_folder
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.rounds.features import drop_shard, reading_body
from annotator.rounds.models import Body, VersionKind

NEWEST_KEPT = 10
NEWEST_DEEP_KEPT = 3
# Time for an owner to choose a body, or to try again, without embedding anything twice.
CONTENDERS_KEPT = timedelta(days=3)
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
    project.bodies.filter(kept_until__lte=timezone.now()).update(kept_until=None)
    for body in (
        project.bodies.filter(active=False, kept_until=None).stored().exclude(pk__in=needed)
    ):
        delete_body_files(body)


def prune_expired_contenders() -> None:
    """Of every project, as one that nobody works on has no rounds to prune it."""
    for project in Project.objects.filter(bodies__kept_until__lte=timezone.now()).distinct():
        prune(project)


def delete_body_files(body: Body) -> None:
    """Its features and its weights, once the transaction commits."""
    for shard in body.shards.all():
        drop_shard(shard)
    for test_shard in body.test_shards.all():
        drop_shard(test_shard)
    body.phrases.all().delete()
    transaction.on_commit(partial(delete_folder, body.index_folder))
    Body.objects.filter(pk=body.pk).update(folder="", reader_folder="")
    for folder in filter(None, (body.folder, body.reader_folder)):
        transaction.on_commit(partial(delete_unused_weights, folder))


def delete_unused_weights(folder: str) -> None:
    """A pretrained model's folder may serve other bodies, of any project."""
    if not Body.objects.filter(Q(folder=folder) | Q(reader_folder=folder)).exists():
        delete_folder(folder)
