"""The demo's download, with torchvision pointed at a stand-in on the loopback address."""

import hashlib
import os
import shutil
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from torchvision.datasets import Imagenette

from annotator.demo import photos as demo_photos
from annotator.demo.project import open_demo
from annotator.image_imports.job_kinds import IMPORT
from tests.factories import run_jobs

FOLDERS = {"apple": "n03028079", "lime": "n03445777"}
ARCHIVE = "imagenette2-160.tgz"


@pytest.fixture(autouse=True)
def point_at(photos, tmp_path, monkeypatch):
    """The stand-in is in place for every test here. `point_at(...)` spoils it in one way."""
    for name, code in FOLDERS.items():
        shutil.copytree(photos / name, tmp_path / "imagenette2-160/val" / code)
    for photo in list(tmp_path.rglob("*.png")):
        os.utime(photo.rename(photo.with_suffix(".JPEG")), (0, 0))  # A zip cannot hold this date.
    packed = shutil.make_archive(tmp_path / "packed", "gztar", tmp_path, "imagenette2-160")
    md5 = hashlib.md5((tmp_path / packed).rename(tmp_path / ARCHIVE).read_bytes()).hexdigest()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(demo_photos, "PER_CLASS", 5)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:

        def point(port=server.server_port, name=ARCHIVE, md5=md5):
            address = f"http://127.0.0.1:{port}/{name}"
            monkeypatch.setattr(Imagenette, "_ARCHIVES", {"160px": (address, md5)})

        point()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield point
        server.shutdown()


def test_the_photos_come_once_with_their_names_credit_and_a_goal(admin, capsys, point_at):
    project = open_demo(admin, may_download=True)
    said = capsys.readouterr()
    assert (said.out, "Imagenette" in said.err, "100 MB" in said.err) == ("", True, True)
    assert (project.slug, project.label_goal) == ("demo-photos", 0.95)
    assert "Imagenette, by Jeremy Howard" in project.instructions
    run_jobs(IMPORT)
    truth = sorted(project.images.values_list("true_class__name", flat=True))
    assert truth == ["church"] * 5 + ["golf ball"] * 5
    point_at(name="absent.tgz")
    assert open_demo(admin, may_download=True) == open_demo(admin, "photos") == project


def test_digits_stand_in_until_the_photos_can_be_had(admin, capsys, monkeypatch, point_at):
    digits = open_demo(admin)
    assert (digits.slug, digits.label_goal, capsys.readouterr().err) == ("demo-digits", 0.95, "")
    assert open_demo(admin, may_download=True) == digits
    with socket.create_server(("127.0.0.1", 0)) as silent, monkeypatch.context() as impatient:
        impatient.setattr(demo_photos, "SILENCE_SECONDS", 0.5)
        for fault in ({"name": "absent.tgz"}, {"md5": "0" * 32}, {"port": silent.getsockname()[1]}):
            point_at(**fault)
            assert open_demo(admin, "photos") == digits
            said = capsys.readouterr().err
            assert "could not be fetched" in said and "--demo --demo-images photos" in said
    assert socket.getdefaulttimeout() is None
    point_at()
    assert open_demo(admin, "photos").slug == "demo-photos"
