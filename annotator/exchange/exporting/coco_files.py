"""Writes the boxes back onto their photos, as COCO, with their classes or their groups."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from annotator.core.errors import Refusal
from annotator.exchange.exporting.snapshot import Snapshot
from annotator.images.fragments import file_of
from annotator.knowledge.grouping import KnownGroups, load_groups
from annotator.knowledge.labels import Label

FILE = "annotations.json"
# COCO has no box without a category.
NO_CATEGORY = "unlabelled"


def write_coco(folder: Path, snapshot: Snapshot) -> dict[str, Any]:
    """Returns what the manifest says."""
    project = snapshot.project
    boxes = {box.pk: box for box in project.boxes.iterator()}
    if not boxes:
        raise Refusal(f"{project.name} has no boxes. They come in with `import-images --boxes`.")
    labels, groups = snapshot.labels(), load_groups(project)
    # Keyed apart, so that a class that is called "group 1" stays a category of its own.
    numbers = {("class", name): n for n, name in enumerate(snapshot.class_names.values(), 1)}
    photos: dict[tuple[str, str], dict[str, Any]] = {}
    annotations: list[dict[str, Any]] = []
    counts = Counter[str]()
    for path, row in snapshot.paths:
        image = snapshot.images[row]
        if not (box := boxes.get(image.id)):
            counts["whole_images"] += 1
            continue
        category, facts = _verdict(snapshot, image.id, labels[row], groups)
        if facts["source"] == "unusable":
            counts["unusable_boxes"] += 1
            continue
        counts[facts["source"] or "without_class"] += 1
        number = numbers.setdefault(category, len(numbers) + 1)
        photo = photos.setdefault(
            (file_of(path), box.photo_sha256),
            {"id": len(photos) + 1, "file_name": file_of(path), "sha256": box.photo_sha256}
            | {"width": box.photo_width, "height": box.photo_height},
        )
        place: dict[str, Any] = {"bbox": [box.left, box.top, image.width, image.height]}
        place |= {"area": image.width * image.height, "iscrowd": 0, "segmentation": []}
        ids = {"id": len(annotations) + 1, "image_id": photo["id"], "category_id": number}
        score = {} if box.confidence is None else {"score": box.confidence}
        annotations.append(ids | place | facts | score)
    whole = {
        "info": {"description": project.name},
        "licenses": [],
        "images": list(photos.values()),
        "annotations": annotations,
        "categories": [
            {"id": number, "name": name, "supercategory": kind}
            for (kind, name), number in numbers.items()
        ],
    }
    # In ASCII, as pycocotools opens it in the system's own encoding.
    (folder / FILE).write_text(json.dumps(whole), encoding="ascii")
    return {"table": FILE, "counts": {"boxes": len(annotations), **counts}}


def _verdict(
    snapshot: Snapshot, image_id: int, label: Label, groups: KnownGroups | None
) -> tuple[tuple[str, str], dict[str, Any]]:
    """The box's category, and what else the export says of it."""
    name = snapshot.class_names.get(label.class_id or 0)
    facts = {"source": label.source, "confidence": label.confidence, "disputed": label.disputed}
    if groups and (member := groups.of(image_id)).group:
        facts["group"] = member.group
        if label.source != "unusable" and (snapshot.project.of_individuals or not name):
            facts |= {"source": member.source, "confidence": member.confidence}
            return ("class", member.name) if member.name else (
                "group",
                f"group {member.group}",
            ), facts
    return ("class", name) if name else ("none", NO_CATEGORY), facts
