"""Types of command-line argument."""

from argparse import ArgumentTypeError
from pathlib import Path
from typing import NamedTuple

from annotator.image_imports.serializers import FRAME_RATES, WATCH_MINUTES
from annotator.image_imports.sessions import LONGEST_GAP_MINUTES
from training.imaging.files import storable


class TableFile(NamedTuple):
    name: str
    content: bytes


def table_file(text: str) -> TableFile:
    path = Path(text).expanduser()
    try:
        return TableFile(storable(path.name), path.read_bytes())
    except OSError as error:
        raise ArgumentTypeError(f"cannot read {text}: {error.strerror}") from error


def folder_level(text: str) -> int:
    if not 0 < abs(int(text)) <= 50:
        raise ArgumentTypeError("1 is the outermost folder, and -1 holds the file")
    return int(text)


def _between(text: str, least: float, most: float, what: str) -> float:
    if not least <= float(text) <= most:
        raise ArgumentTypeError(f"give {what}, from {least:g} to {most:g}")
    return float(text)


def watch_minutes(text: str) -> float:
    return float(text) and _between(text, *WATCH_MINUTES, "minutes")


def confidence(text: str) -> float:
    return _between(text, 0, 1, "a confidence")


def frame_rate(text: str) -> float:
    return _between(text, *FRAME_RATES, "frames a second")


def gap_minutes(text: str) -> float:
    if not 0 < float(text) <= LONGEST_GAP_MINUTES:
        raise ArgumentTypeError(f"give minutes, above 0 and up to {LONGEST_GAP_MINUTES}")
    return float(text)
