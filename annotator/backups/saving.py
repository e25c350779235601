"""Making a backup, while people annotate."""

from importlib.metadata import PackageNotFoundError, version
from itertools import chain
from pathlib import Path

from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Count
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.backups import files, tables
from annotator.backups.archive import FILES, Manifest, writing
from annotator.core.errors import Refusal
from annotator.core.filestore import is_local
from annotator.core.frozen import frozen_reads
from annotator.images.models import Image
from annotator.images.storage import original_name
from annotator.projects.models import Project
from annotator.rounds.models import Body, FeaturesForTest, FeatureShard, ModelVersion

# A project's subfolders that are copied by what the rows name, and those that are only caches.
NOT_WALKED = ("originals", "versions", "features", "bodies", "renditions", "indexes")


def back_up(path: Path) -> tuple[Manifest, list[str]]:
    """The database at one instant, and the files that it named then.

    Also returns the images whose files were not found.
    """
    if is_local() and path.resolve().is_relative_to(Path(default_storage.path("")).resolve()):
        # It would be copied into itself until the disk was full.
        raise Refusal(f"{path} is among the files to be backed up. Name a place outside them.")
    migrations = sorted(map(list, MigrationLoader(connection).graph.nodes))
    with writing(path) as archive:
        with frozen_reads():
            made_at = timezone.now().isoformat()
            # First, because rounds and imports soon delete files that they have finished with.
            files.pack(_short_lived_files(), archive)
            rows = {m._meta.label_lower: tables.dump(m, archive) for m in tables.backed_up(apps)}
            stored = Image.with_test_set.filter(kept_in=None)
            images = stored.values_list(
                "project_id", Coalesce("box__photo_sha256", "sha256"), "path"
            )
            originals = {original_name(pk, sha256): shown for pk, sha256, shown in images}
            in_place = Image.with_test_set.exclude(kept_in=None).values_list("kept_in__location")
            not_held = dict(in_place.annotate(Count("id")).order_by("kept_in__location"))
        # Afterwards, because SQLite's log grows for as long as a snapshot is held.
        missing = files.pack(list(originals), archive)
        file_count = sum(name.startswith(FILES) for name in archive.namelist())
        manifest = Manifest(_our_version(), made_at, migrations, rows, file_count, not_held)
        manifest.write(archive)
    return manifest, [originals[name] for name in missing]


def _short_lived_files() -> list[str]:
    names: list[str] = []
    versions = ModelVersion.objects.order_by("pk").values_list("folder")
    bodies = Body.objects.order_by("pk").values_list("folder", "reader_folder")
    # Bodies of several projects may name one folder.
    for folder in dict.fromkeys(filter(None, chain(*versions, *bodies))):
        names += files.walk(folder)
    for pk in Project.objects.values_list("pk", flat=True):
        names += files.walk(f"projects/{pk}", skipping=NOT_WALKED)
    for shards in (FeatureShard, FeaturesForTest):
        names += shards.objects.values_list("file", flat=True)
    return names


def _our_version() -> str:
    try:
        return version("samekind")
    except PackageNotFoundError:
        return "unknown"
