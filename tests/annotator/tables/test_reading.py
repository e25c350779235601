import csv
import io
import json
import re

import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from annotator.tables import PathMatcher, TableError, csv_lines, read_table

HEADINGS = ["image", "class"]
ROWS = [["cats/1.jpg", "Käse"], ["dogs/é 2.png", "a, b; c"]]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def cells(content, known_names=()):
    table = read_table(content, HEADINGS, known_names)
    columns = [table.require([heading]) for heading in HEADINGS]
    return [[row[column] for column in columns] for row in table.rows]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


words = st.text("abcéüß€ ,;|\"'", min_size=1, max_size=8).filter(lambda word: word == word.strip())


@seeded
@given(
    rows=st.lists(st.tuples(words.map("{}.jpg".format), words).map(list), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(
        ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
    ),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["Batch 3; March, by class"], []], [["Class", "all"], ["", ""]]]),
    style=st.sampled_from([str, str.upper, " {} ".format]),
    gap=st.sampled_from([[], [[]], [["", ""]]]),
)
def test_a_table_as_people_save_it_reads_as_a_clean_one(
    rows, separator, encoding, ending, quoting, title, style, gap
):
    saved = [*title, list(map(style, HEADINGS)), *(line for row in rows for line in [row, *gap])]
    text = delimited(saved, delimiter=separator, lineterminator=ending, quoting=quoting)
    # In cp1252 these runs are valid UTF-8 too, which is the likelier reading.
    assume(encoding != "cp1252" or not re.search("ß€|é€€", text))
    assert cells(text.encode(encoding), [cell for row in rows for cell in row]) == rows


@seeded
@given(st.binary(max_size=40) | st.text('ab.jpg,;"\n\r{}[]:1', max_size=40).map(str.encode))
def test_any_bytes_give_a_table_or_a_message(content):
    try:
        table = read_table(content, HEADINGS)
    except TableError as error:
        assert str(error).endswith(".")
    else:
        assert all(isinstance(row[name], str) for row in table.rows for name in table.headings)


awkward = st.text("=+-@' a1\t\",é", min_size=1, max_size=6)


@seeded
@given(path=awkward.map("{}.jpg".format), name=awkward.filter(lambda name: name == name.strip()))
def test_written_cells_are_no_formulas_and_read_back_exactly(path, name):
    text = "".join(csv_lines(HEADINGS, [[path, name]], paths=["image"]))
    for cell in list(csv.reader(io.StringIO(text)))[1]:
        assert not cell.lstrip().startswith(tuple("=+-@")) or cell.lstrip("+-").isdigit()
    (row,) = read_table(text.encode(), HEADINGS).rows
    assert PathMatcher([(path, 7), (f" {path}", 8)]).image_in(row, "image") == 7
    assert row["class"] == name


def test_every_kind_of_file_gives_the_same_rows():
    records = [dict(zip(HEADINGS, row, strict=True)) for row in ROWS]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), parquet := io.BytesIO())
    lines = "\n".join(map(json.dumps, records))
    for content in [
        workbook(
            Notes=[["Read me"]],
            Data=[["Title"], [], [None, *HEADINGS], *([None, *r] for r in ROWS)],
        ),
        lines.encode(),
        f"```json\n// pasted\n{lines}\n```".encode(),
        json.dumps(records, indent=2).encode("utf-16"),
        parquet.getvalue(),
        ("sep=;\r\n" + delimited([HEADINGS, ROWS[0], HEADINGS, ROWS[1]], delimiter=";")).encode(),
    ]:
        assert cells(content) == ROWS


def test_a_merged_cell_fills_its_rows_and_whole_numbers_stay_whole():
    content = workbook(merge="B2:B3", Data=[HEADINGS, ["a.jpg", 7.0], ["b.jpg"]])
    assert cells(content) == [["a.jpg", "7"], ["b.jpg", "7"]]


@pytest.mark.parametrize(("name", "page"), [("кот", "cp1251"), ("żółw", "cp1250"), ("猫", "cp932")])
def test_known_names_tell_which_code_page_it_is(name, page):
    content = f"image,class\n{name}.jpg,{name}".encode(page)
    assert cells(content, [f"{name}.jpg"]) == [[f"{name}.jpg", name]]


def test_a_guessed_encoding_is_reported_and_mixed_lines_are_read():
    content = "image,class\na.jpg,é\n".encode() + "b.jpg,é\n".encode("cp1252")
    assert cells(content) == [["a.jpg", "é"], ["b.jpg", "é"]]
    assert "cp1252" in read_table(content).notes[0]


@pytest.mark.parametrize(
    ("names", "page"),
    [
        ("Käse Äpfel pêche piña", "cp1252"),
        ("café", "cp1252"),
        ("żółw jabłko", "cp1250"),
        ("кот собака", "cp1251"),
        ("猫 犬 写真のコピー", "cp932"),
        ("苹果 香蕉", "gb18030"),
    ],
)
def test_a_code_page_is_guessed_and_reported(names, page):
    rows = [[f"{name}/1.jpg", name] for name in names.split()]
    content = delimited([HEADINGS, *rows]).rstrip().encode(page)
    assert cells(content) == rows
    assert "not UTF-8" in read_table(content).notes[0]


@pytest.mark.parametrize("ending", [b"", b"\x1a", b"\0", bytes(99)])
def test_plain_text_needs_no_note_however_it_is_padded(ending):
    table = read_table(b"image,class\na.jpg,x\n" + ending, HEADINGS)
    assert ([row["class"] for row in table.rows], table.notes) == (["x"], [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"image,class\n\na.jpg,x,y\n", "Row 3: it has 3 cells"),
        (b'image,class\na.jpg,"x\nb.jpg,y\n', "Row 2: a quotation mark"),
        (b"image,class,Class\na.jpg,x,y\n", "Two columns are headed"),
        (b"image,kind\na.jpg,x\n", "No column is headed “class”"),
        (b'{"image": "a.jpg"}\n{"image": }\n', "Line 2: not valid JSON"),
        (b"[[1]]", "Record 1: expected an object"),
        (b"[" * 10_000, "nested too deeply"),
        (b"\xd0\xcf\x11\xe0....", r"old \(.xls\)"),
        (b"PK\x03\x04 cut short", "not an Excel workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(200)), "not a table"),
        (workbook(A=[HEADINGS, *ROWS], B=[HEADINGS, *ROWS]), "Several sheets"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_gets_its_row_and_cause(content, message):
    with pytest.raises(TableError, match=message):
        cells(content)
