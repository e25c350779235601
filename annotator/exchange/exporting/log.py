"""The raw log: every answer ever given, undone ones and skips too, streamed from the database."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotator.core.frozen import frozen_reads
from annotator.exchange.exporting.files import PATH_COLUMNS
from annotator.exchange.exporting.snapshot import CHUNK
from annotator.projects.classes import class_names, last_names
from annotator.projects.models import Project
from annotator.questions.models import PAIR_CLAIMS, Claim, excluded_user_ids
from annotator.tables import write_csv

TABLE = "answers.csv"
COLUMNS = (
    *("answer_id", "created_at", "annotator", "kind", "reason", "outcome", "status"),
    *("image1", "image2", "same", "classes", "not_classes", "unusable"),
    *("seconds", "cost", "noise_rate", "undone_at", "sha256_1", "sha256_2"),
)
SAID = ("claim", "image_id", "other_id", "class_ids", "overruled_by_id")
FIELDS = (
    *("id", "created_at", "kind", "reason", "outcome", "seconds", "cost", "retracted_at"),
    *("author_id", "author__username", "imported_author", "origin__noise_rate"),
    *("question__image_ids", *(f"statements__{name}" for name in SAID)),
)


def write_log(folder: Path, project: Project) -> dict[str, int]:
    with frozen_reads():
        rows = ([record.get(name) for name in COLUMNS] for record in Log(project).records())
        return {"rows": write_csv(folder / TABLE, COLUMNS, rows, PATH_COLUMNS)}


class Log:
    def __init__(self, project: Project) -> None:
        self.project = project
        images = project.images.values_list("id", "path", "sha256", "excluded")
        self.images = {pk: facts for pk, *facts in images.iterator(CHUNK)}
        self.current_names = class_names(project)
        self.names = last_names(project)
        self.excluded_people = excluded_user_ids(project)

    def records(self) -> Iterator[dict[str, Any]]:
        """One for each thing said, so a grid has several. Its time and cost are on the first."""
        answers = self.project.answers.order_by("id", "statements__id").values(*FIELDS)
        previous = None
        for answer in answers.iterator(CHUNK):
            record = self._record(answer)
            if answer["id"] != previous:
                record |= {"seconds": answer["seconds"], "cost": answer["cost"]}
            previous = answer["id"]
            yield record

    def _record(self, answer: dict[str, Any]) -> dict[str, Any]:
        claim, image, other, class_ids, _ = (answer[f"statements__{name}"] for name in SAID)
        shown = [image, other] if claim else (answer["question__image_ids"] or [])[:2]
        undone = answer["retracted_at"]
        record = {
            "answer_id": answer["id"],
            "created_at": answer["created_at"].isoformat(timespec="milliseconds"),
            "annotator": answer["author__username"] or answer["imported_author"],
            **{name: answer[name] for name in ("kind", "reason", "outcome")},
            "status": self._status(answer, shown),
            "noise_rate": answer["origin__noise_rate"],
            "undone_at": undone and undone.isoformat(timespec="milliseconds"),
        }
        for side, pk in enumerate(shown, 1):
            if pk in self.images:
                record[f"image{side}"], record[f"sha256_{side}"], _ = self.images[pk]
        if claim in PAIR_CLAIMS:
            record["same"] = int(claim == Claim.SAME)
        elif claim == Claim.UNUSABLE:
            record["unusable"] = 1
        elif claim:
            names = list(dict.fromkeys(self.names[pk] for pk in class_ids))
            column = "classes" if claim == Claim.ONE_OF else "not_classes"
            record[column] = json.dumps(names, ensure_ascii=False)
        return record

    def _status(self, answer: dict[str, Any], shown: list[int]) -> str:
        if answer["retracted_at"]:
            return "undone"
        if answer["statements__overruled_by_id"]:
            return "overruled"
        class_ids = answer["statements__class_ids"]
        excluded = (
            answer["author_id"] in self.excluded_people
            or any(self.images[pk][2] for pk in shown if pk in self.images)
            or (class_ids and self.current_names.keys().isdisjoint(class_ids))
        )
        return "excluded" if excluded else "live"
