"""A small input gets a quick result or a quick, clear refusal."""

import io
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from annotator.core import filestore
from annotator.core.errors import Refusal
from annotator.exchange.exporting.files import write_copy
from annotator.image_imports.boxes.matching import match_boxes
from annotator.images import storage
from annotator.tables import TableError, read_table
from benchmarks.fuzzing.spoiling import zipped
from tests.capped import capped
from tests.factories import CLASSES, give_label, make_images
from training.imaging import UnreadableImage, decode
from training.pair_dataset import PairDataset

SHEET = "xl/worksheets/sheet1.xml"


def workbook(old, new):
    book, plain, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in (["image", "class"], ["a.jpg", "cat"]):
        book.active.append(row)
    book.save(plain)
    with (
        zipfile.ZipFile(plain) as source,
        zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as to,
    ):
        assert old in source.read(SHEET)
        for name in source.namelist():
            to.writestr(name, source.read(name).replace(old, new))
    return changed.getvalue()


def test_a_vast_merged_range_is_read():
    end = b"</sheetData>"
    content = workbook(end, end + b'<mergeCells><mergeCell ref="A2:XFD1048576"/></mergeCells>')
    with capped():
        assert [row.cells for row in read_table(content).rows] == [
            {"image": "a.jpg", "class": "cat"}
        ]


@pytest.mark.parametrize(
    ("row", "count", "cause"),
    [
        (b"<row>" + b"<c/>" * 1000 + b"</row>", 10_000, "unpacks to over 100 times"),
        (b'<row><c r="XFD3"><v>1</v></c></row>', 1000, "over 5,000,000 cells"),
        (b'<row r="2000000000"/>', 1, "over 5,000,000 cells"),
    ],
    ids=["many", "wide", "far"],
)
def test_a_workbook_of_too_many_cells_is_refused(row, count, cause):
    content = workbook(b"</sheetData>", row * count + b"</sheetData>")
    with capped(seconds=20), pytest.raises(TableError, match=cause):
        read_table(content)


def test_other_tables_that_unfold_are_refused():
    same = pyarrow.table({"image": pyarrow.repeat("a.jpg", 1_900_000)})
    pyarrow.parquet.write_table(same, parquet := io.BytesIO())
    for content, cause in ((parquet.getvalue(), "unpacks"), (b"a," * 50_000, "5,000 columns")):
        with capped(), pytest.raises(TableError, match=cause):
            read_table(content)


def test_json_that_is_deep_or_long_gets_a_short_refusal(project, owner, as_user):
    make_images(project, 4)
    client = as_user(owner)
    (question,) = client.post("/api/v1/projects/fruit/questions/lease/", {"count": 1}).json()[
        "questions"
    ]
    route = f"/api/v1/questions/{question['id']}/answer/"
    for body, cause in (
        ("[" * 5000 + "]" * 5000, "nested"),
        ('{"same": ' + "[" * 300 + "]" * 300 + "}", "nested"),
        ('{"unusable": [' + '"a",' * 200_000 + "1]}", "over 100,000 values"),
        ('{"unusable": [' + '"a",' * 90_000 + "1]}", "unusable"),
    ):
        with capped(seconds=3):
            reply = client.put(route, body, content_type="application/json")
        assert reply.status_code == 400 and cause in reply.text and len(reply.text) < 300


def test_a_name_of_a_million_letters_is_nobodys(project, owner, browse, client):
    name = "a" * 1_000_000
    with capped():
        replies = [
            client.post("/sign-in/", {"username": name, "password": "x"}),
            browse(owner).post(
                "/projects/fruit/team/role/", {"username": name, "role": "annotator"}
            ),
            browse(owner).delete(f"/api/v1/projects/fruit/members/{name}/"),
        ]
    assert [reply.status_code for reply in replies] == [200, 200, 404]


def test_a_long_lease_is_quick_where_nearly_all_is_labelled(project, owner, as_user):
    for number, image in enumerate(make_images(project, 113)[:110]):
        give_label(owner, image, CLASSES[number % 2])
    with capped(seconds=3), CaptureQueriesContext(connection) as queries:
        reply = as_user(owner).post("/api/v1/projects/fruit/questions/lease/", {"count": 200})
    assert len(reply.json()["questions"]) == 200
    assert len(queries) < 2000


def test_labels_of_boxes_that_unfold_are_refused(tmp_path):
    content = zipped({"a.txt": b"0 .5 .5 .1 .1\n" * 2_000_000})
    with capped(), pytest.raises(Refusal, match="over 100 times"):
        match_boxes(content, ["a.jpg"], None, tmp_path)


def test_a_blank_image_that_an_older_release_took_is_still_read(project, owner, as_user, tmp_path):
    Image.new("1", (7000, 7000), 1).save(saved := io.BytesIO(), "TIFF", compression="group4")
    with pytest.raises(UnreadableImage, match="nearly blank"):
        decode(saved.getvalue())
    (image,) = make_images(project, 1, width=7000, height=7000)
    filestore.put(storage.original_name(project.pk, image.sha256), saved.getvalue())
    shown = as_user(owner).get(f"/images/{image.pk}/screen")
    assert decode(shown.getvalue()).getextrema() == ((255, 255),) * 3

    copy = write_copy(saved.getvalue(), tmp_path / "copy")
    assert Image.open(copy).size == (7000, 7000)

    (tmp_path / "blank.tif").write_bytes(saved.getvalue())
    (tmp_path / "pairs.csv").write_text("image1,image2,same\nblank.tif,blank.tif,1\n")
    first, _, same = PairDataset(tmp_path / "pairs.csv", tmp_path, size=8)[0]
    assert (first.min(), same) == (1, 1)
