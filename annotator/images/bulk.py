"""Reading and writing many images in few statements."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from annotator.images.models import Image
from annotator.projects.models import Project

T = TypeVar("T")


def in_parts(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Lists short enough for one SQL statement."""
    values = list(values)
    return (values[start : start + size] for start in range(0, len(values), size))


def images_with_ids(project: Project, image_ids: Iterable[int]) -> list[Image]:
    parts = in_parts(dict.fromkeys(image_ids))
    return [image for part in parts for image in project.images.filter(pk__in=part)]


def save_images(images: Sequence[Image], fields: list[str]) -> None:
    """Insert new images, and update these fields of others, far quicker than `bulk_update`."""
    Image.objects.bulk_create(
        images, batch_size=500, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )
