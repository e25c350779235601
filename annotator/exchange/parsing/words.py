"""The words that people write for same, different and a class."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from annotator.exchange.parsing.options import Ambiguous
from annotator.tables import Row, TableError, fold
from annotator.tables.label_studio import choices_in
from annotator.tables.table import quoted

# Excel writes TRUE and FALSE in the language of the computer.
YES = {"yes", "y", "true", "t", "1", "+1", "wahr", "vrai", "verdadero", "vero", "waar", "ja", "oui"}
NO = {"no", "n", "false", "f", "0", "-1", "falsch", "faux", "falso", "onwaar", "nein", "non"}
SAME = {"same", "same class", "match", "similar", "equal", "identical"}
DIFFERENT = {"different", "diff", "different class", "different classes", "dissimilar", "mismatch"}
DIFFERENT |= {f"{no} {word}" for no in ("not", "no", "not the") for word in SAME}
VERDICTS = dict.fromkeys(YES | SAME, True) | dict.fromkeys(NO | DIFFERENT, False)
UNSURE = {"unsure", "not sure", "can't tell", "cant tell", "cannot tell", "don't know", "?"}
NO_ANSWER = {"", "na", "n/a", "#n/a", "nan", "null", "-", "no_label"}
NEGATIVE_HEADING = re.compile(r"diff|dissim|distinct|mismatch|unequal|^(is.?)?not")
PLURAL_HEADING = re.compile(r"classes|labels|one.?of")
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")
MAX_NAME_LENGTH = 200


@lru_cache(maxsize=1000)
def word_in(cell: str) -> str:
    word = fold(" ".join(choices_in(cell) or [cell]).replace("_", " "))
    return re.sub(r"^(-?[01])([.,]0+)?(e[+-]?0+)?$", r"\1", word)


def is_verdict(cell: str) -> bool:
    return word_in(cell) in VERDICTS or word_in(cell) in UNSURE


class Verdicts:
    """What the words in one column of pair answers mean."""

    def __init__(self, rows: list[Row], heading: str, same_word: str) -> None:
        self.heading = heading
        first_use: dict[str, Row] = {}
        for row in rows:
            first_use.setdefault(self._said_in(row), row)
        used = {word: row for word, row in first_use.items() if word not in UNSURE | NO_ANSWER}
        self.meanings = dict(VERDICTS)
        if same_word:
            others = set(used) - {word_in(same_word)}
            unknown = word_in(same_word) not in {*used, *SAME, *YES}
            if unknown and len(others) > 1 and any(map(VERDICTS.get, others)):
                raise TableError(
                    f"“{same_word[:40]}” is to mean same, but the words under “{heading}” are "
                    f"{quoted(sorted(others), 5)}."
                )
            self.meanings |= dict.fromkeys(others if len(others) == 1 else (), False)
            self.meanings[word_in(same_word)] = True
        elif len(used) <= 2:
            self._ask_if_in_doubt(used)
        denials = [row[heading] for word, row in used.items() if self.meanings.get(word) is False]
        self.different_word = denials[0] if len(denials) == 1 else ""

    def _ask_if_in_doubt(self, used: dict[str, Row]) -> None:
        # Under a heading such as "different", yes may well mean no.
        clear = SAME | DIFFERENT if NEGATIVE_HEADING.search(fold(self.heading)) else set(VERDICTS)
        for word, row in used.items():
            if word not in clear:
                choices = [row[self.heading] for row in used.values()]
                raise Ambiguous(
                    f"{row.place}: “{row[self.heading]}” under “{self.heading}” is not clearly "
                    f"same or different. Correct it, or say which word means same.",
                    "same_word",
                    choices,
                )

    def _said_in(self, row: Row) -> str:
        try:
            return word_in(row[self.heading])
        except TableError as error:
            raise row.error(str(error)) from None

    def is_unsure(self, row: Row) -> bool:
        return self._said_in(row) in UNSURE

    def same(self, row: Row) -> bool | None:
        word = self._said_in(row)
        if word in NO_ANSWER or word in UNSURE:
            return None
        if word not in self.meanings:
            raise row.error(
                f"“{row[self.heading][:120]}” is not an answer to a pair. "
                "Use yes or no, true or false, 1 or 0, or same or different."
            )
        return self.meanings[word]


def _class_key(name: str) -> str:
    return fold(name).removesuffix(".").rstrip() or name


def _usual_spellings(cells: Counter[str]) -> dict[str, str]:
    """By key: one with no full stop if there is any, then the commonest, then the first."""
    ranked = sorted(cells, key=lambda cell: (cell.endswith("."), -cells[cell]))
    return {_class_key(cell): cell for cell in reversed(ranked)}


def _literal(cell: str, heading: str) -> list[str]:
    listed = choices_in(cell) if PLURAL_HEADING.search(fold(heading)) else None
    return [name for name in ([cell] if listed is None else listed) if name.strip()]


class ClassNames:
    """Reads classes from cells, in the project's spelling or else the file's usual one."""

    def __init__(
        self, existing: Iterable[str], cells: Counter[str], allow_new: bool, former: Iterable[str]
    ) -> None:
        self.existing = list(existing)
        self.spelling = {_class_key(name): name for name in (*former, *self.existing)}
        self.new: list[str] = []
        self._exact = {*former, *self.existing}
        self._usual = _usual_spellings(cells)
        self._standing_alone = {*self.spelling, *self._usual}
        self._allow_new = allow_new
        self._existing_keys = set(self.spelling)
        self._respelt: dict[str, str] = {}

    def read(self, row: Row, heading: str | None, exported: bool = False) -> tuple[str, ...]:
        """In our own `exported` rows, "NA" and "a|b" are classes, and a new "a" is not "A"."""
        split, name = (_literal, self._exported_name) if exported else (self._split, self._name)
        try:
            return tuple(dict.fromkeys(map(name, split(row[heading], heading or ""))))
        except TableError as error:
            raise row.error(str(error)) from None

    def named(self, row: Row, written: str) -> str:
        try:
            return self._name(written)
        except TableError as error:
            raise row.error(str(error)) from None

    def notes(self) -> list[str]:
        if not self._respelt:
            return []
        pairs = [f"“{written}” as “{name}”" for written, name in self._respelt.items()]
        more = f" and {len(pairs) - 3:,} more" if len(pairs) > 3 else ""
        return [
            f"Spellings were joined: {', '.join(pairs[:3])}{more}. To keep two apart, add both "
            "as classes before you import."
        ]

    def _split(self, cell: str, heading: str) -> list[str]:
        if _class_key(cell) in self.spelling:
            return [cell]
        if fold(cell) in NO_ANSWER:
            return []
        parts = choices_in(cell)
        if parts is None:
            # "Apple, red" is one class unless each part is a class by itself.
            parts = re.split("[|;,]", cell)
            if not all(_class_key(part) in self._standing_alone for part in parts):
                parts = re.split("[|;]" if PLURAL_HEADING.search(fold(heading)) else "[|]", cell)
        return [part.strip() for part in parts if part.strip()]

    def _name(self, written: str) -> str:
        if written in self._exact:
            return written
        key = _class_key(written)
        if key not in self.spelling:
            self.spelling[key] = self._add(self._usual.get(key, written))
        name = self.spelling[key]
        if name != " ".join(written.split()):
            self._respelt[written] = name
        return name

    def _exported_name(self, written: str) -> str:
        if written in self._exact or _class_key(written) in self._existing_keys:
            return self._name(written)
        return self._add(written)

    def _add(self, written: str) -> str:
        name = " ".join(written.split())
        if name not in self._exact:
            self._check_new(name)
            self._exact.add(name)
            self.new.append(name)
        self.spelling.setdefault(_class_key(name), name)
        return name

    def _check_new(self, name: str) -> None:
        if SPREADSHEET_ERROR.fullmatch(name):
            raise TableError(f"the cell holds the spreadsheet error {name}.")
        if len(name) > MAX_NAME_LENGTH or CONTROL_CHARACTER.search(name):
            raise TableError(f"“{name[:40]}…” is too long for a class, or is not plain text.")
        if not self._allow_new:
            raise TableError(
                f"the project has no class “{name}”, and does not allow new ones. "
                f"Its classes are {quoted(self.existing, 8)}."
            )
