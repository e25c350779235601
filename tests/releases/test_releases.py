"""What each release stored and promised, held against today's code. See CONTRIBUTING.md."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
import yaml
from django.apps import apps
from django.conf import settings as configured
from django.core.files.storage import default_storage
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from rest_framework.test import APIClient

from annotator.backups.tables import LEFT_OUT
from annotator.core.commands import prepare_data_folder
from annotator.images.models import Image, ImageSource
from annotator.images.storage import read_file, read_original
from annotator.integrations.models import Webhook
from annotator.jobs.models import Job
from annotator.projects.models import Project
from tests.factories import run_jobs
from tests.releases import (
    carrying_on,
    checksums,
    defaults,
    exports,
    openapi,
    replies,
    surface,
    terms,
)
from tests.releases.comparing import assert_holds, read_csv
from tests.releases.story.acting import NOWHERE, PASSWORD, command, send
from tests.releases.story.fruit import API, PAGE
from training.bundle import Classifier, Matcher
from training.imaging import decode_square
from training.pair_dataset import PairDataset

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/promises.json"))
ON_SQLITE = configured.DATABASES["default"]["ENGINE"].endswith("sqlite3")
# Django fills these itself, with ids that depend on the order of the migrations.
OF_DJANGO = ("django_migrations", "django_content_type", "auth_permission", "sqlite_sequence")
# No backup holds these, as they are made again.
CACHES = {"renditions", "indexes"}
PAGES = (
    *("", "annotate/", "models/", "gallery/", "gallery/groups/", "gallery/map/", "classes/"),
    *("review/", "team/", "import/", "import/answers/", "export/", "predict/", "settings/"),
)
OTHER_PAGES = {
    "orchard": (
        "",
        "certificate/",
        "models/",
        "review/bulk/",
        "review/changes/",
        "settings/webhooks/",
    ),
    "herd": ("", "annotate/", "groups/", "gallery/", "review/", "predict/", "export/"),
    "traps": ("", "gallery/", "import/", "export/"),
}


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


def test_no_recorded_file_is_changed_removed_or_added():
    assert checksums.differences() == []


def test_every_promise_still_stands(release):
    standing = surface.promises(yaml.safe_load(openapi.SPEC.read_bytes()))
    for name, parts in json.loads((release / "promises.json").read_bytes()).items():
        assert set(parts) <= standing[name], name


def test_the_api_asks_no_more_and_gives_no_less(release):
    today = terms.read(yaml.safe_load(openapi.SPEC.read_bytes()))
    assert terms.breaks(json.loads((release / "terms.json").read_bytes()), today) == []


def test_every_default_is_as_it_was(release, db):
    defaults.assert_kept(defaults.read(), json.loads((release / "defaults.json").read_bytes()))


def test_every_export_is_checked(release):
    assert exports.recorded(release, exports.ALL) == sorted(
        each.name for each in (release / "exports").iterdir()
    )


def test_every_migration_can_be_undone():
    """`restore` takes the empty tables back to an older backup's shape."""
    for name, migration in MigrationLoader(None).disk_migrations.items():
        assert all(step.reversible for step in migration.operations), name


def test_it_opens_whole_and_work_goes_on(release, opened, photos, tmp_path):
    """One test, because opening costs more than any of its steps."""
    check_rows(release, left_out=LEFT_OUT if opened == "backup" else ())
    check_it_leads_nowhere()
    bodies = bodies_in_use()
    check_files(release, left_out=CACHES if opened == "backup" else set())
    for route, recorded in json.loads((release / "replies.json").read_bytes()).items():
        assert_holds(replies.fetch(route), recorded, route)
    for name in exports.recorded(release, exports.OF_TABLES):
        check_export(release, name, exports.contents, tmp_path)
    if opened == "backup":  # Once, as tracing a graph takes seconds.
        for name in exports.recorded(release, exports.OF_GRAPHS):
            check_export(release, name, exports.graph, tmp_path)
    for name in exports.recorded(release, exports.OF_MODELS):
        check_printed(release, name, exports.OF_MODELS[name][0], photos)
    check_sources_can_move(release, tmp_path)
    check_images()
    check_pages()
    check_work_goes_on()
    for project in Project.objects.filter(slug__in=carrying_on.CHECKS):
        carrying_on.CHECKS[project.slug](project)
    assert list(Job.objects.filter(state="failed").values_list("error")) == []
    # Rounds have run by now, and any of them would have sent for the strong body.
    assert bodies_in_use() == bodies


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


def check_it_leads_nowhere():
    """To no folder of this machine, no receiver and no download."""
    assert not Project.objects.filter(automatic_body=True).exists()
    assert not Path(NOWHERE).exists()
    assert not ImageSource.objects.exclude(location__startswith=NOWHERE).exists()
    assert not Webhook.objects.exclude(active=False, url__endswith=".invalid/").exists()


def check_files(release, left_out):
    folder = release / "data" / "files"
    for file in filter(Path.is_file, folder.rglob("*")):
        if (name := file.relative_to(folder)).parts[2] not in left_out:
            with default_storage.open(name.as_posix()) as stored:
                assert stored.read() == file.read_bytes(), file


def check_sources_can_move(release, scratch):
    """Their files are found again in a copy, with the faults that they had."""
    faults = dict(Image.objects.values_list("id", "fault"))
    for source in ImageSource.objects.all():
        copy = scratch / (place := Path(source.location).relative_to(NOWHERE))
        shutil.copytree(release / place, copy)
        command("sources", source.project.slug, source.pk, "--moved-to", copy)
    assert dict(Image.objects.values_list("id", "fault")) == faults


def check_images():
    for image in Image.with_test_set.filter(fault=""):
        file = read_file(image) if image.its_box else read_original(image)
        assert hashlib.sha256(file).hexdigest() == image.file_sha256


def check_export(release, format, read, scratch):
    today = exports.write(format, scratch / format)
    assert_holds(read(today), read(release / "exports" / format), format)


def check_printed(release, name, project_or_model, photos):
    verb, file = exports.PRINTED[name]
    recorded = read_csv((release / file).read_text("utf-8"))
    printed = command(verb, project_or_model, photos, "--top", 2)
    found = {row["path"]: row for row in read_csv(printed)}
    assert len(recorded) > 5
    assert_holds([found[row["path"]] for row in recorded], recorded, file)


def bodies_in_use():
    """With the jobs that brought in any of them."""
    jobs = Job.objects.filter(kind="new_body").values_list("id", flat=True)
    return dict(Project.objects.values_list("slug", "body")), set(jobs)


def check_pages():
    browser, project = APIClient(), Project.objects.get(slug="fruit")
    send(browser.post, "/sign-in/", {"username": "olive", "password": PASSWORD}, status=[302])
    addresses = ["/", "/account/", "/projects/secret/", *(PAGE + page for page in PAGES)]
    addresses += [f"{PAGE}models/{version.number}/" for version in project.versions.all()]
    addresses += [f"/api/v1/jobs/{job.pk}/" for job in Job.objects.all()]
    image = project.statements.exclude(overruled_by=None).first().image
    addresses += [f"{PAGE}gallery/{image.pk}/", f"/images/{image.pk}/screen", f"{API}map.csv"]
    for slug in Project.objects.filter(slug__in=OTHER_PAGES).values_list("slug", flat=True):
        addresses += [f"/projects/{slug}/{page}" for page in OTHER_PAGES[slug]]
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
    # 0.1.0 counted an excluded person's answers among those that a version was trained on.
    counted = project.answers.live().exclude(author__in=project.excluded_people.values("user"))
    assert after.answer_count == counted.count()
    assert after.last_answer_id > before.last_answer_id
    assert after.body.folder == before.body.folder != ""


def test_its_models_predict_as_they_did(release, photos):
    lime = photos / "lime" / "2-0.png"
    for name in exports.recorded(release, exports.OF_MODELS):
        check_printed(release, name, bundle := release / "exports" / name, photos)
        if name == "individuals-model":
            check_matcher(Matcher.load(bundle), lime, release / "exports" / "individuals-onnx")
        else:
            assert Classifier.load(bundle).predict(lime).label == "lime"


def check_matcher(matcher, lime, onnx):
    match = matcher.match(lime)
    assert (match.name, match.new) == ("Limón", False)
    (embedding,) = exports.graph(onnx, decode_square(lime, 16)[None])["results"][0]
    assert_holds(matcher.embed(lime).tolist(), embedding)


def test_its_onnx_graph_predicts_as_it_did(release, photos):
    recorded = read_csv((release / "predictions.csv").read_text("utf-8"))
    pixels = np.stack([decode_square(photos / row["path"], 16) for row in recorded])
    graph = exports.graph(release / "exports" / "onnx", pixels)
    found = [[graph["classes"][np.argmax(row)], max(row)] for row in graph["results"][0]]
    assert_holds(found, [[row["class"], row["confidence"]] for row in recorded])


@pytest.mark.parametrize("format", exports.OF_PAIRS)
def test_its_pairs_can_be_trained_on_and_imported(release, format, photos, db):
    pairs = read_csv((release / "exports/csv/pairs.csv").read_text("utf-8"))
    dataset = PairDataset(release / "exports" / format, photos, size=8)
    assert [same for _, _, same in dataset] == [row["same"] for row in pairs]

    command("import_images", "again", photos)
    command("import_answers", "again", release / "exports" / format)
    said = Project.objects.get().statements.values_list("image__sha256", "other__sha256", "claim")
    assert {(frozenset(both), claim == "same") for *both, claim in said} == {
        (frozenset([row["sha256_1"], row["sha256_2"]]), row["same"] == 1) for row in pairs
    }


def test_its_class_folders_can_be_imported(release, db):
    folder = release / "exports" / "folders"
    command("import_images", "again", folder, "--labels", "folders")
    rows = read_csv((folder / "labels.csv").read_text("utf-8"))
    project = Project.objects.get()
    names = dict(project.classes.values_list("id", "name"))
    said = project.statements.values_list("image__sha256", "class_ids")
    assert {(sha256, names[only]) for sha256, (only,) in said} == {
        (row["sha256"], row["class"]) for row in rows if row["copy"]
    }
