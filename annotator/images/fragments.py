"""The path of a box or a frame is its file's, with a W3C media fragment that says which part."""

import re
from typing import NamedTuple

_FRAGMENT = re.compile(r"#(?:xywh=\d+,\d+,\d+,\d+|t=(\d+\.\d{3}))$")


class Rectangle(NamedTuple):
    """In whole pixels of the upright photo."""

    left: int
    top: int
    width: int
    height: int


def of_box(box: Rectangle) -> str:
    return "#xywh={},{},{},{}".format(*box)


def of_frame(seconds: float) -> str:
    return f"#t={seconds:.3f}"


def file_of(path: str) -> str:
    return _FRAGMENT.sub("", path)


def time_in(path: str) -> float | None:
    found = _FRAGMENT.search(path)
    return float(found[1]) if found and found[1] else None
