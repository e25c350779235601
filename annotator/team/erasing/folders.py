import shutil
from contextlib import suppress

from django.conf import settings
from django.core.files.storage import default_storage

from annotator.projects.models import Project


def delete_tree(folder: str) -> None:
    """Delete a folder of the storage and all beneath it, if there is one."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        for name in files:
            default_storage.delete(f"{folder}/{name}")
        for name in folders:
            delete_tree(f"{folder}/{name}")
        default_storage.delete(folder)


def delete_checkpoints(project: Project) -> None:
    """A deep round that was interrupted leaves pixels and weights on disk, to resume from."""
    shutil.rmtree(settings.SAMEKIND_HOME / "checkpoints" / str(project.pk), ignore_errors=True)
