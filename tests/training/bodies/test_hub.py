"""Downloads, from a stand-in for the Hugging Face hub."""

import errno
import hashlib
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import transformers
from huggingface_hub import constants, file_download

from tests.tiny_models import TOWER, write_tiny_siglip
from training.bodies import hub, transfer
from training.bodies.loading import load_backbone
from training.bodies.names import DEFAULT_BACKBONE, BackboneUnavailable
from training.bodies.text import load_reader

NAME, COMMIT = "someone/siglip", "a" * 40


class Cancelled(BaseException):
    pass


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        name, _, rest = self.path[1:].partition("/resolve/")
        content = self.server.files.get(rest.partition("/")[2]) if name == NAME else None
        self.send_response(404 if content is None else 200)
        if content is None and self.server.explains:
            self.send_header("X-Error-Code", "EntryNotFound" if name == NAME else "RepoNotFound")
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha1(content or b"").hexdigest())
        self.send_header("Content-Length", len(content or b""))
        self.end_headers()
        return content or b""

    def do_GET(self):
        content = self.do_HEAD()
        with suppress(ConnectionError):
            self.wfile.write(content[: len(content) // 2])
            if self.path.endswith(hub.WEIGHTS):
                self.server.flowing.wait(60)
            self.wfile.write(content[len(content) // 2 :])

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(transfer, "REPORT_SECONDS", 0.01)
    monkeypatch.setattr(transfer, "CHUNK_BYTES", 1024)
    return tmp_path / "cache"


def point_at(port, monkeypatch):
    endpoint = f"http://127.0.0.1:{port}"
    template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture
def server(monkeypatch, tmp_path):
    """It holds back the second half of the weights while `flowing` is clear."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        folder = write_tiny_siglip(tmp_path / "published")
        server.files = {file.name: file.read_bytes() for file in folder.iterdir()}
        server.requests, server.flowing = [], threading.Event()
        server.explains = True
        server.flowing.set()
        point_at(server.server_port, monkeypatch)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.flowing.set()
        server.shutdown()


@pytest.fixture
def go_offline(monkeypatch):
    """Turns to a hub that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as silent:

        def go():
            point_at(silent.getsockname()[1], monkeypatch)
            monkeypatch.setattr(hub, "REACH_SECONDS", 0.1)

        yield go


def never(done, total):
    pytest.fail("There was nothing to fetch.")


def test_a_download_reports_on_the_calling_thread_and_is_then_whole(server):
    total, reports = sum(map(len, server.files.values())), []
    assert hub.download_size(NAME) == total
    server.flowing.clear()

    def progress(done, total):
        reports.append((done, total, threading.current_thread()))
        if done > total / 3:
            server.flowing.set()

    hub.download(NAME, progress)
    done = [report[0] for report in reports]
    assert done == sorted(done) and (done[0], done[-1]) == (0, total) and len(set(done)) > 2
    assert {report[1:] for report in reports} == {(total, threading.current_thread())}

    server.requests.clear()
    assert hub.download_size(NAME) == 0
    hub.download(NAME, never)
    assert load_backbone(NAME).feature_dim == load_reader(NAME).feature_dim
    assert not server.requests


@pytest.mark.parametrize("error", [Cancelled(), OSError("the caller's own")])
def test_what_progress_raises_stops_the_download(server, cache, error):
    server.flowing.clear()

    def progress(done, total):
        if done > total / 3:
            threading.Timer(0.1, server.flowing.set).start()
            raise error

    with pytest.raises(type(error)) as raised:
        hub.download(NAME, progress)
    assert raised.value is error
    assert not list(cache.rglob("*.incomplete"))
    assert hub.download_size(NAME) == len(server.files[hub.WEIGHTS])


@pytest.mark.parametrize("file", [hub.PREPROCESSING, hub.TOKENIZER])
def test_what_a_cache_lacks_is_fetched(server, file):
    (hub.model_folder(NAME) / file).unlink()
    assert hub.download_size(NAME) == len(server.files[file])
    assert load_backbone(NAME).spec.mean == (0.5, 0.5, 0.5)
    assert load_reader(NAME) is not None


def test_a_mirror_need_not_explain_an_absent_file(server):
    server.explains = False
    assert hub.download_size(NAME) == sum(map(len, server.files.values()))


def test_offline_a_cache_needs_its_preprocessing_but_not_its_tokenizer(server, go_offline):
    folder = hub.model_folder(NAME)
    go_offline()
    (folder / hub.TOKENIZER).unlink()
    assert load_backbone(NAME).feature_dim == 32
    (folder / hub.PREPROCESSING).unlink()
    with pytest.raises(BackboneUnavailable, match="Connect to the internet once"):
        load_backbone(NAME)


def test_the_default_body_needs_no_preprocessing_in_its_cache(cache, go_offline):
    go_offline()
    repository = cache / f"models--{DEFAULT_BACKBONE.replace('/', '--')}"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text(COMMIT)
    config = transformers.Dinov2Config(**TOWER, image_size=28)
    transformers.Dinov2Model(config).save_pretrained(repository / "snapshots" / COMMIT)
    assert hub.download_size(DEFAULT_BACKBONE) == 0
    assert load_backbone(DEFAULT_BACKBONE, None).image_size == 224


def test_some_sources_have_nothing_to_fetch(server, tmp_path):
    for source in ("tiny", "torchvision/resnet18", tmp_path):
        assert hub.download_size(source) == 0
        hub.download(source, never)
    assert not server.requests


@pytest.mark.parametrize("call", [hub.download_size, load_backbone, load_reader])
def test_offline_it_says_what_to_do(call, go_offline):
    go_offline()
    with pytest.raises(BackboneUnavailable, match="Connect to the internet once"):
        call(NAME)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("/no/such/folder", "neither a folder nor"),
        ("someone/else", "neither a folder nor"),
        (NAME, "safetensors weights in one file"),
    ],
)
def test_a_wrong_name_is_explained(server, name, words):
    del server.files[hub.WEIGHTS]
    with pytest.raises(BackboneUnavailable, match=words):
        load_backbone(name)


@pytest.mark.parametrize("when", ["before", "during"])
def test_a_full_disk_is_named(server, monkeypatch, when):
    def fail(*args, **kwargs):
        raise OSError(errno.ENOSPC, "No space left on device")

    if when == "before":
        monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    else:
        monkeypatch.setattr(file_download, "http_get", fail)
    with pytest.raises(BackboneUnavailable, match="disk is too full"):
        hub.download(NAME, lambda done, total: None)


def test_it_needs_no_torch():
    code = "import sys, training.bodies.hub; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
