import io
import json
import threading
import zipfile

import pandas
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.exchange.exporting import archives
from annotator.exchange.job_kinds import EXPORT
from annotator.images.models import Image
from annotator.knowledge.labels import ModelView
from annotator.projects.access import Access
from annotator.projects.creation import create_project
from annotator.projects.models import Role
from annotator.questions import decisions
from annotator.questions.models import Answer, Outcome, Reason
from annotator.questions.recording import label_statement, pair_statement, record_answers, retract
from tests.annotator.exchange.conftest import read_csv, run
from tests.factories import give_label, give_pair, make_images, run_jobs


def columns(folder, *names, table="pairs.csv"):
    return [tuple(row[name] for name in names) for row in read_csv(folder / table)]


def test_the_default_export_keeps_the_contract(project, owner, export):
    a, b, c = make_images(project, 3)
    give_pair(owner, b, a, True)
    give_pair(owner, a, c, False, reason=Reason.RANDOM)
    give_label(owner, a, "apple")
    folder = export()
    assert (folder / "pairs.csv").read_text().splitlines() == [
        "image1,image2,same,source,votes_same,votes_different,confidence,reason,sha256_1,sha256_2",
        f"photo-1.png,photo-0.png,1,answered,1,0,0.95,planned,{b.sha256},{a.sha256}",
        f"photo-0.png,photo-2.png,0,answered,0,1,0.95,random,{a.sha256},{c.sha256}",
    ]
    assert json.loads((folder / "samekind-export.json").read_text())["format_version"] == 1


def test_votes_rulings_and_exclusions_decide_each_pair(
    project, owner, reviewer, annotator, admin, export
):
    hub, *others = make_images(project, 7)
    access = Access(project, owner, Role.OWNER)
    for person, same in [(owner, True), (reviewer, True), (annotator, False)]:
        give_pair(person, hub, others[0], same)
    for same in (True, True, False):  # one person's repeats are one vote, the latest
        give_pair(owner, hub, others[1], same)
    for person in (owner, reviewer, annotator):
        give_pair(person, hub, others[2], True)
    decisions.rule(
        Access(project, reviewer, Role.REVIEWER), [pair_statement(others[2].pk, hub.pk, False)]
    )
    retract(give_pair(owner, hub, others[3], True))
    give_pair(admin, hub, others[4], True)
    decisions.set_person_excluded(access, admin.pk, True)
    give_pair(owner, hub, others[5], True)
    decisions.set_images_excluded(access, [others[5].pk], True)
    assert columns(export(), "same", "votes_same", "votes_different", "confidence") == [
        ("1", "2", "1", "0.95"),
        ("0", "0", "1", "0.95"),
        ("0", "2", "1", "0.999"),
    ]
    log = columns(export("--format", "log"), "status", table="answers.csv")
    assert log[-4:] == [("live",), ("undone",), ("excluded",), ("excluded",)]


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet", "labels", "folders", "log"])
@pytest.mark.parametrize("image_count", [0, 2])
def test_a_project_with_no_answers_exports_empty_tables(project, export, format, image_count):
    make_images(project, image_count)
    options = [] if format == "log" else ["--splits", "8,1,1"]
    manifest = json.loads(
        (export("--format", format, "--inferred", *options) / "samekind-export.json").read_text()
    )
    assert manifest["counts"].get("pairs", 0) == manifest["counts"].get("answered", 0) == 0


def test_pandas_reads_the_same_pairs_from_each_format(project, owner, export):
    images = make_images(project, 4)
    for other in images[1:]:
        give_pair(owner, images[0], other, other != images[3])
    from_csv = pandas.read_csv(export("--inferred") / "pairs.csv", keep_default_na=False)
    assert from_csv["source"].tolist() == ["answered"] * 3 + ["inferred"] * 3
    from_lines = pandas.read_json(
        export("--inferred", "--format=jsonl") / "pairs.jsonl", lines=True
    )
    from_parquet = pandas.read_parquet(export("--inferred", "--format=parquet") / "pairs.parquet")
    pandas.testing.assert_frame_equal(from_csv, from_lines)
    pandas.testing.assert_frame_equal(from_csv, from_parquet)


@pytest.mark.parametrize(
    ("share", "same", "different"), [(0.5, 3, 3), (0.25, 3, 9), (0, 0, 11), (1, 3, 0)]
)
def test_a_chosen_balance_holds_when_one_kind_runs_out(
    project, owner, export, share, same, different
):
    hub, *others = make_images(project, 4)
    far, *near_it = make_images(project, 3)
    for other in others:
        give_pair(owner, hub, other, True)
    for first, second in [(far, near_it[0]), (far, near_it[1]), near_it]:
        give_pair(owner, first, second, True)
    give_pair(owner, hub, far, False)
    rows = columns(export("--inferred", "--same-share", share), "source", "same")
    assert (rows.count(("inferred", "1")), rows.count(("inferred", "0"))) == (same, different)


def test_splits_share_no_image_or_subject_and_count_what_is_dropped(project, owner, export):
    images = [image for n in range(15) for image in make_images(project, 2, subject=f"s{n}")]
    for image in images[1:]:
        give_pair(owner, images[0], image, True)
    folder = export("--splits", "60,20,20", "--inferred", "--max-inferred", 20)
    subject = {image.path: image.subject for image in images}
    rows = columns(folder, "image1", "image2", "split", "source")
    placed = {(subject[path], split) for *paths, split, _ in rows for path in paths}
    assert len(placed) == len(dict(placed)) and len({split for _, split in placed}) == 3
    answered = sum(source == "answered" for *_, source in rows)
    counts = json.loads((folder / "samekind-export.json").read_text())["counts"]
    assert (counts["dropped_for_splits"], counts["inferred"]) == (29 - answered, 20)
    labels = export("--format", "labels", "--splits", "60,20,20")
    assert placed <= set(columns(labels, "subject", "split", table="labels.csv"))


def test_a_grid_is_logged_as_pairs_with_its_time_once(project, owner, export):
    a, b, c = make_images(project, 3)
    said = [pair_statement(a.pk, b.pk, True), pair_statement(a.pk, c.pk, False)]
    grid = Answer(kind="grid", reason=Reason.PLANNED, author=owner, seconds=4)
    skip = Answer(
        kind="pair", reason=Reason.PLANNED, author=owner, seconds=1, outcome=Outcome.SKIPPED
    )
    record_answers(project, [(grid, said), (skip, [])])
    logged = columns(export("--format", "log"), "same", "seconds", "outcome", table="answers.csv")
    assert logged == [("1", "4.0", "answered"), ("0", "", "answered"), ("", "1.0", "skipped")]


names = st.text("=+-@' aAé,;|\"\\[猫", min_size=1, max_size=4)
choice = st.integers(0, 3)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=12,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    paths=st.lists(names.map("{}.png".format), min_size=4, max_size=4, unique=True),
    classes=st.lists(
        names.map(lambda name: " ".join(name.split()) or "x"), min_size=2, max_size=2, unique=True
    ),
    pairs=st.lists(
        st.tuples(choice, st.integers(1, 3), st.booleans(), st.booleans()), min_size=1, max_size=6
    ),
    labels=st.lists(
        st.tuples(choice, st.sets(st.integers(0, 1), min_size=1), st.booleans()), max_size=3
    ),
    format=st.sampled_from(["csv", "jsonl", "parquet"]),
)
def test_an_export_imported_into_a_new_project_gives_the_same_answers(
    owner, admin, export, paths, classes, pairs, labels, format
):
    first, *copies = (create_project("Trip", classes=classes * (n == 0)) for n in range(3))
    images, *_ = (
        [make_images(each, 1, path=path)[0] for path in paths] for each in (first, *copies)
    )
    for one, step, same, by_owner in pairs:
        give_pair(owner if by_owner else admin, images[one], images[(one + step) % 4], same)
    class_ids = list(first.classes.values_list("id", flat=True))
    for image, chosen, negated in labels:
        said = label_statement(images[image].pk, [class_ids[n] for n in chosen], negated)
        record_answers(first, [(Answer(kind="label", reason=Reason.PLANNED, author=owner), [said])])

    def answers(project, *further):
        return columns(export(of=project), "image1", "image2", "same", *further)

    def log(project):
        rows = read_csv(export("--format", "log", of=project) / "answers.csv")
        said = ("annotator", "image1", "image2", "same", "seconds")
        sets = ("classes", "not_classes")
        return [
            [*(r[n] for n in said), *(set(json.loads(r[n] or "[]")) for n in sets)] for r in rows
        ]

    table, raw = (
        export("--format", format, "--inferred", of=first),
        export("--format=log", of=first),
    )
    run("import_answers", copies[0].slug, table)
    assert answers(copies[0]) == answers(first)
    assert {path.removeprefix("./") for row in answers(first) for path in row[:2]} <= set(paths)
    run("import_answers", copies[1].slug, raw)
    assert answers(copies[1], "votes_same", "confidence") == answers(
        first, "votes_same", "confidence"
    )
    assert log(copies[1]) == log(first)
    for own in (table, raw):
        assert "Nothing is new" in run("import_answers", first.slug, own)[0]


def test_a_snapshot_neither_blocks_nor_sees_a_later_answer(
    transactional_db, project, owner, export, monkeypatch
):
    a, b, c = make_images(project, 3)
    give_pair(owner, a, b, True)
    monkeypatch.setattr("annotator.jobs.queueing.wake", lambda job: None)

    def answer_elsewhere():
        give_pair(owner, a, c, True)
        Image.objects.filter(pk=a.pk).update(path="renamed.png")
        connection.close()

    def meanwhile(project):
        annotator = threading.Thread(target=answer_elsewhere)
        annotator.start()
        annotator.join(20)
        assert not annotator.is_alive()
        return ModelView()

    monkeypatch.setattr(ModelView, "of", meanwhile)
    assert columns(export(), "image1", "image2") == [("photo-0.png", "photo-1.png")]
    assert project.answers.count() == 2


def test_only_an_earlier_export_is_overwritten(project, export):
    folder = export()
    run("export", project.slug, folder, "--format", "jsonl")
    kept = {file.name for file in folder.iterdir()}
    assert kept == {"pairs.jsonl", "croissant.json", "samekind-export.json"}
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(CommandError, match="not empty"):
        run("export", project.slug, folder)
    with pytest.raises(CommandError, match="Cannot write"):
        run("export", project.slug, folder / "notes.txt")
    with pytest.raises(CommandError, match="no model yet"):
        run("export", project.slug, folder / "new", "--format", "model")
    assert len(list(folder.iterdir())) == 4


def test_an_export_from_a_newer_release_is_refused(project, export):
    folder = export()
    (folder / "samekind-export.json").write_text('{"format_version": 2, "table": "pairs.csv"}')
    with pytest.raises(CommandError, match="newer SameKind"):
        run("import_answers", project.slug, folder)


def test_the_api_exports_in_the_background(
    project, owner, reviewer, as_user, tmp_path, monkeypatch
):
    give_pair(owner, *make_images(project, 2), True)
    client, address = as_user(owner), f"/api/v1/projects/{project.slug}/exports/"
    started = client.post(address, {}).json()
    assert (started["state"], started["url"]) == ("queued", None)
    assert client.get(f"{address}{started['id']}/zip/").status_code == 404
    run_jobs(EXPORT)
    url = client.get(f"{address}{started['id']}/").json()["url"]
    archive = b"".join(client.get(url).streaming_content)
    table = client.get(f"{address}{started['id']}/table/", HTTP_ACCEPT="text/csv")
    assert b"".join(table.streaming_content) == zipfile.ZipFile(io.BytesIO(archive)).read(
        "pairs.csv"
    )
    (tmp_path / "export.zip").write_bytes(archive)
    assert "already: 1" in run("import_answers", project.slug, tmp_path / "export.zip")[0]
    assert as_user(reviewer).get(url).status_code == 403
    for bad in ({"format": "xml"}, {"splits": [1, 2]}, {"same_share": 2}, {"seed": -1}):
        assert client.post(address, bad).status_code == 400

    monkeypatch.setattr(archives, "KEPT_EXPORTS", 1)
    newest = client.post(address, {"format": "log"}).json()["id"]
    run_jobs(EXPORT)
    assert [each["id"] for each in client.get(address).json()["results"]] == [newest]
    assert default_storage.listdir(f"projects/{project.pk}/exports")[1] == [f"{newest}.zip"]


def test_what_a_killed_export_left_does_not_block_the_next(project, tmp_path):
    (tmp_path / "out" / ".samekind-unfinished-x").mkdir(parents=True)
    run("export", project.slug, tmp_path / "out")
    assert {file.name for file in (tmp_path / "out").iterdir()} == {
        "pairs.csv",
        "croissant.json",
        "samekind-export.json",
    }
