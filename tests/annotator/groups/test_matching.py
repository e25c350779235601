import json
import shutil

import numpy as np
import pyarrow.parquet
import pytest
from django.core.management import CommandError

from annotator.projects.creation import create_project
from tests.annotator.groups.conftest import API, command, rows_of
from tests.factories import COLOURS, run_jobs, write_photos
from training.bundle import Classifier, Matcher, UnreadableBundle


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """New photos of the three fruits, and of a fourth."""
    monkeypatch.setitem(COLOURS, "stone", (120, 120, 120))
    return write_photos(tmp_path / "fresh", per_class=2, seed=9)


def test_new_photos_match_known_individuals_or_none(sorted_team, fresh, tmp_path):
    team = sorted_team
    numbers = {name: team.groups()[team.of(name)[0]] for name in ("apple", "lime", "plum")}
    team.edit("name", group=numbers["lime"], name="=Kaffir")
    printed = command("match", "fruit", fresh, "--top", 2)
    assert printed.startswith("path,group,name,new,score,nearest_group,photo1,photo2\n")
    for row in rows_of(printed):
        fruit = row["path"].split("/")[0]
        assert row["group"] == str(numbers.get(fruit, "")), printed
        assert row["new"] == str(int(fruit == "stone"))
        assert row["name"] == ("'=Kaffir" if fruit == "lime" else "")
        assert fruit == "stone" or row["photo1"].startswith(fruit)

    command("export", "fruit", tmp_path / "model", "--format", "model")
    archive = shutil.make_archive(tmp_path / "zipped", "zip", tmp_path / "model")
    again = rows_of(command("match", archive, fresh))
    assert [(r["group"], r["name"]) for r in again] == [
        (r["group"], r["name"]) for r in rows_of(printed)
    ]
    described = json.loads((tmp_path / "model" / "samekind-model.json").read_text())
    assert (described["format_version"], described["purpose"]) == (3, "individuals")
    with pytest.raises(UnreadableBundle, match="samekind match"):
        Classifier.load(archive)
    with pytest.raises(CommandError, match="samekind match"):
        command("predict", "fruit", fresh)
    (tmp_path / "model" / "known.json").write_text("{}")
    with pytest.raises(UnreadableBundle, match="damaged"):
        Matcher.load(tmp_path / "model")


def test_the_route_gives_the_nearest_photos_and_says_what_its_threshold_rests_on(
    team, fresh, monkeypatch
):
    def match():
        (fresh / "notes.png").write_text("no image")
        with (
            (fresh / "plum" / "plum-000.png").open("rb") as good,
            (fresh / "notes.png").open() as bad,
        ):
            job = team.client.post(
                f"{API}/match/", {"image": [good, bad], "wait": 0}, "multipart"
            ).json()
        run_jobs()
        return team.client.get(f"/api/v1/jobs/{job['id']}/").json()["result"]

    assert "Too few held-out pairs" in match()["warning"]
    monkeypatch.setattr("annotator.rounds.grouping.asking.FINAL_SHARE", 0.5)
    team.work()
    result = match()
    plum, unreadable = result["matches"]
    assert result["warning"] is None and plum["score"] > result["threshold"]
    assert (
        plum["group"]
        == team.groups()[plum["nearest"][0]["id"]]
        == team.groups()[team.of("plum")[0]]
    )
    assert set(unreadable) == {"file", "error"}


def test_the_table_the_model_and_onnx_give_the_same_embeddings(team, photos, tmp_path):
    import onnxruntime

    for form in ("embeddings", "model", "onnx"):
        command("export", "fruit", tmp_path / form, "--format", form)
    table = pyarrow.parquet.read_table(tmp_path / "embeddings" / "embeddings.parquet")
    assert table.column_names == ["path", "sha256", "embedding"] and len(table) == 90
    row, matcher = table.to_pylist()[40], Matcher.load(tmp_path / "model")
    assert matcher.embed(photos / row["path"]) @ row["embedding"] > 0.99
    pixels = np.random.default_rng(0).integers(0, 255, (3, 32, 32, 3), np.uint8)
    session = onnxruntime.InferenceSession(tmp_path / "onnx" / "model.onnx")
    (embedding,) = session.run(["embedding"], {"images": pixels})
    assert np.allclose(embedding, matcher.embed_pixels(pixels), atol=1e-3)


def test_a_project_of_classes_has_embeddings_but_no_groups(owner, photos, tmp_path):
    create_project("Listed", owner=owner, classes=["apple", "lime", "plum"], image_size=32)
    with pytest.raises(CommandError, match="samekind train"):
        command("export", "listed", tmp_path / "early", "--format", "embeddings")
    command("import_images", "listed", photos, "--labels", "folders")
    run_jobs()
    for form in ("embeddings", "model"):
        command("export", "listed", tmp_path / form, "--format", form)
    row = pyarrow.parquet.read_table(tmp_path / "embeddings" / "embeddings.parquet").to_pylist()[0]
    assert Classifier.load(tmp_path / "model").embed(photos / row["path"]) @ row["embedding"] > 0.99
    with pytest.raises(CommandError, match="has a class list"):
        command("export", "listed", tmp_path / "groups", "--format", "groups")
    with pytest.raises(CommandError, match="knows classes"):
        command("match", tmp_path / "model", photos)
