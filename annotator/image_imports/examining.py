"""Reading, checking and storing one file. This runs in threads, and never touches the database."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

from annotator.core import filestore
from annotator.image_imports.boxes.geometry import Detection
from annotator.images import storage
from annotator.images.fragments import Rectangle
from annotator.images.models import ImageImport
from annotator.images.renditions import render
from training.imaging import SourceFile, UnreadableImage, decode_with_details
from training.imaging.advice import NOT_AN_IMAGE, advice_for_name

# Above this, a picture that has no quick reduced decoding would keep an annotator waiting.
SLOW_PIXELS = 3_000_000


class Cut(NamedTuple):
    photo: "Found"
    box: Rectangle
    detection: Detection


@dataclass(frozen=True)
class Found:
    """A stored image. A file that was known without reading it has only its hash."""

    file: SourceFile
    sha256: str
    width: int = 0
    height: int = 0
    format: str = ""
    has_more_pages: bool = False
    capture: str = ""
    orientation: int = 1
    # For a box or a frame, which part of the file it is.
    fragment: str = ""
    cut: Cut | None = None

    @property
    def path(self) -> str:
        return self.file.path + self.fragment

    @property
    def is_frame(self) -> bool:
        return bool(self.fragment) and not self.cut

    @property
    def was_read(self) -> bool:
        return bool(self.format)


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


# Without its path, which was erased too.
ERASED = Skipped(
    "(an erased image)", "An owner erased it for good. `import-images --restore-erased` lets it in."
)


def examine(
    origin: ImageImport, erased: set[str], file: SourceFile, known: Found | None
) -> Found | Skipped:
    project_id = origin.project_id
    if known and (
        origin.in_place or storage.holds(storage.original_name(project_id, known.sha256), file.size)
    ):
        return known
    try:
        data = file.read()
        # Even at an eighth of its size, all of a JPEG is read, so damage shows now and not later.
        decoded = decode_with_details(data, at_least=1)
    except UnreadableImage as error:
        by_name = advice_for_name(file.path) if str(error) == NOT_AN_IMAGE else None
        return Skipped(file.path, by_name or str(error))
    sha256 = hashlib.sha256(data).hexdigest()
    if sha256 in erased:
        return ERASED
    if not origin.in_place:
        storage.put_original(project_id, sha256, data)
        if decoded.image.width * decoded.image.height > SLOW_PIXELS and not origin.has_boxes:
            screen = render(decoded.image, storage.RENDITIONS["screen"])
            filestore.put(storage.rendition_name(project_id, sha256, "screen"), screen)
    details = decoded.width, decoded.height, decoded.format, decoded.has_more_pages
    return Found(file, sha256, *details, str(decoded.capture or ""), decoded.orientation)
