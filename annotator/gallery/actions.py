"""Labelling, excluding and restoring the images chosen on a page."""

from collections.abc import Sequence

from django.db import transaction
from django.http import QueryDict
from django.template.defaultfilters import pluralize

from annotator.core.errors import Refusal
from annotator.gallery.filters import GalleryFilter
from annotator.gallery.labelling import load_labelling
from annotator.gallery.selection import Selection
from annotator.projects.access import Access
from annotator.projects.classes import ensure_classes, find_class
from annotator.projects.models import ImageClass, Project
from annotator.questions.decisions import label_images, set_images_excluded

ACTIONS = ("label", "name", "exclude", "restore")
# One transaction writes them all, and annotators' answers wait for it.
MOST_AT_ONCE = 5000


def everything_matching(project: Project, query: str, version_id: int | None) -> list[int]:
    """Judged by the version that drew the page, so that a newer one adds no unseen images."""
    kept = project.versions.exclude(folder="")
    version = None if version_id is None else kept.filter(pk=version_id).first()
    chosen = GalleryFilter(project, QueryDict(query))
    if (version_id is not None and version is None) or not chosen.is_valid():
        raise Refusal("The labels changed while that page was open. Select the images again.")
    if chosen.cleaned_data["text"]:
        raise Refusal("A search ranks images that do not match too. Tick the ones that you mean.")
    return Selection(project, load_labelling(project, version), chosen.cleaned_data).image_ids()


@transaction.atomic
def act_on_images(access: Access, action: str, image_ids: Sequence[int], name: str = "") -> str:
    """Do `label`, `name` (a label that may make a class), `exclude` or `restore`, and say so."""
    if len(image_ids) > MOST_AT_ONCE:
        raise Refusal(f"At most {MOST_AT_ONCE:,} images can change at once. Narrow the filter.")
    ours = list(access.project.images.filter(pk__in=image_ids).values_list("id", flat=True))
    if not ours:
        raise Refusal("Select at least one image.")
    images = f"{len(ours):,} image{pluralize(len(ours))}"
    if action in ("label", "name"):
        may_add = action == "name" or access.project.allow_new_classes
        image_class, is_new = _class_called(access.project, name, may_add)
        label_images(access, ours, image_class)
        return f"Labelled {images} as “{image_class.name}”{', a new class' if is_new else ''}."
    set_images_excluded(access, ours, excluded=action == "exclude")
    if action == "exclude":
        return f"Excluded {images} from questions and training. No answer was deleted."
    return f"Brought back {images}."


def _class_called(project: Project, name: str, may_add: bool) -> tuple[ImageClass, bool]:
    if known := find_class(project, name):
        return known, False
    if not may_add:
        raise Refusal(f"There is no class called “{name}”. Add it on the Classes page first.")
    return ensure_classes(project, [name])[name], True
