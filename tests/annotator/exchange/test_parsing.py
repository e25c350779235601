import json

import pytest

from annotator.exchange.parsing.answers import Catalogue, parse_answers
from annotator.exchange.parsing.options import Ambiguous, Options, Use
from annotator.tables import PathMatcher, TableError

PATHS = PathMatcher([("a.jpg", 1), ("b.jpg", 2), ("c.jpg", 3), ("copy/a.jpg", 1)])


def parse(text, classes=("cat", "dog", "Apple, red"), allow_new=True, **options):
    catalogue = Catalogue(PATHS, {"f00d": 3}, classes, allow_new)
    return parse_answers(text.encode(), catalogue, Options(**options))


def pairs(text, **options):
    return [(*entry.images, entry.same) for entry in parse(text, **options).entries]


@pytest.mark.parametrize(
    "words",
    ["yes no", "TRUE False", "1 0", "1.0 -1", "Same Different", "WAHR FALSCH", "ｙ not_same"],
)
@pytest.mark.parametrize(
    "header", ["image1,image2,same\n", "Right ,LEFT,label\n", "query,candidate,verdict\n", ""]
)
def test_usual_words_and_headings_are_understood(header, words):
    yes, no = words.split()
    read = pairs(f"{header}a.jpg,b.jpg,{yes}\na.jpg,c.jpg,{no}")
    assert [({one, other}, same) for one, other, same in read] == [({1, 2}, True), ({1, 3}, False)]


@pytest.mark.parametrize(
    ("header", "cells", "option", "choices", "answer"),
    [
        ("same", ("twins", "strangers"), "same_word", ["twins", "strangers"], "twins"),
        ("different", ("no", "yes"), "same_word", ["no", "yes"], "no"),
        ("mine,yours", ("1,0", "0,0"), "answer_column", ["mine", "yours"], "mine"),
        ("z,same", ("c.jpg,1", "b.jpg,0"), "image_columns", ["x", "y", "z"], ["x", "y"]),
    ],
)
def test_a_doubt_is_asked_about_and_then_settled(header, cells, option, choices, answer):
    text = f"x,y,{header}\na.jpg,b.jpg,{cells[0]}\na.jpg,c.jpg,{cells[1]}"
    with pytest.raises(Ambiguous) as doubt:
        parse(text)
    assert (doubt.value.option, doubt.value.choices) == (option, choices)
    assert pairs(text, **{option: answer}) == [(1, 2, True), (1, 3, False)]


def test_self_pairs_missing_images_and_nonsense_are_each_refused_by_row():
    rows = ["a.jpg,b.jpg,1", "a.jpg,a.jpg,1", "a.jpg,z.jpg,0", "b.jpg,c.jpg,banana", "a.jpg,,1"]
    with pytest.raises(TableError) as refusal:
        parse("\n".join(["image1,image2,same", *rows]))
    causes = ["paired with itself", "no image “z.jpg”", "“banana” is not an answer", "is missing"]
    for number, (line, cause) in enumerate(
        zip(str(refusal.value).split("\n"), causes, strict=True), 3
    ):
        assert line.startswith(f"Row {number}: ") and cause in line


def test_rows_with_nothing_to_import_are_counted():
    rows = [
        "a.jpg,b.jpg,,",
        "a.jpg,b.jpg,can’t tell,",
        "a.jpg,copy/a.jpg,1,",
        "a.jpg,c.jpg,1,inferred",
    ]
    parsed = parse("\n".join(["image1,image2,same,source", *rows]))
    assert not parsed.entries
    reasons = ["no answer", "can't tell", "two copies of one image", "marked inferred"]
    assert parsed.passed_over == dict.fromkeys(reasons, 1)


@pytest.mark.parametrize(
    ("cell", "classes"),
    [
        (" CAT. ", ("cat",)),
        ("cat|fox", ("cat", "fox")),
        ("cat, dog", ("cat", "dog")),
        ("apple, red", ("Apple, red",)),
        ("Pear, green", ("Pear, green",)),
        ('{""choices"": [""cat"", ""dog""]}', ("cat", "dog")),
        ('[{""taxonomy"": [[""pet"", ""dog""]]}]', ("dog",)),
    ],
)
def test_classes_and_sets_take_the_projects_spelling(cell, classes):
    assert parse(f'image,class\na.jpg,"{cell}"').entries[0].classes == classes


def test_further_columns_are_read():
    text = (
        "path;name;sha256;not classes;Annotator;seconds\nx/gone.jpg;gone.jpg;F00D;cat|dog;Ann;2,5"
    )
    (entry,) = parse(text).entries
    assert (entry.images, entry.not_classes) == ((3,), ("cat", "dog"))
    assert (entry.annotator, entry.seconds) == ("Ann", 2.5)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("image,class\na.jpg,banana", {"allow_new": False}, "Row 2: the project has no class"),
        ("image,class\na.jpg,#REF!", {}, "Row 2: .* spreadsheet error"),
        ("image,class\na.jpg,cat\ncopy/a.jpg,dog", {"use": Use.TRUTH}, "Row 3: .* that row 2"),
        ("image,class\na.jpg,cat|dog", {"use": Use.TRUTH}, "exactly one class"),
        ("image1,image2\na.jpg,b.jpg", {}, "import them as questions"),
        ("image,class\na.jpg,cat", {"use": Use.QUESTIONS}, "two columns of images"),
        ("image,class", {}, "no rows"),
    ],
)
def test_faults_are_named(text, options, message):
    with pytest.raises(TableError, match=message):
        parse(text, **options)


def task(*annotations, **more):
    return {
        "id": 9,
        "data": {"l": "a.jpg", "r": "b.jpg", "label": "yes"},
        "annotations": annotations,
        **more,
    }


def chose(word, **more):
    result = {"from_name": "q", "type": "choices", "value": {"choices": [word]}}
    return {"completed_by": 4, "lead_time": 1.5, "result": [result], **more}


def test_label_studio_skips_drafts_predictions_and_task_data_are_not_answers():
    skipped = task(
        chose("same", was_cancelled=True), drafts=[chose("same")], predictions=[chose("same")]
    )
    parsed = parse(json.dumps([skipped, task(chose("different"), chose("same", completed_by=5))]))
    said = [(entry.same, entry.annotator, entry.seconds) for entry in parsed.entries]
    assert said == [(False, "4", 1.5), (True, "5", 1.5)]


@pytest.mark.parametrize(
    "record",
    [
        task({"result": [{"from_name": "q", "type": "pairwise", "value": {"selected": "left"}}]}),
        {"l": "a.jpg", "r": "b.jpg", "q": [{"selected": "left"}]},
    ],
)
def test_label_studios_pairwise_tag_is_refused(record):
    with pytest.raises(TableError, match="preference for left or right"):
        parse(json.dumps([record]))


def test_real_label_studio_exports_agree_in_every_format(shared):
    folder = shared / "data/label-studio"
    tasks = [
        t
        for name in ("pairs", "classes")
        for t in json.loads((folder / f"{name}.json").read_text())
    ]
    paths = sorted({url.split("d=images/")[1] for each in tasks for url in each["data"].values()})
    catalogue = Catalogue(PathMatcher((path, number) for number, path in enumerate(paths)))

    def read(name):
        entries = parse_answers((folder / name).read_bytes(), catalogue, Options()).entries
        return sorted((each.images, each.same, each.classes, each.annotator) for each in entries)

    assert read("pairs.json") == read("pairs.csv")
    truth = [path.split("/")[0] for path in paths]
    right = [
        same == (truth[one] == truth[other]) for (one, other), same, _, _ in read("pairs.json")
    ]
    assert (len(right), sum(right)) == (20, 19)  # two people disagree on one task
    assert read("classes.json") == read("classes.min.json") == read("uploaded.json")
    assert [classes[0] == truth[image] for (image,), _, classes, _ in read("classes.json")] == [
        True
    ] * 20


def test_a_new_class_takes_the_files_usual_spelling():
    cells = ["fox.", "FOX", "fox", "fox", "Vulpes sp.", "owl .", "owl", '"fox., owl"']
    parsed = parse("\n".join(["image,class", *(f"a.jpg,{cell}" for cell in cells)]))
    assert parsed.new_classes == ["fox", "Vulpes sp.", "owl"]
    assert parsed.entries[-1].classes == ("fox", "owl")


def test_a_self_pair_is_refused_however_its_paths_are_written():
    with pytest.raises(TableError, match=r"Row 2: .* paired with itself"):
        parse("image1,image2,same\nb.jpg,photos\\B.JPG,1")


def test_a_hash_wins_over_a_path_and_a_disagreement_is_reported():
    parsed = parse("image,class,sha256\na.jpg,cat,F00D\nb.jpg,cat,beef\nc.jpg,cat,f00d\na.jpg,dog,")
    assert [entry.images for entry in parsed.entries] == [(3,), (2,), (3,), (1,)]
    followed, doubted = parsed.notes
    assert followed.startswith("Row 2") and "sha256 was followed" in followed
    assert doubted.startswith("Row 3") and "another sha256" in doubted


def test_joined_spellings_are_reported():
    parsed = parse("image,class\na.jpg,A\nb.jpg,A\nc.jpg,a")
    assert (parsed.new_classes, "“a” as “A”" in parsed.notes[0]) == (["A"], True)


@pytest.mark.parametrize("name", ["a", "A.", "NA", "-", "cat|dog", '["x"]'])
@pytest.mark.parametrize("log", [True, False])
def test_our_own_exports_keep_their_class_names(name, log):
    def row(name):
        said = {"classes": json.dumps([name]), "status": "live"}
        said = said if log else {"class": name, "source": "answered"}
        return json.dumps({"path": "c.jpg", "sha256": "f00d", **said})

    parsed = parse("\n".join(map(row, ["A", name, "Cat"])))
    assert [entry.classes for entry in parsed.entries] == [("A",), (name,), ("cat",)]
    assert parsed.new_classes == ["A", name]


@pytest.mark.parametrize(
    ("text", "chosen", "images"),
    [
        ("query,candidate,same,sha256\na.jpg,c.jpg,1,f00d", (), (1, 3)),
        ("query,candidate,same,sha256_2\na.jpg,moved.jpg,1,f00d", (), (1, 3)),
        ("image1,image2,same,sha256_1\nc.jpg,b.jpg,1,f00d", ("image2", "image1"), (2, 3)),
        ("image1,image2,class,sha256_1\nc.jpg,b.jpg,cat,f00d", ("image2",), (2,)),
        ("query,candidate,class,sha256\nc.jpg,b.jpg,cat,f00d", ("candidate",), (2,)),
    ],
)
def test_a_hash_stands_only_for_the_image_of_its_own_column(text, chosen, images):
    assert parse(text, image_columns=chosen).entries[0].images == images


def test_a_class_of_a_full_stop_and_invisible_characters_is_a_name_like_any_other():
    row = {"path": "c.jpg", "classes": json.dumps(["．\n\u200b"])}
    assert parse(json.dumps(row)).entries[0].classes == ("． \u200b",)
