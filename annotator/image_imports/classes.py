"""The classes that an import makes, with counts: as it would, and as it did."""

from collections import Counter
from collections.abc import Iterable, Sequence

from annotator.image_imports.boxes.matching import Matched
from annotator.image_imports.examining import Found, Skipped
from annotator.image_imports.naming import as_project_spells, read_classes, spellings_of
from annotator.images.models import Categories, Image, ImageImport, Labels
from annotator.projects.classes import class_names
from training.imaging import SourceFile
from training.imaging.advice import is_video_name
from training.imaging.decoder import has_image_suffix


def makes_classes(origin: ImageImport) -> bool:
    return origin.labels != Labels.NONE or origin.categories == Categories.CLASSES


def planned_classes(
    origin: ImageImport, files: Sequence[SourceFile], boxes: Matched | None
) -> dict[str, int]:
    """No file is opened, so a copy or a damaged file counts too, and a video counts as one."""
    classes = read_classes(origin, [file.path for file in files]).by_path
    if boxes:
        counts = Counter(
            classes[p] for p, some in boxes.boxes.items() if p in classes for _ in some
        )
        categories = (box.category for some in boxes.boxes.values() for box in some)
        return dict(_category_counts(origin, categories) | counts)
    likely = [p for p in classes if has_image_suffix(p) or (origin.frame_rate and is_video_name(p))]
    return dict(Counter(map(classes.__getitem__, likely or classes)))


def _category_counts(origin: ImageImport, categories: Iterable[str]) -> Counter[str]:
    if origin.categories != Categories.CLASSES or origin.labels == Labels.TEST:
        return Counter()
    found = list(categories)
    spelt = as_project_spells(spellings_of(origin), {each: each for each in found})
    return Counter(spelt[each] for each in found if each in spelt)


class ClassCounter:
    """Counts the images of an import's files, whether they are new or were in already."""

    def __init__(self, origin: ImageImport) -> None:
        self.origin = origin
        self._categories: dict[str, str] = {}  # by SHA-256

    def add(self, results: Iterable[Found | Skipped]) -> None:
        for each in results:
            if isinstance(each, Found):
                self._categories[each.sha256] = each.cut.detection.category if each.cut else ""

    def counts(self) -> dict[str, int]:
        categories = _category_counts(self.origin, self._categories.values())
        return dict(categories | Counter(filter(None, self._given())))

    def _given(self) -> Iterable[str | None]:
        origin, today = self.origin, class_names(self.origin.project)
        if origin.labels == Labels.NONE:
            return
        field = "true_class" if origin.labels in (Labels.TRUTH, Labels.TEST) else "named_class"
        images = Image.with_test_set.filter(project=origin.project)
        rows = images.values_list("sha256", "origin", field, "test_class")
        for sha256, origin_id, class_id, test_class in rows.iterator():
            is_ours = origin_id == origin.pk or sha256 in self._categories
            if is_ours and bool(test_class) == (origin.labels == Labels.TEST):
                yield today.get(class_id) or test_class
