"""Tables of answers: each form gives what was written, and a spoilt one a message at worst."""

import csv
import io
import json
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import openpyxl

from annotator.exchange.parsing.answers import Catalogue, parse_answers
from annotator.exchange.parsing.options import Options, Use
from annotator.tables import PathMatcher, TableError
from benchmarks.fuzzing.spoiling import spoil, spoil_inside

CLASSES = ("Kiwi", "sea lion", "Süß", "train", "T-shirt", "n01440764", "猫", "O'Hara", "7up")
FOLDERS = ("", "images/", "my photos/", "2024/été/")
PEOPLE = ("Ann_Lee", "Bo", "José_Ruiz", "Li_Na_II")


class Sample(NamedTuple):
    content: bytes
    paths: list[str]
    # Each row's images, by their place in `paths`, and its class or whether they are the same.
    said: list[tuple[tuple[int, ...], Any]]


def _labelled(rng: Random) -> tuple[list[str], list[str], list[str]]:
    classes, folder = rng.sample(CLASSES, rng.randint(2, 5)), rng.choice(FOLDERS)
    given = classes + rng.choices(classes, k=rng.randint(0, 8))
    stem, end = rng.choice(["", "IMG_", "a b "]), rng.choice([".jpg", ".JPEG", ".png"])
    return [f"{folder}{stem}{n:03}{end}" for n in range(len(given))], classes, given


def _text(rng: Random, lines: list[str]) -> bytes:
    ending = rng.choice(["\n", "\r\n", "\r"])
    text = ending.join(lines) + ending * rng.randrange(3)
    return text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))


def _workbook(rng: Random, rows: list[list[Any]], merges: bool = False) -> bytes:
    sheet = (book := openpyxl.Workbook()).active
    top, left = rng.randint(1, 4), rng.randint(1, 3)
    for down, row in enumerate(rows):
        for across, value in enumerate(row):
            sheet.cell(top + down, left + across, value)
    start = 1
    for end in range(2, len(rows) + 1) if merges else ():
        if end == len(rows) or rows[end][1] != rows[start][1]:
            sheet.merge_cells(None, top + start, left + 1, top + end - 1, left + 1)
            start = end
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def _saved(rng: Random, rows: list[list[Any]]) -> bytes:
    if (form := rng.randrange(8)) == 0:
        return _workbook(rng, rows)
    if form == 1:
        return _text(rng, [json.dumps(dict(zip(rows[0], row, strict=True))) for row in rows[1:]])
    quoting: Any = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text := io.StringIO(), delimiter=rng.choice(",;\t"), quoting=quoting).writerows(rows)
    return _text(rng, text.getvalue().splitlines())


def _labels(content: bytes, paths: list[str], given: list[str]) -> Sample:
    return Sample(content, paths, [((n,), name) for n, name in enumerate(given)])


def labels(rng: Random) -> Sample:
    paths, _, given = _labelled(rng)
    header = rng.choice([["image", "class"], ["filename", "Label"], ["image_id", "breed"]])
    written = [path.rpartition(".")[0] for path in paths] if rng.random() < 0.3 else paths
    rows: list[Any] = [header, *map(list, zip(written, given, strict=True))]
    return _labels(_saved(rng, rows), paths, given)


def merged_workbook(rng: Random) -> Sample:
    paths, _, given = _labelled(rng)
    rows: list[Any] = [["image", "class"], *map(list, zip(paths, sorted(given), strict=True))]
    return _labels(_workbook(rng, rows, merges=True), paths, sorted(given))


def one_hot(rng: Random) -> Sample:
    paths, classes, given = _labelled(rng)
    yes, no = rng.choice([(1, 0), (" 1", " 0"), ("1.0", "0.0"), (True, False), ("x", "")])
    marks = [[yes if each == name else no for each in classes] for name in given]
    rows: list[Any] = [
        ["filename", *classes],
        *([p, *row] for p, row in zip(paths, marks, strict=True)),
    ]
    return _labels(_saved(rng, rows), paths, given)


def spaced(rng: Random) -> Sample:
    paths, classes, given = _labelled(rng)
    cells, gap = given, " " * rng.randint(1, 3)
    if (form := rng.randrange(3)) > 0:
        cells = given = [str(classes.index(name)) for name in given]
    if form == 2:
        cells = [gap.join("01"[n == int(name)] for n in range(len(classes))) for name in given]
    lines = [path + gap + cell for path, cell in zip(paths, cells, strict=True)]
    return _labels(_text(rng, lines), paths, given)


def pair_list(rng: Random) -> Sample:
    photos = [(name, number) for name in PEOPLE for number in (1, 2, 13)]
    files = [f"{name}_{number:04}.jpg" for name, number in photos]
    pairs = [
        (0, 1),
        (2, 3),
        (5, 4),
        *(tuple(rng.sample(range(12), 2)) for _ in range(rng.randrange(9))),
    ]
    form, gap = rng.randrange(4), rng.choice(["\t", " "])
    lines = rng.choice([[], ["10\t300"], ["1100"]]) if form == 0 else []
    said: list[tuple[tuple[int, ...], Any]] = []
    for a, b in pairs:
        (one, first), (other, second) = photos[a], photos[b]
        said.append(((a, b), same := one == other))
        forms: list[list[list[Any]]] = [
            [[one, first, second] if same else [one, first, other, second]],
            [[files[a], 3 * same], [files[b], 3 * same]],
            [[files[a], files[b], int(same)]],
            [[int(same), files[a], files[b]]],
        ]
        lines += [gap.join(map(str, cells)) for cells in forms[form]]
    paths = [f"lfw/{name}/{file}" for (name, _), file in zip(photos, files, strict=True)]
    return Sample(_text(rng, lines), paths, said)


FORMS: tuple[Callable[[Random], Sample], ...] = labels, merged_workbook, one_hot, spaced, pair_list


def _read(content: bytes, paths: list[str], use: Use = Use.ANSWERS) -> list[Any]:
    catalogue = Catalogue(PathMatcher((path, n) for n, path in enumerate(paths)))
    return parse_answers(content, catalogue, Options(use)).entries


def a_table_gives_what_was_written(rng: Random, scratch: Path) -> None:
    sample = rng.choice(FORMS)(rng)
    try:
        entries = _read(sample.content, sample.paths)
    except TableError as error:
        raise AssertionError(f"{error} {sample.content[:300]!r}") from error
    said = [(each.images, "|".join(each.classes) or each.same) for each in entries]
    assert said == sample.said, (said, sample.content[:300])


def a_spoilt_table_is_read_or_refused(rng: Random, scratch: Path) -> None:
    content, paths, _ = rng.choice(FORMS)(rng)
    is_inner = content.startswith(b"PK") and rng.random() < 0.8
    content = spoil_inside(rng, content, "sheet1") if is_inner else spoil(rng, content)
    try:
        entries = _read(content, paths, rng.choice([Use.ANSWERS, *Use]))
    except TableError as error:
        assert 0 < len(str(error).encode()) < 10_000
        return
    for entry in entries:
        assert len(set(entry.images)) == len(entry.images) > 0
        assert all(name.strip() and b"\0" not in name.encode() for name in entry.classes)


CHECKS = a_table_gives_what_was_written, a_spoilt_table_is_read_or_refused
