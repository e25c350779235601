"""Files of boxes: a spoilt one is refused, or gives boxes inside their photos."""

import json
from contextlib import suppress
from pathlib import Path
from random import Random

from annotator.core.errors import Refusal
from annotator.image_imports.boxes.geometry import Misfit, place
from annotator.image_imports.boxes.matching import match_boxes
from benchmarks.fuzzing.spoiling import spoil, spoil_inside, zipped

PHOTOS = ("images/a.jpg", "images/b.jpg")
COCO = {
    "images": [{"id": 1, "file_name": "a.jpg", "width": 40, "height": 30}],
    "annotations": [{"image_id": 1, "category_id": 7, "bbox": [1, 2, 19, 10.5], "score": 0.5}],
    "categories": [{"id": 7, "name": "fox"}],
}
DETECTION = {"category": "1", "conf": 0.9, "bbox": [0.1, 0, 0.5, 0.5]}
MEGADETECTOR = {
    "images": [{"file": "a.jpg", "detections": [DETECTION | {"classifications": [["3", 0.8]]}]}],
    "detection_categories": {"1": "animal"},
    "classification_categories": {"3": "fox"},
}
MICROSOFT = [
    {"file": "a.jpg", "detections": [{"category": "x", "confidence": 1, "bbox": [1, 2, 19, 20]}]}
]
YOLO = {
    "labels/a.txt": b"0 0.5 0.5 0.4 0.3\n1 0.2 0.2 0.1 0.2 0.9\n",
    "data.yaml": b"nc: 2\nnames: ['fox', \"elk\"]\n",
}


def spoilt_boxes_are_refused_or_lie_inside_the_photo(rng: Random, scratch: Path) -> None:
    if (form := rng.randrange(5)) < 3:
        content = spoil(rng, json.dumps([COCO, MEGADETECTOR, MICROSOFT][form]).encode())
    else:
        content = spoil_inside(rng, zipped(YOLO), "") if form == 3 else spoil(rng, zipped(YOLO))
    with suppress(Refusal, Misfit):
        for path, boxes in match_boxes(content, PHOTOS, None, scratch).boxes.items():
            for box in boxes:
                assert path in PHOTOS and b"\0" not in box.category.encode()
                left, top, width, height = place(box, 40, 30, rng.randint(1, 8))
                assert 0 <= left < left + width <= 40 and 0 <= top < top + height <= 30


CHECKS = (spoilt_boxes_are_refused_or_lie_inside_the_photo,)
