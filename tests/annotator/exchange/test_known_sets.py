"""Tables in the shapes that well-known data sets and tools give them."""

import pytest

from annotator.exchange.parsing.answers import Catalogue, parse_answers
from annotator.exchange.parsing.options import Ambiguous, Options
from annotator.tables import PathMatcher, TableError

FILES = ["img/A_0001.jpg", "img/A_0002.jpg", "img/B_0001.jpg", "img/my photo.jpg", "0.png", "1.png"]
PATHS = PathMatcher((path, n) for n, path in enumerate([*FILES, "2.png", "3.png"], 1))


def parse(text, **options):
    return parse_answers(text.encode(), Catalogue(PATHS), Options(**options))


def read(text, **options):
    entries = parse(text, **options).entries
    return [(*each.images, each.classes[0] if each.classes else each.same) for each in entries]


@pytest.mark.parametrize(
    "text",
    [
        "ImageId,Class\nA_0001,007\nB_0001,cat",
        "id,breed\nA_0001,007\nB_0001,cat",
        ",StudyUID,finding\n0,A_0001,007\n1,B_0001,cat",
        "A_0001,007\nB_0001,cat",
        "A_0001 007\nB_0001 cat\n",
        "img/A_0001.jpg 007\r\nimg/B_0001.jpg   cat\r\n",
        "image label\nimg/A_0001.jpg 007\nimg/B_0001.jpg cat",
        "filename, 007, cat, Unlabeled\nA_0001.jpg, 1, 0, 0\nB_0001.jpg, 0, 1, 0\n0.png, 0, 0, 1",
        "image_id;007;cat\nA_0001;1.0;0.0\nB_0001;0.0;1.0",
        "photo,007,cat\nA_0001.jpg,x,\nB_0001.jpg,,X",
    ],
)
def test_labels(text):
    assert read(text) == [(1, "007"), (3, "cat")]


@pytest.mark.parametrize(
    "text",
    [
        "1\t1\nA\t1\t2\nA\t1\tB\t1\n",
        "1\nA 1 2\nA 1 B 1\n",
        "name,imagenum1,imagenum2,\nA,1,2,\nA,1,B,1\n",
        "A_0001.jpg 3\nA_0002.jpg 3\nA_0001.jpg 0\nB_0001.jpg 0\n",
        "A_0001.jpg A_0002.jpg 1\nA_0001.jpg B_0001.jpg -1\n",
        "query,gallery,issame\nA_0001,A_0002,True\nA_0001,B_0001,False",
    ],
)
def test_pairs(text):
    assert read(text) == [(1, 2, True), (1, 3, False)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("img/my photo.jpg 2\n0.png tench, a fish\n", [(4, "2"), (5, "tench, a fish")]),
        ("A_0001 Boeing 747 Cargo\nB_0001 A320", [(1, "Boeing 747 Cargo"), (3, "A320")]),
        ("1 0.png 1.png\n1 2.png 3.png", [(5, 6, True), (7, 8, True)]),
        ("0.png 0 0 1\n1.png 1 0 0", [(5, "2"), (6, "0")]),
        ("filename,no,yes\n0.png,1,0\n1.png,0,1", [(5, "no"), (6, "yes")]),
        ("id,label\n2,0\n3,2", [(7, "0"), (8, "2")]),
        ("image,cancer,confidence\n0.png,0,1\n1.png,1,1", [(5, "0"), (6, "1")]),
        ("A_0001.jpg 0\nA_0002.jpg 0", [(1, "0"), (2, "0")]),
        ("0,1\n2.png,cat\n3.png,dog", [(7, "cat"), (8, "dog")]),
        ("0,1,2\n0.png,1.png,1\n2.png,3.png,0", [(5, 6, True), (7, 8, False)]),
        ("image,defect,note\n0.png,yes,NA\n1.png,no,-", [(5, "yes"), (6, "no")]),
        ("image,class\nscan.tif pages/0.png,a\nscan.tif pages/1.png,b", [(5, "a"), (6, "b")]),
    ],
)
def test_shapes_that_are_easily_mistaken(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "option", "answer", "expected"),
    [
        ("Image,Id\n0.png,w_1\n1.png,w_1", "answer_column", "Id", [(5, "w_1"), (6, "w_1")]),
        ("n,kind\n2,3\n3,2", "image_columns", ["n"], [(7, "3"), (8, "2")]),
        ("image,w,a,b\n0.png,9,1,0\n1.png,8,0,1", "answer_column", "a", [(5, "a"), (6, "b")]),
    ],
)
def test_following_a_refusals_advice_reads_the_file_right(text, option, answer, expected):
    with pytest.raises(Ambiguous) as doubt:
        parse(text)
    assert doubt.value.option == option
    assert read(text, **{option: answer}) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image,hat,beard\n0.png,1,1\n1.png,1,-1", "Row 2: it marks several classes"),
        ("filename,class,xmin,ymin,xmax,ymax\n0.png,a,0,0,1,1\n0.png,b,1,1,2,2", "--boxes"),
        ("image,a,b\n" + "0.png,1,0\n1.png,0,1\n" * 3 + "Total,3,3", "Row 8: “3” under “a”"),
        ("image,a,b\n2.png,#REF!,0\n" + "0.png,1,0\n1.png,0,1\n" * 3, "Row 2: “#REF!” under “a”"),
        ("ImageId,Class\nZ_1,cat", "No column names the project's images, such as “img/A_0001"),
        ("A\t1\t2\nC\t1\t2", "Row 2: the project has no image “C_0001”"),
    ],
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(TableError, match=cause):
        parse(text)


@pytest.mark.parametrize(
    "rows", [",-,-\n0.png,1,0\n1.png,0,1", "0.png,1.00e+00,0.00e+00\n1.png,0E+00,1E+00"]
)
def test_marks_under_a_row_of_units_or_with_exponents(rows):
    assert [each.classes for each in parse(f"filename,a,b\n{rows}").entries] == [("a",), ("b",)]


def test_a_chosen_column_of_traits_keeps_both_its_classes():
    text = "image,Male,Bald\n0.png,1,-1\n1.png,-1,-1"
    assert read(text, answer_column="Male") == [(5, "1"), (6, "-1")]


def test_what_cannot_be_read_in_an_optional_column_is_a_note():
    parsed = parse(
        "image,class,seconds,annotator\n0.png,a,#DIV/0!,#REF!\n1.png,a,-1,\n2.png,a,2,al"
    )
    said = [(entry.seconds, entry.annotator) for entry in parsed.entries]
    assert said == [(None, ""), (None, ""), (2, "al")]
    assert any("“#DIV/0!” under “seconds”" in note and "this: 2." in note for note in parsed.notes)


def test_a_word_for_same_that_the_file_lacks_is_refused_only_beside_another():
    rows = "0.png,1.png,no\n0.png,2.png,"
    assert read(rows + "different", same_word="twin") == [(5, 6, False), (5, 7, False)]
    with pytest.raises(TableError, match="“twin” is to mean same"):
        parse(rows + "yes", same_word="twin")
