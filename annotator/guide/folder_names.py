"""The names of a source's class folders, to offer as a class list."""

from collections.abc import Sequence
from pathlib import Path

from annotator.core.errors import Refusal
from annotator.image_imports.classes import planned_classes
from annotator.image_imports.files import open_files
from annotator.images.models import ImageImport, Labels, import_is_running
from annotator.projects.models import Project
from training.imaging import SourceFile

MOST_OFFERED = 1000


def offered_classes(location: str, project: Project | None = None) -> list[str]:
    """Empty where the folders do not look like classes, or cannot be listed yet."""
    origin = ImageImport(source=location, labels=Labels.FOLDERS)
    try:
        names = planned_classes(origin, _files(origin, project), None)
    except Refusal:
        return []
    return sorted(names, key=str.casefold) if 2 <= len(names) <= MOST_OFFERED else []


def _files(origin: ImageImport, project: Project | None) -> Sequence[SourceFile]:
    """A tar or a bucket takes too long to list while a page waits, so its import must end first."""
    path = Path(origin.source)
    if origin.source and (path.is_dir() or path.suffix.lower() == ".zip"):
        with open_files(origin) as files:
            return files
    if project and not import_is_running(project):
        return [SourceFile(each) for each in project.images.values_list("path", flat=True)]
    return []
