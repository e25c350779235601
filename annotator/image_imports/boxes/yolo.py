"""Reading YOLO's labels: a text file for each photo, and perhaps a list of the classes' names."""

import io
import re
from collections.abc import Iterator, Sequence
from json import detect_encoding
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

import yaml

from annotator.core import home
from annotator.core.errors import Refusal
from annotator.image_imports.boxes.geometry import Detection, Measure
from annotator.image_imports.boxes.json_files import (
    FORMATS,
    LARGEST_SHARE,
    BoxFile,
    category_name,
    number_in,
)
from annotator.tables import TableError
from annotator.tables.encodings import decode
from training.imaging import SourceFile, UnreadableImage, UnreadableSource, open_source
from training.imaging.advice import suffix_of
from training.imaging.files import storable

YAML = (".yaml", ".yml")
NAME_LISTS = ("classes.txt", "labels.txt", "_darknet.labels")
# Lists of photos, and prose. But `train.txt` may be a train's labels, so the content decides.
MAYBE_OTHER = ("train", "val", "test", "readme", "license", "licence")


def _gives_names(path: str) -> bool:
    return suffix_of(path) in (*YAML, ".names") or PurePosixPath(path).name.lower() in NAME_LISTS


def _may_give_boxes(path: str) -> bool:
    return suffix_of(path) == ".txt" and not _gives_names(path)


def _is_other(path: str, text: str) -> bool:
    is_suspect = PurePosixPath(path).name.lower().startswith(MAYBE_OTHER)
    return is_suspect and not re.match(r"\s*([\d.]+\s+-?[\d.]|$)", text)


def pack(place: Path) -> bytes:
    """As a zip, the text files of a data set's folder, of its labels alone, or of an archive."""
    place = place.parent if suffix_of(place.name) in YAML else place
    packed = io.BytesIO()
    try:
        with open_source(place, home.create() / "tmp") as files, ZipFile(packed, "w") as archive:
            for file in [
                *files,
                *(() if any(_gives_names(f.path) for f in files) else _near(place)),
            ]:
                if _may_give_boxes(file.path) or _gives_names(file.path):
                    archive.writestr(file.path, _content(file), ZIP_DEFLATED)
    except UnreadableSource as error:
        raise Refusal(str(error)) from error
    return packed.getvalue()


def _near(place: Path) -> Iterator[SourceFile]:
    """The names lie in the data set's folder, above `labels`, `labels/train` or `train/labels`."""
    place = place.resolve()
    if "labels" not in (place.name, place.parent.name):
        return
    for folder in place.parents[:2]:
        if found := [file for file in folder.glob("*") if _gives_names(file.name)]:
            yield from (
                SourceFile(storable(f.name), fetch=f.read_bytes) for f in found if f.is_file()
            )
            return


def read_yolo(files: Sequence[SourceFile]) -> BoxFile:
    labels = [file for file in files if _may_give_boxes(file.path)]
    if not labels:
        raise Refusal(f"There are no YOLO labels, ending in .txt, among the boxes. {FORMATS}")
    names, found = _names([file for file in files if _gives_names(file.path)]), BoxFile()
    for file in labels:
        # Digits are the same in every code page, and JSON's test tells Unicode's forms apart.
        text = (content := _content(file)).decode(detect_encoding(content), "replace")
        if _is_other(file.path, text):
            continue
        found.boxes[file.path] = []
        for number, line in enumerate(text.splitlines(), 1):
            try:
                if words := line.split():
                    found.boxes[file.path].append(_detection(words, names))
            except ValueError as error:
                raise Refusal(f"Line {number} of {file.path} {error}.") from None
    return found


def _detection(words: list[str], names: dict[str, str]) -> Detection:
    if len(words) not in (5, 6):
        raise ValueError(
            "is not a YOLO box: class, centre x, centre y, width, height and perhaps confidence"
        )
    kind, x, y, width, height, *rest = map(number_in, words)
    if max(x, y, width, height) > LARGEST_SHARE:
        raise ValueError("is in pixels, and YOLO's boxes are shares of the image")
    if not kind.is_integer() or not all(0 <= each <= 1 for each in rest):
        raise ValueError(
            "should begin with a class's number, and may end with a confidence up to 1"
        )
    corners = x - width / 2, y - height / 2, x + width / 2, y + height / 2
    name, confidence = names.get(f"{kind:.0f}", f"{kind:.0f}"), rest[0] if rest else None
    return Detection(corners, Measure.UPRIGHT_SHARES, category_name(name), confidence, confidence)


def _names(files: list[SourceFile]) -> dict[str, str]:
    for file in sorted(files, key=lambda file: suffix_of(file.path) not in YAML):
        try:
            text, _ = decode(_content(file), ())
            listed = text.splitlines()
            if suffix_of(file.path) in YAML:
                # With every value as text, or the class "no" would be False.
                settings = yaml.load(text, yaml.BaseLoader)
                listed = settings.get("names", []) if isinstance(settings, dict) else []
        except (TableError, yaml.YAMLError, RecursionError):
            raise Refusal(f"{file.path}, which names YOLO's classes, cannot be read.") from None
        if listed and isinstance(listed, dict | list):
            pairs = listed.items() if isinstance(listed, dict) else enumerate(listed)
            return {str(key): name for key, name in pairs if isinstance(name, str)}
    return {}


def _content(file: SourceFile) -> bytes:
    try:
        return file.read()
    except UnreadableImage as error:
        raise Refusal(f"{file.path}: {error}") from error
