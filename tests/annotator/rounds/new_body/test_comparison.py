"""Trying other models."""

import sys

import numpy as np
import pytest

from annotator.jobs.queueing import latest_job
from annotator.projects.models import Project
from annotator.rounds import order, trial
from annotator.rounds.job_kinds import TRY_BODIES
from annotator.rounds.new_body import comparison, short_list
from annotator.rounds.new_body.short_list import Contender
from annotator.rounds.trial import hold_out_answers
from tests.annotator.rounds.new_body.scenes import (
    API,
    DASHBOARD,
    MODELS,
    body_of,
    label_all,
    teach,
)
from tests.factories import run_jobs
from training.evidence import Evidence, OneOf, Pairs

COMPARISON = f"{API}body/comparison/"


@pytest.fixture(autouse=True)
def _staying(project, monkeypatch):
    Project.objects.update(automatic_body=False)
    monkeypatch.setattr(short_list, "SHORT_LIST", [Contender("lenet5", 32)])
    monkeypatch.setattr(comparison, "LEAST_ANSWERS", 3)


def compare(client, *sources):
    started = client.post(COMPARISON, {"bodies": [{"body": each} for each in sources]})
    assert started.status_code == 202, started.text
    run_jobs()
    return client.get(COMPARISON).json()


def test_each_model_gets_a_row_and_a_switch_reuses_its_features(
    imported, admin, reviewer, as_user, strong, embedded, monkeypatch, tmp_path
):
    monkeypatch.setattr(comparison, "ENOUGH_ANSWERS", 3)
    monkeypatch.setattr(order, "POOL_SAMPLE", 12)
    pool = imported.images.filter(role="pool").order_by("id")
    imported.images.filter(pk__in=list(pool.values_list("id", flat=True)[:5])).update(
        role="validation"
    )
    teach(imported, admin)
    label_all(imported, admin, "validation")
    label_all(imported, admin, "audit")
    client, empty = as_user(admin), tmp_path / "<i>empty"
    empty.mkdir()
    chosen = {"listed": [strong], "others": f"{empty}\n\n{strong}"}
    client.post(f"{DASHBOARD}body/compare/", chosen, format="multipart")
    assert "being tried already" in client.post(COMPARISON).text
    run_jobs()

    result = client.get(COMPARISON).json()
    present, other, broken = result["rows"]
    count = imported.images.filter(role="validation").count()
    assert (result["answer_count"], result["held_out"]) == (count, False)
    assert (present["body"], present["in_use"], present["reads_text"]) == ("tiny", True, False)
    assert (other["body"], other["image_size"], other["reads_text"]) == (strong, 32, True)
    assert other["accuracy_low"] == pytest.approx(0.025 ** (1 / count)) and other["accuracy"] == 1
    assert other["project_seconds"] == pytest.approx(36 / other["images_per_second"])
    assert "could not be read" in broken["error"] and broken["accuracy"] is None
    assert len(embedded[strong]) == 12 + count
    assert not imported.images.filter(pk__in=embedded[strong], role="audit").exists()
    page, watched = client.get(MODELS).text, as_user(reviewer).get(MODELS).text
    assert f"Switch to {strong}" in page and "&lt;i&gt;empty" in page and "<i>" not in page
    assert "Too close to call" in watched and "Switch" not in watched
    assert body_of(imported) == "tiny"

    assert client.post(f"{API}body/", {"body": strong, "image_size": 32}).status_code == 202
    run_jobs()
    assert body_of(imported) == strong and len(embedded[strong]) == 36
    assert [row["in_use"] for row in client.get(COMPARISON).json()["rows"]] == [False, True, False]


def test_with_few_validation_answers_some_training_answers_are_held_out(imported, owner, as_user):
    teach(imported, owner, pairs=6)
    result = compare(client := as_user(owner), "lenet5")
    assert (result["answer_count"], result["held_out"]) == (5, True)
    assert None not in [row["accuracy"] for row in result["rows"]]
    assert "The planner picked those" in client.get(MODELS).text


def test_held_out_images_leave_the_training_and_their_examples_stay():
    pairs = Pairs.of((image % 2, image, True, 0) for image in range(2, 20))
    evidence = Evidence([pairs, OneOf.of([(0, [0], 0), (1, [1], 0)])])
    held, copied = hold_out_answers(evidence, 20, np.random.default_rng(0))
    assert [len(part) for part in held] == [5, 0]
    examples, judged = held[0].images.T
    assert copied[examples - 20].tolist() == (judged % 2).tolist() and judged.min() >= 2


def test_with_too_few_answers_it_still_gives_the_speed(imported, owner, as_user):
    client = as_user(owner)
    assert client.post(COMPARISON).status_code == 202
    run_jobs()
    rows = client.get(COMPARISON).json()["rows"]
    assert len(rows) == 3 and all(r["images_per_second"] and r["accuracy"] is None for r in rows)
    assert "too few answers" in client.get(MODELS).text


def test_a_model_that_reads_no_text_borrows_no_names(imported, owner, as_user, strong, monkeypatch):
    Project.objects.update(body=strong)
    teach(imported, owner, pairs=6)
    run_jobs()
    hinted, fit = [], trial.fit

    def watched(features, evidence, *others, **options):
        hinted.append(evidence.hints is not None and np.isfinite(evidence.hints).any())
        return fit(features, evidence, *others, **options)

    monkeypatch.setattr(trial, "fit", watched)
    assert not any(row["error"] for row in compare(as_user(owner), "lenet5")["rows"])
    assert hinted[-2:] == [True, False]


def test_it_can_be_cancelled(taught, owner, as_user, midway):
    client = as_user(owner)
    midway(lambda: client.post(f"{DASHBOARD}body/compare/cancel/"))
    result = compare(client, "lenet5", "small-convnet")
    assert result["job"]["state"] == "cancelled"
    assert [bool(row["images_per_second"]) for row in result["rows"]] == [True, False, False]
    assert not taught.bodies.filter(source="small-convnet").exists()


def test_a_model_that_kills_the_worker_does_not_stop_the_others(
    taught, owner, as_user, strong, midway, kill_worker
):
    client = as_user(owner)
    client.post(COMPARISON, {"bodies": [{"body": "lenet5"}, {"body": strong}]})
    midway(sys.exit)
    kill_worker(latest_job(TRY_BODIES, taught))
    run_jobs()
    errors = [row["error"] for row in client.get(COMPARISON).json()["rows"]]
    assert errors == ["", comparison.WORKER_DIED, ""]
