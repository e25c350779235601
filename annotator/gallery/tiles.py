"""What a thumbnail's caption says."""

from collections.abc import Iterable
from dataclasses import dataclass

from annotator.gallery.labelling import Label, Labelling
from annotator.images.models import Image, thumbnail_url
from annotator.projects.models import Project


@dataclass(frozen=True)
class Tile:
    image: Image
    label: Label
    class_name: str

    @property
    def url(self) -> str:
        return thumbnail_url(self.image.pk)


def tiles_for(images: Iterable[Image], labelling: Labelling, names: dict[int, str]) -> list[Tile]:
    labelled = [(image, labelling.of(image.pk)) for image in images]
    return [Tile(image, label, names.get(label.class_id or 0, "")) for image, label in labelled]


def tiles_at(
    project: Project, image_ids: list[int], labelling: Labelling, names: dict[int, str]
) -> list[Tile]:
    """In the order given, without any that have been erased."""
    found = project.images.in_bulk(image_ids)
    return tiles_for((found[each] for each in image_ids if each in found), labelling, names)
