import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotator.backups.files import walk
from annotator.erasing.leftovers import delete_leftovers
from annotator.image_imports import estimate
from annotator.image_imports.job_kinds import ESTIMATE, IMPORT
from annotator.images.models import FileNote
from tests.factories import run_jobs

IMPORTS = "/api/v1/projects/fruit/image-imports/"


@pytest.fixture
def client(project, owner, as_user):
    return as_user(owner)


def create(client, **options):
    return f"{IMPORTS}{client.post(IMPORTS, options).json()['id']}/"


def send(client, route, *pieces):
    """Each piece is (data, path), or (data, path, offset, the whole file's size)."""
    files = [SimpleUploadedFile("piece", data) for data, *_ in pieces]
    places = [dict(zip(("path", "offset", "size"), place, strict=False)) for _, *place in pieces]
    return client.post(f"{route}files/", {"file": files, "places": json.dumps(places)}, "multipart")


def finish(client, route, step="start", **body):
    job_id = client.post(f"{route}{step}/", body).json()["id"]
    run_jobs(IMPORT, ESTIMATE)
    return client.get(f"/api/v1/jobs/{job_id}/").json()


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def paths(project):
    return sorted(project.images.values_list("path", flat=True))


def waiting_files():
    return [name for name in walk("projects") if "/imports/" in name]


def test_uploads_keep_their_folders_and_leave_nothing_behind(project, client, picture):
    route = create(client, labels="truth")
    pieces = [(picture(1), "set/apple/1.png"), (picture(2), "set\\lime\\1.png")]
    for _ in range(2):
        assert send(client, route, *pieces, (b"?", "set/Thumbs.db")).status_code == 204

    assert finish(client, route)["result"]["files"] == 2

    truth = dict(project.images.values_list("path", "true_class__name"))
    assert truth == {"set/apple/1.png": "apple", "set/lime/1.png": "lime"}
    assert waiting_files() == []
    assert send(client, route, *pieces).status_code == 400


def test_plain_files_of_one_name_and_size_all_come_in(project, client, picture):
    route = create(client)
    files = [SimpleUploadedFile("1.bmp", picture(number, "BMP")) for number in (1, 2)]
    client.post(f"{route}files/", {"file": files}, "multipart")
    finish(client, route)
    assert paths(project) == ["1.bmp", "1.bmp"]


def test_an_archive_can_come_in_pieces_in_any_order(project, client, picture):
    data = zipped({"apple/1.png": picture(1), "lime/2.png": picture(2)})
    route = create(client)
    for offset in reversed(range(0, len(data), 300)):
        send(client, route, (data[offset : offset + 300], "all.ZIP", offset, len(data)))
    finish(client, route)
    assert paths(project) == ["apple/1.png", "lime/2.png"]


def test_faulty_uploads_are_listed_and_the_rest_come_in(project, client, picture):
    route = create(client)
    send(
        client,
        route,
        (zipped({"1.png": picture(1)}), "apple.zip"),
        (b"PK", "cut.zip"),
        (picture(2), "../up.png"),
        (picture(3)[:50], "half.png", 0, 500),
        (b"", "=empty.png"),
    )
    finish(client, route)

    assert paths(project) == ["apple/1.png"]
    reasons = dict(FileNote.objects.values_list("path", "text"))
    assert reasons["cut.zip"].startswith("cut.zip is damaged")
    assert "outside" in reasons["../up.png"]
    assert "Only part" in reasons["half.png"]
    listing = client.get(f"/projects/fruit/import/{project.imports.get().pk}/notes.csv")
    assert "./=empty.png,skipped,The file is empty." in b"".join(listing).decode()


@pytest.mark.parametrize(
    "places", ["[]", "{}", "null", "?", '[{"path": ""}]', '[{"path": "a", "size": 1}]']
)
def test_a_malformed_upload_is_refused(project, client, places):
    body = {"file": SimpleUploadedFile("a", b"abc"), "places": places}
    assert client.post(f"{create(client)}files/", body, "multipart").status_code == 400


def test_discarded_and_abandoned_uploads_are_deleted(project, client, picture):
    discarded, abandoned = create(client), create(client)
    for route in (discarded, abandoned):
        send(client, route, (picture(1), "1.png"))
    assert client.delete(discarded).status_code == 204
    assert len(waiting_files()) == 1

    project.imports.update(created_at=timezone.now() - timedelta(days=3))
    create(client)
    assert waiting_files() == []


def test_only_an_administrator_imports_a_path(project, client, admin, as_user, folder):
    source = str(folder({"a.png": 1}))
    assert client.post(IMPORTS, {"path": source}).status_code == 403
    assert client.post(IMPORTS, {"path": "/no/such/folder"}).status_code == 403
    assert "server-path" not in client.get("/projects/fruit/import/").text

    route = create(as_user(admin), path=source)
    assert client.post(f"{route}start/").status_code == 403
    assert client.post(f"{route}estimate/").status_code == 403
    assert finish(as_user(admin), route)["state"] == "done"
    assert paths(project) == ["a.png"]


def test_a_large_upload_is_estimated_from_a_sample(project, client, picture, monkeypatch):
    monkeypatch.setattr(estimate, "room", lambda: 10**9)
    route = create(client)
    send(client, route, (picture(1), "1.png"), (b"?", "notes.txt"))

    result = finish(client, route, "estimate", totals={"files": 1000, "bytes": 3 * 10**9})["result"]

    assert result["sentence"].startswith("1,000 new files will take about 6 GB of disk (only 1 GB")
    assert (result["is_large"], result["fits"], result["previews"]) == (True, False, 1)
    assert client.get(f"{route}previews/0/?size=16")["Content-Type"] == "image/png"
    assert not project.images.exists()


def test_a_stopped_import_whose_uploads_were_erased_says_so(project, client, picture):
    route = create(client)
    send(client, route, (picture(1), "1.png"))
    job_id = client.post(f"{route}start/").json()["id"]
    client.delete(f"/api/v1/jobs/{job_id}/")
    delete_leftovers(project)

    reply = client.post(f"{route}start/")

    assert reply.status_code == 400 and "no longer kept" in reply.json()["detail"]
