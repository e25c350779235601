"""Answers wait in temporary tables, which take no lock, and are then copied in by the database.

Row by row, a large file would hold the lock that every annotator waits for many times as long.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from django.db import DatabaseError, connection

from annotator.asking.answering import MAX_SECONDS
from annotator.exchange.importing.novelty import claim_of
from annotator.exchange.parsing.answers import Entry
from annotator.images.bulk import in_parts, insert_selected
from annotator.projects.models import Project, QuestionKind, Role
from annotator.questions.models import Answer, AnswerImport, Outcome, Reason, Statement

# As plain imported labels, these would join the audit, although a model's guess led to them.
KEPT_REASONS = (Reason.CLEANING, Reason.BULK, Reason.CERTIFICATE)
ANSWER_COLUMNS = ("kind", "outcome", "reason", "imported_author", "seconds", "cost")
COLUMNS = """place INTEGER PRIMARY KEY, kind TEXT, outcome TEXT, reason TEXT, imported_author TEXT,
    seconds FLOAT, cost FLOAT, claim TEXT, image_id BIGINT, other_id BIGINT, classes INTEGER"""
CACHE_KILOBYTES = 128_000


@dataclass
class Part:
    """The entries of one noise rate. They lie side by side in the table, after `start`."""

    start: int
    entries: list[Entry]
    seconds: float = 0
    cost: float = 0


class Staged:
    def __init__(self, project: Project, entries: list[Entry], table: str) -> None:
        self._table = table
        self._class_lists: dict[tuple[str, ...], int] = {}
        self.parts: dict[float | None, Part] = {}
        for entry in entries:
            self.parts.setdefault(entry.noise_rate, Part(0, [])).entries.append(entry)
        rows: list[tuple[Any, ...]] = []
        for part in self.parts.values():
            part.start = len(rows)
            for entry in part.entries:
                rows.append((len(rows) + 1, *self._row(project, entry, part)))
        _fill(table, rows)

    def _row(self, project: Project, entry: Entry, part: Part) -> tuple[Any, ...]:
        kind = QuestionKind.LABEL if entry.same is None else QuestionKind.PAIR
        outcome = Outcome.UNUSABLE if entry.unusable else Outcome.ANSWERED
        reason = entry.reason if entry.reason in KEPT_REASONS else Reason.IMPORTED
        seconds = None if entry.seconds is None else min(entry.seconds, MAX_SECONDS)
        cost = project.price_of(kind, seconds, Role.ANNOTATOR)
        part.seconds += seconds or 0
        part.cost += cost or 0
        names = entry.classes or entry.not_classes
        return (
            *(str(kind), str(outcome), str(reason), entry.annotator, seconds, cost),
            *(str(claim_of(entry)), entry.images[0]),
            None if entry.same is None else entry.images[1],
            self._class_lists.setdefault(names, len(self._class_lists)),
        )

    @property
    def class_names(self) -> list[str]:
        return list(dict.fromkeys(name for names in self._class_lists for name in names))

    def give_classes(self, class_ids: dict[str, int]) -> None:
        """New classes have no ids until the transaction that makes them."""
        rows = [
            (key, json.dumps(sorted(class_ids[name] for name in names)))
            for names, key in self._class_lists.items()
        ]
        _fill(f"{self._table}_classes", rows)

    def copy_in(self, part: Part, origin: AnswerImport) -> None:
        """The answers' ids rise with their places, which is how each finds its statement."""
        table, project = self._table, origin.project
        insert_selected(
            Answer(project=project, origin=origin),
            ANSWER_COLUMNS,
            f"{table} WHERE place > %s AND place <= %s ORDER BY place",
            [part.start, part.start + len(part.entries)],
        )
        insert_selected(
            Statement(project=project),
            ("answer_id", "claim", "image_id", "other_id", "class_ids"),
            f"""(SELECT id AS answer_id, ROW_NUMBER() OVER (ORDER BY id) + %s AS ordinal
            FROM questions_answer WHERE origin_id = %s) AS answers JOIN {table} ON place = ordinal
            JOIN {table}_classes ON list = classes ORDER BY answer_id""",
            [part.start, origin.pk],
        )


@contextmanager
def staged(project: Project, entries: list[Entry]) -> Iterator[Staged]:
    table, ids = f"coming_{uuid4().hex}", connection.data_types["JSONField"]
    before = [
        f"CREATE TEMPORARY TABLE {table} ({COLUMNS})",
        f"CREATE TEMPORARY TABLE {table}_classes (list INTEGER PRIMARY KEY, class_ids {ids})",
    ]
    after = [f"DROP TABLE {table}", f"DROP TABLE {table}_classes"]
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":  # The indexes of images are written in random order.
            (usual,) = cursor.execute("PRAGMA cache_size").fetchone()
            before.append(f"PRAGMA cache_size = -{CACHE_KILOBYTES}")
            after.append(f"PRAGMA cache_size = {usual}")
        for statement in before:
            cursor.execute(statement)
        try:
            yield Staged(project, entries, table)
        finally:
            with suppress(DatabaseError):  # They end with the connection anyway.
                for statement in after:
                    cursor.execute(statement)


def _fill(table: str, rows: Sequence[tuple[Any, ...]]) -> None:
    with connection.cursor() as cursor:
        for part in in_parts(rows):
            slots = ", ".join([f"({', '.join(['%s'] * len(part[0]))})"] * len(part))
            cursor.execute(f"INSERT INTO {table} VALUES {slots}", [v for row in part for v in row])
