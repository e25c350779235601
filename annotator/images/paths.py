"""The user's own paths for a project's images."""

from collections.abc import Iterator

from django.db.models import F

from annotator.images.models import ImagePath
from annotator.projects.models import Project


def all_paths(project: Project) -> Iterator[tuple[str, int]]:
    """Each (path, image id). An image may have several paths, and two imports may share one."""
    yield from project.images.values_list("path", "id").iterator()
    further = ImagePath.objects.filter(image__project=project).exclude(path=F("image__path"))
    yield from further.values_list("path", "image_id").iterator()
