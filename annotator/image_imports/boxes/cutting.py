"""A photo's boxes as images. Only the photo is kept, and a box is cut from it when it is read."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from annotator.image_imports.boxes.geometry import Detection, Misfit, place
from annotator.image_imports.examining import Cut, Found, Skipped
from annotator.image_imports.files import fingerprint
from annotator.images import fragments
from annotator.images.models import Box, Categories, Image, ImageImport, ImagePath, Labels
from annotator.projects.models import Project
from annotator.projects.revisions import raise_revision
from training.imaging import SourceFile


def known_photos(project: Project, files: Sequence[SourceFile]) -> list[Found | None]:
    """What earlier boxes tell of these photos, which is enough to cut others without reading."""
    marks = [fingerprint(project.pk, file) for file in files]
    rows = ImagePath.objects.filter(fingerprint__in=marks, image__box__isnull=False)
    images = {row.fingerprint: row.image for row in rows.select_related("image__box")}
    return [_photo(file, images.get(mark)) for file, mark in zip(files, marks, strict=True)]


def _photo(file: SourceFile, image: Image | None) -> Found | None:
    if image is None:
        return None
    box = image.box
    facts = box.photo_sha256, box.photo_width, box.photo_height, image.format
    return Found(file, *facts, capture=image.capture, orientation=box.orientation)


def cut(photo: Found, detections: list[Detection]) -> list[Found | Skipped]:
    """Of boxes in the very same place, the surest is kept."""
    results: dict[str, Found | Skipped] = {}
    for detection in sorted(detections, key=lambda each: -(each.confidence or 0)):
        try:
            box = place(detection, photo.width, photo.height, photo.orientation)
        except Misfit as misfit:
            results[str(misfit)] = Skipped(photo.file.path, str(misfit))
            continue
        fragment = fragments.of_box(box)
        sha256 = hashlib.sha256(f"{photo.sha256}{fragment}".encode()).hexdigest()
        found = replace(photo, sha256=sha256, width=box.width, height=box.height)
        results.setdefault(
            sha256, replace(found, fragment=fragment, cut=Cut(photo, box, detection))
        )
    return list(results.values())


def save_boxes(origin: ImageImport, cuts: dict[int, Cut]) -> None:
    """By image id. What the latest import says of a box replaces what an earlier one said."""
    said = ["confidence", "category", "category_confidence"]
    boxes = [
        Box(
            image_id=image_id,
            project_id=origin.project_id,
            photo_sha256=photo.sha256,
            photo_width=photo.width,
            photo_height=photo.height,
            left=box.left,
            top=box.top,
            orientation=photo.orientation,
            confidence=detection.confidence,
            category="" if origin.categories == Categories.NONE else detection.category,
            category_confidence=detection.category_confidence,
        )
        for image_id, (photo, box, detection) in cuts.items()
    ]
    Box.objects.bulk_create(
        boxes, batch_size=500, update_conflicts=True, update_fields=said, unique_fields=["image"]
    )
    if origin.labels != Labels.TEST:
        raise_revision(origin.project)
