"""Whatever a newer release wrote is refused, with advice, and left as it is."""

import json
import shutil
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.test.utils import CaptureQueriesContext

from annotator.core import cli, home
from annotator.core.errors import Refusal
from annotator.predictions import folders  # noqa: F401  before a test stubs what it imports
from annotator.server import supervisor
from tests.factories import make_images, run_jobs
from training.formats import DATA_FOLDER, EXPORT, MODEL, UnreadableFormat
from training.pair_dataset import PairDataset

ADVICE = r"newer SameKind.*Upgrade SameKind"
# Each command that opens the database, in a form that would otherwise run.
ON_THE_DATABASE = [
    *("start --no-browser --port 0", "serve --port 0", "worker", "worker --check"),
    *("add-user ann", "token olive", "train fruit", "predict fruit photos", "export fruit out"),
    *("import-images fruit photos", "import-answers fruit table.csv"),
    *("import-subjects fruit table.csv", "import-references fruit table.csv"),
    *("match fruit photos", "sources fruit"),
    *("backup backup.zip", "restore backup.zip --replace"),
]
ON_THE_FOLDER = [*ON_THE_DATABASE, "simulate photos photos --strategy pairs --seconds 9"]


@pytest.fixture(autouse=True)
def _workplace(tmp_path, photos, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SAMEKIND_HOME", str(tmp_path / "home"))
    Path("photos").symlink_to(photos)
    Path("table.csv").write_text("path,class\n")


def run(line):
    name, *arguments = line.split()
    call_command(name.replace("-", "_"), *arguments)


def newer(stored_format, folder):
    Path(folder).mkdir()
    manifest = {"format_version": stored_format.version + 1}
    Path(folder, stored_format.manifest).write_text(json.dumps(manifest))


def every_file():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_every_command_that_uses_the_data_folder_is_tried():
    assert {line.split()[0] for line in ON_THE_FOLDER} == set(cli.COMMANDS) - {"convert"}


def test_a_new_data_folder_states_its_format():
    assert json.loads((home.create() / "samekind-data.json").read_text()) == {"format_version": 1}


@pytest.mark.parametrize("line", ON_THE_FOLDER)
def test_a_newer_data_folder(line):
    """Without the `db` fixture, so a single query would fail the test."""
    newer(DATA_FOLDER, "home")
    before = every_file()
    with pytest.raises(CommandError, match=ADVICE):
        run(line)
    assert every_file() == before


@pytest.mark.parametrize("line", ON_THE_DATABASE)
def test_a_newer_database(db, line):
    MigrationRecorder(connection).record_applied("projects", "9999_later")
    refused = pytest.raises(CommandError, match=r"newer SameKind.*projects\.9999_later.*Upgrade")
    with CaptureQueriesContext(connection) as queries, refused:
        run(line)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


@pytest.mark.parametrize("upgraded", ["database", "code"])
def test_a_process_that_is_restarted_after_an_upgrade(db, monkeypatch, upgraded):
    monkeypatch.setenv(supervisor.SUPERVISED, "1")
    monkeypatch.setattr(supervisor, "end_with", lambda parent_id: None)
    if upgraded == "database":
        MigrationRecorder(connection).record_applied("projects", "9999_later")
    else:
        MigrationRecorder(connection).record_unapplied("server", "0001_initial")
    with pytest.raises(Refusal, match=ADVICE if upgraded == "database" else "start it again"):
        supervisor.get_ready()


@pytest.mark.parametrize("model", ["model", "model.zip"])
def test_a_newer_model(model):
    newer(MODEL, "model")
    shutil.make_archive("model", "zip", "model")
    before = every_file()
    with pytest.raises(CommandError, match=ADVICE):
        run(f"predict {model} photos")
    assert every_file() == before


@pytest.fixture
def newer_export(project):
    make_images(project, 2)
    newer(EXPORT, "out")
    Path("out/pairs.csv").write_text("image1,image2,same\nphoto-0.png,photo-1.png,1\n")
    shutil.make_archive("out", "zip", "out")


@pytest.mark.parametrize("export", ["out", "out/pairs.csv", "out.zip"])
def test_importing_a_newer_export(project, newer_export, export):
    with pytest.raises(CommandError, match=ADVICE):
        run(f"import-answers fruit {export}")
    assert not project.answer_imports.exists()


def test_uploading_a_newer_export(project, owner, as_user, newer_export):
    upload = {"file": SimpleUploadedFile("out.zip", Path("out.zip").read_bytes())}
    job = as_user(owner).post("/api/v1/projects/fruit/answer-imports/", upload, "multipart")
    run_jobs()
    assert "newer SameKind" in str(as_user(owner).get(f"/api/v1/jobs/{job.data['id']}/").data)
    assert not project.answer_imports.exists()


@pytest.mark.parametrize("export", ["out", "out/pairs.csv"])
def test_training_on_a_newer_export(newer_export, export):
    with pytest.raises(ValueError, match=ADVICE):
        PairDataset(export)


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"format_version": "2"}', '{"format_version": 0}']
)
def test_a_manifest_without_a_version_is_not_guessed_at(text):
    with pytest.raises(UnreadableFormat, match="damaged"):
        EXPORT.loads(text.encode())
    (home.create() / DATA_FOLDER.manifest).write_text(text)
    with pytest.raises(Refusal, match=r"samekind-data\.json is damaged"):
        home.create()
