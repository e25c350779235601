"""Works out which column is which: by heading where it can, and otherwise by content."""

from dataclasses import dataclass
from itertools import islice

from annotator.exchange.parsing.one_hot import columns_of_marks, is_one_hot, several_classes
from annotator.exchange.parsing.options import Ambiguous, Options, Use
from annotator.exchange.parsing.words import is_verdict
from annotator.tables import PATH_HEADINGS, PathMatcher, Table, TableError, fold
from annotator.tables.header import looks_like_image
from annotator.tables.label_studio import TASK_DATA
from annotator.tables.table import quoted

STEMS = ("image", "img", "path", "file", "file name", "image path", "photo")
FIRST = (*(stem + end for stem in STEMS for end in "1a"), "image1_file_name", "left", "first")
SECOND = (*(stem + end for stem in STEMS for end in "2b"), "image2_file_name", "right", "second")
SAME = ("same", "same class", "is same", "match", "is match")
CLASS_SETS = ("classes", "labels", "one of")
CLASSES = ("class", "label", "class name", "category", "choice", "answer", *CLASS_SETS)
TRUTH = ("truth", "ground truth", "true class", "true label")
NOT_CLASSES = ("not classes", "not class", "not")
ANNOTATOR = ("annotator", "user", "username", "worker", "labeller", "labeler", "rater")
SECONDS = ("seconds", "lead time")
HASH, PAIR_HASHES = "sha256", ("sha256_1", "sha256_2")
BOOKKEEPING = (
    *("id", "index", "row", "no", "annotation id", "created at", "updated at", "date", "time"),
    *("note", "notes", "comment", "comments", "agreement", "subject", "split", "confidence"),
    *(
        "source",
        "status",
        "copy",
        "reference",
        "unusable",
        "noise rate",
        *ANNOTATOR,
        *SECONDS,
        *NOT_CLASSES,
        HASH,
        *PAIR_HASHES,
    ),
)
HEADINGS = (*PATH_HEADINGS, *FIRST, *SECOND, *SAME, *CLASSES, *TRUTH, *BOOKKEEPING)
# Bookkeeping as a rule, but classes too in a table that has a column for each.
NOUNS = ("no", "date", "note")
OUTCOMES = ("target", "y")
SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Columns:
    images: tuple[str, ...]  # one heading, or two for pairs
    hashes: tuple[str | None, ...]
    same: str | None
    classes: str | None
    one_hot: tuple[str, ...]  # in place of `classes`: a column for each
    not_classes: str | None
    annotator: str | None
    seconds: str | None
    reference: str | None
    unusable: str | None
    noise_rate: str | None
    reason: str | None
    marks: tuple[str, ...]  # where our own exports mark a row as nobody's live answer


def find_columns(table: Table, options: Options, paths: PathMatcher) -> Columns:
    images = _image_columns(table, options, paths)
    not_classes = table.find(NOT_CLASSES)
    same = classes = None
    one_hot: tuple[str, ...] = ()
    if options.use == Use.QUESTIONS:
        if len(images) != 2:
            raise TableError("A list of pairs to ask needs two columns of images.")
    elif len(images) == 1:
        one_hot = _one_hot_columns(table, images, options)
        classes = None if one_hot else _class_column(table, images, options)
        if not (classes or one_hot or not_classes):
            raise _no_column("class", table)
    elif options.use == Use.TRUTH:
        raise TableError("Ground truth is one class for each image, but this table holds pairs.")
    else:
        same = _same_column(table, images, options)
        classes = table.find(("classes", "class"))  # the answer log mixes pairs and labels
    return Columns(
        images=images,
        hashes=tuple(_hash_column(table, heading) for heading in images),
        same=same,
        classes=classes if classes != same else None,
        one_hot=one_hot,
        not_classes=not_classes,
        annotator=table.find(ANNOTATOR),
        seconds=table.find(SECONDS),
        reference=table.find(["reference"]),
        unusable=table.find(["unusable"]),
        noise_rate=table.find(["noise rate"]),
        reason=table.find(["reason"]),
        marks=tuple(table.find_all(("source", "status"))),
    )


def _image_columns(table: Table, options: Options, paths: PathMatcher) -> tuple[str, ...]:
    if len(options.image_columns) > 2:
        raise TableError("Choose one column of images, or two for pairs.")
    if options.image_columns:
        return tuple(table.require([name]) for name in options.image_columns)
    first, second = table.find(FIRST), table.find(SECOND)
    if first and second:
        return first, second
    found = _holding_images(table)
    if len(found) > 2:
        message = f"Several columns name images: {quoted(found)}. Choose one, or two for pairs."
        raise Ambiguous(message, "image_columns", found)
    if found:
        return tuple(found)
    if heading := table.find(PATH_HEADINGS):
        return (heading,)
    return _columns_of_bare_names(table, paths)


def _columns_of_bare_names(table: Table, paths: PathMatcher) -> tuple[str, ...]:
    """Names with no extension, under any heading, are known by the images that they fit."""
    answers, found = table.find_all((*SAME, *CLASSES, *TRUTH, *ANNOTATOR, *SECONDS)), []
    for heading in (each for each in table.headings if each not in answers):
        cells = set(_sample(table, heading))
        if 2 * sum(map(paths.has, cells)) > len(cells) and not all(map(is_verdict, cells)):
            found.append(heading)
    if not found:
        example = f", such as “{next(iter(paths.ids))}”" if paths.ids else ""
        raise TableError(
            f"No column names the project's images{example}. Are they imported? If so, head the "
            "columns “image1” and “image2” for pairs, or “image” for classes. "
            f"The headings are {quoted(table.headings)}."
        )
    # Row numbers and numbered classes fit images that are called 1.jpg, 2.jpg and so on.
    named = [h for h in found if not all(map(str.isdigit, _sample(table, h)))] or found
    if len(named) > 2 or (len(named) == 2 and all(map(str.isdigit, _sample(table, named[0])))):
        message = f"Several columns fit images: {quoted(named)}. Choose one, or two for pairs."
        raise Ambiguous(message, "image_columns", named)
    return tuple(named)


def _holding_images(table: Table) -> list[str]:
    # A class folders export lists each image's copy beside its path.
    found = [h for h in table.headings if h != "copy" and _holds_images(table, h)]
    return [
        heading
        for position, heading in enumerate(found)
        if not any(_same_files(table, heading, other) for other in found[:position])
    ]


def _hash_column(table: Table, image_heading: str) -> str | None:
    """A hash overrides a path, so one that may be of another column's image is left unread."""
    named = [table.find(FIRST), table.find(SECOND)]
    sides = named if all(named) else _holding_images(table)
    if len(sides) < 2:
        return table.find([HASH])
    if len(sides) == 2 and image_heading in sides:
        return table.find([PAIR_HASHES[sides.index(image_heading)]])
    return None


def _sample(table: Table, heading: str) -> list[str]:
    return list(islice(filter(None, (row[heading] for row in table.rows)), SAMPLE_ROWS))


def _holds_images(table: Table, heading: str) -> bool:
    cells = _sample(table, heading)
    return 2 * sum(map(looks_like_image, cells)) > len(cells)


def _same_files(table: Table, one: str, other: str) -> bool:
    """Whether one column only shortens the other, as a file's name does its path."""
    pairs = (sorted((row[one], row[other]), key=len) for row in table.rows[:SAMPLE_ROWS])
    return all(long.replace("\\", "/").endswith(f"/{short}") for short, long in pairs)


def _same_column(table: Table, images: tuple[str, ...], options: Options) -> str:
    if options.answer_column:
        return table.require([options.answer_column])
    if heading := table.find(SAME):
        return heading
    others = _other_columns(table, images) or _repeating_ids(table, images)
    verdicts = [h for h in others if all(map(is_verdict, _sample(table, h)))]
    if heading := _only(table.find_all(CLASSES) or verdicts or others):
        return heading
    raise _no_column("same", table, " To have these pairs asked, import them as questions.")


def _class_column(table: Table, images: tuple[str, ...], options: Options) -> str | None:
    if options.answer_column:
        return table.require([options.answer_column])
    named = table.find_all(CLASSES)
    if options.use == Use.TRUTH:
        named = table.find_all(TRUTH) or named
    if named or table.find(NOT_CLASSES):
        return _only(named)
    if others := _other_columns(table, images):
        return _only(others)
    if ids := _repeating_ids(table, images):
        message = f"No column is headed “class”. Choose {quoted(ids)} if that holds the classes."
        raise Ambiguous(message, "answer_column", ids)
    return None


def _one_hot_columns(table: Table, images: tuple[str, ...], options: Options) -> tuple[str, ...]:
    if table.find_all((*CLASSES, *TRUTH, *NOT_CLASSES)):
        return ()
    others = _other_columns(table, images)
    marks = columns_of_marks(table, [h for h in table.headings if h in others or fold(h) in NOUNS])
    if len(marks) < 2 or table.find_all(OUTCOMES):
        return ()
    if options.answer_column:
        chosen = table.require([options.answer_column]) in marks
        # Where many rows have no mark, these are traits, and the chosen one's 0 is a class.
        return tuple(marks) if chosen and is_one_hot(table, marks, unmarked_count=True) else ()
    if not set(others) <= set(marks):
        return ()
    if not is_one_hot(table, marks):
        if len(others) < 2:
            return ()
        raise several_classes(table, marks)
    return tuple(marks)


def _repeating_ids(table: Table, images: tuple[str, ...]) -> list[str]:
    """What passes for a row's number or id, but is the same in several rows."""
    ids = [h for h in table.headings if fold(h) == "id" or _is_row_number(table, h)]
    return [
        heading
        for heading in ids
        if heading not in images and len({row[heading] for row in table.rows}) < len(table.rows)
    ]


def _other_columns(table: Table, images: tuple[str, ...]) -> list[str]:
    taken = {*images, *table.find_all(BOOKKEEPING)}
    return [
        heading
        for heading in table.headings
        if heading not in taken
        and not heading.startswith(TASK_DATA)
        and _sample(table, heading)
        and not _holds_images(table, heading)
        and not _is_row_number(table, heading)
    ]


def _is_row_number(table: Table, heading: str) -> bool:
    """pandas and R write an unnamed first column that counts the rows."""
    return (
        fold(heading) in ("column 1", "unnamed: 0", "#")
        and heading == table.headings[0]
        and all(cell.isdigit() for cell in _sample(table, heading))
    )


def _only(headings: list[str]) -> str | None:
    if len(headings) > 1:
        message = f"The answers could be in any of {quoted(headings)}. Choose the column."
        raise Ambiguous(message, "answer_column", headings)
    return headings[0] if headings else None


def _no_column(name: str, table: Table, advice: str = "") -> TableError:
    return TableError(
        f"No column holds answers. Add one headed “{name}”. "
        f"The headings are {quoted(table.headings)}.{advice}"
    )
