"""Which of an import's photos each box belongs to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from annotator.core.errors import Refusal
from annotator.image_imports.boxes import yolo
from annotator.image_imports.boxes.geometry import Detection
from annotator.image_imports.boxes.json_files import BoxFile, read_json
from annotator.tables import PathMatcher, TableError
from annotator.tables.paths import NoSuchImage, path_parts
from annotator.tables.table import ALWAYS_READ_BYTES, MAX_PACKING
from training.imaging import UnreadableSource, open_source
from training.imaging.advice import suffix_of
from training.imaging.decoder import has_image_suffix
from training.imaging.files import storable
from training.imaging.sources import is_archive_name

USUAL_CONFIDENCE = 0.2
NO_PHOTO = "The file of boxes names this photo, but it is not among the files."
SEVERAL_PHOTOS = "This fits more than one photo. Import the folder that the detector was run on."
SEVERAL_ENTRIES = "Several entries fit “{}”. Import the folder that the detector was run on."
# YOLO keeps a photo and its labels at like paths, in folders with these names.
_TWIN_FOLDERS = ("images", "labels", "obj_train_data", "obj_valid_data")


@dataclass
class Matched:
    # By the path of one of the import's files.
    boxes: dict[str, list[Detection]] = field(default_factory=dict)
    problems: list[tuple[str, str]] = field(default_factory=list)


def boxes_at(place: Path) -> bytes:
    """What an upload of these boxes would hold."""
    place = place.expanduser()
    if (
        place.is_dir()
        or is_archive_name(place.name)
        or suffix_of(place.name) in (".txt", *yolo.YAML)
    ):
        return yolo.pack(place)
    try:
        return place.read_bytes()
    except OSError as error:
        raise Refusal(f"Cannot read {storable(str(place))}: {error.strerror}.") from error


def match_boxes(
    content: bytes, paths: Sequence[str], least: float | None, scratch: Path
) -> Matched:
    """Those with at least this confidence. A box that states none is kept."""
    least = USUAL_CONFIDENCE if least is None else least
    is_yolo = content.startswith(b"PK")
    found = _unpacked(content, scratch) if is_yolo else read_json(content)
    if not any(found.boxes.values()):
        raise Refusal("The file of boxes holds no box.")
    sure = {
        written: kept
        for written, boxes in found.boxes.items()
        if (kept := [box for box in boxes if box.confidence is None or box.confidence >= least])
    }
    if not sure:
        raise Refusal(f"No box has a confidence of {least:g} or more. Lower the threshold.")
    photos = [path for path in paths if not is_yolo or has_image_suffix(path)]
    meant, reasons = _photos_meant(list(found.boxes), photos, _stem if is_yolo else str)
    lost = [(written, reasons[written]) for written in sure if written not in meant]
    if len(lost) == len(sure):
        raise Refusal("No box belongs to any of these files. {}: {}".format(*lost[0]))
    matched = Matched({}, found.problems + lost)
    for written in filter(meant.__contains__, sure):
        matched.boxes.setdefault(meant[written], []).extend(sure[written])
    return matched


def _unpacked(content: bytes, scratch: Path) -> BoxFile:
    (archive := scratch / "boxes.zip").write_bytes(content)
    try:
        with open_source(archive, scratch) as files:
            if sum(f.size for f in files) > max(ALWAYS_READ_BYTES, MAX_PACKING * len(content)):
                raise Refusal(
                    f"The labels unpack to over {MAX_PACKING} times their size, as if they were "
                    "mostly repeated lines."
                )
            return yolo.read_yolo(files)
    except UnreadableSource as error:
        raise Refusal(str(error)) from error


def _stem(path: str) -> str:
    *folders, name = path_parts(path)
    kept = [folder for folder in folders if folder not in _TWIN_FOLDERS]
    return "/".join([*kept, name.rpartition(".")[0] + ".photo"])


def _photos_meant(
    entries: list[str], photos: list[str], key: Callable[[str], str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Each entry's photo, or else the reason why it has none.

    Either path may have more leading folders than the other, so `site1/a.jpg` and `site2/a.jpg`
    both fit the photo `a.jpg`. Then neither gets it.
    """
    matcher = PathMatcher((key(path), number) for number, path in enumerate(photos))
    claims: dict[str, list[str]] = {}
    reasons = {}
    for written in entries:
        try:
            claims.setdefault(photos[matcher.fitting(key(written))], []).append(written)
        except TableError as error:
            reasons[written] = NO_PHOTO if isinstance(error, NoSuchImage) else SEVERAL_PHOTOS
    meant: dict[str, str] = {}
    for photo, claimants in claims.items():
        spelt = {written: tuple(path_parts(key(written))) for written in claimants}
        exact = [
            written for written in claimants if spelt[written] == tuple(path_parts(key(photo)))
        ]
        winners = exact or (claimants if len(set(spelt.values())) == 1 else [])
        meant |= dict.fromkeys(winners, photo)
        reasons |= dict.fromkeys(claimants, NO_PHOTO if exact else SEVERAL_ENTRIES.format(photo))
    return meant, reasons
