"""Reading YOLO's labels: a text file for each photo, and perhaps a list of the classes' names."""

import io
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
# Darknet and CVAT list their photos in these.
PHOTO_LISTS = ("train.txt", "val.txt", "valid.txt", "validation.txt", "test.txt")
PROSE = ("readme", "license", "licence")


def _gives_names(path: str) -> bool:
    return suffix_of(path) in (*YAML, ".names") or PurePosixPath(path).name.lower() in NAME_LISTS


def _gives_boxes(path: str) -> bool:
    name = PurePosixPath(path).name.lower()
    is_other = name in PHOTO_LISTS or name.startswith(PROSE) or _gives_names(path)
    return name.endswith(".txt") and not is_other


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
                if _gives_boxes(file.path) or _gives_names(file.path):
                    archive.writestr(file.path, _content(file), ZIP_DEFLATED)
    except UnreadableSource as error:
        raise Refusal(str(error)) from error
    return packed.getvalue()


def _near(place: Path) -> Iterator[SourceFile]:
    """The names lie beside `labels/`, also where the place is `labels/train`."""
    for folder in (place.resolve(), place.resolve().parent):
        if folder.name == "labels":
            for file in sorted(folder.parent.iterdir()):
                if _gives_names(file.name) and file.is_file():
                    yield SourceFile(storable(file.name), fetch=file.read_bytes)


def read_yolo(files: Sequence[SourceFile]) -> BoxFile:
    labels = [file for file in files if _gives_boxes(file.path)]
    if not labels:
        raise Refusal(f"There are no YOLO labels, ending in .txt, among the boxes. {FORMATS}")
    names, found = _names([file for file in files if _gives_names(file.path)]), BoxFile()
    for file in labels:
        # Digits are the same in every code page, and JSON's test tells Unicode's forms apart.
        text = (content := _content(file)).decode(detect_encoding(content), "replace")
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
