import io

import pytest
from django.core.management import call_command
from PIL import ExifTags
from PIL import Image as Picture

from annotator.images.models import Image
from tests.factories import run_jobs
from training.imaging.decoder import read_capture


@pytest.fixture
def shot(picture):
    def take(number, time, model="Canon R5", kind="JPEG"):
        exif = Picture.Exif()
        exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = "Canon", model
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = time
        return picture(number, kind, exif=exif.tobytes())

    return take


@pytest.fixture
def trip(folder, shot):
    return folder(
        {
            "a.jpg": shot(1, "2024:05:01 23:55:00"),
            "b.png": shot(2, "2024:05:02 00:04:00", kind="PNG"),
            "later.jpg": shot(3, "2024:05:02 00:15:00"),
            "other.jpg": shot(4, "2024:05:01 23:55:00", "M50\0 "),
            "plain.png": 5,
        }
    )


SUBJECTS = {
    "a.jpg": "Canon R5, 2024-05-01 23:55:00",
    "b.png": "Canon R5, 2024-05-01 23:55:00",
    "later.jpg": "Canon R5, 2024-05-02 00:15:00",
    "other.jpg": "Canon M50, 2024-05-01 23:55:00",
    "plain.png": "",
}


def subjects():
    return dict(Image.with_test_set.values_list("path", "subject"))


def test_a_cameras_run_of_photos_is_one_subject_across_imports(project, trip, folder, shot):
    out, flag = io.StringIO(), "--subjects-from-capture"
    call_command("import_images", "fruit", trip, "--dry-run", stdout=out, stderr=out)
    assert flag in out.getvalue()
    call_command("import_images", "fruit", trip, flag, stdout=out)
    assert subjects() == SUBJECTS
    more = folder({"sooner.jpg": shot(6, "2024:05:01 23:50:00")}, "more")
    call_command("import_images", "fruit", more, flag, "6", stdout=out)
    assert subjects()["sooner.jpg"] == SUBJECTS["a.jpg"]


def test_the_page_offers_them_afterwards(project, owner, as_user, run_import, trip):
    run_import(trip)
    client, url = as_user(owner), "/api/v1/projects/fruit/capture-subjects/"
    assert "4 images with no subject record" in client.get("/projects/fruit/import/").text
    for bad in (0, "nan", "soon"):
        assert client.post(url, {"capture_gap": bad}, format="json").status_code == 400
    assert client.post(url, {}, format="json").status_code == 202
    run_jobs()
    assert subjects() == SUBJECTS
    assert "with no subject" not in client.get("/projects/fruit/import/").text


def test_files_with_no_time_are_refused(run_import, folder, shot):
    blank = shot(1, "0000:00:00 00:00:00")
    assert read_capture(blank) is None and read_capture(b"no image") is None
    job = run_import(folder({"a.jpg": blank, "b.png": 2}), capture_gap=10)
    assert "no file records one" in job.error
