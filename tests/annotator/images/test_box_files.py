"""The readers of box files, without a database."""

import io
import json
from contextlib import suppress
from zipfile import ZipFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from annotator.core.errors import Refusal
from annotator.image_imports.boxes.geometry import Misfit, place
from annotator.image_imports.boxes.json_files import read_json
from annotator.image_imports.boxes.matching import boxes_at, match_boxes
from annotator.image_imports.boxes.yolo import read_yolo
from training.imaging import SourceFile, decode_with_details

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def coco(bbox, size=None, file="a.jpg", **more):
    image = {"id": "x", "file_name": file} | ({"width": size[0], "height": size[1]} if size else {})
    annotation = {"image_id": "x", "category_id": 7, "bbox": list(bbox)} | more
    return {
        "images": [image],
        "annotations": [annotation],
        "categories": [{"id": 7, "name": "fox"}],
    }


def original(*boxes, files=("a.jpg",), **more):
    detections = [{"category": "1", "conf": 0.9, "bbox": list(box)} | more for box in boxes]
    return {
        "images": [{"file": file, "detections": detections} for file in files],
        "detection_categories": {"1": "animal"},
        "classification_categories": {"0": "elk", "3": "fox"},
    }


def microsoft(corners):
    detection = {"category": "animal", "confidence": 0.9, "bbox": list(corners)}
    return [{"file": "a.jpg", "detections": [detection]}]


def as_json(whole):
    return read_json(json.dumps(whole).encode())


def as_yolo(files):
    return read_yolo([SourceFile(path, fetch=lambda d=data: d) for path, data in files.items()])


def only(found):
    ((box,),) = found.boxes.values()
    return box


@st.composite
def boxes_in_photos(draw):
    width, height = draw(st.integers(4, 60)), draw(st.integers(4, 60))
    left, top = draw(st.integers(0, width - 2)), draw(st.integers(0, height - 2))
    size = draw(st.integers(2, width - left)), draw(st.integers(2, height - top))
    return (width, height), (left, top, *size)


@seeded
@given(boxes_in_photos(), st.integers(1, 8))
def test_every_format_finds_a_painted_box_whichever_way_the_photo_is_turned(drawn, orientation):
    (across, down), (x, y, w, h) = drawn
    stored, exif, file = Image.new("L", (across, down)), Image.Exif(), io.BytesIO()
    stored.paste(255, (x, y, x + w, y + h))
    exif[ExifTags.Base.Orientation] = orientation
    stored.save(file, "PNG", exif=exif)
    photo = decode_with_details(file.getvalue())
    left, top, right, bottom = photo.image.getbbox()
    painted = left, top, right - left, bottom - top
    size = photo.width, photo.height
    shares = (np.array(painted) / (size * 2)).round(4).tolist()
    centred = shares[0] + shares[2] / 2, shares[1] + shares[3] / 2, *shares[2:]

    files = [
        as_json(coco(painted)),
        as_json(coco(painted, size)),
        as_json(coco([2 * each for each in painted], [2 * each for each in size])),
        as_json(original(shares)),
        as_json(microsoft([x, y, x + w, y + h])),
        as_yolo({"a.txt": "0 {} {} {} {}".format(*centred).encode()}),
    ]
    if size != (across, down):  # Its stated size shows that it was drawn before the turn.
        files.append(as_json(coco((x, y, w, h), (across, down))))
    assert [place(only(each), *size, photo.orientation) for each in files] == [painted] * len(files)


def spots(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from spots(value[key], (*path, key))


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from([10**400, "\ud800\0"])
    | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=4,
)  # fmt: skip


@settings(seeded, max_examples=600)
@given(st.data())
def test_a_spoilt_file_is_refused_or_gives_boxes_inside_the_photo(data):
    guesses = {"classifications": [["3", 0.8]]}
    sound = coco((1, 2, 9, 9), (40, 30), score=0.5), original((0, 0, 0.5, 0.5), **guesses)
    holder = [data.draw(st.sampled_from([*sound, microsoft((1, 2, 9, 9))]))]
    parent, (*path, key) = holder, data.draw(st.sampled_from(list(spots(holder))[1:]))
    for step in path:
        parent = parent[step]
    if path and data.draw(st.booleans()):
        del parent[key]
    else:
        parent[key] = data.draw(ANYTHING)
    with suppress(Refusal, Misfit):
        for file, boxes in as_json(holder[0]).boxes.items():
            for box in boxes:
                assert b"\0" not in (file + box.category).encode()
                left, top, width, height = place(box, 40, 30, 6)
                assert 0 <= left < left + width <= 40 and 0 <= top < top + height <= 30


@seeded
@given(st.lists(st.floats(-1, 2).map(str) | st.sampled_from(["0", "nan", "1e999", "é", "\n"])))
def test_any_yolo_line_is_refused_or_gives_a_box_inside_the_photo(words):
    with suppress(Refusal, Misfit):
        for box in as_yolo({"a.txt": " ".join(["0", *words]).encode()}).boxes["a.txt"]:
            left, top, width, height = place(box, 40, 30, 1)
            assert 0 <= left < left + width <= 40 and 0 <= top < top + height <= 30


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(encoding):
    text = json.dumps(coco((1, 2, 9, 9), file="é.jpg"), ensure_ascii=False)
    assert list(read_json(text.encode(encoding)).boxes) == ["é.jpg"]
    files = {"a.txt": "\r\n1\t0.5 0.5 0.2 0.2 0.7 \r\n", "classes.txt": "elk\r\nRotfüchse\r\n"}
    box = only(as_yolo({path: text.encode(encoding) for path, text in files.items()}))
    assert (box.category, box.confidence) == ("Rotfüchse", 0.7)


@pytest.mark.parametrize("names", ["names: [yes, no]", "names:\n  0: elk\n  1: no"])
def test_yolo_finds_its_names_beside_the_labels(tmp_path, names):
    (tmp_path / "labels/train").mkdir(parents=True)
    (tmp_path / "labels/train/a.b.txt").write_text("1 0.5 0.5 0.2 0.2")
    (tmp_path / "data.yaml").write_text(names)
    (tmp_path / "README.dataset.txt").write_text("Not boxes")
    photos = ["images/train/a.b.jpg", "images/train/a.jpg", "labels/train/a.b.txt"]
    for given_place in ("", "data.yaml", "labels", "labels/train"):
        matched = match_boxes(boxes_at(tmp_path / given_place), photos, 0.2, tmp_path)
        assert list(matched.boxes) == photos[:1] and only(matched).category == "no"


def test_a_train_and_a_licence_plate_keep_their_labels(tmp_path):
    (labels := tmp_path / "train/labels").mkdir(parents=True)
    (tmp_path / "data.yaml").write_text("names: [thing]")
    photos = ["train.jpg", "license_plate.jpg"]
    for photo in photos:
        (labels / photo).with_suffix(".txt").write_text("0 0.5 0.5 0.2 0.2")
    (labels / "test.txt").write_text("data/obj/1.jpg\ndata/obj/2.jpg")
    matched = match_boxes(boxes_at(labels), photos, 0.2, tmp_path)
    assert {path: box.category for path, (box,) in matched.boxes.items()} == dict.fromkeys(
        photos, "thing"
    )


def test_a_classifier_names_the_category():
    box = only(as_json(original((0, 0, 1, 1), classifications=[["0", 0.1], ["3", 0.6]])))
    assert (box.category, box.confidence, box.category_confidence) == ("fox", 0.9, 0.6)


def test_boxes_never_land_on_a_namesake(tmp_path):
    def match(written, photos):
        content = json.dumps(original((0, 0, 1, 1), files=written)).encode()
        found = match_boxes(content, photos, 0.2, tmp_path)
        return {path: len(boxes) for path, boxes in found.boxes.items()}, dict(found.problems)

    assert match(["D:\\cams\\Site 1\\A.JPG"], ["site 1/a.jpg", "b/a.jpg"])[0] == {"site 1/a.jpg": 1}
    boxes, problems = match(["other/a.jpg", "a.jpg"], ["a.jpg"])
    assert (boxes, list(problems)) == ({"a.jpg": 1}, ["other/a.jpg"])
    with pytest.raises(Refusal, match="Several entries fit"):
        match(["one/a.jpg", "two/a.jpg"], ["a.jpg"])
    with pytest.raises(Refusal, match="more than one photo"):
        match(["a.jpg"], ["one/a.jpg", "two/a.jpg"])


def test_a_namesake_with_no_boxes_still_casts_doubt(tmp_path):
    whole = original((0, 0, 1, 1), files=["one/a.jpg"])
    whole["images"].append({"file": "two/a.jpg", "detections": []})
    with pytest.raises(Refusal, match="Several entries fit"):
        match_boxes(json.dumps(whole).encode(), ["a.jpg"], 0.2, tmp_path)


def zipped(text):
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr("a.txt", text)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b'{"images": [', "not sound JSON"),
        (b"path,x,y\n", "not sound JSON"),
        ({"boxes": []}, "no known format"),
        ([{"image_id": 1, "bbox": [1, 2, 3, 4]}], "COCO results"),
        ({"images": [{"id": 1, "file_name": "a.jpg"}]}, "has no “annotations”"),
        (coco((0.1, 0.1, 0.5, 0.5)), "in pixels, but these are all shares"),
        (coco((1, 2, 3)), "annotation 1 has a “bbox” that is not four numbers"),
        (coco((1, 2, 9, 9), score=87), "confidence 87"),
        (coco((1, 2, 9, 9), score=0.1), "No box has a confidence of 0.2"),
        (coco((1, 2, 9, 9), file="b.jpg"), "b.jpg: The file of boxes names this photo"),
        (original((10, 10, 50, 50)), "image 1 has a box in pixels"),
        (original(), "holds no box"),
        (zipped("0 0.5 0.5 0.2 0.2\n0 320 200 40 40"), "Line 2 of a.txt is in pixels"),
        (zipped("0 0.1 0.1 0.2 0.1 0.2 0.2"), "Line 1 of a.txt is not a YOLO box"),
        (zipped("0 0,5 0,5 0,2 0,2"), "“0,5” where a number belongs"),
        (zipped("0 0.5 0.5 0.2 0.2")[:40], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(content, reason, tmp_path):
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    with pytest.raises(Refusal, match=reason):
        match_boxes(content, ["a.jpg"], 0.2, tmp_path)
