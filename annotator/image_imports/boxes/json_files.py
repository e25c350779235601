"""Reading COCO's boxes, and those of the two programs called MegaDetector."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from annotator.core.errors import Refusal
from annotator.image_imports.boxes.geometry import Detection, Measure
from training.imaging.files import storable

MAX_CATEGORY_LENGTH = 200
# Detectors overshoot the edge a little. Pixels overshoot it a lot.
LARGEST_SHARE = 1.5
FORMATS = "Give COCO or MegaDetector JSON, or YOLO's labels as a folder or a zip."


@dataclass
class BoxFile:
    """By each photo's path, as the file writes it."""

    boxes: dict[str, list[Detection]] = field(default_factory=dict)
    problems: list[tuple[str, str]] = field(default_factory=list)


def read_json(content: bytes) -> BoxFile:
    try:
        whole = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"The file of boxes is not sound JSON ({error}). {FORMATS}") from None
    if isinstance(whole, dict) and "annotations" in whole:
        return _coco(whole)
    if isinstance(whole, dict) and "images" in whole:
        return _megadetector(whole["images"], whole)
    first = whole[0] if isinstance(whole, list) and whole else None
    if isinstance(first, dict) and "file" in first:
        return _megadetector(whole, {})
    if isinstance(first, dict) and "image_id" in first:
        raise Refusal(
            "These are COCO results, which name no files. Put them under “annotations” in the "
            "COCO file that lists the images."
        )
    raise Refusal(f"The file of boxes is of no known format. {FORMATS}")


@contextmanager
def _reading(place: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise Refusal(f"In the file of boxes, {place} lacks {error}.") from None
    except ValueError as error:
        raise Refusal(f"In the file of boxes, {place} {error}.") from None
    except (TypeError, AttributeError, IndexError, OverflowError):
        raise Refusal(f"In the file of boxes, {place} has the wrong form.") from None


def _coco(whole: dict[str, Any]) -> BoxFile:
    with _reading("the list of categories"):
        names = {str(each["id"]): each["name"] for each in whole.get("categories") or ()}
    with _reading("the list of images"):
        photos = {
            str(each["id"]): (_text(each["file_name"]), _size(each)) for each in whole["images"]
        }
        if len(photos) < len(whole["images"]):
            raise ValueError("uses an id twice")
    with _reading("the list of annotations"):
        annotations = list(whole["annotations"])
    found = BoxFile({path: [] for path, _ in photos.values()})
    for number, each in enumerate(annotations, 1):
        with _reading(f"annotation {number}"):
            if (photo := photos.get(str(each["image_id"]))) is None:
                raise ValueError("is of an image that the file does not list")
            if each.get("iscrowd") in (1, "1"):
                found.problems.append((photo[0], "A box marked as a crowd is not one thing."))
            elif each.get("bbox"):  # Camera-trap files also say things of whole photos.
                score = _confidence(each.get("score"))
                name = category_name(names.get(str(each.get("category_id")), ""))
                box = Detection(
                    _corners(each["bbox"]), Measure.STATED_PIXELS, name, score, score, photo[1]
                )
                found.boxes[photo[0]].append(box)
    boxes = [box for some in found.boxes.values() for box in some]
    if boxes and all(max(box.corners) <= LARGEST_SHARE for box in boxes):
        raise Refusal("COCO's boxes are in pixels, but these are all shares of their images.")
    return found


def _size(image: dict[str, Any]) -> tuple[float, float] | None:
    width, height = (number_in(image.get(side) or 0) for side in ("width", "height"))
    return (width, height) if min(width, height) >= 1 else None


def _megadetector(photos: Any, whole: dict[str, Any]) -> BoxFile:
    with _reading("the list of images"):
        photos = list(photos)
    found = BoxFile()
    for number, photo in enumerate(photos, 1):
        with _reading(f"image {number}"):
            if "file_name" in photo and "file" not in photo:
                raise Refusal("This COCO file lists images, but has no “annotations”.")
            path = _text(photo["file"])
            if photo.get("failure"):
                found.problems.append((path, f"The detector failed: {_text(photo['failure'])}"))
            elif "frame_rate" in photo:
                found.problems.append((path, "Boxes in videos are not read. Detect on frames."))
            else:  # Even with none, as its path may show that another entry's is ambiguous.
                detections = photo["detections"] or ()
                boxes = [_original(d, whole) if "conf" in d else _microsoft(d) for d in detections]
                found.boxes.setdefault(path, []).extend(boxes)
    return found


def _original(detection: dict[str, Any], whole: dict[str, Any]) -> Detection:
    """It turns photos upright before it looks. A classifier may have added species."""
    corners, confidence = _corners(detection["bbox"]), _confidence(detection["conf"])
    if max(corners) > LARGEST_SHARE:
        raise ValueError("has a box in pixels, where MegaDetector's “conf” goes with shares")
    names, key, sureness = whole.get("detection_categories"), detection["category"], confidence
    if guesses := detection.get("classifications"):
        best = max(guesses, key=lambda guess: number_in(guess[1]))
        names, key, sureness = whole.get("classification_categories"), best[0], _confidence(best[1])
    name = category_name((names or {}).get(str(key), key))
    return Detection(corners, Measure.UPRIGHT_SHARES, name, confidence, sureness)


def _microsoft(detection: dict[str, Any]) -> Detection:
    """It looks at the pixels as they are stored, whatever EXIF says."""
    confidence, name = _confidence(detection["confidence"]), category_name(detection["category"])
    return Detection(_four(detection["bbox"]), Measure.STORED_PIXELS, name, confidence, confidence)


def _four(values: Any) -> tuple[float, float, float, float]:
    if not isinstance(values, list) or len(values) != 4:
        raise ValueError("has a “bbox” that is not four numbers")
    first, second, third, fourth = map(number_in, values)
    return first, second, third, fourth


def _corners(values: Any) -> tuple[float, float, float, float]:
    left, top, width, height = _four(values)
    return left, top, left + width, top + height


def number_in(value: Any) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except ValueError:
        pass
    raise ValueError(f"has “{_text(value)[:30]}” where a number belongs")


def _confidence(value: Any) -> float | None:
    if value is None:
        return None
    if not 0 <= (number := number_in(value)) <= 1:
        raise ValueError(f"has the confidence {number:g}, which is not from 0 to 1")
    return number


def _text(value: Any) -> str:
    return storable(str(value).encode(errors="replace").decode())


def category_name(value: Any) -> str:
    return " ".join(_text("" if value is None else value).split())[:MAX_CATEGORY_LENGTH]
