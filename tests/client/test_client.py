"""The client against `samekind start`, with its workers."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pandas
import pytest
import samekind_client as sk
from samekind_client import files

from benchmarks.product import Product, wait_for
from tests.factories import CLASSES, write_photos

CLIENT = Path(sk.__file__).parents[1]

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    product = Product(tmp_path_factory.mktemp("home"))
    with product.started(write_photos(tmp_path_factory.mktemp("first"), 1)):
        yield product.address, product.run("token", "admin").stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("photos"), per_class=10)


@pytest.fixture
def api(server):
    return sk.Client(*server, progress=False)


def paths_of(folder, name):
    return sorted(file.relative_to(folder).as_posix() for file in (folder / name).iterdir())


def known(folder):
    return [
        {"path": path, "class": name} for name in CLASSES for path in paths_of(folder, name)[:5]
    ]


def test_the_example_goes_from_a_folder_to_labels_without_torch_or_django(server, folder, tmp_path):
    pandas.DataFrame(known(folder)).to_csv(table := tmp_path / "known.csv", index=False)
    script = [CLIENT / "examples/label_a_folder.py", server[0], folder, table, tmp_path / "out"]
    environment = os.environ | {"SAMEKIND_TOKEN": server[1], "PYTHONPATH": str(CLIENT)}
    command = [sys.executable, "-X", "importtime", *script]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert not {"torch", "django", "annotator", "numpy"} & set(done.stderr.split())
    labels = pandas.read_csv(tmp_path / "out/labels.csv")
    assert (labels["class"] == labels["path"].str.partition("/")[0]).all()


def test_a_project_from_end_to_end(api, folder, tmp_path, monkeypatch, receiver):
    monkeypatch.setattr(files, "REQUEST_BYTES", 1500)  # so that files go in pieces
    project = api.create_project("Pipeline", classes=CLASSES)
    hook = {"url": receiver.url, "allow_private": True, "events": ["import.done"]}
    api._http.call("POST", "projects/pipeline/webhooks/", json=hook)
    assert project.add_images(folder)["added"] == 30
    assert project.add_answers(pandas.DataFrame(known(folder)))["added"] == 15
    first, second = paths_of(folder, CLASSES[0])[:2]
    project.add_answers([{"image1": first, "image2": second, "same": True}])
    project.wait(timeout=600)

    labels = pandas.DataFrame(api.project("pipeline").labels())
    assert list(labels) == list(sk.LabelRow.__annotations__)
    assert labels["source"].value_counts().to_dict() == {"answered": 15, "predicted": 15}
    assert len(list(api._http.listed("projects/pipeline/images/?limit=7", ""))) == 30
    assert [(row["image1"], row["same"]) for row in project.pairs()] == [(first, 1)]
    (tmp_path / "broken.png").write_text("no image")
    good, bad = project.predict([folder / first, tmp_path / "broken.png"])
    assert (good["class"], good["error"], bad["class"], bool(bad["error"])) == (
        CLASSES[0],
        None,
        None,
        True,
    )
    assert project.settings(label_goal=0.9)["label_goal"] == project.certificate()["goal"] == 0.9
    with pytest.raises(sk.StillWaiting, match="not certified"):
        project.wait("certified", timeout=0)
    wait_for(lambda: len(receiver.received) == 3)

    project.settings(purpose="individuals", label_goal=None)
    project.wait(timeout=600)
    groups = pandas.DataFrame(project.groups())
    assert set(groups) == set(sk.GroupRow.__annotations__)
    assert groups["group"].count() == 30


def test_errors_say_what_to_do(api, server, tmp_path):
    with pytest.raises(sk.NotAllowed, match="Make a new token"):
        sk.Client(server[0], "wrong").projects()
    with pytest.raises(sk.Refused, match="no address"):
        sk.Client("localhost:8000", "token")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(sk.Unreachable, match="Is the server running"):
            sk.Client(f"http://127.0.0.1:{silent.getsockname()[1]}", "token", retries=1).projects()
    project = api.create_project("Faults")
    with pytest.raises(sk.NotFound, match=r"Yours are: .*faults"):
        api.project("fau/lts")
    with pytest.raises(sk.Refused, match="label_goal: "):
        project.settings(label_goal=98)
    with pytest.raises(sk.Refused, match="no file or folder"):
        project.add_images(tmp_path / "nowhere")
    with pytest.raises(sk.JobFailed, match="Nothing was imported"):
        project.add_answers([{"path": "missing.png", "class": "lemon"}])


def test_only_what_is_safe_is_sent_twice(receiver):
    receiver.status = 503
    http = sk.Client(receiver.url, "token", retries=1)._http
    for repeatable, times in ((False, 1), (True, 3)):
        with pytest.raises(sk.Unreachable):
            http.send("POST", "projects/", json={}, repeatable=repeatable)
        assert len(receiver.received) == times


def test_listed_files_keep_the_folders_that_tell_them_apart(tmp_path, monkeypatch):
    names = ["cat/img/1.png", "dog/img/1.png"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    whole = [tmp_path / name for name in names]
    for source in (tmp_path, ".", names, whole, [each.parent for each in whole]):
        assert [name for name, _ in files.files_in(source)] == names
    assert [files.files_in(one)[0][0] for one in (names[:1], whole[0])] == [names[0], "1.png"]
