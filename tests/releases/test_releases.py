"""What each release stored and promised, held against today's code. See CONTRIBUTING.md."""

import csv
import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
import yaml
from django.apps import apps
from django.conf import settings as configured
from django.core.files.storage import default_storage
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from rest_framework.test import APIClient

from annotator.backups.tables import LEFT_OUT
from annotator.commands import prepare_data_folder
from annotator.images.models import Image
from annotator.images.storage import read_original
from annotator.jobs.models import Job
from annotator.projects.models import Project
from tests.factories import run_jobs
from tests.releases import openapi, surface
from tests.releases.story import API, PAGE, PASSWORD, TOKEN, command, send
from training.bundle import Classifier
from training.pair_dataset import PairDataset

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/promises.json"))
ON_SQLITE = configured.DATABASES["default"]["ENGINE"].endswith("sqlite3")
# Django fills these itself, with ids that depend on the order of the migrations.
OF_DJANGO = ("django_migrations", "django_content_type", "auth_permission", "sqlite_sequence")
PAGES = (
    *("", "annotate/", "models/", "gallery/", "gallery/groups/", "gallery/map/", "classes/"),
    *("review/", "team/", "import/", "import/answers/", "export/", "predict/", "settings/"),
)


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture(params=["folder", "backup"] if ON_SQLITE else ["backup"])
def opened(request, release, transactional_db, settings, tmp_path, monkeypatch):
    """The release's installation in place of the tests' own: its data folder, or its backup."""
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.PBKDF2PasswordHasher"]
    if request.param == "backup":
        command("restore", release / "backup.zip")
        yield request.param
        return
    home = shutil.copytree(release / "data", tmp_path / "home")
    settings.SAMEKIND_HOME, settings.MEDIA_ROOT = home, home / "files"
    connection.close()
    with monkeypatch.context() as patch:
        patch.setenv("SAMEKIND_HOME", str(home))
        patch.setitem(connection.settings_dict, "NAME", str(home / "samekind.sqlite3"))
        try:
            prepare_data_folder()
            yield request.param
        finally:
            connection.close()


@pytest.fixture
def photos(release, tmp_path):
    """The folder that was imported."""
    for row in read_csv((release / "exports/labels/labels.csv").read_text("utf-8")):
        file = tmp_path / "photos" / row["path"]
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(next((release / "data").rglob(row["sha256"])), file)
    return tmp_path / "photos"


def test_there_is_a_release():
    assert RELEASES


def test_every_promise_still_stands(release):
    standing = surface.promises(yaml.safe_load(openapi.SPEC.read_bytes()))
    for name, parts in json.loads((release / "promises.json").read_bytes()).items():
        assert set(parts) <= standing[name], name


def test_every_migration_can_be_undone():
    """`restore` takes the empty tables back to an older backup's shape."""
    for name, migration in MigrationLoader(None).disk_migrations.items():
        assert all(step.reversible for step in migration.operations), name


def test_it_opens_whole_and_work_goes_on(release, opened, photos, tmp_path):
    """One test, because opening costs more than any of its steps."""
    check_rows(release, left_out=LEFT_OUT if opened == "backup" else ())
    check_files(release)
    client = APIClient(headers={"Authorization": f"Token {TOKEN}"})
    for route, recorded in json.loads((release / "replies.json").read_bytes()).items():
        assert_holds(send(client.get, route).json(), recorded, route)
    for format, table in {"csv": "pairs", "labels": "labels", "log": "answers"}.items():
        command("export", "fruit", tmp_path / format, "--format", format)
        folders = (tmp_path / format, release / "exports" / format)
        assert_holds(*(read_csv((each / f"{table}.csv").read_text("utf-8")) for each in folders))
    check_predictions(release, command("predict", "fruit", photos, "--top", 2))
    check_pages()
    check_work_goes_on()


def check_rows(release, left_out):
    """Every value in the release's database, read by SQLite alone, is in today's."""
    today = {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}
    address = f"{(release / 'data/samekind.sqlite3').as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in tables:
            if table in OF_DJANGO or today[table]._meta.label_lower in left_out:
                continue
            model = today[table]
            rows = database.execute(f"SELECT * FROM {table} ORDER BY {model._meta.pk.column}")
            by_column = {field.column: field for field in model._meta.concrete_fields}
            fields = [by_column[column[0]] for column in rows.description]
            found = model._base_manager.order_by("pk").values_list(*(f.attname for f in fields))
            assert list(found) == [tuple(map(as_python, fields, row)) for row in rows], table


def as_python(field, stored):
    if stored is not None and isinstance(field, models.DateTimeField):
        return datetime.fromisoformat(stored).replace(tzinfo=UTC)
    if stored is not None and isinstance(field, models.JSONField):
        return json.loads(stored)
    return stored


def check_files(release):
    folder = release / "data" / "files"
    for file in filter(Path.is_file, folder.rglob("*")):
        with default_storage.open(file.relative_to(folder).as_posix()) as stored:
            assert stored.read() == file.read_bytes(), file
    for image in Image.objects.all():
        assert hashlib.sha256(read_original(image)).hexdigest() == image.sha256


def check_predictions(release, printed):
    recorded = read_csv((release / "predictions.csv").read_text("utf-8"))
    found = {row["path"]: row for row in read_csv(printed)}
    assert len(recorded) > 5
    assert_holds([found[row["path"]] for row in recorded], recorded)


def check_pages():
    browser, project = APIClient(), Project.objects.get(slug="fruit")
    send(browser.post, "/sign-in/", {"username": "olive", "password": PASSWORD}, status=[302])
    addresses = ["/", "/account/", "/projects/secret/", *(PAGE + page for page in PAGES)]
    addresses += [f"{PAGE}models/{version.number}/" for version in project.versions.all()]
    addresses += [f"/api/v1/jobs/{job.pk}/" for job in Job.objects.all()]
    image = project.statements.exclude(overruled_by=None).first().image
    addresses += [f"{PAGE}gallery/{image.pk}/", f"/images/{image.pk}/screen", f"{API}map.csv"]
    for address in addresses:
        send(browser.get, address, status=[200])
    (export,) = send(browser.get, f"{API}exports/").json()["results"]
    assert send(browser.get, export["url"]).getvalue().startswith(b"PK")


def check_work_goes_on():
    """The question that was leased can be answered, and the round that was waiting runs."""
    project, andy = Project.objects.get(slug="fruit"), APIClient()
    held = project.questions.filter(state="leased").first()
    andy.force_login(held.holder)
    before = project.versions.latest("number")
    reply = {"pair": {"same": False}, "label": {"classes": ["lime"]}, "grid": {"matches": []}}
    answer = reply[held.kind] | {"duration_ms": 1000}
    send(andy.put, f"/api/v1/questions/{held.pk}/answer/", answer, "json")
    run_jobs()
    after = project.versions.latest("number")
    assert after.number > before.number
    assert after.answer_count == before.answer_count + 1
    assert after.body.folder == before.body.folder != ""
    assert list(Job.objects.filter(state="failed").values_list("error")) == []


def test_its_model_predicts_as_it_did(release, photos):
    bundle = release / "exports" / "model"
    check_predictions(release, command("predict", bundle, photos, "--top", 2))
    assert Classifier.load(bundle).predict(photos / "lime" / "2-0.png").label == "lime"


def test_its_exports_can_be_trained_on_and_imported(release, photos, db):
    pairs = read_csv((release / "exports/csv/pairs.csv").read_text("utf-8"))
    dataset = PairDataset(release / "exports" / "csv", photos, size=8)
    assert [same for _, _, same in dataset] == [row["same"] for row in pairs]

    command("import_images", "again", photos)
    command("import_answers", "again", release / "exports" / "csv")
    said = Project.objects.get().statements.values_list("image__sha256", "other__sha256", "claim")
    assert {(frozenset(both), claim == "same") for *both, claim in said} == {
        (frozenset([row["sha256_1"], row["sha256_2"]]), row["same"] == 1) for row in pairs
    }


def read_csv(text):
    def value(cell):
        try:
            return float(cell) if len(cell) < 20 else cell
        except ValueError:
            return cell

    rows = csv.DictReader(text.splitlines())
    return [{name: value(cell) for name, cell in row.items()} for row in rows]


def assert_holds(found, recorded, place=""):
    """Today's may have more fields, and another machine may round the last digits otherwise."""
    if isinstance(recorded, dict):
        for name, value in recorded.items():
            assert_holds(found[name], value, f"{place}.{name}")
    elif isinstance(recorded, list):
        assert len(found) == len(recorded), place
        for number, pair in enumerate(zip(found, recorded, strict=True)):
            assert_holds(*pair, f"{place}[{number}]")
    else:
        assert found == (
            pytest.approx(recorded, abs=2e-3) if type(recorded) is float else recorded
        ), place
