"""Reads a whole file of answers, or says which rows are wrong and why."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from annotator.exchange.parsing.columns import HEADINGS, Columns, find_columns
from annotator.exchange.parsing.one_hot import marked_classes
from annotator.exchange.parsing.options import Options, Use
from annotator.exchange.parsing.words import (
    MAX_NAME_LENGTH,
    NO_ANSWER,
    SPREADSHEET_ERROR,
    YES,
    ClassNames,
    Verdicts,
)
from annotator.tables import PathMatcher, Row, Table, TableError, fold, read_table

SHOWN_ERRORS = 10
ANSWERS = ("answered", "live")
NOT_ANSWERS = ("inferred", "predicted", "undone", "overruled", "excluded")
BOX_HEADINGS = ("xmin", "ymin", "xmax", "ymax")
OTHER_PATH = "the sha256 and the path name different images, and the sha256 was followed"
OTHER_BYTES = "the image at that path has another sha256, so check that it is the same picture"


@dataclass(frozen=True)
class Catalogue:
    """What the project holds, for a file to refer to."""

    paths: PathMatcher
    hashes: Mapping[str, int] = field(default_factory=dict)
    classes: Sequence[str] = ()
    allow_new_classes: bool = True
    # Today's name for each that was changed or merged away, or None if its class was removed.
    former: Mapping[str, str | None] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Entry:
    """One person's answer about one image or a pair. A pair to be asked has only its images."""

    place: str
    images: tuple[int, ...]
    same: bool | None = None
    classes: tuple[str, ...] = ()
    not_classes: tuple[str, ...] = ()
    unusable: bool = False
    reference: bool = False
    annotator: str = ""
    seconds: float | None = None
    noise_rate: float | None = None
    exported: bool = False
    replaces: Sequence[int] = ()  # the ids of earlier imports' answers
    reason: str = ""  # why it was asked, in one of our own exports


@dataclass(frozen=True)
class Parsed:
    entries: list[Entry]
    new_classes: list[str]
    passed_over: Counter[str]  # rows, by the reason
    notes: list[str]
    different_word: str = ""  # in a file of pairs, if it has just one


class PassOver(Exception):
    """A row that is not wrong, but has nothing to import."""


def parse_answers(content: bytes, catalogue: Catalogue, options: Options) -> Parsed:
    paths = catalogue.paths
    table = read_table(content, HEADINGS, chain(paths.ids, catalogue.classes), paths.has)
    if not table.rows:
        raise TableError("The table has no rows under its header.")
    reader = RowReader(table, find_columns(table, options, paths), catalogue, options)
    entries, errors = [], []
    passed_over: Counter[str] = Counter()
    for row in table.rows:
        try:
            entries.append(reader.entry(row))
        except PassOver as reason:
            passed_over[str(reason)] += 1
        except TableError as error:
            errors.append(str(error))
    if len(table.find_all(BOX_HEADINGS)) == len(BOX_HEADINGS) and _clashing_truths(entries):
        raise TableError(
            "This table lists boxes, and gives one photo several classes. To label each box, "
            "export the set as COCO or YOLO, and use `import-images --boxes`."
        )
    if options.use == Use.TRUTH:
        errors += _clashing_truths(entries)
    if len(errors) > SHOWN_ERRORS:
        errors[SHOWN_ERRORS:] = [f"And {len(errors) - SHOWN_ERRORS:,} more rows."]
    if errors:
        raise TableError("\n".join(errors))
    notes = table.notes + reader.notes()
    return Parsed(entries, reader.names.new, passed_over, notes, reader.verdicts.different_word)


def _clashing_truths(entries: list[Entry]) -> list[str]:
    first: dict[tuple[int, ...], Entry] = {}
    return [
        f"{entry.place}: “{entry.classes[0]}” is not the class that {earlier.place.lower()} "
        f"gives the same image, “{earlier.classes[0]}”."
        for entry in entries
        if entry.classes
        and (earlier := first.setdefault(entry.images, entry)).classes != entry.classes
    ]


class RowReader:
    def __init__(self, table: Table, columns: Columns, catalogue: Catalogue, options: Options):
        self.columns = columns
        self.catalogue = catalogue
        self.use = options.use
        self.noise_rate = options.noise_rate
        self.verdicts = Verdicts(table.rows, columns.same or "", options.same_word)
        cells = Counter(row[columns.classes] for row in table.rows)
        self.names = ClassNames(
            catalogue.classes, cells, catalogue.allow_new_classes, catalogue.former
        )
        self._other_bytes: dict[int, Row] = {}  # by image: found by its path, despite its hash
        self._other_path: dict[int, Row] = {}  # and the reverse
        self._unread: defaultdict[str, list[Row]] = defaultdict(list)  # by optional column

    def notes(self) -> list[str]:
        doubts = {OTHER_PATH: self._other_path, OTHER_BYTES: self._other_bytes}
        unread = [
            f"{rows[0].place}: “{rows[0][heading][:40]}” under “{heading}” cannot be read, so the "
            f"cell counts as empty. Cells like this: {len(rows):,}."
            for heading, rows in self._unread.items()
        ]
        return [*self.names.notes(), *unread] + [
            f"{next(iter(rows.values())).place}: {doubt}. Images like this: {len(rows):,}."
            for doubt, rows in doubts.items()
            if rows
        ]

    def entry(self, row: Row) -> Entry:
        if self.use == Use.QUESTIONS:
            return Entry(row.place, self._pair(row))
        for heading in self.columns.marks:
            if fold(row[heading]) in NOT_ANSWERS:
                raise PassOver(f"marked {fold(row[heading])}")
        noise_rate = _number(self._optional(row, self.columns.noise_rate))
        if noise_rate is not None and not 0 <= noise_rate < 1:
            raise row.error(f"“{row[self.columns.noise_rate][:40]}” is not a noise rate below 1.")
        return replace(
            self._what_is_said(row),
            annotator=self._optional(row, self.columns.annotator)[:MAX_NAME_LENGTH].replace(
                "\x00", ""
            ),
            seconds=self._seconds(row),
            noise_rate=self.noise_rate if noise_rate is None else noise_rate,
            exported=self._is_exported(row),
            reason=row[self.columns.reason] if self._is_exported(row) else "",
        )

    def _optional(self, row: Row, heading: str | None) -> str:
        if heading and SPREADSHEET_ERROR.fullmatch(row[heading]):
            self._unread[heading].append(row)
            return ""
        return row[heading]

    def _seconds(self, row: Row) -> float | None:
        """A time that cannot be read is no reason to lose the answers."""
        seconds = _number(row[self.columns.seconds])
        if seconds is None or 0 <= seconds < math.inf:
            return seconds
        self._unread[self.columns.seconds or ""].append(row)
        return None

    def _is_exported(self, row: Row) -> bool:
        return any(row[heading] in ANSWERS for heading in self.columns.marks)

    def _what_is_said(self, row: Row) -> Entry:
        if (same := self.verdicts.same(row)) is not None:
            return Entry(row.place, self._pair(row), same)
        if self.verdicts.is_unsure(row):
            raise PassOver("can't tell")
        if any(row[heading] for heading in self.columns.images[1:]):
            raise PassOver("no answer")
        if self.use == Use.ANSWERS and fold(row[self.columns.unusable]) in YES:
            return Entry(row.place, (self._image(row, 0),), unusable=True)
        classes, not_classes = self._classes(row)
        reference = len(classes) == 1 and fold(row[self.columns.reference]) in YES
        images = (self._image(row, 0),)
        return Entry(row.place, images, None, classes, not_classes, reference=reference)

    def _classes(self, row: Row) -> tuple[tuple[str, ...], tuple[str, ...]]:
        exported = bool(row[self.columns.hashes[0]]) and self._is_exported(row)
        classes = self.names.read(row, self.columns.classes, exported)
        if len(marked := marked_classes(row, self.columns.one_hot)) > 1:
            raise PassOver("several classes marked")
        classes += tuple(self.names.named(row, name) for name in marked)
        not_classes = self.names.read(row, self.columns.not_classes, exported)
        if not (classes or not_classes):
            raise PassOver("no answer")
        if set(classes) & set(not_classes):
            raise row.error("it says both that the image is of a class and that it is not.")
        classes, not_classes = self._today(classes), self._today(not_classes)
        if self.use == Use.TRUTH and len(classes) != 1:
            raise row.error("ground truth needs exactly one class for an image.")
        return classes, () if classes else not_classes

    def _today(self, names: tuple[str, ...]) -> tuple[str, ...]:
        today = dict.fromkeys(self.catalogue.former.get(name, name) for name in names)
        if None in today:
            raise PassOver("its class was removed")
        return tuple(filter(None, today))

    def _pair(self, row: Row) -> tuple[int, int]:
        first, second = self._image(row, 0), self._image(row, 1)
        if first != second:
            return first, second
        one, other = (row[heading] for heading in self.columns.images)
        if fold(one) == fold(other) or first not in self.catalogue.paths.with_copies:
            raise row.error(f"“{one}” is paired with itself.")
        raise PassOver("two copies of one image")

    def _image(self, row: Row, side: int) -> int:
        """A hash wins over a path, which may have been renamed or given to another picture."""
        sha256 = row[self.columns.hashes[side]].lower()
        by_hash = self.catalogue.hashes.get(sha256)
        try:
            by_path = self.catalogue.paths.image_in(row, self.columns.images[side])
        except TableError:
            if by_hash is None:
                raise
            return by_hash
        if by_hash is None:
            if sha256 not in NO_ANSWER:
                self._other_bytes.setdefault(by_path, row)
            return by_path
        if by_hash != by_path:
            self._other_path.setdefault(by_hash, row)
        return by_hash


def _number(cell: str) -> float | None:
    """None for an empty cell, and NaN for one that is no number."""
    if (text := fold(cell)) in NO_ANSWER:
        return None
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan
