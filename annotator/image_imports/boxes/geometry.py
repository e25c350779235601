"""From a box as its file gives it, to pixels of the upright photo."""

from dataclasses import dataclass
from enum import Enum, auto

from annotator.images.fragments import Rectangle

SMALLEST_SIDE = 2
SHAPE_TOLERANCE = 0.02
# By EXIF orientation: whether the axes swap, and then whether x and whether y runs backwards.
_TURNS = {
    **{2: (False, True, False), 3: (False, True, True), 4: (False, False, True)},
    **{5: (True, False, False), 6: (True, True, False), 7: (True, True, True)},
    8: (True, False, True),
}
_NO_TURN = (False, False, False)


class Misfit(ValueError):
    """The message says why a box cannot be cut from its photo."""


class Measure(Enum):
    UPRIGHT_SHARES = auto()
    STORED_PIXELS = auto()  # Before the EXIF rotation.
    STATED_PIXELS = auto()  # Of a picture of `stated_size`, which tells which way up it was.


@dataclass(frozen=True, slots=True)
class Detection:
    corners: tuple[float, float, float, float]  # left, top, right, bottom
    measure: Measure
    category: str = ""
    # That there is something there, and that it is of the category. None where nobody said.
    confidence: float | None = None
    category_confidence: float | None = None
    stated_size: tuple[float, float] | None = None


def place(detection: Detection, width: int, height: int, orientation: int) -> Rectangle:
    """`width` and `height` are the upright photo's. What overhangs its edges is cut off."""
    turn = _TURNS.get(orientation, _NO_TURN)
    (across, down), is_upright = _frame(detection, width, height, swapped=turn[0])
    left, top, right, bottom = detection.corners
    xs, ys = (left / across, right / across), (top / down, bottom / down)
    swaps, mirrors_x, mirrors_y = _NO_TURN if is_upright else turn
    xs, ys = (ys, xs) if swaps else (xs, ys)
    (left, right), (top, bottom) = _pixels(xs, width, mirrors_x), _pixels(ys, height, mirrors_y)
    if min(right - left, bottom - top) < SMALLEST_SIDE:
        raise Misfit(f"A box lies outside the photo, or is under {SMALLEST_SIDE} pixels across.")
    return Rectangle(left, top, right - left, bottom - top)


def _frame(
    detection: Detection, width: int, height: int, swapped: bool
) -> tuple[tuple[float, float], bool]:
    """The size of the picture that the corners were measured on, and whether it was upright."""
    stored = (height, width) if swapped else (width, height)
    if detection.measure == Measure.UPRIGHT_SHARES:
        return (1, 1), True
    if detection.measure == Measure.STORED_PIXELS:
        return stored, False
    across, down = stated = detection.stated_size or (width, height)
    if stated == stored != (width, height):
        return stated, False
    for size, is_upright in (((width, height), True), (stored, False)):
        if abs(across * size[1] / (down * size[0]) - 1) <= SHAPE_TOLERANCE:
            return stated, is_upright
    raise Misfit(
        f"The boxes were drawn on a picture of {across:g} × {down:g} pixels, and this photo has "
        f"another shape: {width} × {height}."
    )


def _pixels(shares: tuple[float, float], side: int, mirrored: bool) -> tuple[int, int]:
    first, last = (1 - shares[1], 1 - shares[0]) if mirrored else shares
    return round(side * min(max(first, 0), 1)), round(side * min(max(last, 0), 1))
